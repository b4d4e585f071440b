"""Weigh an output's clues against each other.

Tests provoke errors and print them, so what a line is worth depends on who else spoke:
- A runner's failure always stands.
- A crash stands unless tests went on to pass, or the script went on to say that it succeeded.
- A script's prose counts only where no runner has spoken, and its failures outrank its passes.
- A hint, such as a bare `Error:` line, counts only where nothing above does and no success follows it.
"""

from typing import Literal

from msgspec import Struct

from monitor.reading.clues import Clue
from monitor.reading.counts import Counts

# Why a run says nothing about the code. `transient` is a rate limit, a 5xx or a dropped connection.
Obstacle = Literal["", "not_started", "no_tests", "killed", "transient"]

_FAILURES = frozenset({"failing", "failed", "not_started", "killed", "transient"})


class Verdict(Struct, gc=False):
    failures: list[Clue]
    passes: list[Clue]
    """Those that stand, in order."""
    obstacle: Obstacle
    counts: Counts
    deciding: Clue | None


def judge(clues: list[Clue]) -> Verdict:
    failures, passes, tallies = _sort(clues)
    empty = [clue for clue in passes if _ran_nothing(clue, tallies)]
    if empty:
        passes = [clue for clue in passes if not _ran_nothing(clue, tallies)]
    tested = any(clue.tool.kind == "test" for clue in passes)
    if not tested:
        empty += [clue for clue in clues if clue.role == "no_tests"]
    if failures:
        failures = _standing(failures, passes, clues)
    if any(clue.tool.authority == "runner" and clue.tool.kind == "test" for clue in clues):
        passes = [clue for clue in passes if clue.tool.authority == "runner"]
    counts = _total(tallies)
    obstacle = _obstacle(failures, counts, no_tests=bool(empty) and not tested)
    if failures:
        deciding = max(reversed(failures), key=_decisiveness)
    elif obstacle:
        deciding = empty[-1]
    else:
        deciding = max(reversed(passes), key=_decisiveness, default=None)
    return Verdict(failures, passes, obstacle, counts, deciding)


def _sort(clues: list[Clue]) -> tuple[list[Clue], list[Clue], dict[tuple[str, str], Counts]]:
    failures, passes = [], []
    tallies: dict[tuple[str, str], Counts] = {}
    for clue in clues:
        role = clue.role
        if role in _FAILURES:
            failures.append(clue)
        elif role == "passed":
            passes.append(clue)
        elif role in ("summary", "counts"):
            if tallies.setdefault((clue.tool.kind, clue.tool.name), Counts()).add(clue):
                failures.append(clue)
            elif role == "summary":
                passes.append(clue)
    return failures, passes, tallies


def _ran_nothing(clue: Clue, tallies: dict[tuple[str, str], Counts]) -> bool:
    counts = tallies.get(("test", clue.tool.name))
    return counts is not None and counts.passes() == 0


def _standing(failures: list[Clue], passes: list[Clue], clues: list[Clue]) -> list[Clue]:
    tests_passed = max((clue.at for clue in passes if clue.tool.kind == "test"), default=-1)
    said_passed = passes[-1].at if passes else -1
    script_passed = max((clue.at for clue in passes if clue.tool.authority == "prose"), default=-1)
    firm = [
        clue
        for clue in failures
        if clue.tool.authority == "runner"
        or (clue.tool.authority == "crash" and clue.at > max(tests_passed, script_passed))
    ]
    if firm or any(clue.tool.authority == "runner" and clue.role in _SPOKEN for clue in clues):
        return firm
    prose = [clue for clue in failures if clue.tool.authority == "prose"]
    # A crash that the script outlived is still a failure that it met, unless it says otherwise.
    rest = [clue for clue in failures if clue.tool.authority == "crash"]
    return prose or rest or [clue for clue in failures if clue.at > said_passed]


_SPOKEN = frozenset({"started", "passed", "summary", "counts"})


def _obstacle(failures: list[Clue], counts: Counts, *, no_tests: bool) -> Obstacle:
    if not failures:
        return "no_tests" if no_tests else ""
    roles = {clue.role for clue in failures}
    if "killed" in roles:
        return "killed"
    if counts.passes() or any(clue.role == "failing" and clue.tool.kind for clue in failures):
        return ""
    if "not_started" in roles:
        return "not_started"
    if "transient" in roles:
        return "transient"
    return "no_tests" if no_tests and "failing" not in roles and not counts.failed else ""


def _total(tallies: dict[tuple[str, str], Counts]) -> Counts:
    """Of tests where any were counted, else of diagnostics."""
    chosen = [counts for (kind, _), counts in tallies.items() if kind == "test"] or list(tallies.values())
    if len(chosen) == 1:
        return chosen[0]
    columns = zip(*((counts.passes(), counts.failed, counts.skipped) for counts in chosen), strict=True)
    known = ([number for number in column if number is not None] for column in columns)
    return Counts(*(sum(numbers) if numbers else None for numbers in known))


def _decisiveness(clue: Clue) -> tuple[bool, bool, bool, bool]:
    """A tool's own count says more than its other lines, and those more than a wrapper's."""
    kind, role = clue.tool.kind, clue.role
    return bool(kind), kind == "test", role in ("summary", "counts"), role != "failed"
