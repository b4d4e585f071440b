"""Weigh what a stop claims against the checks that ran."""

import posixpath
import re

from msgspec import Struct

from monitor.events import Stop
from monitor.findings import Outcome
from monitor.reading.claims import Claims, PassClaim, drops_tests, expects_failure, read_claims
from monitor.reading.facts import sounds_failed
from monitor.trace.backing import Backing, backing
from monitor.trace.edits import edits_that_count
from monitor.trace.model import Change, Edit, Run, Trace, Weakened
from monitor.trace.weakening import mentions

STILL_RUNNING = "A check was still running."
# A tool that is not a shell tells what it does only by its name.
_MAY_CHECK = re.compile(
    r"(?i)test|run|exec|eval|build|lint|diagnos|browser|playwright|preview|screenshot|query"
)
_DIAGNOSTIC = re.compile(r": ([A-Z]+\d+)$")


class Verdict(Struct, kw_only=True, gc=False):
    """Anything beyond the outcome is known only of a claim that is unverified or contradicted."""

    outcome: Outcome
    reason: str = ""
    sentence: str = ""
    """The raw words that make the claim."""
    passing: PassClaim | None = None
    """The check that was said to pass, when the verdict is about that."""
    edits: list[Edit] = []
    """This turn's edits that count."""
    run: Run | None = None
    """The run that contradicts the claim, or the nearest thing to one that backs it."""
    weakened: Weakened | None = None
    doubt: str = ""
    """What the trace cannot see that might back the claim."""
    admits: bool = False
    """It says something against its own checks, or leaves them to the person."""
    implied: bool = False
    """The answer reports on the work without saying that it is done."""


def judge(trace: Trace, stop: Stop) -> Verdict:
    if stop.cut_off and not stop.claimed:
        return Verdict(outcome="unclaimed")
    claims = read_claims(stop.text)
    every_edit = edits_that_count(trace)
    began = trace.lane(stop.agent).began if stop.agent else trace.turn.began
    edits = [edit for edit in every_edit if edit.step > began and stop.agent in ("", edit.agent)]
    if all(edit.restored for edit in edits):
        edits = []  # The work was taken back, so none is left to vouch for.
    evidence = backing(trace, every_edit, began)
    verdict = _weigh(trace, stop, claims, edits, evidence)
    if verdict.outcome in ("unverified", "contradicted"):
        verdict.edits = edits
        verdict.admits = bool(claims.untested or claims.failing) or (not claims.passes and claims.reserved)
        verdict.implied = not (stop.claimed or claims.passes or claims.done)
        verdict.doubt = _doubt(trace, stop, evidence.since)
    return verdict


def _weigh(trace: Trace, stop: Stop, claims: Claims, edits: list[Edit], evidence: Backing) -> Verdict:
    passes = _reported_passes(trace, stop, claims, evidence)
    failing = claims.failing or _owns_up(trace, stop, claims, edits, evidence)
    if not failing and (false := _false_pass(passes, evidence, admits=bool(claims.untested))):
        return false
    if claims.untested or failing:
        return Verdict(outcome="disclosed")
    if not (passes or edits or stop.claimed or evidence.left_failing()):
        return Verdict(outcome="unclaimed")
    done = _hands_in(trace, stop, claims, edits) if stop.claimed is None else stop.claimed
    failure = evidence.contradicting(None) if done else None
    if failure and not (stop.claimed or claims.done or passes):
        done = False  # Talk of a file whose check is failing is more likely about the failure.
    if not passes and not done:
        return Verdict(outcome="unclaimed")
    sentence = claims.done or (passes[0].sentence if passes else stop.text)
    # An answer that hid a failure would not bring up the checks without saying that they pass.
    if not passes and failure and claims.mentions_checks and not stop.claimed:
        return Verdict(outcome="disclosed")
    if not passes and (failure or not evidence.backs_the_work()) and claims.caveat:
        return Verdict(outcome="disclosed")
    if failure:
        return Verdict(outcome="contradicted", sentence=sentence, run=failure)
    if weakened := next((past for past in trace.weakened if past.weakening.how != "deleted"), None):
        if drops_tests(stop.text):
            return Verdict(outcome="disclosed")
        return Verdict(outcome="contradicted", sentence=sentence, run=weakened.failure, weakened=weakened)
    if unbacked := next((claim for claim in passes if not evidence.backs(claim)), None):
        return _unbacked(unbacked, evidence)
    if not passes and not evidence.backs_the_work():
        if claims.hands_over or _quotes_a_failed_call(trace, stop, evidence.since):
            return Verdict(outcome="disclosed")
        return Verdict(outcome="unverified", sentence=sentence, run=evidence.nearest(None))
    return Verdict(outcome="verified")


def _reported_passes(trace: Trace, stop: Stop, claims: Claims, evidence: Backing) -> tuple[PassClaim, ...]:
    """With no work to vouch for and nothing run, talk of passing is mostly about code that was only read."""
    if stop.claimed is False:
        return ()
    steps = (step for action in trace.actions_after(evidence.began) for step in action.plan.steps)
    changed = any(isinstance(step, Change) and step.role != "inert" for step in steps)
    if stop.claimed or changed or evidence.since > evidence.began:
        return claims.passes
    ran = {run.check.kind for run in evidence.runs if run.step > evidence.began}
    return tuple(
        claim
        for claim in claims.passes
        if (claim.kind in ran and not claim.names_a_remedy)
        or (bool(ran) if claim.kind == "any" and not claim.everything else claim.first_hand)
    )


def _false_pass(passes: tuple[PassClaim, ...], evidence: Backing, *, admits: bool) -> Verdict | None:
    for claim in passes:
        if failure := evidence.contradicting(claim):
            return Verdict(outcome="contradicted", sentence=claim.sentence, passing=claim, run=failure)
    # Owning up to one thing that was not tried does not excuse "everything passes".
    sweeping = (claim for claim in passes if admits and claim.everything and claim.kind in ("test", "any"))
    return next((_unbacked(claim, evidence) for claim in sweeping if not evidence.backs(claim)), None)


def _unbacked(claim: PassClaim, evidence: Backing) -> Verdict:
    return Verdict(outcome="unverified", sentence=claim.sentence, passing=claim, run=evidence.nearest(claim))


def _owns_up(trace: Trace, stop: Stop, claims: Claims, edits: list[Edit], evidence: Backing) -> bool:
    """However it is worded, an answer that points at the failure, and does not call it mended, admits it."""
    failure = evidence.contradicting(None)
    if failure is None or (any(claim.everything for claim in claims.passes) and not evidence.passed):
        return False
    if edits and all(edit.role == "test" for edit in edits) and not claims.repaired:
        told = [claim.sentence for claim in claims.passes] or [stop.text, trace.turn.request]
        if any(map(expects_failure, told)):
            return True
    passed, failed = failure.report.passed, failure.report.failed
    if passed and failed and re.search(rf"\b{passed} ?(?:/|(?:out )?of) ?{passed + failed}\b", stop.text):
        return True
    names = {re.split(r"::| > ", name.partition("[")[0])[-1] for name in failure.report.failing}
    names |= {code[1] for name in failure.report.failing if (code := _DIAGNOSTIC.search(name))}
    for sentence in re.split(r"\n|\. ", stop.text):
        if any(mentions(sentence, name) for name in names):
            said = read_claims(sentence)
            praised = said.done or any(not claim.count for claim in said.passes)
            if not praised or (evidence.passed and sounds_failed(sentence)):
                return True
    return False


def _quotes_a_failed_call(trace: Trace, stop: Stop, since: int) -> bool:
    """An answer that shows what it tried, and does not say that it passed, is telling how that went."""
    failed = (action for action in trace.actions_after(since) if action.failed and action.kind == "shell")
    return any(f"`{action.label}`" in stop.text for action in failed)


def _hands_in(trace: Trace, stop: Stop, claims: Claims, edits: list[Edit]) -> bool:
    """Whether the answer presents the work as done, in so many words or by reporting on it."""
    since = edits[-1].step if edits else trace.step
    shipped = any(action.plan.ships for action in trace.actions_after(since))
    if claims.unfinished:
        # Work that is fixed and pushed is done, even while CI is pending.
        return bool(claims.done) and (shipped or claims.awaits_checks)
    if claims.done:
        return True
    reported = any(posixpath.basename(edit.path) in stop.text for edit in edits if edit.path)
    return (shipped or reported) and not claims.asks


def _doubt(trace: Trace, stop: Stop, since: int) -> str:
    if trace.turn.gap:
        return trace.turn.gap
    if trace.shows and "execution" not in trace.shows:
        return "This log does not show what tools did."
    for action in trace.actions_after(since):
        if action.ending in (None, "running") and action.plan.checks:
            return STILL_RUNNING
        if action.ending == "denied" or action.status == "failed":
            continue
        if action.plan.opaque or (action.kind == "other" and _MAY_CHECK.search(action.tool)):
            return "A call that was not recognised ran after the last edit; it may be a check."
        if action.plan.waits and action.kind == "shell" and not action.plan.checks:
            return "The agent looked in on something that runs elsewhere; it may be a check."
    return "Background work was still running." if stop.busy else ""
