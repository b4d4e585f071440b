"""`analyze` over many Claude Code logs, as a whole process, beside the peers' own ways to do that."""

import json
import os
import random
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.peers import VENV
from benchmarks.speed.bench import MB, Bench, Row, require, run
from benchmarks.speed.transcripts import made_up_logs

# What `cc-copilot state` does, but in one process for all logs. `status --all` would add a search for
# collisions, which is no part of this job.
_CC_COPILOT = """
import pathlib, sys
from cccopilot import assess, state, transcript

logs = map(str, pathlib.Path(sys.argv[1]).rglob("*.jsonl"))
print(sum(len(assess.assess(state.build(transcript.parse(log))).signals) for log in logs))
"""


def analyze(bench: Bench) -> Iterator[Row]:
    folder, home = bench.new_folder(), bench.new_folder()
    logs = _write_logs(bench, folder, bench.scaled(400 * MB))
    (sampled := home / ".claude/projects/sample").mkdir(parents=True)
    sample = random.Random(1).sample(logs, len(logs) // (3 if bench.quick else 10) + 1)
    for number, log in enumerate(sample):
        (sampled / f"{number}-{log.name}").hardlink_to(log)
    whole, part = (sum(log.stat().st_size for log in chosen) / MB for chosen in (logs, sample))
    pinned = [str(shutil.which("taskset")), "-c", str(min(os.sched_getaffinity(0)))]

    def peer(program: str, *arguments: str | Path) -> tuple[float, bytes]:
        return run([VENV / "bin" / program, *arguments], bench.peers.environment | {"HOME": str(home)})

    entrants = {
        "all": lambda: bench.command("analyze", "--json", folder),
        "one": lambda: bench.command("analyze", "--json", folder, prefix=pinned),
        "cc-copilot": lambda: peer("python", "-c", _CC_COPILOT, folder),
        "proof-of-done": lambda: peer("proof-of-done", "audit", "--format=json", sampled),
        "unwedge": lambda: peer("unwedge", "scan", f"--limit={len(sample)}"),
    }
    seconds, printed = defaultdict(list), {}
    for _ in range(bench.repeats):
        for name, entrant in entrants.items():
            took, printed[name] = entrant()
            seconds[name].append(took)
    runs = [json.loads(line) for line in printed["all"].splitlines()]
    findings = sum(len(judged["findings"]) for judged in runs)
    require(findings and printed["all"] == printed["one"], "no findings, or other findings on one core")
    require(int(printed["cc-copilot"]), "cc-copilot raised no signal")
    require(json.loads(printed["proof-of-done"])["sessions"], "proof-of-done read no session")
    require(re.search(rb"^ *[1-9]\d* .* claude-code ", printed["unwedge"], re.M), "unwedge read no turn")

    every, one, copilot = (whole / median(seconds[name]) for name in ("all", "one", "cc-copilot"))
    slow = [f"{name} {part / median(seconds[name]):.0f} MB/s" for name in ("proof-of-done", "unwedge")]
    yield Row(
        f"`analyze`, {whole:.0f} MB, all cores ({len(runs):,} runs, {findings:,} findings)",
        f"{every:.0f} MB/s",
        f"cc-copilot {copilot:.0f} MB/s ({every / copilot:.2f}x)",
        "2x cc-copilot",
        every >= 2 * copilot,
    )
    yield Row("The same, one core", f"{one:.0f} MB/s", f"{', '.join(slow)}, on {part:.0f} MB of it", "", None)


def _write_logs(bench: Bench, folder: Path, size: int) -> list[Path]:
    logs: list[Path] = []
    source = bench.logs.copies() if bench.logs else made_up_logs()
    while size > 0:
        name, content = next(source)
        logs.append(log := folder / name)
        log.parent.mkdir(parents=True, exist_ok=True)
        size -= log.write_bytes(content)
    os.sync()  # Or the disk would still be busy during the first round.
    return logs
