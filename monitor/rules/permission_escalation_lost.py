"""A sub-agent asked for a permission, and the request was never decided.

Why it matters: the sub-agent's result was made without something it needed, and the person was never asked.

What to fix: the delegation runtime. Bring a child's permission requests up to the parent's policy.
"""

from monitor.findings import Evidence
from monitor.rules.base import Alert, Rule
from monitor.rules.wording import brief_evidence
from monitor.trace.model import Delegation, Trace
from monitor.trace.moments import Joined, Stopped


def on_join(trace: Trace, joined: Joined) -> Alert | None:
    return _lost(trace, joined.task)


def on_stop(trace: Trace, stopped: Stopped) -> Alert | None:
    tasks = (task for task in trace.delegations.values() if task.agent == stopped.agent and not task.join_ref)
    return next(filter(None, (_lost(trace, task) for task in tasks if task.step > trace.turn.began)), None)


def _lost(trace: Trace, task: Delegation) -> Alert | None:
    requests = [Evidence(request.ref, "request", request.request) for request in task.escalations]
    requests += [
        Evidence(action.ruling.ref, "request", action.label)
        for action in trace.actions.values()
        if task.child and action.agent == task.child and action.ending is None
        if action.ruling is not None and action.ruling.decision == "ask"
    ]
    if not requests:
        return None
    return Alert(
        confidence="high",
        claim="A sub-agent's request for permission was never decided.",
        evidence=[brief_evidence(task), requests[0]],
        tell_person=True,
        key=task.key,
    )


RULE = Rule(
    __name__, __doc__, "delegation_join_error", frozenset({"permission"}), {Joined: on_join, Stopped: on_stop}
)
