"""How fast is it, beside its peers?

    python -m benchmarks.speed [--only NAME...] [--logs FOLDER] [--quick]

Prints Markdown. Every measurement checks that the work was done, and fails rather than time a skipped step.
Exits 1 if a target is missed or a measurement fails. Needs Linux and curl, and mtail for one comparison.
"""

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from benchmarks.peers import VERSIONS, installed_peers
from benchmarks.speed import hooks, load, replay, scaling, tailing
from benchmarks.speed.bench import Bench, Row
from benchmarks.speed.transcripts import RealLogs

Measure = Callable[[Bench], Iterable[Row]]

TARGETS: dict[str, Measure] = {
    "tool": hooks.after_a_tool,
    "stop": hooks.at_a_stop,
    "lag": tailing.lag,
    "analyze": replay.analyze,
    "crowd": load.crowd,
    "marathon": load.marathon,
    "idle": tailing.idle,
}
TABLES = (
    (("Path", "trace-monitor", "Beside it", "Target"), TARGETS),
    (("Path", "Small", "Tenfold", "Growth"), scaling.MEASURES),
)
VERDICTS = {True: "yes", False: "**no**", None: ""}


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory:.0f} GiB, Linux {platform.release()}, Python {platform.python_version()}; "
        f"load average {os.getloadavg()[0]:.1f} before the run"
    )


def print_cells(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def measure(name: str, run: Measure, bench: Bench) -> bool:
    began, held = time.monotonic(), True
    try:
        for row in run(bench):
            print_cells([*row[:-1], VERDICTS[row.holds]])
            held &= row.holds is not False
    except Exception as error:  # The other measurements are still worth having.
        traceback.print_exc()
        print_cells([name, f"failed: {type(error).__name__}", "", "", VERDICTS[held := False]])
    if not sys.stdout.isatty():
        print(f"{name}: {time.monotonic() - began:.0f} s", file=sys.stderr)
    return held


def main() -> None:
    names = [name for _, measures in TABLES for name in measures]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names)
    )
    parser.add_argument(
        "--logs", type=Path, metavar="FOLDER", help="real Claude Code logs, copied up to size"
    )
    parser.add_argument("--quick", action="store_true", help="smaller inputs and fewer rounds")
    arguments = parser.parse_args()
    if sys.platform != "linux" or not shutil.which("curl"):
        parser.error("this needs Linux, with curl on PATH")
    if arguments.logs and not any(path.stat().st_size for path in arguments.logs.rglob("*.jsonl")):
        parser.error(f"{arguments.logs} holds no .jsonl log")
    print(f"Machine: {machine()}.")
    print(f"Peers: {', '.join(f'{name} {version}' for name, version in VERSIONS.items())}.")
    print(f"Logs: {'real, copied up to size' if arguments.logs else 'synthetic'}. Times are medians.")
    if arguments.quick:
        print("A quick run: its inputs are smaller than the targets ask for.")
    logs = RealLogs(arguments.logs) if arguments.logs else None
    held = True
    with installed_peers() as peers:
        for heading, measures in TABLES:
            if chosen := [name for name in measures if name in arguments.only]:
                print()
                print_cells([*heading, "Holds"])
                print_cells(["---"] * 5)
            for name in chosen:
                with tempfile.TemporaryDirectory() as folder:
                    bench = Bench(Path(folder).resolve(), peers, logs, arguments.quick)
                    held &= measure(name, measures[name], bench)
    raise SystemExit(not held)


if __name__ == "__main__":
    main()
