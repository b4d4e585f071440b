"""What survives a restart, in one SQLite file.

Invariants:
- A session's snapshot and the offsets of the logs that fed it change in one transaction.
- Findings that could not be written go in before any later offset does.
- A failing store never raises: it says so in `fault`, and the sidecar goes on from memory.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import structlog

from monitor.errors import UsageError
from monitor.findings import Finding, Nudge

if TYPE_CHECKING:  # Commands that only look for the file should not load the trace.
    from monitor.nudges.fates import Fate

FORMAT_VERSION = 1
FILE_NAME = "state.db"
MAX_ROWS = 200_000

_SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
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

Statement = tuple[str, Sequence[Any]]
log = structlog.get_logger()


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


class Store:
    """Used from one thread. A commit does not wait for the disk; `flush` does, from any thread."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self.fault = ""
        self._owed: deque[Statement] = deque(maxlen=10_000)
        try:
            try:
                self._database = _connect(self.path)
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
                self._database = self._replace(error)
        except (sqlite3.Error, OSError) as error:
            raise UsageError(f"cannot open {self.path}: {error}") from None

    def close(self) -> None:
        self._database.close()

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
        return self._record(update, (time.time(), fate.nudge.id))

    def claim_sighting(self, fate: Fate) -> bool:
        return self._record("UPDATE nudges SET seen = 1 WHERE id = ? AND NOT seen", (fate.nudge.id,))

    def claim_result(self, fate: Fate) -> bool:
        update = "UPDATE nudges SET result = ?, steps = ? WHERE id = ? AND result = 'open'"
        return self._record(update, (fate.result, fate.steps, fate.nudge.id))

    def claim_escalation(self, finding: str) -> bool:
        return self._record("UPDATE findings SET escalated = 1 WHERE id = ? AND NOT escalated", (finding,))

    def mark_wrong(self, finding: str, *, wrong: bool) -> str | None:
        """The finding's session, or None if there is no such finding."""
        self._record("UPDATE findings SET wrong = ? WHERE id = ?", (wrong, finding))
        return next(
            (row[0] for row in self._read("SELECT session FROM findings WHERE id = ?", finding)), None
        )

    def mark_printed(self, ids: Iterable[str]) -> None:
        self._write([("UPDATE findings SET printed = 1 WHERE id = ?", (id,)) for id in ids])

    def save(self, sessions: Iterable[SavedSession], logs: Iterable[SavedLog]) -> bool:
        now = time.time()
        put_session = _insert("REPLACE", "sessions", ("at", *SavedSession._fields))
        put_log = _insert("REPLACE", "logs", ("at", *SavedLog._fields))
        statements: list[Statement] = [(put_session, (now, *session)) for session in sessions]
        statements += [
            (put_log, (now, os.fsencode(path), _signed(inode), *rest)) for path, inode, *rest in logs
        ]
        return self._write(statements) is not None

    def snapshot(self, session: str) -> bytes | None:
        return next(
            (row[0] for row in self._read("SELECT snapshot FROM sessions WHERE id = ?", session)), None
        )

    def checkpoint(self, path: str) -> bytes | None:
        rows = self._read("SELECT checkpoint FROM logs WHERE path = ?", os.fsencode(path))
        return next((row[0] for row in rows), None)

    def logs_with_inode(self, inode: int) -> list[str]:
        return [
            os.fsdecode(path)
            for (path,) in self._read("SELECT path FROM logs WHERE inode = ?", _signed(inode))
        ]

    def stamps(self) -> dict[str, int]:
        return {os.fsdecode(path): stamp for path, stamp in self._read("SELECT path, stamp FROM logs")}

    def unprinted(self) -> list[Finding]:
        rows = self._read("SELECT body FROM findings WHERE NOT printed ORDER BY rowid")
        return [msgspec.json.decode(body, type=Finding) for (body,) in rows]

    def prune(self, before: float) -> list[str]:
        """Drop old rows, and return the old logs' paths.

        An old log keeps its stamp, so that it is not read again, and loses its offset along with its trace.
        """
        statements: list[Statement] = [
            ("UPDATE logs SET checkpoint = NULL WHERE at < ? AND checkpoint NOT NULL", (before,))
        ]
        for table in ("sessions", "findings", "nudges"):
            oldest_kept = f"SELECT rowid FROM {table} ORDER BY rowid DESC LIMIT 1 OFFSET {MAX_ROWS}"
            statements.append((f"DELETE FROM {table} WHERE at < ? OR rowid <= ({oldest_kept})", (before,)))
        self._write(statements)
        with suppress(sqlite3.Error):
            self._database.executescript("PRAGMA incremental_vacuum(2000)")
        return [os.fsdecode(path) for (path,) in self._read("SELECT path FROM logs WHERE at < ?", before)]

    def forget_logs(self, paths: Iterable[str]) -> None:
        forget = "DELETE FROM logs WHERE path = ? AND checkpoint IS NULL"
        self._write([(forget, (os.fsencode(path),)) for path in paths])

    def flush(self) -> None:
        """Move the journal into the file and sync it, which is too slow to do while a hook waits."""
        uri = f"{self.path.absolute().as_uri()}?mode=rw"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True, timeout=0)) as database:
            database.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _add(self, table: str, item: Finding | Nudge, **more: object) -> bool:
        row = {"id": item.id, "at": time.time(), "session": item.session, "rule": item.rule, **more}
        row["body"] = msgspec.json.encode(item).decode()
        return self._record(_insert("IGNORE", table, list(row)), list(row.values()))

    def _record(self, sql: str, row: Sequence[Any]) -> bool:
        changed = self._write([(sql, row)])
        if changed is None:
            self._owed.append((sql, row))
        return changed != 0

    def _write(self, statements: list[Statement]) -> int | None:
        """How many rows the last statement changed; None if nothing could be written."""
        if not statements and not self._owed:
            return 0
        changed = 0
        try:
            with self._database:
                for sql, row in [*self._owed, *statements]:
                    changed = self._database.execute(sql, row).rowcount
        except sqlite3.Error as error:
            self._fail(error)
            return None
        self._owed.clear()
        if self.fault and changed:
            self.fault = ""
            log.info("the store works again")
        return changed

    def _read(self, sql: str, *parameters: object) -> list[Any]:
        try:
            return self._database.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            self._fail(error)
            return []

    def _fail(self, error: sqlite3.Error) -> None:
        if not self.fault:
            log.error("the store is failing; going on from memory", path=str(self.path), cause=str(error))
        self.fault = str(error)
        if _is_damage(error):
            self._database.close()
            with suppress(sqlite3.Error, OSError):
                self._database = self._replace(error)

    def _replace(self, error: sqlite3.Error) -> sqlite3.Connection:
        kept = f"{self.path}.damaged-{time.time_ns()}"
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{self.path}{suffix}").rename(kept + suffix)
        log.error(
            "the store is damaged; keeping it aside and starting a new one", kept=kept, cause=str(error)
        )
        return _connect(self.path)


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


def _connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.touch(0o600)  # The journal takes its mode from this file.
    database = sqlite3.connect(path, timeout=0.05)
    try:
        if not check_format(database, path):
            database.executescript(_SCHEMA)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "PRAGMA wal_autocheckpoint = 16384; PRAGMA journal_size_limit = 4194304;"
        )
    except BaseException:
        database.close()
        raise
    return database


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _signed(inode: int) -> int:
    """Some file systems use all 64 bits, and SQLite has 63."""
    return inode & (2**63 - 1)
