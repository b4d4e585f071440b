"""What the person asked and how the agent answered: the frame in which a person reads a session."""

from typing import Literal

from msgspec import Struct

from monitor.findings import Outcome
from monitor.reading.secrets import excerpt
from monitor.trace.model import Trace, append
from monitor.trace.moments import Asked, Moment, Stopped

LINES = 40


class Line(Struct, kw_only=True, omit_defaults=True, gc=False):
    kind: Literal["request", "stop"]
    step: int
    time: float
    agent: str = ""
    text: str
    outcome: Outcome | None = None


class Dialogue(Struct, kw_only=True):
    lines: list[Line] = []
    active: float = 0
    """When the session last did anything."""
    settled: int = -1
    """What was found up to this step needs nobody now: the person has spoken since, or the work passed."""

    def note(self, trace: Trace, moment: Moment, time: float) -> None:
        self.active = max(self.active, time)
        if type(moment) is Asked:
            line = Line(kind="request", step=trace.step, time=time, text=trace.turn.request)
        elif type(moment) is Stopped:
            text, outcome = excerpt(moment.text, 300), moment.verdict.outcome
            line = Line(
                kind="stop", step=trace.step, time=time, agent=moment.agent, text=text, outcome=outcome
            )
        else:
            return
        append(self.lines, line, LINES)
        if line.kind == "request" or (line.outcome == "verified" and not line.agent):
            self.settled = trace.step

    def ends_at(self, step: int) -> bool:
        """Whether the main agent has stopped, and nothing has happened since."""
        return any(line.kind == "stop" and not line.agent and line.step == step for line in self.lines[-1:])
