"""What survives a restart, in one SQLite file.

Invariants:
- A session's snapshot and the offsets of the logs that fed it change in one transaction.
- Findings that could not be written go in before any later offset does.

Besides files, `logs` names whatever else must be resumed: `posted:SESSION` and `receiver:AGENT` hold a
reader's state, and `webhook:FINDING` is an escalation that has not been posted yet.
"""

from __future__ import annotations

import math
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from monitor.database import Database, Statement
from monitor.errors import UsageError
from monitor.findings import Finding, Nudge

if TYPE_CHECKING:  # Commands that only look for the file should not load the trace.
    from monitor.nudges.fates import Fate

FORMAT_VERSION = 1
FILE_NAME = "state.db"
MAX_ROWS = 200_000
_ROWS_PER_STEP = 32
_UNPOSTED = b"webhook:"

_SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE sessions (
    id TEXT PRIMARY KEY, at REAL NOT NULL, outcome TEXT, active REAL, settled INT, stopped INT, request TEXT,
    cwd TEXT, snapshot BLOB NOT NULL);
CREATE TABLE logs (path BLOB PRIMARY KEY, at REAL NOT NULL, inode INT, stamp INT, checkpoint BLOB);
CREATE TABLE findings (
    id TEXT PRIMARY KEY, at REAL NOT NULL, session TEXT, rule TEXT, step INT, confidence TEXT,
    printed INT DEFAULT 0, escalated INT DEFAULT 0, wrong INT DEFAULT 0, body TEXT);
CREATE TABLE nudges (
    id TEXT PRIMARY KEY, at REAL NOT NULL, session TEXT, rule TEXT, action TEXT, cohort TEXT, first INT,
    drawn INT, expires REAL, delivered REAL, seen INT DEFAULT 0, result TEXT DEFAULT 'open', steps INT,
    body TEXT);
CREATE INDEX sessions_by_activity ON sessions (active);
CREATE INDEX logs_by_inode ON logs (inode);
CREATE INDEX findings_by_session ON findings (session, step);
CREATE INDEX nudges_by_session ON nudges (session);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class SavedSession(NamedTuple):
    id: str
    outcome: str | None
    snapshot: bytes
    active: float = 0
    settled: int = 0
    stopped: bool = False
    request: str = ""
    cwd: str = ""


class SavedLog(NamedTuple):
    path: str
    inode: int
    stamp: int
    checkpoint: bytes | None


class Store(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / FILE_NAME, self._set_up)

    def add_finding(self, finding: Finding) -> bool:
        """False if it was stored before."""
        return self._add("findings", finding, step=finding.step, confidence=finding.confidence)

    def add_nudge(self, fate: Fate) -> bool:
        trial = {"cohort": fate.group, "first": fate.first, "drawn": fate.drawn}
        return self._add("nudges", fate.nudge, action=fate.nudge.action, expires=fate.expires, **trial)

    def claim_delivery(self, fate: Fate) -> bool:
        """True only the first time, as is each `claim_`."""
        self.add_nudge(fate)
        update = "UPDATE nudges SET delivered = ? WHERE id = ? AND delivered IS NULL"
        return self.record((update, (time.time(), fate.nudge.id)))

    def claim_sighting(self, fate: Fate) -> bool:
        return self.record(("UPDATE nudges SET seen = 1 WHERE id = ? AND NOT seen", (fate.nudge.id,)))

    def claim_result(self, fate: Fate) -> bool:
        update = "UPDATE nudges SET result = ?, steps = ? WHERE id = ? AND result = 'open'"
        return self.record((update, (fate.result, fate.steps, fate.nudge.id)))

    def claim_escalation(self, finding: str, *, to_post: bool) -> bool:
        """With `to_post` it is among the `unposted` until it is marked."""
        unclaimed = "WHERE id = ? AND NOT escalated"
        owe = f"INSERT OR IGNORE INTO logs (path, at) SELECT ?, ? FROM findings {unclaimed}"
        return self.record(
            *[(owe, (_UNPOSTED + finding.encode(), time.time(), finding))] * to_post,
            (f"UPDATE findings SET escalated = 1 {unclaimed}", (finding,)),
        )

    def mark_wrong(self, finding: str, *, wrong: bool) -> str | None:
        """The finding's session, or None if there is no such finding."""
        self.record(("UPDATE findings SET wrong = ? WHERE id = ?", (wrong, finding)))
        session: str | None = self.value("SELECT session FROM findings WHERE id = ?", finding)
        return session

    def mark_printed(self, ids: Iterable[str]) -> None:
        self.write(*(("UPDATE findings SET printed = 1 WHERE id = ?", (id,)) for id in ids))

    def mark_posted(self, ids: Iterable[str]) -> None:
        self.record(*(("DELETE FROM logs WHERE path = ?", (_UNPOSTED + id.encode(),)) for id in ids))

    def save(self, sessions: Iterable[SavedSession], logs: Iterable[SavedLog]) -> bool:
        now = time.time()
        put_session = _insert("REPLACE", "sessions", ("at", *SavedSession._fields))
        put_log = _insert("REPLACE", "logs", ("at", *SavedLog._fields))
        statements: list[Statement] = [(put_session, (now, *session)) for session in sessions]
        statements += [
            (put_log, (now, os.fsencode(path), _signed(inode), *rest)) for path, inode, *rest in logs
        ]
        return self.write(*statements) is not None

    def snapshot(self, session: str) -> bytes | None:
        found: bytes | None = self.value("SELECT snapshot FROM sessions WHERE id = ?", session)
        return found

    def checkpoint(self, path: str) -> bytes | None:
        found: bytes | None = self.value("SELECT checkpoint FROM logs WHERE path = ?", os.fsencode(path))
        return found

    def logs_with_inode(self, inode: int) -> list[str]:
        rows = self.read("SELECT path FROM logs WHERE inode = ?", _signed(inode))
        return [os.fsdecode(path) for (path,) in rows]

    def stamps(self) -> dict[str, int]:
        return {os.fsdecode(path): stamp for path, stamp in self.read("SELECT path, stamp FROM logs")}

    def unprinted(self) -> list[Finding]:
        rows = self.read("SELECT body FROM findings WHERE NOT printed ORDER BY rowid")
        return [msgspec.json.decode(body, type=Finding) for (body,) in rows]

    def unposted(self) -> list[Finding]:
        query = """
            SELECT body FROM logs JOIN findings ON id = CAST(substr(path, length(?1) + 1) AS TEXT)
            WHERE path BETWEEN ?1 AND ?2 AND NOT wrong ORDER BY logs.rowid"""
        rows = self.read(query, _UNPOSTED, _UNPOSTED + b"\xff")
        return [msgspec.json.decode(body, type=Finding) for (body,) in rows]

    def prune(self, before: float) -> Iterator[list[str]]:
        """Drop old rows, a few at each step. Each step yields the paths of the old logs that it met.

        An old log keeps its stamp, so that it is not read again. It loses its offset before its trace goes.
        """
        lose_offset = "UPDATE logs SET checkpoint = NULL WHERE path = ? AND checkpoint NOT NULL"
        for rows in self._newest_first("logs", "at, path"):
            old = [path for _, at, path in rows if at < before]
            self.write(*((lose_offset, (path,)) for path in old))
            yield list(map(os.fsdecode, old))
        for table in ("sessions", "findings", "nudges"):
            counted = count(1)
            for rows in self._newest_first(table, "at"):
                old = [rowid for rowid, at in rows if next(counted) > MAX_ROWS or at < before]
                self.write(*((f"DELETE FROM {table} WHERE rowid = ?", (rowid,)) for rowid in old))
                yield []
        self.shrink(pages=2000)

    def forget_logs(self, paths: Iterable[str]) -> None:
        forget = "DELETE FROM logs WHERE path = ? AND checkpoint IS NULL"
        self.write(*((forget, (os.fsencode(path),)) for path in paths))

    def _newest_first(self, table: str, columns: str) -> Iterator[list[Any]]:
        query = f"SELECT rowid, {columns} FROM {table} WHERE rowid < ? ORDER BY rowid DESC LIMIT ?"
        below = math.inf
        while rows := self.read(query, below, _ROWS_PER_STEP):
            below = rows[-1][0]
            yield rows

    def _add(self, table: str, item: Finding | Nudge, **more: object) -> bool:
        row = {"id": item.id, "at": time.time(), "session": item.session, "rule": item.rule, **more}
        row["body"] = msgspec.json.encode(item).decode()
        return self.record((_insert("IGNORE", table, list(row)), list(row.values())))

    def _set_up(self, connection: sqlite3.Connection) -> None:
        empty = not check_format(connection, self.path)
        connection.executescript(_SCHEMA if empty else "PRAGMA journal_mode = WAL")


def check_format(database: sqlite3.Connection, path: Path) -> int:
    """Its version, which is 0 while it is empty."""
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise UsageError(
            f"{path} has format {version}, and this trace-monitor reads format {FORMAT_VERSION}:"
            " upgrade it, or choose another --state-dir"
        )
    return version


def _insert(on_conflict: str, table: str, columns: Sequence[str]) -> str:
    marks = ", ".join("?" * len(columns))
    return f"INSERT OR {on_conflict} INTO {table} ({', '.join(columns)}) VALUES ({marks})"


def _signed(inode: int) -> int:
    """Some file systems use all 64 bits, and SQLite has 63."""
    return inode & (2**63 - 1)
