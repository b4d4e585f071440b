from contextlib import closing

from monitor.agents.otlp.spans import SpanReader
from monitor.sidecar.receivers import Receiver
from monitor.store import Store


def test_what_is_saved_stays_small_and_holds_the_newest(tmp_path):
    before, after = SpanReader(path=""), SpanReader(path="")
    with closing(Store(tmp_path)) as store:
        receiver = Receiver("otlp", before, store)
        before.sessions.update({f"{number:032x}": f"session-{number}" for number in range(4000)})
        assert receiver.changed()
        store.write(*receiver.saving(store, []))
        assert len(store.cached("receiver", "otlp")) < 8000
        Receiver("otlp", after, store)
    assert list(after.sessions.items()) == list(before.sessions.items())[-64:]
