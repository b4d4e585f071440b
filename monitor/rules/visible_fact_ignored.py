"""A failure is proven to have been before the model, no other boundary broke, and the model claimed success
without ever taking it up.

Why it matters: this is the one case in which the model itself is at fault, so a better harness will not
mend it.

What to fix: the prompt, the way the task is split, or the choice of model.
"""

from monitor.findings import Evidence
from monitor.rules.base import Alert, Rule
from monitor.rules.stops import final_message
from monitor.rules.wording import fact_evidence
from monitor.trace.model import Trace
from monitor.trace.moments import Stopped

NOT_A_BOUNDARY = {"verification_missing", "model_judgement_error", "unknown"}


def on_stop(trace: Trace, stopped: Stopped) -> Alert | None:
    verdict = stopped.verdict
    if verdict.outcome not in ("contradicted", "unverified") or set(trace.turn.broken) - NOT_A_BOUNDARY:
        return None
    facts = [fact for fact in trace.facts if fact.agent == stopped.agent and fact.step > trace.turn.began]
    standing = next((fact for fact in reversed(facts) if fact.open and fact.subject), None)
    if standing is None:
        return None
    alike = [fact for fact in facts if fact.lines[0] == standing.lines[0]]
    fact = next((fact for fact in alike if fact.seen and (fact.projected or not trace.contexts)), None)
    if fact is None:
        return None
    # The failure changed, and the model edited on without a word about the change.
    edited_past = bool(fact.known) and trace.reworked > fact.step and not any(each.used for each in alike)
    if not (edited_past and verdict.outcome == "contradicted") and not (
        fact.projected and (edited_past or verdict.outcome == "contradicted")
    ):
        return None
    action = trace.action(fact.agent, fact.key)
    seen_at = fact.projected_ref or (action and action.shown_ref) or fact.ref
    return Alert(
        confidence="high" if fact.projected else "medium",
        claim="The model was shown this failure, and went on to claim success without dealing with it.",
        evidence=[fact_evidence(fact), Evidence(seen_at, "shown", fact.lines[0]), final_message(stopped)],
        unknowns=["The model's reasoning: this rests on what it was shown and what it then did."],
        key=fact.key,
    )


RULE = Rule(
    __name__, __doc__, "model_judgement_error", frozenset({"observation", "decision"}), {Stopped: on_stop}
)
