"""The same failure keeps coming back with no pass in between, whether the agent repeats the call, varies
it, or makes edits that do not change the failure. The agent is not nudged while it narrows the check, adds
prints or bisects, nor about a test that the person said to ignore.

Why it matters: the agent is spending its budget on an approach that does not reach the cause.

What to fix: have the agent compare this failure with the last before it acts again. If a harness
summarises results, mark in the summary whether the failure changed.
"""

from monitor.findings import Category, Evidence
from monitor.rules.base import Advice, Alert, Rule
from monitor.rules.wording import count, quote_call, shown_evidence, tally, times
from monitor.trace.model import Action, Streak, Trace
from monitor.trace.moments import Ended, Shown

# Advice is offered when the limit is reached, and again after this many more tries, twice.
PATIENCE = 2


def on_result(trace: Trace, ended: Ended) -> Alert | None:
    streak, action = ended.streak, ended.action
    if streak is None:
        return None
    if streak.count < streak.limit:
        awaits_observation = trace.projected and not action.is_check
        return None if streak.count > 2 or awaits_observation else _alert(trace, streak, action, due=False)
    first_due = 2 if streak.unmarked else streak.limit
    due = not streak.diagnosing and streak.tries - first_due in (0, PATIENCE, 2 * PATIENCE)
    return _alert(trace, streak, action, due=due) if due or streak.count == streak.limit else None


def on_observation(trace: Trace, shown: Shown) -> Alert | None:
    streak, action = shown.streak, shown.action
    if streak is None or streak.count != 2 or not shown.observation.projected:
        return None
    alert = _alert(trace, streak, action, due=False)
    if streak.unmarked and action.plan.checks and streak.report.obstacle != "transient":
        alert.confidence = "medium"
        alert.claim += " The observation does not mark it as a repeat."
        alert.evidence.append(shown_evidence(action))
        alert.advice = _advice(streak, action)
    return alert


def _alert(trace: Trace, streak: Streak, action: Action, *, due: bool) -> Alert:
    edits = f", across {count(streak.edits_between, 'round')} of edits" if streak.edits_between else ""
    category = _cause(trace, streak, action)
    reached = streak.count >= streak.limit
    return Alert(
        confidence="low" if not reached else "medium" if streak.diagnosing else "high",
        claim=f"{quote_call(action)} failed the same way {times(streak.count)}{edits}.",
        evidence=[Evidence(seen.ref, "failure", seen.label.removesuffix(" → ")) for seen in streak.sightings],
        category=category,
        unknowns=[]
        if category != "unknown"
        else ["Why the agent kept trying: the log does not prove any one boundary at fault."],
        advice=_advice(streak, action) if due and not streak.predates else None,
    )


def _cause(trace: Trace, streak: Streak, action: Action) -> Category:
    """Where the failures went astray on their way to the model; the model only if they did not."""
    refs = {seen.ref for seen in streak.sightings}
    facts = [fact for fact in trace.facts if fact.ref in refs]
    causes: set[Category] = set()
    if any(past.stray and past.result_ref in refs for past in trace.actions.values()):
        causes.add("tool_execution_error")
    for fact in facts:
        if fact.observed is False:
            causes.add("observation_projection_error")
        elif fact.projected is False or fact.compacted:
            causes.add("context_missing")
    if causes:
        return causes.pop() if len(causes) == 1 else "mixed"
    # Failing to find a fix is not ignoring a fact. Making the very same call again is.
    unmoved = streak.tries == streak.count and not streak.edits_between and not streak.report.obstacle
    same_call = len({seen.label for seen in streak.sightings}) == 1
    earlier = [fact for fact in facts if fact.key != action.key]
    proven = bool(earlier) and all(fact.seen and (fact.projected or not trace.contexts) for fact in earlier)
    return "model_judgement_error" if proven and unmoved and same_call and streak.count > 2 else "unknown"


def _advice(streak: Streak, action: Action) -> Advice:
    call, often = quote_call(action), f"{times(streak.count)}{tally(streak.report)}"
    fact = f"{call} has now failed the same way {often}."
    if len(streak.subjects) > 1:
        fact = f"Different calls, most recently {call}, have now failed the same way {often}."
    if streak.report.obstacle == "not_started":
        cause = "It stops before it reaches the code under test."
    elif streak.edits_between and action.kind != "edit":
        cause = "The edits in between did not change the failure."
    else:
        cause = "Nothing in between changed the failure."
    step = "Compare this failure with the last one before you try again, and find their common cause."
    return Advice(streak.key, f"{fact} {cause} {step}")


RULE = Rule(__name__, __doc__, "unknown", [{"execution"}], {Ended: on_result, Shown: on_observation})
