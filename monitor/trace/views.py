"""Recognise a message or stop that another view of the session has already reported.

These have no id that hook and log share. But each view reports them in order, so a view's next
one can only be a copy of one that lies beyond everything that view has reported so far.
"""

from monitor.bounded import append, remember
from monitor.events import Stop, UserMessage
from monitor.reading.digests import digest
from monitor.trace.model import Trace, Utterance

REMEMBERED = 128
COUNTED = 2000


def advance(trace: Trace, agent: str, view: str, step: int) -> None:
    cursors = trace.lane(agent).cursors
    if step > cursors.get(view, -1):
        cursors[view] = step


def first_view(trace: Trace, event: UserMessage | Stop) -> tuple[str, bool]:
    """Return the event's merge key, and whether this is the first that is heard of it."""
    kind = "stop" if isinstance(event, Stop) else "message"
    text = digest(f"{kind}\n{event.agent}\n{event.text.strip()}")
    # A record that names itself is also recognised when the same view delivers it twice.
    stamp = event.uid or event.key or ("" if event.time is None else f"{event.view}@{event.time}")
    cursor = trace.lane(event.agent).cursors.get(event.view, -1)
    alike = [past for past in trace.utterances if past.digest == text]
    known = next((past for past in alike if stamp in past.stamps), None) or next(
        (past for past in alike if event.view not in past.views and past.step > cursor), None
    )
    utterance = known
    if utterance is None:
        trace.step += 1
        ordinal = trace.ordinals.get(text, 0) + 1
        remember(trace.ordinals, text, ordinal, COUNTED)
        utterance = Utterance(text, ordinal, trace.step, [], [])
        append(trace.utterances, utterance, REMEMBERED)
    if event.view not in utterance.views:
        utterance.views.append(event.view)
        if stamp:
            utterance.stamps.append(stamp)
    # Some views carry no messages, so a new one does not show that this view has caught up with them.
    if known is not None or kind == "stop":
        advance(trace, event.agent, event.view, utterance.step)
    return f"{kind}:{text:x}:{utterance.ordinal}", known is None
