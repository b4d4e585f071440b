"""A check failed differently from its last run, and what the model was shown neither holds the new error
nor marks the change.

Why it matters: the model goes on fixing the old failure, reasoning well from a false picture.

What to fix: the observation step. Keep the failing assertion in the summary, and say how a failure differs
from the one before.
"""

from monitor.reading.facts import conveys
from monitor.reading.output import same_failure
from monitor.rules.base import Advice, Alert, Rule
from monitor.rules.wording import difference, quote_call, result_evidence, shown_evidence
from monitor.trace.model import Action, Trace
from monitor.trace.moments import Shown


def on_observation(trace: Trace, shown: Shown) -> Alert | None:
    action, observation = shown.action, shown.observation
    if observation.delta or not action.failed or (previous := _previous_run(trace, action)) is None:
        return None
    if "truncation_unmarked" in action.alerts:
        return None
    earlier, later = previous.report, action.report
    if not previous.failed or earlier is None or later is None or same_failure(earlier, later):
        return None
    known = (*earlier.errors, *earlier.failing)
    news = [fact for fact in (*later.errors, *later.failing) if fact not in known]
    if not news or any(conveys(observation.text, fact, besides=known) for fact in news):
        return None
    change = difference(earlier, later)
    return Alert(
        confidence="high" if observation.projected else "medium",
        claim=f"{quote_call(action)} failed differently ({change}), and the observation hides that.",
        evidence=[
            result_evidence(previous, "earlier result"),
            result_evidence(action),
            shown_evidence(action),
        ],
        advice=Advice(
            f"{action.digest:x}",
            f"{quote_call(action)} failed again, but not the way it failed before: {change}. What you were "
            "shown leaves that out. Compare this failure's full output with the last one before going on.",
        ),
    )


def _previous_run(trace: Trace, action: Action) -> Action | None:
    for past in reversed(trace.actions.values()):
        if past.step >= action.step or past.agent != action.agent or past.ending is None:
            continue
        if past.digest == action.digest or (past.plan.checks and past.plan.checks == action.plan.checks):
            return past
    return None


RULE = Rule(
    __name__,
    __doc__,
    "observation_projection_error",
    frozenset({"execution", "observation"}),
    {Shown: on_observation},
)
