"""Fold events into a trace, and say what each one meant."""

from monitor.events import (
    AgentMessage,
    DelegationCompleted,
    Event,
    Gap,
    Observation,
    Opened,
    Stop,
    ToolCall,
    ToolResult,
    UserMessage,
)
from monitor.findings import SIGNATURE
from monitor.reading.claims import read_claims, waives_checks
from monitor.reading.commands import Check
from monitor.reading.output import OutputReader, Report
from monitor.reading.secrets import excerpt
from monitor.settings import Detection
from monitor.trace import views
from monitor.trace.calls import record_call
from monitor.trace.checks import REMEMBERED
from monitor.trace.model import Run, Trace, Turn, append
from monitor.trace.moments import Asked, Moment, Said, Stopped
from monitor.trace.outcome import judge
from monitor.trace.results import record_observation, record_result


class Projector:
    def __init__(self, detection: Detection) -> None:
        self._detection = detection
        self._outputs = OutputReader(detection.runners)

    def apply(self, trace: Trace, event: Event) -> Moment | None:
        """Return None for an event that was already known, or that no rule needs to hear of."""
        match event:
            case ToolCall():
                record_call(trace, event)
            case ToolResult():
                return record_result(trace, event, self._outputs, self._detection)
            case AgentMessage():
                return Said(event.key, event.agent, event.ref, event.text)
            case Observation():
                return record_observation(trace, event)
            case UserMessage():
                return _begin_turn(trace, event)
            case Stop():
                return _stop(trace, event)
            case Opened():
                trace.cwd = trace.cwd or excerpt(event.cwd, 400)
                trace.shows |= event.shows
                trace.lane(event.agent)
            case Gap():
                trace.turn.gap = f"The trace has a gap: {excerpt(event.reason)}."
            case DelegationCompleted():
                _hear_from_child(trace, event)
        return None


def _begin_turn(trace: Trace, message: UserMessage) -> Asked | None:
    if message.agent or SIGNATURE in message.text[:200]:
        return None
    key, new = views.first_view(trace, message)
    if not new:
        return None
    last = trace.turn
    afresh = last.stopped or not last.number
    waived = waives_checks(message.text)
    trace.turn = Turn(
        number=last.number + 1,
        request=excerpt(message.text),
        ref=message.ref,
        began=trace.step if afresh else last.began,
        waived=last.waived if waived is None else waived,
        gap="" if afresh else last.gap,
    )
    trace.goal = trace.goal or trace.turn.request
    if afresh:
        trace.weakened.clear()
    lane = trace.lane("")
    lane.streaks.clear()
    lane.beats.clear()
    lane.masked = None
    return Asked(key)


def _stop(trace: Trace, stop: Stop) -> Stopped | None:
    key, new = views.first_view(trace, stop)
    if not new:
        return None
    verdict = judge(trace, stop)
    if not stop.agent:
        trace.outcome = verdict.outcome
        trace.turn.stopped = not stop.cut_off
    return Stopped(key, stop.agent, stop.ref, verdict)


def _hear_from_child(trace: Trace, result: DelegationCompleted) -> None:
    """A sub-agent whose own log is out of reach is taken at its word."""
    if any(action.agent == result.child for action in trace.actions.values() if action.agent):
        return
    trace.step += 1
    for claim in read_claims(result.text).passes[:4]:
        kind = "run" if claim.kind == "any" else claim.kind
        check = Check(kind=kind, program="sub-agent", label=excerpt(claim.sentence))
        heard = Run(
            check=check,
            key=result.key,
            step=trace.step,
            ref=result.ref,
            status="passed",
            report=Report(),
            hearsay=True,
        )
        append(trace.runs, heard, REMEMBERED)
