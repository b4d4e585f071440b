"""Which failure an output shows: the names, the lines that explain it, and marks to know it by."""

import re
from zlib import crc32

from msgspec import Struct

from monitor.reading.clues import LINE_BYTES, Clue
from monitor.reading.noise import mark
from monitor.reading.secrets import excerpt

MAX_NAMES, MAX_CAUSES, MAX_ERRORS = 50, 50, 5

# A line made only of these words could come from any failure.
_STOCK_WORDS = frozenset(
    b"a all an and are assertion assertionerror at be call check checks code command completed did elapsed "
    b"err error errors exception exit exited expect expected fail failed failing failure failures false "
    b"finished found has have in is last make more most ms non not of ok one or pass passed passing process "
    b"ran received recent result results returned run s skipped some status still suite suites summary test "
    b"tests the there to tobe tocontain toequal total traceback true warning warnings was were with "
    b"zero".split()
)
_WORD = re.compile(rb"[a-z\xc3-\xdf\xe3-\xef][a-z\x80-\xbf]*+")
_VALUE = re.compile(rb"(?i)(?:expected|received|assertionerror)\b[: ]+(?:\d|true|false)|[=<>]=|!=")
_TROUBLE = re.compile(rb"error|fatal|fail|cannot|can't|could not|unable|denied|invalid|not found|no such")
_DETAILS = frozenset({"failing", "errors", "error_below", "not_started", "killed", "transient"})


class Marks(Struct, frozen=True, gc=False):
    """Hashes, so that they can be kept without keeping secrets."""

    names: frozenset[int] = frozenset()
    causes: frozenset[int] = frozenset()
    clipped: frozenset[int] = frozenset()
    """Causes that the runner cut short, which compare only with each other."""

    def signature(self) -> str:
        parts = sorted(self.names), sorted(self.causes or self.clipped)
        return f"{crc32(repr(parts).encode()):08x}"


class Failure(Struct, gc=False):
    failing: tuple[str, ...]
    errors: tuple[str, ...]
    error_marks: tuple[int, ...]
    marks: Marks


def shown(line: bytes) -> str:
    return excerpt(line[:LINE_BYTES].decode(errors="replace"))


def describe(lines: list[bytes], clues: list[Clue], standing: list[Clue]) -> Failure:
    names: dict[bytes, int] = {}
    causes: dict[int, bytes] = {}
    clipped: set[int] = set()
    for clue, name, cause in _details(lines, clues, standing):
        if cause.endswith((b"...", "…".encode())) and name:
            clipped.add(mark(cause))
        elif len(causes) < MAX_CAUSES and distinctive(cause):
            causes.setdefault(mark(cause.removeprefix(b"AssertionError: ")), clue.line)
        if name and len(names) < MAX_NAMES:
            # One file and code can stand for many diagnostics, so the message is part of which one it is.
            key = name if clue.tool.kind == "test" else name + b"\0" + cause
            names[key] = mark(key.rpartition(b"/")[2] if clue.tool.kind == "test" and b"::" in key else key)
    known_by = frozenset(causes)
    if not names and not causes:
        causes, known_by = _last_words(lines)
    first = list(causes)[:MAX_ERRORS]
    return Failure(
        tuple(shown(name) for name in dict.fromkeys(key.partition(b"\0")[0] for key in names)),
        tuple(shown(causes[key]) for key in first),
        tuple(first),
        Marks(frozenset(names.values()), known_by, frozenset(clipped)),
    )


def distinctive(line: bytes) -> bool:
    line = line[:LINE_BYTES]
    return not _STOCK_WORDS.issuperset(_WORD.findall(line.lower())) or bool(_VALUE.search(line))


def _details(lines: list[bytes], clues: list[Clue], standing: list[Clue]) -> list[tuple[Clue, bytes, bytes]]:
    """Each telling line with the name and the cause that it gives, most telling first."""
    stands = {id(clue) for clue in standing}
    tools = {clue.tool.name for clue in standing}
    # Exceptions and stray errors explain a failed test, or a failure that nothing else explains.
    explained = any(clue.role != "failed" and clue.tool.kind != "test" for clue in standing)
    tested = any(clue.tool.kind == "test" for clue in standing)
    firm, loose = [], []
    heading = b""
    for index, clue in enumerate(clues):
        if clue.role == "file_above":
            heading = clue.groups().get("file", b"")
        if clue.role not in _DETAILS:
            continue
        if id(clue) in stands or (clue.tool.name in tools and clue.role.startswith("error")):
            group = firm
        elif clue.tool.authority in ("hint", "crash") and (tested or not explained):
            group = loose
        else:
            continue
        if len(group) >= MAX_NAMES + MAX_CAUSES:
            continue
        if clue.role == "error_below" and clue.at + 1 < len(lines):
            clue = Clue(clue.at + 1, lines[clue.at + 1], clue.tool, "errors")
        groups = clue.groups()
        name = groups.get("name", b"").strip()
        if name:
            group.append((clue, name, groups.get("error", b"")))
            continue
        if "file" in groups or "code" in groups:
            below = clues[index + 1 : index + 2]
            file = groups.get("file") or (_file_below(below[0]) if below else b"") or heading
            name = b": ".join(filter(None, (file.removeprefix(b"./"), groups.get("code"))))
        group.append((clue, name, groups.get("error") or clue.line[:LINE_BYTES].strip()))
    return firm + loose


def _file_below(clue: Clue) -> bytes:
    return clue.groups().get("file", b"") if clue.role == "file_below" else b""


def _last_words(lines: list[bytes]) -> tuple[dict[int, bytes], frozenset[int]]:
    """For output in no known form: its last complaints, or else how it ends."""
    telling = [line[:LINE_BYTES] for line in lines[-20:] if distinctive(line)]
    chosen = [line for line in telling if _TROUBLE.search(line.lower())][-3:] or telling[-3:]
    # One mark for the whole ending: with no idea which line matters, sharing some of them proves nothing.
    known_by = [mark(b"\n".join(telling))] if telling else []
    return {mark(line): line for line in reversed(chosen)}, frozenset(known_by)
