"""Many sessions at once, and one session that never ends."""

import time
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, chain, count, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

from benchmarks.speed.bench import Bench, Row, await_metric, cpu_seconds, memory, ms, require
from benchmarks.speed.hooks import hooks_judged, install, project_folder
from benchmarks.speed.transcripts import Transcript
from benchmarks.speed.work import native_turns
from monitor.agents.native import NativeReader
from tests.support.native import append
from tests.support.sidecar import Sidecar

SESSIONS, RATE = 1000, 5000
WINDOW = 10_000


def crowd(bench: Bench) -> Iterator[Row]:
    """Each event is a write of its own, and the sessions take turns, so nothing arrives in batches."""
    seconds = 8 if bench.quick else 30
    with bench.sidecar() as sidecar:
        writes, events = _schedule(sidecar.logs, seconds)
        hook, payloads = install(sidecar, "PostToolUse"), _payloads(project_folder(sidecar))

        def hooks_for(span: float) -> list[float]:
            waits, end = [], time.monotonic() + span
            while time.monotonic() < end:
                waits.append(hook(next(payloads))[0])
                time.sleep(0.01)
            return waits

        sidecar.start()
        calm, busy, behind = hooks_for(seconds / 3), [], []
        require(hooks_judged(sidecar) == len(calm), "not every hook call was judged")
        cpu, began = cpu_seconds(sidecar), time.monotonic()
        writer = get_context("fork").Process(target=_write, args=(writes, began), daemon=True)
        writer.start()
        while time.monotonic() < began + seconds - 1:
            busy += hooks_for(0.5)
            due = min(time.monotonic() - began, seconds)
            behind.append(max(0, due - bisect(events, sidecar.metric("events_total", source="log")) / RATE))
        writer.join()
        took = time.monotonic() - began
        require(writer.exitcode == 0 and took < seconds + 1, "the load could not be written at its rate")
        share = (cpu_seconds(sidecar) - cpu) / took
        await_metric(sidecar, "events_total", events[-1], source="log")
        require(
            sidecar.findings() and sidecar.metric("active_sessions") >= SESSIONS, "sessions went unjudged"
        )
        missed, peak = len(calm) + len(busy) - hooks_judged(sidecar), memory(sidecar, peak=True)
    third = len(behind) // 3 or 1
    early, late = median(behind[:third]), median(behind[-third:])
    yield Row(
        f"{SESSIONS:,} sessions, {RATE:,} events a second for {seconds} s",
        f"{ms(late)} behind in the last third, on {share:.0%} of a core",
        f"{ms(early)} in the first third",
        "no growing backlog (100 ms more)",
        late <= early + 0.1,
    )
    loaded, rested = (quantiles(waits, n=100, method="inclusive")[-1] for waits in (busy, calm))
    yield Row(
        "The same, hook p99",
        f"{ms(loaded)}; {missed} of {len(busy)} calls unjudged",
        f"idle {ms(rested)} ({loaded / rested:.1f}x)",
        "within 5x",
        loaded <= 5 * rested and not missed,
    )
    yield Row("The same, peak memory", f"{peak:.0f} MB", "", "under 300 MB", peak < 300)


def _schedule(folder: Path, seconds: int) -> tuple[list[tuple[Path, bytes]], list[int]]:
    """The writes in order, and how many events the sidecar will have counted after each."""
    sessions = []
    for name in map("session-{}".format, range(SESSIONS)):
        log, reader = folder / f"{name}.jsonl", NativeReader(path=name)
        lines = islice(chain.from_iterable(native_turns(name)), seconds * RATE // SESSIONS)
        sessions.append([(log, line, len(reader.read(line, name))) for line in lines])
    ordered = list(chain.from_iterable(zip(*sessions, strict=True)))
    return [(log, line) for log, line, _ in ordered], list(accumulate(events for *_, events in ordered))


def _write(writes: list[tuple[Path, bytes]], began: float) -> None:
    for number, (log, line) in enumerate(writes):
        if (early := began + number / RATE - time.monotonic()) > 0.001:
            time.sleep(early)
        append(log, line)


def _payloads(folder: Path) -> Iterator[bytes]:
    """Their transcripts are not written, so that every event from a log belongs to the load."""
    for number in count():
        transcript = Transcript(number, folder)
        for _ in range(5):
            yield from (transcript.use(step)[1] for step in transcript.work.turn().steps)


def marathon(bench: Bench) -> Iterator[Row]:
    """Time is the sidecar's CPU time, so that writing the log does not count."""
    total = bench.scaled(1_000_000)
    with bench.sidecar() as sidecar:
        windows = list(islice(_windows(sidecar.start()), total // WINDOW))
        require(sidecar.findings(), "no finding came out")
    few = 3 if bench.quick else 5
    # The first window pays for loading grammars and compiling patterns.
    early, late = (median(cost for cost, _ in part) for part in (windows[1 : 1 + few], windows[-few:]))
    warm, end = windows[len(windows) // 5][1], windows[-1][1]
    yield Row(
        f"One session of {total:,} events",
        f"{late * 1e6:.0f} µs an event at the end",
        f"{early * 1e6:.0f} µs from {WINDOW:,} on",
        "the same (within 1.25x)",
        late <= 1.25 * early,
    )
    beside = f"{warm:.0f} MB a fifth of the way in"
    yield Row(
        "The same, memory", f"{end:.0f} MB at the end", beside, "flat (within 1.05x)", end <= 1.05 * warm
    )


def _windows(sidecar: Sidecar) -> Iterator[tuple[float, float]]:
    """For each further `WINDOW` events, the CPU seconds per event and the memory after them."""
    turns, stops = native_turns("marathon"), 0
    while True:
        lines: list[bytes] = []
        while len(lines) < WINDOW:
            lines += next(turns)
            stops += 1
        before = cpu_seconds(sidecar)
        append(sidecar.logs / "marathon.jsonl", b"".join(lines))
        await_metric(sidecar, "outcomes_total", stops)
        yield (cpu_seconds(sidecar) - before) / len(lines), memory(sidecar)
