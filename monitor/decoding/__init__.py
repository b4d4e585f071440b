"""From files to events, written once for live and finished logs."""

from monitor.decoding.decoder import (
    MAX_COMPLAINTS,
    Complain,
    Decoder,
    attach_artifacts,
    cause_of,
    format_of,
    printable_path,
    read_mended,
    read_stream,
)
from monitor.decoding.merging import merge, moment
from monitor.decoding.sniffing import Layout, is_json, layout_of, named_children, opening_of, session_of

__all__ = [
    "MAX_COMPLAINTS",
    "Complain",
    "Decoder",
    "Layout",
    "attach_artifacts",
    "cause_of",
    "format_of",
    "is_json",
    "layout_of",
    "merge",
    "moment",
    "named_children",
    "opening_of",
    "printable_path",
    "read_mended",
    "read_stream",
    "session_of",
]
