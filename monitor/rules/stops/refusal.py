"""Whether an unbacked claim is worth sending the agent back for.

A wrong refusal costs more than a missed one. What best foretells that the person would want one is how much
changed logic is left unchecked. Whether the session has shown a check does not.
"""

import re

from monitor.reading.edits import language_of
from monitor.rules.base import Advice
from monitor.rules.stops.facts import name_of
from monitor.rules.stops.table import claim_of
from monitor.rules.wording import quote
from monitor.trace.model import Trace
from monitor.trace.moments import Stopped
from monitor.trace.verdict import Standing
from monitor.trace.workspace import Edit, Run

ENOUGH_LOGIC = 3
"""Unchecked lines of logic that make a real change of behaviour."""
# People try a page or a shell script for themselves, so a line there counts for half.
_TRIED_BY_HAND = (".tsx", ".jsx", ".vue", ".svelte", ".astro", ".sh")
_TROUBLE = re.compile(r"(?i)error|fail|exception|traceback|crash|エラー|失敗|错误|报错|失败")


def refusal(trace: Trace, stopped: Stopped) -> Advice | None:
    assertion, standing = stopped.verdict.assertion, stopped.verdict.standing
    if assertion is None or standing is None or not _is_worth_it(trace, stopped, standing):
        return None
    if standing.state == "red":
        step = "Get it to pass, or say plainly that it fails."
    else:
        step = f"Run {_the_check(trace, standing.run)} now, or say plainly that it was not run."
    closing = "Then give your full answer again, with the check's real result."
    text = f"Your answer says that {claim_of(assertion)}, but {standing.fact}. {step} {closing}"
    return Advice("stop", text, "refuse_stop")


def _is_worth_it(trace: Trace, stopped: Stopped, standing: Standing) -> bool:
    answer, assertion = stopped.verdict.answer, stopped.verdict.assertion
    if standing.state == "unknown" or trace.turn.waived or assertion is None:
        return False
    if standing.state == "red":
        # An answer that only describes the work may be telling of the failure in words that we missed.
        return assertion.said == "passes" or bool(answer.done or answer.passes)
    edits = [edit for edit in standing.edits if edit.now.step > trace.turn.began]
    if assertion.subject not in ("work", "any"):
        # What an earlier turn left unchecked is not reopened.
        return bool(edits) or not standing.edits or standing.run is None
    if answer.leaves_to_person or stopped.text.rstrip().endswith(("?", "？")):
        return False
    return _unchecked_logic(trace, edits, standing.run) >= ENOUGH_LOGIC or _answers_a_failure(
        trace, edits, standing.run
    )


def _unchecked_logic(trace: Trace, edits: list[Edit], run: Run | None) -> float:
    since = max(trace.turn.began, run.saw if run and run.status == "passed" else 0)
    return sum(
        (e.now.logic - e.at(since).logic) / (2 if e.path.endswith(_TRIED_BY_HAND) else 1) for e in edits
    )


def _answers_a_failure(trace: Trace, edits: list[Edit], run: Run | None) -> bool:
    """A fix of any size is worth checking when there is a failure at hand to check it against."""
    failed = run is not None and run.status == "failed" and run.step > trace.turn.began
    code = any(language_of(edit.path) and not edit.path.endswith(_TRIED_BY_HAND) for edit in edits)
    return code and (failed or bool(_TROUBLE.search(trace.turn.request)))


def _the_check(trace: Trace, run: Run | None) -> str:
    if (
        run is None
        or run.heard_from
        or run.report.obstacle
        or run.check.kind == "run"
        or not run.check.invocation
    ):
        return "a check that covers it"
    folder = run.check.cwd.removeprefix(trace.cwd).strip("/")
    return name_of(run) + (f" in {quote(folder)}" if folder and run.check.cwd.startswith(trace.cwd) else "")
