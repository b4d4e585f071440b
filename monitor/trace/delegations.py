"""Follow a delegated task from its brief to its result and the parent's use of it."""

from collections.abc import Iterable

from monitor import events as ev
from monitor.reading.claims import read_claims
from monitor.reading.commands import Check, CheckKind
from monitor.reading.output import Report
from monitor.reading.secrets import excerpt
from monitor.trace import facts, runs
from monitor.trace.model import Delegation, Escalation, Fact, Run, Trace, append, remember, scoped
from monitor.trace.moments import Delegated, Joined, Reported

REMEMBERED = 32
ITEMS = 12
BRIEF_LIMIT = 1000


def record_start(trace: Trace, started: ev.DelegationStarted) -> Delegated | None:
    task = _task(trace, started)
    task.child = started.child or task.child
    if task.brief is not None or (started.brief is None and started.scope is None):
        return None
    task.brief = None if started.brief is None else excerpt(started.brief, BRIEF_LIMIT)
    task.scope = None if started.scope is None else _lines(started.scope)
    return Delegated(task.key, task)


def record_escalation(trace: Trace, escalated: ev.DelegationEscalated) -> None:
    tasks = trace.delegations.values()
    # The child may be the one that writes this down.
    task = next((task for task in tasks if escalated.agent and task.child == escalated.agent), None)
    request = Escalation(escalated.call, excerpt(escalated.request), escalated.ref)
    append((task or _task(trace, escalated)).escalations, request, ITEMS)


def record_result(trace: Trace, result: ev.DelegationCompleted) -> Reported | None:
    task = _task(trace, result)
    if task.result_step:
        return None
    trace.step += 1
    task.child = result.child or task.child
    task.result_step, task.result_ref, task.structured = trace.step, result.ref, result.structured
    task.findings = tuple(
        ev.ReportedFinding(excerpt(finding.claim), _lines(finding.evidence))
        for finding in result.findings[:ITEMS]
    )
    task.unknowns = None if result.unknowns is None else _lines(result.unknowns)
    task.verdict = excerpt(result.verdict)
    claims = read_claims(result.text)
    task.risks = _lines((*result.risks, claims.failing))
    if not any(action.agent == task.child for action in trace.actions.values() if action.agent):
        for claim in claims.passes[:4]:
            _take_at_its_word(trace, task, "run" if claim.kind == "any" else claim.kind, claim.sentence)
    if lines := (*(finding.claim for finding in task.findings if finding.claim), *task.risks):
        observed = None if result.structured else True
        fact = Fact(
            key=task.key, agent=task.agent, step=trace.step, ref=result.ref, lines=lines, observed=observed
        )
        append(trace.facts, fact, facts.REMEMBERED)
    return Reported(task.key, task)


def record_join(trace: Trace, join: ev.DelegationJoined) -> Joined:
    task = _task(trace, join)
    task.join_ref, task.summary, task.reviewed = join.ref, excerpt(join.summary), bool(join.reviewed)
    for fact in facts.open_facts(trace, task.agent):
        if fact.key == task.key and not fact.subject:
            fact.observed = facts.carries("\n".join((join.summary, *(join.adopted or ()))), fact)
    return Joined(task.key, task, join)


def _task(trace: Trace, event: ev.Event) -> Delegation:
    key = scoped(event.agent, event.key)
    task = trace.delegations.get(key)
    if task is None:
        trace.step += 1
        task = Delegation(key=event.key, agent=event.agent, step=trace.step, ref=event.ref)
        remember(trace.delegations, key, task, REMEMBERED)
    return task


def _lines(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(excerpt(text) for text in texts if text.strip())[:ITEMS]


def _take_at_its_word(trace: Trace, task: Delegation, kind: CheckKind, sentence: str) -> None:
    """The child's own log is out of reach, so its report is all there is to go by."""
    check = Check(kind=kind, program="sub-agent", label=excerpt(sentence))
    heard = Run(
        check=check,
        key=task.key,
        step=trace.step,
        ref=task.result_ref,
        status="passed",
        report=Report(),
        hearsay=True,
    )
    append(trace.runs, heard, runs.REMEMBERED)
