"""Where a command's input comes from and its output goes: redirects and pipes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from monitor.events import FileChange
from monitor.reading.commands.calls import Call, Notes
from monitor.reading.commands.model import Check
from monitor.reading.commands.syntax import text_of
from monitor.reading.commands.words import unescape
from monitor.reading.edits import language_of
from monitor.reading.places import resolve

if TYPE_CHECKING:
    from tree_sitter import Node


class Redirects(Struct, gc=False):
    stdout: str = ""
    appends: bool = False
    stdin_file: str = ""
    stdin: str | None = None
    words: list[str] = []
    """Arguments written after a redirect."""

    def feed(self, call: Call, notes: Notes) -> None:
        call.words += self.words
        if self.stdin_file:
            call.stdin = notes.content_of(resolve(self.stdin_file, call.cwd))
        elif self.stdin is not None:
            call.stdin = self.stdin


def read(nodes: tuple[Node, ...], value: Callable[[Node], str]) -> Redirects:
    found = Redirects()
    for node in nodes:
        parts = node.children
        descriptor = text_of(parts.pop(0)) if parts and parts[0].type == "file_descriptor" else "1"
        if len(parts) < 2:
            continue
        operator, target = parts[0].type, value(parts[1])
        found.words += map(value, parts[2:])
        if operator == "<<<":
            found.stdin = target
        elif operator == "<":
            found.stdin_file = target
        elif descriptor == "1" and not target.isdecimal() and target not in ("/dev/stderr", "/dev/stdout"):
            found.stdout, found.appends = target, operator.endswith(">>")
    return found


def write(redirects: Redirects, content: str | None, cwd: str, start: int, notes: Notes) -> None:
    """Sends the output of the effects from `start` on to a file."""
    if not redirects.stdout:
        return
    path = "" if redirects.stdout.startswith("/dev/") else resolve(redirects.stdout, cwd)
    is_log = False
    for position in range(start, len(notes.effects)):
        if type(check := notes.effects[position]) is Check:
            notes.effects[position] = replace(check, output="discarded", output_file=path)
            is_log = True
    if path and (not is_log or language_of(path)):
        notes.effects.append(written(path, content, appends=redirects.appends))


def written(path: str, content: str | None, *, appends: bool) -> FileChange:
    if appends:
        return FileChange(path, "modify", None if content is None else "", content)
    return FileChange(path, "write", None, content)


def pipe_into(program: str, checks: int, notes: Notes) -> None:
    """Notes what the last stage read does to the output of the checks before it."""
    log = ""
    if program == "tee" and type(last := notes.effects[-1]) is FileChange:
        log = last.path
        notes.effects.pop()
    for position, check in enumerate(notes.effects):
        if checks & 2 << position and type(check) is Check:
            if log:
                notes.effects[position] = replace(check, output_file=log)
            elif program in ("wc", "md5sum", "sha256sum", "shasum"):
                notes.effects[position] = replace(check, output="discarded")
            elif program not in ("tee", "cat") and check.output == "whole":
                notes.effects[position] = replace(check, output="filtered")


def printed_by(call: Call) -> str | None:
    name = call.name
    if name == "tee" or (name == "cat" and call.words[1:] in ([], ["-"])):
        return call.stdin
    if name == "echo":
        args = call.words[1:]
        if args and args[0] in ("-e", "-n", "-ne", "-en"):
            return unescape(" ".join(args[1:])) + "\n"
        return " ".join(args) + "\n"
    if name == "printf" and len(call.words) > 1:
        form, *args = call.words[1:]
        if not args:
            return unescape(form)
        if form in ("%s", "%s\\n", "%s\n"):
            return "\n".join(args) + "\n"
    return None
