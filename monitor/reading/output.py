"""What a check's output says: its verdict, its counts, and which failure this is."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from monitor.events import Status
from monitor.reading.runners import Runner

# Why a run says nothing about the code. `transient` is a rate limit, a 5xx or a dropped connection.
Obstacle = Literal["", "not_started", "no_tests", "killed", "transient"]


class Report(Struct, frozen=True, kw_only=True, gc=False):
    """Bounded in size. Its texts are redacted single lines."""

    verdict: Status = "unknown"
    """By the text alone. Any failure in it outranks any pass; a run with an obstacle never passed."""
    firm: bool = False
    """The verdict is a runner's, a compiler's or an uncaught crash, not just a script's own prose."""
    runner: str = ""
    kinds_failed: tuple[str, ...] = ()
    kinds_passed: tuple[str, ...] = ()
    """Of `test`, `build`, `types`, `lint` and `style`: which sorts of tool gave which verdict."""
    obstacle: Obstacle = ""
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    failing: tuple[str, ...] = ()
    """Names of failing tests, or `file: code` for diagnostics."""
    errors: tuple[str, ...] = ()
    """The few lines that say what went wrong, most telling first."""
    summary: str = ""
    """The line that gives the verdict."""
    signature: str = ""
    """Equal for the same failure whatever its timings, pids, addresses, temporary paths and colour."""


class Delta(Struct, frozen=True, gc=False):
    fixed: tuple[str, ...]
    new: tuple[str, ...]
    still: tuple[str, ...]


class OutputReader:
    def __init__(self, extra: Sequence[Runner] = ()) -> None:
        raise NotImplementedError

    def read(self, text: str, *, failed: bool = False) -> Report:
        """`failed` says that the exit status was a failure, so there is a signature whatever the text."""
        raise NotImplementedError


def same_failure(earlier: Report, later: Report) -> bool:
    """Also true for two views of one failure, such as its head and its tail."""
    raise NotImplementedError


def delta(earlier: Report, later: Report) -> Delta:
    """By failing names, or by error lines where the names are the same or absent."""
    raise NotImplementedError


def fingerprint(text: str) -> int:
    """Equal, in every process, for outputs that differ only in timings, pids and the like."""
    raise NotImplementedError
