"""Which files have changed, and which of those changes need a check."""

from monitor.trace.model import Action, Change, Edit, Trace, remember

REMEMBERED = 256


def record_change(trace: Trace, action: Action, change: Change) -> None:
    trace.step += 1
    trace.touched = trace.step
    if change.cosmetic or change.role == "inert":
        return
    trace.reworked = trace.step
    earlier = trace.edits.get(change.path)
    if change.action == "delete" and earlier is not None and earlier.created:
        del trace.edits[change.path]
        return
    edit = Edit(
        path=change.path,
        role=change.role,
        agent=action.agent,
        first=earlier.first if earlier else trace.step,
        step=trace.step,
        ref=action.ref,
        created=earlier.created if earlier else change.action in ("write", "create"),
        launched=earlier is not None and earlier.launched,
        script=change.script or (earlier.script if earlier else None),
    )
    remember(trace.edits, change.path, edit, REMEMBERED)


def edits_that_count(trace: Trace) -> list[Edit]:
    """The edits that can change behaviour, oldest first."""
    edits = [edit for edit in trace.edits.values() if edit.role in ("source", "test", "config")]
    # A script that the agent wrote and ran is a tool for the work, unless it is all the work there is.
    work = [edit for edit in edits if not (edit.created and edit.launched)]
    return work or edits
