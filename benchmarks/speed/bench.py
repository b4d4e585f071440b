"""What every measurement is given, and the instruments they share."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

from benchmarks.faults import new_sidecar
from benchmarks.peers import Peers
from benchmarks.speed.transcripts import RealLogs
from tests.support.sidecar import Sidecar

MB = 10**6
Words = Sequence[str | Path]


class Row(NamedTuple):
    path: str
    measured: str
    beside: str
    target: str
    holds: bool | None
    """None where there is no target, or nothing to compare with."""


@dataclass(frozen=True)
class Bench:
    folder: Path
    peers: Peers
    logs: RealLogs | None
    quick: bool

    def scaled(self, full: int) -> int:
        return full // 10 if self.quick else full

    @property
    def repeats(self) -> int:
        """For what takes seconds."""
        return 1 if self.quick else 3

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    @contextmanager
    def sidecar(self) -> Iterator[Sidecar]:
        """Not yet started. It can see none of your agents, on PATH or at home."""
        folder = self.new_folder()
        (folder / "curl").symlink_to(str(shutil.which("curl")))
        sidecar = new_sidecar(folder / "sidecar")
        sidecar.environment["PATH"] = str(folder)
        try:
            yield sidecar
            require(
                not sidecar.metric("errors_total"), f"the sidecar erred: {sidecar.err.read_text()[-900:]}"
            )
            require(not sidecar.metric("records_not_understood_total"), "the sidecar skipped records")
        finally:
            sidecar.kill()

    def command(self, *arguments: str | Path, prefix: Words = ()) -> tuple[float, bytes]:
        """One whole `trace-monitor` process, with default settings."""
        return run([*prefix, sys.executable, "-m", "monitor", *arguments], {"HOME": str(self.folder)})


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise RuntimeError(otherwise)


def run(words: Words, environment: Mapping[str, str], stdin: bytes = b"") -> tuple[float, bytes]:
    """Wall-clock seconds, and the output."""
    began = time.perf_counter()
    done = subprocess.run(words, env=environment, input=stdin, capture_output=True, check=False)
    seconds = time.perf_counter() - began
    require(done.returncode == 0, f"{words} exited {done.returncode}: {done.stderr[-900:]!r}")
    return seconds, done.stdout


def timed(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    began = clock()
    work()
    return clock() - began


def await_metric(sidecar: Sidecar, name: str, value: float, **labels: str) -> None:
    """Scrapes seldom, since a scrape costs the sidecar time that is being measured."""
    deadline = time.monotonic() + 120
    while (found := sidecar.metric(name, **labels)) < value:
        require(time.monotonic() < deadline, f"{name} stayed at {found:.0f}, short of {value:.0f}")
        time.sleep(0.1)


def await_logs(sidecar: Sidecar) -> None:
    await_metric(sidecar, "events_total", 1, source="log")
    deadline = time.monotonic() + 120
    while sidecar.metric("logs_behind"):
        require(time.monotonic() < deadline, "the logs were not read to their end")
        time.sleep(0.1)


def process_of(sidecar: Sidecar) -> subprocess.Popen[bytes]:
    return cast("subprocess.Popen[bytes]", sidecar.process)


def cpu_seconds(sidecar: Sidecar) -> float:
    fields = Path(f"/proc/{process_of(sidecar).pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory(sidecar: Sidecar, *, peak: bool = False) -> float:
    """Resident, in MB."""
    status = Path(f"/proc/{process_of(sidecar).pid}/status").read_text()
    return int(status.partition("VmHWM:" if peak else "VmRSS:")[2].split()[0]) * 1024 / MB


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def versus(name: str, theirs: float, ours: float) -> str:
    return f"{name} {ms(theirs)} ({theirs / ours:.1f}x)"
