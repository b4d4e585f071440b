"""What Oh My Pi's tools changed. Its edits mostly name lines by anchors, so only a result has the text."""

import re
from collections.abc import Iterator, Sequence

from monitor.agents.pi.rows import Details
from monitor.agents.tools import Arguments
from monitor.events import FileChange
from monitor.reading.patches import read_hunks

# Each version opens a file's section with a mark of its own, and may use another's for something else.
_MARK = re.compile(r"^(?:@@:open |@@ |[@§¶\[])", re.M)
_TAG = re.compile(r"(?:#\w{2,8})?\]?$")
_LINE_NUMBER = re.compile(r"^([-+ ]) *\d+(?:#\w+)?\||^(?:---|\+\+\+) .*", re.M)
_BY_SERVER = re.compile(r"^\W*(?:Applied \d+ edit\(s\) to|(Created|Deleted)|Renamed (.+) →) (.+)$", re.M)


def paths_in(arguments: Arguments) -> list[str]:
    """The files that an edit names: as an argument, in each of its entries, or within its script."""
    entries = arguments.get("edits")
    named = [arguments, *(entries if isinstance(entries, list) else ())]
    paths = [entry.get("path") or entry.get("file") for entry in named if isinstance(entry, dict)]
    if isinstance(script := arguments.get("input"), str) and (mark := _MARK.search(script)):
        headers = (line for line in script.split("\n") if line.startswith(mark[0]))
        paths += (_TAG.sub("", header.lstrip(mark[0][0]).removeprefix(":open").strip()) for header in headers)
    return list(dict.fromkeys(path.strip("\"'") for path in paths if path and isinstance(path, str)))


def edited(details: Details, named: Sequence[str]) -> Iterator[FileChange]:
    """`named` are the files of the call, for versions whose result does not repeat them."""
    if details.per_file_results:
        for one in details.per_file_results:
            yield from () if one.is_error else edited(one, ())
        return
    path = details.source_path or details.path or (named[0] if len(named) == 1 else "")
    if not path:
        yield from map(FileChange, named)
        return
    removed = added = None
    if details.diff:
        removed, added = read_hunks(_LINE_NUMBER.sub(r"\1", details.diff).split("\n"))
    if details.move and details.move != path:
        yield FileChange(path, "delete")
    if details.op == "delete":
        yield FileChange(path, "delete", removed)
    else:
        yield FileChange(
            details.move or path, "create" if details.op == "create" else "modify", removed, added
        )


def side_effects(details: Details) -> Iterator[FileChange]:
    """Of a command or a cell of code, which may write files or call the editing tools."""
    yield from (FileChange(event.path, "write") for event in details.status_events if event.op == "write")
    for call in (*details.changes, *details.tool_commands):
        if call.inner and call.tool == "edit":
            yield from edited(call.inner, ())
        elif call.inner and call.tool == "write" and call.inner.resolved_path:
            yield FileChange(call.inner.resolved_path, "write")


def refactored(shown: str) -> Iterator[FileChange]:
    """A language server's edits are listed only in the text."""
    for verb, source, path in _BY_SERVER.findall(shown):
        if source:
            yield FileChange(source, "delete")
        yield FileChange(path, "delete" if verb == "Deleted" else "create" if verb else "modify")
