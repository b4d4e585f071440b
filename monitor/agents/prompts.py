"""Our own nudges, where they come back in an agent's log."""

from monitor.agents.records import At, Origin
from monitor.events import Event, NudgeSeen, UserMessage
from monitor.findings import SIGNATURE


def prompted(text: str, at: At) -> Event:
    """Our nudges come back in the person's role."""
    start = text.find(SIGNATURE, 0, 300)
    return UserMessage(text=text, **at) if start < 0 else NudgeSeen(text=text[start:], **at)


def nudges_seen(at: Origin, text: str) -> list[Event]:
    """Our nudges within text that the agent put before its model."""
    return [NudgeSeen(text=(SIGNATURE + part).strip(), **at) for part in text.split(SIGNATURE)[1:]]
