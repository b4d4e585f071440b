"""Small parts of readers whose formats have no envelope in common."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar, cast

from msgspec import json

from monitor.agents import records, tools
from monitor.events import Event, NudgeSeen, Signals, ToolCall, UserMessage
from monitor.findings import SIGNATURE

T = TypeVar("T")

At = dict[str, Any]
"""The `Event` fields that a record's events share, as far as the record gives them."""

EVERY_AGENT_SHOWS: Signals = frozenset(
    {"goal", "decision", "intent", "execution", "observation", "verification"}
)


def recogniser(shape: type[T], belongs: Callable[[T], bool]) -> Callable[[bytes], bool]:
    """Strict, unlike reading: a record of another shape is another format's."""

    def recognises(record: bytes) -> bool:
        try:
            return belongs(json.decode(record, type=shape))
        except (ValueError, RecursionError):
            return False

    return recognises


def prompted(text: str, at: At) -> Event:
    """Our nudges come back in the person's role."""
    start = text.find(SIGNATURE, 0, 300)
    return UserMessage(text=text, **at) if start < 0 else NudgeSeen(text=text[start:], **at)


def tool_call(tool: str, arguments: object, *, key: str, **at: Any) -> ToolCall:
    """A model may send anything as arguments."""
    return tools.tool_call(
        cast(records.Origin, at), key, tool, arguments if isinstance(arguments, dict) else {}
    )


def seconds(timestamp: str | None) -> float | None:
    try:
        return records.seconds(datetime.fromisoformat(timestamp)) if timestamp else None
    except ValueError:
        return None
