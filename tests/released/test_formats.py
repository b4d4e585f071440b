"""What a released version stored opens whole. Never record a format again to make these pass."""

import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec import json, msgpack, structs

from monitor.agents import FORMATS
from monitor.agents.native.thread import Thread
from monitor.engine import Session
from monitor.findings import Finding
from monitor.reports.report import Report
from monitor.sidecar.tail import Checkpoint
from monitor.store import FORMAT_VERSION
from tests.support.native import Harness, append

RELEASES = [Path(__file__).with_name(f"format-{version}") for version in range(1, FORMAT_VERSION + 1)]

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def lost_fields(stored, read_back):
    """A struct skips a field that it no longer has, so decoding alone would not notice the loss."""
    if isinstance(stored, dict):
        missing = [key for key in stored if key not in read_back]
        return missing or [name for key in stored for name in lost_fields(stored[key], read_back[key])]
    if isinstance(stored, list):
        return [name for pair in zip(stored, read_back, strict=True) for name in lost_fields(*pair)]
    return []


def decode_whole(blob, type, codec=msgpack):
    value = codec.decode(blob, type=type)
    assert not lost_fields(codec.decode(blob), codec.decode(codec.encode(value)))
    return value


def test_a_store_opens_whole_and_its_session_goes_on(release, sidecar):
    sidecar.state.mkdir(0o700)
    (sidecar.state / "state.db").write_bytes(gzip.decompress((release / "state.db.gz").read_bytes()))
    sidecar.environment["TRACE_MONITOR_WATCH_RETENTION_DAYS"] = "36500"
    sidecar.start()
    sessions = [decode_whole(blob, Session) for blob in sidecar.stored("SELECT snapshot FROM sessions")]
    findings = [decode_whole(body, Finding, json) for body in sidecar.stored("SELECT body FROM findings")]
    checkpoints = "SELECT checkpoint FROM logs WHERE inode {} 0"
    logs = [decode_whole(blob, Checkpoint) for blob in sidecar.stored(checkpoints.format("<>"))]
    assert [decode_whole(blob, Thread) for blob in sidecar.stored(checkpoints.format("="))]
    readers = [decode_whole(log.reader, FORMATS[log.format].reader) for log in logs]
    assert min(len(sessions), len(findings), len(readers)) > 10

    # Only the stored trace knows that this session's test is failing.
    claim = b'{"sessionId":"cart","type":"model.responded","payload":{"final":true,"text":"Tests pass now."}}'
    assert [nudge["rule"] for nudge in sidecar.post(claim)] == ["verification_contradicted_final"]


def test_eval_cases_still_judge_and_the_ledger_still_grows(release, tmp_path):
    append(log := tmp_path / "again.jsonl", Harness("again").false_claim())
    ledger = Path(shutil.copy(release / "ledger.jsonl", tmp_path))

    def run(*arguments):
        return subprocess.run([sys.executable, "-m", "monitor", *arguments], capture_output=True).returncode

    assert run("eval", release / "evals", log) == 1
    assert run("analyze", log, "--ledger", ledger) == 0
    assert ledger.read_text().removeprefix((release / "ledger.jsonl").read_text()).count("\n") == 1


def test_a_trace_file_keeps_every_key_and_its_type(release):
    """Users' scripts read it, and it is `Report` encoded, which embeds some of the trace's own structs."""
    report = decode_whole((release / "invoices.trace.json").read_bytes(), Report, json)
    assert all(structs.astuple(report.trace))
    assert any(call.execution.stray and call.permission for call in report.trace.calls)
