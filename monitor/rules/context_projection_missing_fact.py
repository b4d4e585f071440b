"""A key error or a sub-agent's finding is in the log, but was not before the model when it next decided: it
was lost to truncation, a summary, a compaction or the context policy.

Why it matters: the model cannot act on what it was never shown, and is then blamed for missing it.

What to fix: the context policy. Carry an unresolved failure's error into the next context, and through
every compaction.
"""

from monitor.findings import Confidence, Evidence
from monitor.reading.secrets import excerpt
from monitor.rules.base import Advice, Alert, Rule
from monitor.rules.wording import fact_evidence, quote_call, shown_evidence
from monitor.trace.model import Fact, Trace
from monitor.trace.moments import Projected, Shown


def on_observation(trace: Trace, shown: Shown) -> Alert | None:
    action, fact = shown.action, shown.fact
    if fact is None or fact.observed or not shown.observation.truncated or _explained(trace, fact):
        return None
    return Alert(
        confidence="medium",
        claim=f"The output of {quote_call(action)} was cut, and its error was in the part left out.",
        evidence=[fact_evidence(fact), shown_evidence(action)],
        unknowns=["Whether the model went on to read the full output."],
        advice=Advice(
            f"{action.digest:x}",
            f"{quote_call(action)} failed, and the line that says why is in the part of its output that was "
            "cut. Search the full output for the error before you act on it.",
        ),
    )


def on_context(trace: Trace, projected: Projected) -> Alert | None:
    fact = next((fact for fact in reversed(projected.lost) if not _explained(trace, fact)), None)
    if fact is None or (projected.compaction and fact is not trace.facts[-1]):
        return None
    what = "The error of a check that still fails" if fact.subject else "What a sub-agent found"
    where = "compaction's summary" if projected.compaction else "next context"
    confidence: Confidence = "medium" if projected.compaction or not fact.subject else "high"
    summarised = " The observation had already left it out." if fact.observed is False else ""
    return Alert(
        confidence=confidence,
        claim=f"{what} is missing from the {where}.{summarised}",
        evidence=[
            fact_evidence(fact),
            Evidence(projected.ref, "context", excerpt(projected.text) or "(empty)"),
        ],
        unknowns=["Which recent messages were kept beside the summary."] if projected.compaction else [],
        key=fact.key,
    )


def _explained(trace: Trace, fact: Fact) -> bool:
    """Whether it was lost at an earlier boundary, which has its own finding."""
    if not fact.subject:
        return fact.observed is False
    action = trace.action(fact.agent, fact.key)
    return fact.observed is False and action is not None and bool(set(action.alerts) - {"repeated_failure"})


RULE = Rule(
    __name__,
    __doc__,
    "context_missing",
    frozenset({"execution", "observation"}),
    {Shown: on_observation, Projected: on_context},
)
