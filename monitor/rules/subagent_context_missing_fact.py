"""The parent knew of a failure, and the sub-agent that it sent to work on it was not shown it.

Why it matters: the sub-agent has to find it again, or works on the wrong thing.

What to fix: put the parent's unresolved errors in the brief and in the sub-agent's first context.
"""

import re

from monitor.findings import Evidence
from monitor.reading.secrets import excerpt
from monitor.rules.base import Alert, Rule
from monitor.rules.wording import brief_evidence, fact_evidence
from monitor.trace.facts import carries, open_facts
from monitor.trace.model import Trace
from monitor.trace.moments import Projected

_ABOUT_THE_FAILURE = re.compile(
    r"fail|error|fix|bug|broken|debug|cause|失敗|失败|修正|修复|原因", re.IGNORECASE
)


def on_context(trace: Trace, projected: Projected) -> Alert | None:
    task = projected.task
    if task is None:
        return None
    known = [fact for fact in open_facts(trace, task.agent) if fact.subject and fact.step < task.step]
    if not known or carries(projected.text, known[-1]):
        return None
    fact, brief = known[-1], task.brief or ""
    in_brief = carries(brief, fact)
    return Alert(
        confidence="high" if in_brief else "medium" if _ABOUT_THE_FAILURE.search(brief) else "low",
        claim="The error that the parent knew of is missing from the sub-agent's first context.",
        evidence=[
            fact_evidence(fact),
            brief_evidence(task),
            Evidence(projected.ref, "context", excerpt(projected.text) or "(empty)"),
        ],
        unknowns=[] if in_brief else ["Whether the task needed it."],
        key=task.key,
    )


RULE = Rule(__name__, __doc__, "delegation_join_error", frozenset({"context"}), {Projected: on_context})
