"""One call, or a short cycle of calls, keeps giving the same results with no new edit in between. Making an
edit again, or undoing and redoing it, is no new edit. Waiting for a job, spaced polls and benchmarks
do not count.

Why it matters: the agent learns nothing from another round, and may go on until its budget is gone.

What to fix: have the agent say what it is looking for and try another way. Check that its results reach
its context.
"""

from monitor.findings import Evidence
from monitor.rules.base import Advice, Alert, Rule
from monitor.rules.wording import quote_call, times
from monitor.trace.model import Trace
from monitor.trace.moments import Ended


def on_result(trace: Trace, ended: Ended) -> Alert | None:
    cycle = ended.cycle
    if cycle is None or cycle.rounds - cycle.limit not in (0, 2, 4):
        return None
    if any(action.failed for action in cycle.actions):
        return None  # That is a repeated failure.
    names = ", ".join(dict.fromkeys(quote_call(action) for action in cycle.actions))
    what = "The same call" if len(cycle.actions) == 1 else f"The same sequence of {len(cycle.actions)} calls"
    fact = f"{what} ({names}) gave the same result {times(cycle.rounds)}, with no new edit in between."
    step = "Another round will show nothing new. Decide what you need to know, and try another approach."
    episode = min(f"{action.digest:x}" for action in cycle.actions)
    return Alert(
        confidence="high" if cycle.unbroken else "medium",
        claim=fact,
        evidence=[
            Evidence(cycle.first.result_ref, "earlier call", cycle.first.label),
            *(Evidence(action.result_ref, "repeat", action.label) for action in cycle.actions),
        ],
        unknowns=["Whether the agent is waiting for something outside the log to change."],
        advice=Advice(episode, f"{fact} {step}") if cycle.unbroken else None,
    )


RULE = Rule(__name__, __doc__, "unknown", [{"execution"}], {Ended: on_result})
