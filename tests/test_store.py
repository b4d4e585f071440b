import os
import sqlite3
import threading
import time
from contextlib import closing
from itertools import pairwise

import pytest

from monitor.database import FULL_JOURNAL_BYTES
from monitor.findings import Finding, Nudge
from monitor.nudges.fates import Fate
from monitor.store import FILE_NAME, SavedLog, SavedSession, Store

FINDING = Finding(
    id="f",
    session="s",
    rule="r",
    category="unknown",
    claim="",
    confidence="low",
    evidence=(),
    impact="",
    suggested_fix_area="",
)
FATE = Fate(nudge=Nudge(id="n", session="s", rule="r", action="advise", text=""), group="nudged", episode="")


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path)) as store:
        yield store


def test_a_finding_is_new_once_and_unprinted_until_marked(store):
    assert [store.add_finding(FINDING), store.add_finding(FINDING)] == [True, False]
    assert store.unprinted() == [FINDING]
    store.mark_printed(["f"])
    assert store.unprinted() == []


def test_a_nudge_can_be_claimed_once(store):
    assert [store.claim_delivery(FATE), store.claim_delivery(FATE)] == [True, False]


def test_old_rows_go_but_an_old_log_is_not_taken_for_a_new_one(store):
    store.add_finding(FINDING)
    store.save([SavedSession("s", "verified", b"trace")], [SavedLog("log", 2**64 - 1, 7, b"place")])
    assert not any(store.prune(before=0))
    assert (store.snapshot("s"), store.checkpoint("log")) == (b"trace", b"place")

    assert list(filter(None, store.prune(before=time.time() + 1))) == [["log"]]
    assert (store.snapshot("s"), store.checkpoint("log"), store.unprinted()) == (None, None, [])
    assert store.stamps() == {"log": 7}
    store.forget_logs(["log"])
    assert store.stamps() == {}


def test_the_oldest_rows_over_the_limit_go_a_few_at_a_time(store, monkeypatch):
    monkeypatch.setattr("monitor.store.MAX_ROWS", 40)
    store.save([SavedSession(str(number), None, b"trace") for number in range(200)], [])
    sizes = [200, *(store.value("SELECT count(*) FROM sessions") for _ in store.prune(before=0))]
    assert max(before - after for before, after in pairwise(sizes)) <= 32
    assert [int(id) for (id,) in store.read("SELECT id FROM sessions ORDER BY rowid")] == [*range(160, 200)]


def test_no_commit_has_to_begin_a_journal_until_one_is_full(tmp_path, monkeypatch):
    """SQLite syncs a journal's header when it writes one, and a hook would wait for that."""
    Store(tmp_path).close()
    monkeypatch.setattr(os, "fsync", (synced := []).append)
    with closing(Store(tmp_path)) as store:

        def header_after_saving(size):
            store.save([SavedSession("s", None, os.urandom(size))], [])
            store.flush()
            return (tmp_path / f"{FILE_NAME}-wal").read_bytes()[:32]

        first = (tmp_path / f"{FILE_NAME}-wal").read_bytes()[:32]
        assert [header_after_saving(size) for size in (9, 9, FULL_JOURNAL_BYTES)] == [first] * 3
        assert header_after_saving(9) != first
    assert len(synced) == 4


def test_opening_waits_for_a_reader_that_is_recovering_the_journal(tmp_path):
    Store(tmp_path).close()
    other = sqlite3.connect(tmp_path / FILE_NAME, check_same_thread=False)
    other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
    threading.Timer(0.2, other.close).start()
    with closing(Store(tmp_path)) as store:
        assert store.add_finding(FINDING) and not store.fault


@pytest.mark.parametrize("intact", [0, 4096])
def test_a_damaged_store_is_kept_aside_and_a_new_one_begun(tmp_path, intact):
    Store(tmp_path).close()
    content = (tmp_path / FILE_NAME).read_bytes()
    (tmp_path / FILE_NAME).write_bytes(damaged := content[:intact].ljust(len(content), b"?"))

    with closing(Store(tmp_path)) as store:
        assert store.add_finding(FINDING)
        assert store.save([SavedSession("s", None, b"trace")], [])
        assert (store.unprinted(), store.fault) == ([FINDING], "")
    assert damaged in [path.read_bytes() for path in tmp_path.glob("*.damaged-*")]
