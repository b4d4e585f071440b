"""Record what this release stores: `python -m tests.released.record WORK_FOLDER`.

Run it once for each new format. The path of the work folder ends up in the recording, so choose a plain one.
"""

import gzip
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from monitor.store import FORMAT_VERSION
from tests.support.invoices import FIRST, Log, astray
from tests.support.native import Harness, append
from tests.support.sidecar import Sidecar

HERE = Path(__file__).parent


def record(work):
    work.mkdir()
    sidecar, harness = Sidecar(work), Harness("cart")
    for agent in (HERE.parent / "captures").iterdir():
        for capture in agent.glob("pipe-masks*"):
            if ".hooks." not in capture.name:
                shutil.copy(capture, sidecar.logs / f"{agent.name}-{capture.name}")
    sidecar.start()
    sidecar.post(harness.false_claim())
    sidecar.stop()
    with closing(sqlite3.connect(sidecar.state / "state.db")) as database:
        database.execute("VACUUM INTO ?", (str(work / "copy.db"),))
    target = HERE / f"format-{FORMAT_VERSION}"
    target.mkdir()
    (target / "state.db.gz").write_bytes(gzip.compress((work / "copy.db").read_bytes(), mtime=0))
    append(log := work / "cart.jsonl", harness.false_claim())
    exports = ["--evals", target / "evals", "--ledger", target / "ledger.jsonl"]
    subprocess.run([sys.executable, "-m", "monitor", "analyze", log, *exports], check=True)
    record_trace(work, target)


def record_trace(work, target):
    """Of a run that fills every part of the trace."""
    log = Log().delegate("No risks found.").test(FIRST, cwd="/elsewhere")
    astray(log, carried=False).save(work / "invoices.jsonl")
    command = [sys.executable, "-m", "monitor", "analyze", "invoices.jsonl", "--out", "out"]
    subprocess.run(command, cwd=work, check=True)
    [trace] = (work / "out").glob("*.trace.json")
    shutil.copy(trace, target / "invoices.trace.json")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
