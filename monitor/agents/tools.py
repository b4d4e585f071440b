"""What a tool call is, judged by the tool's name and arguments. Harnesses choose both freely."""

import re
import shlex
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from monitor.agents.pairing import BLANKED
from monitor.events import FileChange, ToolCall, ToolKind
from monitor.reading.patches import read_patch
from monitor.reading.places import resolve

Arguments = Mapping[str, Any]

_COMMAND = ("command", "cmd", "commands", "argv", "script")
_CWD = ("cwd", "workdir", "working_dir", "working_directory")
_PATH = (
    *("file_path", "path", "filePath", "notebook_path", "file", "filename", "target_file", "absolute_path"),
    *("relative_path", "pathInProject"),
)
_OLD = ("old_string", "old_str", "oldString", "old_text", "oldText", "old", "search", "needle")
_NEW = (
    *("new_string", "new_str", "newString", "new_text", "newText", "new", "replace", "new_source"),
    *("repl", "code_edit"),
)
_CONTENT = ("content", "contents", "file_text", "text")
_ELSEWHERE = ("repo", "repository", "project_id", "host", "url")
_PATCH = ("patch", "diff", "patchText", "input", "command")

# In order: `todo_write` is a note, and `search_replace` an edit.
_WORDS: dict[ToolKind, str] = {
    "note": "todo todos todowrite todoread plan think thought memory",
    "wait": "wait sleep poll stdin",
    "delegate": "delegate subagent spawn handoff",
    "edit": "edit editor multiedit write patch replace insert append create delete remove save modify update",
    "search": "grep glob search find ls list rg",
    "read": "read view cat open",
    "shell": "bash sh zsh shell terminal powershell exec execute run command cmd",
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHELL = re.compile(r"(?:^|/)(?:ba|z|da|k)?sh$")
_POWERSHELL = re.compile(r"(?:^|[/\\])(?:powershell|pwsh)(?:\.exe)?$", re.I)
_NOTES = re.compile(r"note|vault|obsidian|wiki|page|drive|directory", re.I)
_encode = msgspec.json.Encoder(order="sorted").encode


def tool_kind(tool: str, arguments: Arguments) -> ToolKind:
    """A name alone never makes a shell command or an edit: `run_query` and `create_issue` are neither."""
    named = _kind_by_name(tool)
    if named == "edit":
        if arguments.get("command") == "view":
            return "read"
        if _first(arguments, _PATH) or read_patch(_first(arguments, _PATCH) or ""):
            return "edit"
    elif named in ("note", "wait", "delegate"):
        return named
    if any(arguments.get(name) for name in (_COMMAND if named == "shell" else _COMMAND[:2])):
        return "shell"
    if _first(arguments, _PATH) and named != "search" and _first(arguments, _NEW) is not None:
        return "edit"
    return named if named in ("read", "search") else "other"


def mcp_kind(tool: str, arguments: Arguments) -> ToolKind:
    """Of a tool named `mcp__server__name`: whether it runs commands or edits files in the workspace."""
    if not tool.startswith("mcp__") or any(name in arguments for name in _ELSEWHERE):
        return "other"
    name = tool.rpartition("__")[2]
    named = _kind_by_name(name)
    if named == "shell" or name == "start_process":
        return "shell" if arguments.get("command") or _script(arguments) else "other"
    # Servers for notes and documents have paths too.
    is_editor = named == "edit" and not _NOTES.search(tool) and _first(arguments, _PATH)
    return "edit" if is_editor and not arguments.get("dryRun") else "other"


def tool_call(
    tool: str, given: object, *, key: str, cwd: str = "", kind: ToolKind | None = None, **at: Any
) -> ToolCall:
    """A model may give anything as arguments. `kind` is for agents whose tools are known."""
    arguments: Arguments = given if isinstance(given, dict) else {}
    kind = kind or tool_kind(tool, arguments)
    cwd = folder(_first(arguments, _CWD) or "", cwd)
    if kind == "shell":
        command = command_line(next(filter(None, map(arguments.get, _COMMAND)), "")) or _script(arguments)
        return ToolCall(key=key, tool=tool, kind=kind, command=command, cwd=cwd, **at)
    path = _first(arguments, _PATH) or ""
    if kind == "edit":
        before, blanked, after = path.partition(BLANKED)
        if blanked and before and cwd.startswith(before):  # What was blanked began within the folder's name.
            path = f"{cwd}/{blanked}{after}"
        changes = _changes(tool, path, arguments, cwd)
        path = path or (changes[0].path if changes else "")
        return ToolCall(key=key, tool=tool, kind=kind, cwd=cwd, path=path, changes=changes, **at)
    text = _encode(arguments).decode()
    return ToolCall(key=key, tool=tool, kind=kind, cwd=cwd, path=path, arguments=text, **at)


def folder(given: str, cwd: str) -> str:
    """A call's own folder may be relative to the session's."""
    return resolve(given, cwd) if given and cwd and given[0] != "/" and given[1:2] != ":" else given or cwd


def command_line(command: object) -> str:
    """A command as one string. Of `["bash", "-lc", script]` that is the script."""
    if isinstance(command, str):
        return command
    if not isinstance(command, Sequence):
        return ""
    words = [str(word) for word in command]
    if len(words) == 3 and words[1] in ("-c", "-lc") and _SHELL.search(words[0]):
        return words[2]
    if len(words) > 2 and words[-2].lower() in ("-c", "-command") and _POWERSHELL.search(words[0]):
        return words[-1]
    return words[0] if len(words) == 1 else shlex.join(words)


def _script(arguments: Arguments) -> str:
    """Of a tool that runs code in any language."""
    return (
        (_first(arguments, ("code",)) or "") if arguments.get("language") in ("shell", "bash", "sh") else ""
    )


def _changes(tool: str, path: str, arguments: Arguments, cwd: str) -> tuple[FileChange, ...]:
    edits = arguments.get("edits")
    replacements = tuple(
        FileChange(path, "modify", _first(edit, _OLD), added)
        for edit in (edits if isinstance(edits, list) else (arguments,))
        if isinstance(edit, dict) and (added := _first(edit, _NEW)) is not None
    )
    if path and replacements:
        return replacements
    if patched := read_patch(_first(arguments, _PATCH) or "", cwd):
        return patched
    if not path:
        return ()
    name = tool.lower()
    if "delete" in name or "remove" in name:
        return (FileChange(path, "delete"),)
    content = _first(arguments, _CONTENT)
    whole = content is not None and "append" not in name and "insert" not in name
    whole = whole and arguments.get("mode") != "append"
    return (FileChange(path, "write" if whole else "modify", None, _first(arguments, (*_CONTENT, "body"))),)


def _first(arguments: Arguments, names: tuple[str, ...]) -> str | None:
    for name in names:
        if name in arguments and isinstance(value := arguments[name], str):
            return value
    return None


@lru_cache(maxsize=256)
def _kind_by_name(tool: str) -> ToolKind:
    words = {word.lower() for word in _WORD.findall(tool[:200])}
    if words in ({"task"}, {"agent"}):
        return "delegate"
    return next((kind for kind, known in _WORDS.items() if not words.isdisjoint(known.split())), "other")
