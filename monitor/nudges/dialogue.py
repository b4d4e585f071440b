"""What the person asked and how the agent answered: the frame in which a person reads a session."""

from typing import Literal

from msgspec import Struct

from monitor.bounded import append
from monitor.findings import Nudge, Outcome
from monitor.reading.secrets import excerpt
from monitor.trace.model import Trace
from monitor.trace.moments import Asked, Moment, Stopped

LINES = 40


class Line(Struct, kw_only=True, omit_defaults=True):
    kind: Literal["request", "stop", "advisory"]
    text: str
    agent: str = ""
    outcome: Outcome | None = None
    number: int = 0
    step: int = 0
    time: float = 0
    raised: tuple[str, ...] = ()
    """The ids of the findings in a stop, or of an advisory's nudge."""


class Dialogue(Struct, kw_only=True):
    lines: list[Line] = []
    active: float = 0
    """When the session last did anything."""
    settled: int = -1
    """What was found up to this step needs nobody now: the person has spoken since, or the work passed."""
    stopped: int = -1
    """The step of the main agent's stop, until the person speaks again."""

    def note(self, trace: Trace, moment: Moment, time: float) -> Line | None:
        self.active = max(self.active, time)
        if type(moment) is Asked:
            self.settled, self.stopped = trace.step, -1
            return self._add(Line(kind="request", text=trace.turn.request), trace, time)
        if type(moment) is not Stopped:
            return None
        outcome = moment.verdict.outcome
        if not moment.agent:
            self.stopped = trace.step
            self.settled = trace.step if outcome == "verified" else self.settled
        line = Line(kind="stop", text=excerpt(moment.text, 300), agent=moment.agent, outcome=outcome)
        return self._add(line, trace, time)

    def note_advisory(self, trace: Trace, nudge: Nudge, time: float) -> None:
        self._add(Line(kind="advisory", text=nudge.text.partition(": ")[2], raised=(nudge.id,)), trace, time)

    def _add(self, line: Line, trace: Trace, time: float) -> Line:
        line.number = self.lines[-1].number + 1 if self.lines else 1
        line.step, line.time = trace.step, time
        append(self.lines, line, LINES)
        return line
