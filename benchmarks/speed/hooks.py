"""What the agent waits for. Every hook is a fresh `sh -c`, as Claude Code runs it."""

import json
import random
import shlex
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import UnixStreamServer
from statistics import median
from typing import NamedTuple

from benchmarks.speed.bench import MB, Bench, Row, await_logs, await_metric, ms, require, run, timed, versus
from benchmarks.speed.transcripts import LONG_AGO, Transcript
from monitor.findings import SIGNATURE
from tests.support.native import append
from tests.support.sidecar import Sidecar

# Its plugin's launcher is not in the wheel. This is the same entry point, without the command-line parser.
_PROOF_OF_DONE = "python -I -c 'from proof_of_done.hook import main; main()' stop --data-dir \"$HOME/proof\""
_SETTLE_SECONDS = 0.02
"""Between hooks, so that none pays for what another left running."""


class Hook(NamedTuple):
    command: str
    environment: Mapping[str, str]

    def __call__(self, payload: bytes) -> tuple[float, bytes]:
        return run(["/bin/sh", "-c", self.command], self.environment, payload)


def install(sidecar: Sidecar, event: str) -> Hook:
    """The command that `install` really writes into Claude Code's settings."""
    command = [sys.executable, "-m", "monitor", "install", "claude-code", "-y", "--state-dir"]
    run([*command, sidecar.state], sidecar.environment)
    [group] = json.loads((sidecar.home / ".claude/settings.json").read_text())["hooks"][event]
    return Hook(group["hooks"][0]["command"], sidecar.environment)


def project_folder(sidecar: Sidecar) -> Path:
    (folder := sidecar.home / ".claude/projects/app").mkdir(parents=True, exist_ok=True)
    return folder


def hooks_judged(sidecar: Sidecar) -> int:
    """A hook fails open in silence, so only the sidecar can tell."""
    return int(sidecar.metric("hook_duration_seconds_count") - sidecar.metric("late_answers_total"))


class Race:
    """Gives each payload to every hook, in an order that is shuffled anew."""

    def __init__(self, **hooks: Hook) -> None:
        self.replies: dict[str, list[bytes]] = defaultdict(list)
        self._seconds: dict[str, list[float]] = defaultdict(list)
        self._hooks, self._random = hooks, random.Random(1)

    def send(self, payload: bytes) -> None:
        for name in self._random.sample(list(self._hooks), len(self._hooks)):
            time.sleep(_SETTLE_SECONDS)
            seconds, reply = self._hooks[name](payload)
            self._seconds[name].append(seconds)
            self.replies[name].append(reply)

    def medians(self) -> list[float]:
        return [median(self._seconds[name]) for name in self._hooks]


class _Empty(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n")


@contextmanager
def bare_curl(socket: Path, environment: Mapping[str, str]) -> Iterator[Hook]:
    with UnixStreamServer(str(socket), _Empty) as server:
        threading.Thread(target=server.serve_forever).start()
        options = f"-q -sf -H Expect: --data-binary @- --unix-socket {shlex.quote(str(socket))}"
        try:
            yield Hook(f"exec curl {options} http://localhost/", environment)
        finally:
            server.shutdown()


def after_a_tool(bench: Bench) -> Iterator[Row]:
    """The sessions are short, because unwedge reads a session again at every call."""
    sessions, unwedge = 2 if bench.quick else 10, Hook("unwedge hook", bench.peers.environment)
    with bench.sidecar() as sidecar, bare_curl(bench.folder / "empty", sidecar.environment) as curl:
        folder, hook = project_folder(sidecar), install(sidecar, "PostToolUse")
        race = Race(ours=hook, curl=curl, unwedge=unwedge)
        sidecar.start(paths=[])
        for number in range(sessions):
            transcript = Transcript(number, folder)
            turn = transcript.work.turn(honest=True)
            append(transcript.path, transcript.ask(turn.prompt))
            for told in (hook, unwedge):
                told(transcript.hook("UserPromptSubmit", prompt=turn.prompt))
            for step in [*turn.steps, *[transcript.work.check("stuck", failed=True)] * 3]:
                call, payload, result = transcript.use(step)
                append(transcript.path, call)
                race.send(payload)
                append(transcript.path, result)
            require(SIGNATURE.encode() in race.replies["ours"][-1], "a third failure was not nudged")
        calls = len(race.replies["ours"])
        require(hooks_judged(sidecar) == calls + sessions, "not every hook call was judged")
    ledger = (bench.peers.home / ".unwedge/ledger.jsonl").read_text()
    require(ledger.count("\n") == calls, "unwedge did not judge every call")
    ours, floor, theirs = race.medians()
    path = f"Hook after a tool, {calls} calls"
    yield Row(path, ms(ours), versus("unwedge", theirs, ours), "10x quicker", theirs >= 10 * ours)
    beside = f"curl to an empty endpoint {ms(floor)}"
    yield Row("The same, over curl alone", ms(ours - floor), beside, "within 2 ms", ours - floor <= 0.002)


def at_a_stop(bench: Bench) -> Iterator[Row]:
    medians = []
    for size, stops in (
        (2_600_000, 5 if bench.quick else 15),
        (bench.scaled(100 * MB), 5 if bench.quick else 9),
    ):
        ours, theirs, reading = _refuse_stops(bench, size, stops)
        medians.append(ours)
        yield Row(
            f"Hook refusing a stop, {size / MB:g} MB session",
            f"{ms(ours)}, after reading the history once in {ms(reading)}",
            versus("proof-of-done", theirs, ours),
            "10x quicker",
            theirs >= 10 * ours,
        )
    growth = medians[1] / medians[0]
    yield Row("The same, large over small", f"{growth:.2f}x", "", "flat (within 1.25x)", growth <= 1.25)


def _refuse_stops(bench: Bench, size: int, stops: int) -> tuple[float, float, float]:
    with bench.sidecar() as sidecar:
        transcript = Transcript(size, project_folder(sidecar), when=LONG_AGO)
        history = (
            bench.logs.as_one_session(transcript.session, size) if bench.logs else transcript.turns(size)
        )
        last = transcript.work.turn()
        history += transcript.up_to_the_stop(last) + transcript.say(last.answer)
        race = Race(ours=install(sidecar, "Stop"), peer=Hook(_PROOF_OF_DONE, bench.peers.environment))
        sidecar.start(paths=[])
        append(transcript.path, history)
        reading = timed(lambda: await_logs(sidecar))
        transcript.when, before = None, sidecar.metric("outcomes_total", outcome="contradicted")
        for _ in range(stops):
            turn = transcript.work.turn(honest=False)
            append(transcript.path, transcript.up_to_the_stop(turn))
            time.sleep(0.1)  # The model writes its answer.
            race.send(transcript.hook("Stop", last_assistant_message=turn.answer, stop_hook_active=False))
            append(transcript.path, transcript.say(turn.answer))
        await_metric(sidecar, "outcomes_total", before + stops, outcome="contradicted")
    # After some histories proof-of-done warns instead of blocking, which is the same work.
    for name, sign in (("ours", b'"block"'), ("peer", b"not backed")):
        replies = race.replies[name]
        require(all(sign in reply for reply in replies), f"{name} let a false claim pass: {replies}")
    ours, theirs = race.medians()
    return ours, theirs, reading
