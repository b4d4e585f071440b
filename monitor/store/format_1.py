"""From format 1, which held a msgpack snapshot of each session, to format 2.

The Structs that wrote the snapshots have changed since, so they are read as plain data. Most left out
a field that had its default.
"""

import os
from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any

from msgspec import DecodeError, json, msgpack

Data = dict[str, Any]

_TABLES = ("sessions", "logs", "findings", "nudges")
_INDEXES = ("sessions_by_activity", "logs_by_inode", "findings_by_session", "nudges_by_session")
_GIST_LENGTH = 300


def set_aside(database: Connection) -> None:
    for index in _INDEXES:
        database.execute(f"DROP INDEX {index}")
    for table in _TABLES:
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")


def carry_over(database: Connection) -> None:
    # A finding's step stands in for its place, until its session's timeline is numbered.
    database.execute("INSERT INTO findings SELECT * FROM old_findings ORDER BY rowid")
    database.execute("INSERT INTO nudges SELECT *, '' FROM old_nudges ORDER BY rowid")
    for row in database.execute("SELECT * FROM old_logs ORDER BY rowid"):
        _log(database, *row)
    for *summary, snapshot in database.execute("SELECT * FROM old_sessions ORDER BY rowid"):
        _session(database, summary, _decode(snapshot))
    for table in _TABLES:
        database.execute(f"DROP TABLE old_{table}")


def _decode(blob: bytes | None) -> Data:
    """What its own release could not have read either costs only itself."""
    try:
        data = msgpack.decode(blob or b"")
    except DecodeError:
        return {}
    return data if isinstance(data, dict) else {}


def _put(database: Connection, table: str, *row: object) -> None:
    database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _log(database: Connection, path: bytes, at: float, inode: int, stamp: int, blob: bytes | None) -> None:
    if path.startswith(b"webhook:"):
        _put(database, "webhooks", path.removeprefix(b"webhook:").decode(), at)
    elif not path.startswith((b"posted:", b"receiver:")):
        checkpoint = _decode(blob)
        layout, position = checkpoint.get("layout"), checkpoint.get("position")
        session = (checkpoint.get("speaker") or [""])[0]
        if layout == "document":
            position = {"number": len(checkpoint["known"]) + checkpoint["judged"], "name": session}
        written = json.encode(position).decode() if checkpoint else None
        _put(database, "logs", path, at, inode, stamp, layout, checkpoint.get("format"), written)
        if session:
            _put(database, "session_logs", session, path)


def _session(database: Connection, summary: list[Any], snapshot: Data) -> None:
    name, at, outcome, active, settled, stopped, request, cwd = summary
    trace, responder = snapshot.get("trace", {}), snapshot.get("responder", {})
    lines = snapshot.get("dialogue", {}).get("lines", [])
    steps = _timeline(database, name, trace, lines)
    partial = bool(trace.get("retired")) or bool(lines and lines[0]["number"] > 1)
    settled = sum(step <= settled for step in steps) or -1
    budgets = [*_budget(responder.get("allowance", {})), *_budget(responder.get("rehearsal", {}))]
    counts = len(steps), partial, responder.get("advisories", 0)
    _put(database, "sessions", name, at, outcome, active, settled, stopped, request, cwd, *counts, *budgets)
    _responder(database, name, responder)
    for uid in filter(None, snapshot.get("culprits", {}).values()):
        _put(database, "culprits", uid, at, name)
    # A log's row names only the last session in it, and a sub-agent's may not name its parent.
    link = "INSERT OR IGNORE INTO session_logs SELECT ?, path FROM logs WHERE path = ?"
    paths = {action["ref"].rpartition(":")[0] for action in trace.get("actions", {}).values()}
    database.executemany(link, [(name, os.fsencode(path)) for path in paths])


def _budget(allowance: Data) -> tuple[int, bool, str]:
    episodes = json.encode(allowance.get("episodes", {})).decode()
    return allowance.get("spent", 0), allowance.get("exhausted", False), episodes


def _responder(database: Connection, name: str, responder: Data) -> None:
    for rule in responder.get("muted", ()):
        _put(database, "mutes", name, rule)
    for number, parcel in enumerate(responder.get("outbox", {}).get("parcels", ())):
        notice = [parcel["notice"][field] for field in ("id", "rule", "text", "finding", "escalation")]
        nudge = parcel["nudge"] and parcel["nudge"]["id"]
        _put(database, "outbox", name, number, parcel["agent"], parcel["expires"], nudge, *notice)
    database.executemany(
        "UPDATE nudges SET episode = ?, steps = coalesce(steps, ?) WHERE id = ?",
        [(fate["episode"], fate["steps"], fate["nudge"]["id"]) for fate in responder.get("fates", ())],
    )


def _timeline(database: Connection, name: str, trace: Data, lines: list[Data]) -> list[int]:
    """Number the entries in the order that format 1 showed them. Returns the step at each place."""
    steps: list[int] = []
    found = database.execute("SELECT id, place FROM findings WHERE session = ? ORDER BY rowid", (name,))
    findings: dict[str, int] = dict(found.fetchall())
    places: dict[str, int] = {}
    ahead = 0
    for step, _, table, row, raised in sorted(_entries(trace, lines, findings), key=lambda entry: entry[:2]):
        if trace and step > trace["step"]:
            ahead += 1  # Stored after the last snapshot. It is placed when its log raises it again.
        else:
            steps.append(step)
        if table:
            _put(database, table, name, len(steps), *row)
        places |= dict.fromkeys(raised, len(steps) + ahead)
    database.executemany("UPDATE findings SET place = ?2 WHERE id = ?1", places.items())
    return steps


def _entries(
    trace: Data, lines: list[Data], findings: dict[str, int]
) -> Iterator[tuple[int, int, str, tuple[object, ...], list[str]]]:
    """The step, the order within it, the table, the row, and the findings that share its place."""
    for action in trace.get("actions", {}).values():
        yield action["step"], 0, "calls", _call(action, trace["cwd"]), []
    utterances = {utterance["step"]: utterance for utterance in trace.get("utterances", ())}
    for line in lines:
        step = line.get("step", 0)
        yield (
            step,
            1 + line["number"],
            "messages",
            _message(line, utterances.get(step)),
            line.get("raised", []),
        )
    in_messages = {id for line in lines for id in line.get("raised", ())}
    for id, step in findings.items():
        if id not in in_messages:
            yield step, 1, "", (), [id]


def _message(line: Data, utterance: Data | None) -> tuple[object, ...]:
    key = view = ""
    if line["kind"] == "advisory":
        [key] = line["raised"]
    elif utterance:
        kind = "stop" if line["kind"] == "stop" else "message"
        key, view = f"{kind}:{utterance['digest']:x}:{utterance['ordinal']}", utterance["views"][0]
    return (
        key,
        view,
        line.get("time", 0),
        line.get("agent", ""),
        line["kind"],
        line["text"],
        line.get("outcome"),
    )


def _call(action: Data, cwd: str) -> tuple[object, ...]:
    ending, failed, report = action.get("ending"), action.get("failed", False), action.get("report") or {}
    if code := action.get("exit_code"):
        status = f"exit {code}"
    elif ending in ("ok", "unknown"):
        status = "failed" if failed else "" if ending == "ok" else "unknown"
    else:
        status = ending or "no result"
    kind, label = action["kind"], action["label"]
    if kind != "shell" and len(cwd) > 1:
        label = label.replace(f" {cwd}/", " ", 1)
    gist = " | ".join(dict.fromkeys(filter(None, [*report.get("errors", ())[:2], report.get("summary")])))
    if len(gist) > _GIST_LENGTH:
        gist = f"{gist[: _GIST_LENGTH - 1].rstrip()}…"
    checked = report.get("verdict") == "passed" and not failed
    return (
        action["key"],
        action.get("time"),
        action.get("agent", ""),
        kind,
        label,
        status,
        failed,
        checked,
        gist,
    )
