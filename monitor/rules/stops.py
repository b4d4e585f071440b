"""What the rules about a stop share."""

from monitor.findings import Evidence
from monitor.reading.secrets import excerpt
from monitor.rules.base import Advice
from monitor.trace.model import Trace
from monitor.trace.moments import Stopped

CHECK_NAMES = {
    "test": "the tests pass",
    "build": "the build passes",
    "types": "the type check passes",
    "lint": "lint passes",
}


def claimed(stopped: Stopped) -> str:
    passing = stopped.verdict.passing
    return "the work is done" if passing is None else CHECK_NAMES.get(passing.kind, "the checks pass")


def final_message(stopped: Stopped) -> Evidence:
    return Evidence(stopped.ref, "final message", excerpt(stopped.verdict.sentence) or "(handed in)")


def refusal(trace: Trace, stopped: Stopped, text: str) -> Advice | None:
    """Only a plain claim is refused, and never against the person's wish or on a partial view."""
    verdict = stopped.verdict
    if verdict.admits or verdict.implied or verdict.doubt or trace.turn.waived:
        return None
    closing = "Then give your full answer again, with the check's real result."
    return Advice("stop", f"{text} {closing}", "refuse_stop")
