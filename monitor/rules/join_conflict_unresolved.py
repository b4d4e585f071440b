"""Two sub-agents reached opposite verdicts, and the parent went on without a review.

Why it matters: the parent believes whichever it heard last, or whichever sounded surer.

What to fix: the join. Send conflicting results to a review that weighs their evidence.
"""

from monitor.findings import Evidence
from monitor.reading.reviews import stance
from monitor.rules.base import Advice, Alert, Rule
from monitor.rules.wording import join_evidence
from monitor.trace.model import Delegation, Trace
from monitor.trace.moments import Joined, Stopped


def on_join(trace: Trace, joined: Joined) -> Alert | None:
    pair = _conflict(trace, joined.task.agent)
    if pair is None or not all(task.join_ref for task in pair):
        return None  # The other's join may yet be the review.
    alert = _alert(pair)
    alert.evidence.append(join_evidence(joined.task))
    alert.advice = Advice(
        alert.key, f"{alert.claim} Weigh their evidence against each other before you go on."
    )
    return alert


def on_stop(trace: Trace, stopped: Stopped) -> Alert | None:
    pair = _conflict(trace, stopped.agent)
    return _alert(pair) if pair else None


def _conflict(trace: Trace, agent: str) -> tuple[Delegation, Delegation] | None:
    # An edit in between means that the two judged different code.
    since = max(trace.turn.began, trace.reworked)
    tasks = [task for task in trace.delegations.values() if task.agent == agent and task.result_step > since]
    sides = {stance(task.verdict): task for task in tasks if task.verdict}
    if "for" not in sides or "against" not in sides:
        return None
    pair = sides["for"], sides["against"]
    return None if any(task.reviewed for task in pair) else pair


def _alert(pair: tuple[Delegation, Delegation]) -> Alert:
    return Alert(
        confidence="medium",
        claim="Two sub-agents reached opposite verdicts, and no review settled which holds.",
        evidence=[Evidence(task.result_ref, "result", task.verdict) for task in pair],
        unknowns=["Whether the two were judging the same question."],
        key="\n".join(task.key for task in pair),
    )


RULE = Rule(
    __name__, __doc__, "delegation_join_error", frozenset({"context"}), {Joined: on_join, Stopped: on_stop}
)
