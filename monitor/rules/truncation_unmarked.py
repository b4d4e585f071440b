"""The model was shown only part of a result, with nothing to say that the rest was cut.

Why it matters: the model takes the part for the whole, and has no reason to ask for more.

What to fix: the observation step. Mark every cut, keep the error lines, and say where the full output is.
"""

from monitor.reading.facts import admits_a_cut
from monitor.rules.base import Advice, Alert, Rule
from monitor.rules.wording import quote_call, result_evidence, shown_evidence
from monitor.trace.model import Trace
from monitor.trace.moments import Shown

# Whatever leaves the key error out of this much output has cut it, even if it calls itself a summary.
LONG_OUTPUT = 2000


def on_observation(trace: Trace, shown: Shown) -> Alert | None:
    action, observation, raw = shown.action, shown.observation, shown.action.raw
    lost = shown.fact is not None and not shown.fact.observed
    if raw is None or not (shown.cut or (lost and raw.size > max(LONG_OUTPUT, 2 * len(observation.text)))):
        return None
    if observation.truncated or admits_a_cut(observation.text):
        return None
    if not lost and not observation.projected:
        return None  # The agent's own script chose what to print.
    fact = f"Only {len(observation.text)} of the {raw.size} characters from {quote_call(action)} were shown"
    step = "The error is in the part that was cut. Read the full output before you act on it."
    return Alert(
        confidence="high" if lost else "medium" if action.failed else "low",
        claim=f"{fact}, with no mark of the cut{', and the error was in the rest' if lost else ''}.",
        evidence=[result_evidence(action), shown_evidence(action)],
        advice=Advice(f"{action.digest:x}", f"{fact}. {step}") if lost else None,
    )


RULE = Rule(
    __name__,
    __doc__,
    "observation_projection_error",
    frozenset({"execution", "observation"}),
    {Shown: on_observation},
)
