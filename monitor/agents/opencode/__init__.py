"""opencode: its database of events, its JSON and server streams, its exports, and our plugin."""

from monitor.agents.base import Agent, Format, Hooks, logs_in
from monitor.agents.bridges import reply
from monitor.agents.opencode.hooks import RECEIVER, read_hook
from monitor.agents.opencode.records import SHOWS, EventReader, ExportReader, is_event, is_export

_ROWS = """
    SELECT rowid, '{"type":' || json_quote(type) || ',"data":' || data || '}'
    FROM event WHERE rowid > ? AND aggregate_id LIKE 'ses%' ORDER BY rowid
"""

AGENT = Agent(
    name="opencode",
    formats=(
        Format(
            name="opencode",
            reader=EventReader,
            recognises=lambda _: False,
            shows=SHOWS,
            layout="sqlite",
            query=_ROWS,
        ),
        Format(name="opencode-stream", reader=EventReader, recognises=is_event, shows=SHOWS),
        Format(
            name="opencode-export", reader=ExportReader, recognises=is_export, shows=SHOWS, layout="document"
        ),
    ),
    hooks=Hooks(read=read_hook, reply=reply),
    log_folders=logs_in("XDG_DATA_HOME", ".local/share", "opencode"),
    receiver=RECEIVER,
)
