"""The readers of hook calls and traces that remember one request for the next, kept over a restart."""

from contextlib import suppress

from msgspec import DecodeError, msgpack
from msgspec.structs import asdict

from monitor.agents.base import Reader
from monitor.store import SavedLog, Store


class Receiver:
    """Restores one agent's reader, whose state is saved as if it were a log's."""

    def __init__(self, agent: str, reader: Reader, store: Store) -> None:
        self._name, self._reader = f"receiver:{agent}", reader
        with suppress(DecodeError):
            former = msgpack.decode(store.checkpoint(self._name) or b"", type=type(self._reader))
            for field, value in asdict(former).items():
                setattr(self._reader, field, value)
        self._state = msgpack.encode(self._reader)

    def changed(self) -> bool:
        """Since the last call."""
        before, self._state = self._state, msgpack.encode(self._reader)
        return self._state != before

    def saved(self) -> SavedLog:
        return SavedLog(self._name, 0, 0, self._state)
