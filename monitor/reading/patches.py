"""Which files a patch changes, and how. Reads `*** Begin Patch` envelopes and unified diffs."""

import re
from collections.abc import Iterable
from typing import Literal

from monitor.events import FileChange
from monitor.reading.places import resolve

_Action = Literal["modify", "create", "delete"]

_SECTION = re.compile(r"^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)\n?(?:\*\*\* Move to: (.+)\n?)?", re.M)
_ACTIONS: dict[str, _Action] = {"Add": "create", "Update": "modify", "Delete": "delete"}
_FILE_HEADER = re.compile(
    r"^--- (.+)\n\+\+\+ (.+)\n(?=@@)|^rename from (.+)\nrename to (.+)|^diff --git (?=.)", re.M
)
_NOWHERE = "/dev/null"


def read_patch(text: str, cwd: str = "") -> tuple[FileChange, ...]:
    """Relative paths are joined to `cwd`. A move is a deletion and a change. Other text gives nothing."""
    text = text.replace("\r\n", "\n")
    changes = _envelope(text) if "*** Begin Patch" in text or text.startswith("*** ") else []
    return tuple(
        _change(resolve(path, cwd), action, body) for path, action, body in changes or _unified(text)
    )


def read_hunks(lines: Iterable[str]) -> tuple[str, str]:
    """The text before and after, with the context lines in both."""
    before, after = [], []
    for line in lines:
        mark = line[:1]
        if mark == "+":
            after.append(line[1:])
        elif mark == "-":
            before.append(line[1:])
        elif mark == " ":
            before.append(line[1:])
            after.append(line[1:])
    return "\n".join(before), "\n".join(after)


def _change(path: str, action: _Action, body: str) -> FileChange:
    if not body:
        return FileChange(path, action)
    removed, added = read_hunks(body.split("\n"))
    return FileChange(path, action, None if action == "delete" and not removed else removed, added)


def _envelope(text: str) -> list[tuple[str, _Action, str]]:
    changes: list[tuple[str, _Action, str]] = []
    parts = _SECTION.split(text)
    for verb, path, moved_to, body in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        if moved_to:
            changes.append((path.strip(), "delete", ""))
        body = "" if verb == "Delete" else body.partition("\n*** End Patch")[0]
        changes.append(((moved_to or path).strip(), _ACTIONS[verb], body))
    return changes


def _unified(text: str) -> list[tuple[str, _Action, str]]:
    changes: dict[str, tuple[str, _Action, str]] = {}
    parts = _FILE_HEADER.split(text)
    for old, new, moved, moved_to, body in zip(*(parts[start::5] for start in range(1, 6)), strict=True):
        if moved:
            changes[moved] = (moved, "delete", "")
            changes[moved_to] = (moved_to, "modify", "")
        elif old:
            old, new = _diff_path(old, "a/"), _diff_path(new, "b/")
            path = old if new == _NOWHERE else new
            action: _Action = "delete" if new == _NOWHERE else "create" if old == _NOWHERE else "modify"
            changes[path] = (path, action, body)
    return list(changes.values())


def _diff_path(header: str, side: str) -> str:
    return header.partition("\t")[0].strip().strip('"').removeprefix(side)
