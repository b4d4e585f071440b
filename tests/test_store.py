import time
from contextlib import closing

import pytest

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
    assert store.prune(before=0) == []
    assert (store.snapshot("s"), store.checkpoint("log")) == (b"trace", b"place")

    assert store.prune(before=time.time() + 1) == ["log"]
    assert (store.snapshot("s"), store.checkpoint("log"), store.unprinted()) == (None, None, [])
    assert store.stamps() == {"log": 7}
    store.forget_logs(["log"])
    assert store.stamps() == {}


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
