"""Take in what the model asked for."""

from monitor.events import ToolCall
from monitor.reading.digests import digest
from monitor.reading.secrets import excerpt
from monitor.trace import views
from monitor.trace.model import Action, Trace, remember, scoped
from monitor.trace.plans import plan_call

ACTIONS = 200
RETIRED = 2000


def record_call(trace: Trace, call: ToolCall) -> None:
    key = scoped(call.agent, call.key)
    known = trace.actions.get(key)
    if known is not None:
        views.advance(trace, call.agent, call.view, known.step)
        if call.view != known.view:
            return
    elif trace.retired and digest(key) in trace.retired:
        return
    same_call = digest(f"{call.tool}\n{call.command}\n{call.path}\n{call.arguments}")
    if known is not None and known.digest == same_call:
        return
    trace.step += 1
    cwd = excerpt(call.cwd, 400) if call.cwd and call.cwd != trace.cwd else trace.cwd
    path = excerpt(call.path or (call.changes[0].path if call.changes else ""), 400)
    trace.actions[key] = Action(
        key=call.key,
        agent=call.agent,
        view=call.view,
        step=trace.step,
        turn=trace.turn.number,
        tool=excerpt(call.tool, 80),
        kind=call.kind,
        label=excerpt(call.command or f"{call.tool} {path or call.arguments}"),
        digest=same_call,
        cwd=cwd,
        path=path,
        time=call.time,
        ref=call.ref,
        plan=plan_call(call, cwd),
        is_check=call.is_check,
    )
    views.advance(trace, call.agent, call.view, trace.step)
    if len(trace.actions) > ACTIONS:
        oldest = next(iter(trace.actions))
        del trace.actions[oldest]
        remember(trace.retired, digest(oldest), None, RETIRED)
