"""OpenTelemetry traces in the GenAI and OpenInference conventions, from OTLP/JSON files or over HTTP."""

from collections.abc import Sequence

from monitor.agents.base import Agent, Format
from monitor.agents.otlp.spans import SHOWS, SpanReader
from monitor.agents.otlp.wire import recognises, spans_from_json, spans_from_protobuf
from monitor.events import Event

# One trace arrives in many requests, and not every span names its session.
_RECEIVER = SpanReader(path="", view="api")

AGENT = Agent(
    name="otlp",
    formats=(Format(name="otlp", reader=SpanReader, recognises=recognises, shows=SHOWS),),
    receiver=_RECEIVER,
)


def read_export(body: bytes, content_type: str) -> Sequence[Event]:
    """The events in the uncompressed body of a `POST /v1/traces`. Raises `NotUnderstood`."""
    spans = spans_from_json(body) if "json" in content_type.lower() else spans_from_protobuf(body)
    return _RECEIVER.events(spans, "")
