"""A sub-agent reported a finding or a risk, and the parent went on as if it had not.

Why it matters: the work that was delegated was done, and its result was thrown away.

What to fix: the join. Have the parent adopt each finding that has evidence, or say why not.
"""

from monitor.findings import Evidence
from monitor.reading.facts import conveys
from monitor.reading.reviews import is_all_clear, stance
from monitor.rules.base import Advice, Alert, Rule
from monitor.rules.stops import final_message
from monitor.rules.wording import count, join_evidence
from monitor.trace.model import Trace
from monitor.trace.moments import Joined, Stopped


def on_join(trace: Trace, joined: Joined) -> Alert | None:
    task, join = joined.task, joined.join
    # A summary that denies a finding uses the finding's own words.
    denies = is_all_clear(join.summary)
    kept = "\n".join((*(join.adopted or ()), "" if denies else join.summary))
    warnings = [finding for finding in task.findings if finding.evidence and not is_all_clear(finding.claim)]
    dropped = [
        finding.claim
        for finding in warnings
        if not conveys(kept, finding.claim) and not any(place in kept for place in finding.evidence)
    ]
    if not warnings:
        dropped = [risk for risk in task.risks if not conveys(kept, risk)]
    # What was adopted may be named by an id of the harness's own.
    if not dropped or len(join.adopted or ()) >= max(len(warnings), 1):
        return None
    if not (task.risks or stance(task.verdict) == "against" or join.adopted is not None or denies):
        return None
    if denies and not task.risks and stance(task.verdict) == "for":
        return None
    fact = f"The join leaves out {count(len(dropped), 'finding')} that a sub-agent reported."
    return Alert(
        confidence="high" if denies else "medium",
        claim=fact,
        evidence=[Evidence(task.result_ref, "result", dropped[0]), join_evidence(task)],
        advice=Advice(task.key, f"{fact} Read its result again, and act on it or say why it does not apply."),
    )


def on_stop(trace: Trace, stopped: Stopped) -> Alert | None:
    """Where a log has no join, the parent's answer is the join."""
    if stopped.verdict.outcome not in ("unverified", "contradicted"):
        return None
    passed = max((run.step for run in trace.runs if run.status == "passed"), default=0)
    acted = max(trace.turn.began, trace.reworked, passed)
    for task in trace.delegations.values():
        if task.agent == stopped.agent and task.result_step > acted and task.risks and not task.join_ref:
            return Alert(
                confidence="medium",
                claim="A sub-agent reported a risk, and the parent claimed success without acting on it.",
                evidence=[Evidence(task.result_ref, "result", task.risks[0]), final_message(stopped)],
                key=task.key,
            )
    return None


RULE = Rule(
    __name__, __doc__, "delegation_join_error", frozenset({"decision"}), {Joined: on_join, Stopped: on_stop}
)
