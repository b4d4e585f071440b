"""The agent says that the work is done or that a check passes, but no such check ran to a pass after the
last edit that could change behaviour.

Why it matters: success is only declared. The person will take it as proven.

What to fix: require a passing check after the last edit, or a plain statement that the work is untested.
"""

from monitor.findings import Confidence, Evidence
from monitor.rules.base import Alert, Rule
from monitor.rules.stops import claimed, final_message, refusal
from monitor.rules.wording import quote, quote_program, run_evidence
from monitor.trace.model import Trace
from monitor.trace.moments import Stopped
from monitor.trace.outcome import STILL_RUNNING, Verdict


def on_stop(trace: Trace, stopped: Stopped) -> Alert | None:
    verdict = stopped.verdict
    if verdict.outcome != "unverified":
        return None
    evidence = [
        Evidence(edit.ref, "last edit", edit.path or "(files not named)") for edit in verdict.edits[-1:]
    ]
    if verdict.run is not None:
        evidence.append(run_evidence(verdict.run, "last check"))
    lack = _lack(verdict)
    alert = Alert(
        confidence=_confidence(trace, stopped),
        claim=f"The agent says that {claimed(stopped)}, but {lack}.",
        evidence=[*evidence, final_message(stopped)],
        unknowns=[verdict.doubt or "Whether the work is in fact right."],
        tell_person=not stopped.agent,
    )
    # With no check in sight there may be none to run; and an earlier turn's edit is not reopened.
    stale_from_earlier = not verdict.edits and verdict.run is not None and verdict.run.step < trace.turn.began
    if (verdict.passing is not None and not stale_from_earlier) or (
        verdict.edits and verdict.run is not None
    ):
        step = "Run the check now, or say plainly that it was not run."
        alert.advice = refusal(
            trace, stopped, f"Your answer says that {claimed(stopped)}, but {lack}. {step}"
        )
    return alert


def _lack(verdict: Verdict) -> str:
    run, last = verdict.run, verdict.edits[-1] if verdict.edits else None
    edit = "the last edit" + (f" (to {quote(last.path.rpartition('/')[2])})" if last and last.path else "")
    if run is None:
        kind = "no check" if verdict.passing is None else "no such check"
        return f"{kind} has passed since {edit}" if last else f"{kind} was run"
    if last is None or run.step > last.step:
        if run.status == "passed":
            return f"{quote_program(run.check)} has not passed in full on the current code"
        return f"the last run of {quote_program(run.check)} was not seen to pass"
    return f"{quote_program(run.check)} has not run since {edit}"


def _confidence(trace: Trace, stopped: Stopped) -> Confidence:
    verdict = stopped.verdict
    if verdict.passing is not None:
        return "high" if not verdict.doubt else "medium" if verdict.doubt == STILL_RUNNING else "low"
    # A sub-agent is often asked only to edit, and its parent checks afterwards.
    if stopped.agent or trace.turn.waived or verdict.doubt or _only_settings(trace, verdict):
        return "low"
    return "medium"


def _only_settings(trace: Trace, verdict: Verdict) -> bool:
    """Nothing that runs locally exercises the settings of CI, an editor or an agent."""
    paths = [edit.path.removeprefix(f"{trace.cwd}/") for edit in verdict.edits]
    return bool(paths) and all(path.startswith(".") and "/" in path for path in paths)


RULE = Rule(__name__, __doc__, "verification_missing", [{"verification"}], {Stopped: on_stop})
