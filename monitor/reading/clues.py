"""Find the few lines of an output that say something.

Every pattern of every tool is part of one RE2 automaton, so a line costs one linear pass however many
tools are known. A pattern runs on its own only to get the groups of a line that it is known to match.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import re2
from msgspec import Struct

from monitor.reading.noise import plain
from monitor.reading.runners import ROLES, Lines, Role, compile_pattern, pattern_options
from monitor.reading.secrets import redact

# Of a longer output only the two ends are read: the first error is at one, the verdict at the other.
HEAD_CHARS, TAIL_CHARS = 100_000, 300_000
HEAD_LINES, TAIL_LINES = 1_000, 3_000
LINE_BYTES = 2_000


class Pattern:
    def __init__(self, tool: Lines, role: Role, source: str) -> None:
        self.tool = tool
        self.role = role
        self.source = source
        self.has_groups = "(?P<" in source or "(?<" in source

    @cached_property
    def compiled(self) -> Any:
        return compile_pattern(self.source)

    @cached_property
    def _groups(self) -> list[tuple[str, int]]:
        return [(name.decode(), number) for name, number in self.compiled.groupindex.items()]

    def groups(self, line: bytes) -> dict[str, bytes]:
        """The named groups that took part."""
        if not self.has_groups or not (match := self.compiled.match(line[:LINE_BYTES])):
            return {}
        return {name: value for name, number in self._groups if (value := match[number])}


class Clue(Struct, gc=False):
    at: int
    line: bytes
    tool: Lines
    role: Role
    pattern: Pattern | None = None

    def groups(self) -> dict[str, bytes]:
        return self.pattern.groups(self.line) if self.pattern else {}


def split_lines(text: str) -> list[bytes]:
    """The lines that are not empty, without colour."""
    if len(text) > HEAD_CHARS + TAIL_CHARS:
        text = text[:HEAD_CHARS].rpartition("\n")[0] + "\n" + text[-TAIL_CHARS:].partition("\n")[2]
    if "PRIVATE KEY" in text:
        text = redact(text)  # Taken alone, a line of a key no longer looks like a secret.
    lines = list(filter(None, plain(text).splitlines()))
    del lines[HEAD_LINES:-TAIL_LINES]
    return lines


class Scanner:
    def __init__(self, tools: Sequence[Lines]) -> None:
        self._patterns = [
            Pattern(tool, role, source) for tool in tools for role in ROLES for source in getattr(tool, role)
        ]
        self._all = re2.Set.MatchSet(pattern_options())
        for pattern in self._patterns:
            self._all.Add(pattern.source)
        self._all.Compile()

    def scan(self, lines: list[bytes]) -> list[Clue]:
        """Also takes the prefixes of task runners off `lines`."""
        clues = []
        for at, matched in enumerate(map(self._all.Match, lines)):
            if not matched:
                continue
            pattern = self._patterns[min(matched)]
            if pattern.role == "prefix":
                lines[at] = lines[at][pattern.compiled.match(lines[at]).end() :]
                if not (matched := self._all.Match(lines[at])):
                    continue
                pattern = self._patterns[min(matched)]
            clues.append(Clue(at, lines[at], pattern.tool, pattern.role, pattern))
        return clues
