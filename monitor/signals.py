"""What a log can show and a rule can need.

A format declares its signals in `Format.shows`, and a rule its own in `Rule.needs`. Whatever is said about
blindness, in a finding, a report, an eval or the manual, is worked out from those two.
"""

from collections.abc import Collection
from typing import get_args

from monitor import events as ev
from monitor.events import Boundary, Signal

BOUNDARIES: tuple[Boundary, ...] = get_args(Boundary)

MEANINGS: dict[Signal, str] = {
    **{boundary: f"the {boundary} boundary" for boundary in BOUNDARIES},
    "reasons": "whether a denial gave a reason",
    "allows": "why calls were allowed",
    "launches": "the directory and command that a tool really used",
    "statuses": "the status given to the model apart from the exit code",
    "retellings": "summaries given to the model in place of raw results",
    "cuts": "the full output of a result that was cut",
    "compactions": "compaction summaries",
    "briefs": "sub-agents' briefs",
    "answers": "sub-agents' answers",
    "joins": "structured sub-agent results and joins",
}

SHOWN_BY: dict[type[ev.Event], tuple[Signal, ...]] = {
    ev.UserMessage: ("goal",),
    ev.AgentMessage: ("decision",),
    ev.Stop: ("decision",),
    ev.ToolCall: ("intent",),
    ev.Permission: ("permission", "reasons", "allows"),
    ev.ToolStarted: ("launches",),
    ev.ToolResult: ("execution", "verification"),
    ev.Observation: ("observation", "statuses", "retellings", "cuts"),
    ev.Context: ("context",),
    ev.DelegationCompleted: ("answers", "joins"),
    ev.DelegationJoined: ("answers", "joins"),
}
"""The signals that an event carries, in a format that has them."""


def in_order(some: Collection[str]) -> list[Signal]:
    return [signal for signal in MEANINGS if signal in some]


def in_words(some: Collection[str], joiner: str = "; ") -> str:
    return joiner.join(MEANINGS[signal] for signal in in_order(some))
