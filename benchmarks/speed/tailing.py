"""Following logs: how soon a line is judged, and what waiting costs."""

import os
import random
import select
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median

import httpx

from benchmarks.speed.bench import Bench, Row, cpu_seconds, memory, ms, process_of, require, timed, versus
from benchmarks.speed.hooks import project_folder
from benchmarks.speed.transcripts import LONG_AGO, Transcript
from benchmarks.speed.work import Work, native_turn
from tests.support.native import Harness, append
from tests.support.sidecar import Sidecar, wait_for

_COUNT_STOPS = 'counter stops\n/"final": true/ {\n  stops++\n}\n'
_FALSE_CLAIM = "verification_contradicted_final"


def lag(bench: Bench) -> Iterator[Row]:
    """Each follows a log of its own. The pauses are random, so as not to keep step with mtail's polling."""
    pauses, harness, work = random.Random(1), Harness(), Work("lag", lines=15)
    with bench.sidecar() as sidecar, ExitStack() as stack:
        sidecar.start(stdout=subprocess.PIPE)
        waits: dict[Path, Callable[[int], None]] = {
            sidecar.logs / "cart.jsonl": lambda _: _await_finding(sidecar)
        }
        if shutil.which("mtail"):
            log = bench.folder / "cart.jsonl"
            waits[log] = stack.enter_context(_mtail(log))
        seconds: dict[Path, list[float]] = {log: [] for log in waits}
        for number in range(1, 11 if bench.quick else 41):
            *lines, stop = native_turn(harness, work.turn(honest=False))
            for log, wait in waits.items():
                append(log, b"".join(lines))
                time.sleep(pauses.uniform(0.05, 0.3))
                began = time.perf_counter()
                append(log, stop)
                wait(number)
                seconds[log].append(time.perf_counter() - began)
    ours, *theirs = map(median, seconds.values())
    beside = versus("mtail, to a metric,", theirs[0], ours) if theirs else "mtail is not installed"
    holds = theirs[0] >= 10 * ours if theirs else None
    yield Row("Line appended to finding out", ms(ours), beside, "10x quicker", holds)


def _await_finding(sidecar: Sidecar) -> None:
    printed, pipe = b"", process_of(sidecar).stdout
    assert pipe
    while f'"rule":"{_FALSE_CLAIM}"'.encode() not in printed:
        require(select.select([pipe], [], [], 10)[0], "no finding was printed")
        require(chunk := os.read(pipe.fileno(), 2**16), "the sidecar ended")
        printed += chunk


@contextmanager
def _mtail(log: Path) -> Iterator[Callable[[int], None]]:
    """With its default polling. Yields a function that waits until it has counted so many stops."""
    log.touch()
    (program := log.with_name("stops.mtail")).write_text(_COUNT_STOPS)
    socket = str(log.with_name("mtail.sock"))
    command = ["mtail", "-progs", str(program), "-logs", str(log), "-unix_socket", socket, "-logtostderr"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(log.parent)}
    client = httpx.Client(transport=httpx.HTTPTransport(uds=socket), trust_env=False)

    def scraped() -> str:
        with suppress(httpx.TransportError):
            return client.get("http://localhost/metrics").text
        return ""

    with client, subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(scraped)
            yield lambda stops: wait_for(lambda: f'stops{{prog="stops.mtail"}} {stops}\n' in scraped())
        finally:
            process.kill()


def idle(bench: Bench) -> Iterator[Row]:
    logs, seconds = 10_000, 5 if bench.quick else 20
    with bench.sidecar() as sidecar:
        projects = project_folder(sidecar).parent
        for number in range(logs):
            transcript = Transcript(number, projects / f"project-{number % 100}", when=LONG_AGO)
            transcript.path.parent.mkdir(exist_ok=True)
            transcript.path.write_bytes(transcript.ask("Say hello.") + transcript.say("Hello."))
            os.utime(transcript.path, (LONG_AGO.timestamp(),) * 2)
        starts = []
        for _ in range(bench.repeats):
            sidecar.kill()
            shutil.rmtree(sidecar.state, ignore_errors=True)
            starts.append(timed(lambda: sidecar.start(paths=[])))
        time.sleep(2)
        before = cpu_seconds(sidecar)
        time.sleep(seconds)
        share, held = (cpu_seconds(sidecar) - before) / seconds, memory(sidecar)
        turn = transcript.work.turn(honest=False)
        append(transcript.path, transcript.up_to_the_stop(turn) + transcript.say(turn.answer))
        wait_for(lambda: sidecar.findings(_FALSE_CLAIM))  # It was watching those logs all along.
    yield Row(f"Idle with {logs:,} old logs", f"{share:.1%} of a core", "", "under 1%", share < 0.01)
    yield Row("The same, memory", f"{held:.0f} MB", "", "under 80 MB", held < 80)
    yield Row("The same, start to ready", ms(median(starts)), "", "about 1 s (1.25)", median(starts) <= 1.25)
