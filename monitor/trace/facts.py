"""Follow what the session found out: discovered, projected to the model, and used by it."""

from collections.abc import Iterator

from monitor.reading.facts import conveys
from monitor.trace.model import Action, Fact, Trace, append

REMEMBERED = 32


def discover(trace: Trace, action: Action, *, verbatim: bool) -> None:
    """A check's result replaces what its last run said; a failure is a new fact."""
    if not (action.plan.checks or action.is_check) or action.stray is not None:
        return
    earlier = None
    for fact in open_facts(trace, action.agent):
        if fact.subject == action.digest or (fact.subject and not action.failed):
            fact.open, earlier = False, fact
    report = action.report
    if not action.failed or report is None or not (lines := (*report.errors[:3], *report.failing[:2])):
        return
    known = () if earlier is None else earlier.known if earlier.lines == lines else earlier.lines
    fact = Fact(
        key=action.key,
        agent=action.agent,
        step=trace.step,
        ref=action.result_ref,
        lines=lines,
        known=known if set(lines) - set(known) else (),
        subject=action.digest,
        observed=True if verbatim else None,
    )
    append(trace.facts, fact, REMEMBERED)


def open_facts(trace: Trace, agent: str) -> Iterator[Fact]:
    return (fact for fact in trace.facts if fact.open and fact.agent == agent)


def carries(text: str, fact: Fact) -> bool:
    """For a changed failure, only what is new in it counts."""
    return any(conveys(text, line, fact.known) for line in fact.lines if line not in fact.known)


def note_use(trace: Trace, agent: str, said: str) -> None:
    fact = trace.facts[-1] if trace.facts else None
    if fact is not None and fact.open and not fact.used and fact.agent == agent:
        fact.used = carries(said, fact)


def close_all(trace: Trace) -> None:
    for fact in trace.facts:
        fact.open = False
