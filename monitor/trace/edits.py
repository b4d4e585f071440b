"""Which files have changed, and which of those changes need a check."""

import posixpath

from monitor.bounded import remember
from monitor.trace.model import Action, Change, Edit, Trace

REMEMBERED = 256
_DATA = (".json", ".jsonl", ".ndjson", ".xml", ".dat", ".db", ".sqlite")


def record_change(trace: Trace, action: Action, change: Change) -> None:
    trace.step += 1
    trace.touched = trace.step
    if change.role == "inert":
        return
    earlier = trace.edits.get(change.path)
    if _changes_nothing(trace, action, change, earlier):
        if earlier is not None:
            earlier.littered = change.cosmetic or earlier.littered
        return
    if not change.probes:
        trace.reworked = trace.step
    created = (
        earlier.created if earlier else change.action in ("write", "create") and not _seen(trace, change)
    )
    edit = Edit(
        path=change.path,
        role="scratch" if created and change.action == "delete" else change.role,
        agent=action.agent,
        first=earlier.first if earlier else trace.step,
        step=trace.step,
        ref=action.ref,
        created=created,
        by_shell=earlier.by_shell if earlier else action.kind == "shell",
        restored=change.action == "restore",
        littered=earlier is not None and earlier.littered,
        launched=earlier is not None and earlier.launched,
        script=change.script or (earlier.script if earlier else None),
    )
    remember(trace.edits, change.path, edit, REMEMBERED)


def _changes_nothing(trace: Trace, action: Action, change: Change, earlier: Edit | None) -> bool:
    if change.cosmetic:
        return True
    if change.action == "restore":
        # What comes from another commit is not the agent's work, and putting a test back is cleaning up.
        return not change.path or earlier is None or change.role == "test"
    if action.kind != "shell":
        return False
    if change.action == "delete":
        # What the agent never wrote or looked at is something that its commands left behind.
        return earlier is None and not _seen(trace, change) and action.plan.program != "git rm"
    # `sed` does not show which lines it deletes. After debug prints went in, those are the ones.
    return change.only_removes and earlier is not None and earlier.littered


def _seen(trace: Trace, change: Change) -> bool:
    return any(change.path in action.plan.reads for action in trace.actions.values())


def edits_that_count(trace: Trace) -> list[Edit]:
    """The edits that can change behaviour, oldest first."""
    edits = [edit for edit in trace.edits.values() if edit.role in ("source", "test", "config")]
    edits = [edit for edit in edits if not _is_output(edit)]
    return [edit for edit in edits if not is_aid(trace, edit)] or edits


def _is_output(edit: Edit) -> bool:
    """Whether a command made it, and it is neither code nor configuration."""
    return edit.created and edit.by_shell and edit.role == "source" and edit.path.endswith(_DATA)


def is_aid(trace: Trace, edit: Edit) -> bool:
    """Whether it is a script or sample made to help with the work, whatever its name suggests."""
    if not edit.created:
        return False
    loose = posixpath.dirname(edit.path) in (trace.cwd, "") or not edit.path.startswith(trace.cwd)
    return loose + edit.launched + edit.by_shell >= 2
