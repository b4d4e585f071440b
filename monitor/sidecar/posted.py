"""Native events that arrive over HTTP. They are in no log, so each post is saved before it is answered."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from itertools import groupby

import msgspec
from anyio.lowlevel import checkpoint
from msgspec import Struct, msgpack

from monitor.agents.native import NativeReader, schema
from monitor.agents.native.thread import Thread
from monitor.decoding import cause_of, read_mended
from monitor.events import Event
from monitor.reading.secrets import excerpt
from monitor.sidecar.judge import Judge
from monitor.sources.lines import LineSplitter, trim
from monitor.store import Store
from monitor.store.database import Statement

_UNNAMED = "api"
_STEP_BYTES = 2**13
_envelope = msgspec.json.Decoder(schema.Record).decode


class Receipt(Struct):
    speakers: dict[tuple[str, str], None] = {}
    """The sessions and agents that were heard from."""
    accepted: int = 0
    rejected: int = 0
    causes: list[str] = []


@dataclass(frozen=True)
class _Poster:
    """The reader's state for one `sessionId`."""

    name: str
    thread: Thread = field(compare=False)

    def saving(self, store: Store, sessions: Collection[str]) -> list[Statement]:
        return [store.caching("posted", self.name, msgpack.encode(self.thread))]


class Posted:
    def __init__(self, judge: Judge, store: Store) -> None:
        self._judge = judge
        self._store = store
        self._reader = NativeReader(path=_UNNAMED, view="api")

    def first_session(self, body: bytes) -> str:
        try:
            return str(_envelope(trim(BytesIO(body).readline())).session_id)
        except (ValueError, RecursionError):
            return ""

    async def accept(self, body: bytes) -> Receipt:
        receipt, lines, post = Receipt(), LineSplitter(), secrets.token_hex(4)
        for start in range(0, len(body), _STEP_BYTES):
            records = lines.feed(body[start : start + _STEP_BYTES])
            if last := start + _STEP_BYTES >= len(body):
                records += lines.finish()
            read: list[tuple[str, Event]] = []
            for number, record in records:
                try:
                    read += read_mended(partial(self._read, f"post:{post}:{number}"), record or b"")
                    receipt.accepted += 1
                except Exception as error:
                    receipt.rejected += 1
                    receipt.causes += [f"line {number}: {cause_of(error)}"] * (receipt.rejected <= 10)
            for name, run in groupby(read, key=lambda pair: pair[0]):
                self._feed(name, [event for _, event in run], receipt)
            if not last:
                await checkpoint()
        for count, (session, _) in enumerate(receipt.speakers):
            if count:
                await checkpoint()
            self._judge.save(session)
        return receipt

    def _read(self, place: str, record: bytes) -> list[tuple[str, Event]]:
        envelope = _envelope(record)
        name = str(envelope.session_id) or _UNNAMED
        if name not in self._reader.threads and (saved := self._store.cached("posted", name)):
            with suppress(msgspec.DecodeError):
                self._reader.threads[name] = msgpack.decode(saved, type=Thread)
        ref = place if envelope.id == "" else f"event:{excerpt(str(envelope.id), 100)}"
        return [(name, event) for event in self._reader.read(record, ref)]

    def _feed(self, name: str, events: list[Event], receipt: Receipt) -> None:
        names = {name, *(getattr(event, "child", "") for event in events)}
        threads = self._reader.threads
        self._judge.feed(events, "api", [_Poster(name, threads[name]) for name in names if name in threads])
        receipt.speakers[events[-1].session, events[-1].agent] = None
