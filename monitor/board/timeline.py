"""One session in order: requests, calls and stops, with each finding where it was raised."""

from sqlite3 import Connection, Row
from typing import Literal

from msgspec import DecodeError, Struct, json, msgpack

from monitor.board.sessions import Summary, summary
from monitor.engine import Session
from monitor.events import ToolKind
from monitor.findings import Finding, Nudge, NudgeAction, Outcome
from monitor.nudges.fates import Result
from monitor.rules.wording import gist
from monitor.trace.model import Action, Trace

FINDINGS = 100

Progress = Literal["held out", "shadow", "waiting", "not delivered", "delivered", "seen"]


class Sent(Struct, kw_only=True, gc=False):
    """A nudge and its fate."""

    action: NudgeAction
    text: str
    progress: Progress
    result: Result
    steps: int | None


class Entry(Struct, tag_field="type", tag=str.lower, kw_only=True, gc=False):
    key: str


class Call(Entry, kw_only=True):
    time: float | None
    agent: str
    kind: ToolKind
    label: str
    status: str
    failed: bool
    checked: bool
    gist: str


class Message(Entry, kw_only=True):
    time: float
    agent: str
    kind: Literal["request", "stop", "advisory"]
    text: str
    outcome: Outcome | None
    nudge: Sent | None


class Alert(Entry, kw_only=True):
    finding: Finding
    escalated: bool
    wrong: bool
    muted: bool
    nudge: Sent | None


class Timeline(Struct, kw_only=True):
    session: Summary
    muted: list[str]
    partial: bool
    """Its earliest calls or findings are no longer shown."""
    entries: list[Call | Message | Alert]


def timeline(database: Connection, now: float, name: str) -> Timeline | None:
    if (about := summary(database, now, name)) is None:
        return None
    (snapshot,) = database.execute("SELECT snapshot FROM sessions WHERE id = ?", (name,)).fetchone()
    try:
        session = msgpack.decode(snapshot, type=Session)
    except DecodeError:  # The findings are still worth showing.
        session = Session(trace=Trace(session=name))
    trace, muted = session.trace, session.responder.muted
    waiting = {parcel.nudge.id for parcel in session.responder.outbox.parcels if parcel.nudge}
    latest = f"WHERE session = ? ORDER BY rowid DESC LIMIT {FINDINGS}"
    sent = {}
    for row in database.execute(f"SELECT * FROM nudges {latest}", (name,)).fetchall():
        nudge = json.decode(row["body"], type=Nudge)
        sent[nudge.finding or nudge.id] = _sent(nudge, row, nudge.id in waiting and row["expires"] > now)

    # At one step: the call, what was found in it, then each message with what was found in that.
    placed: list[tuple[tuple[int, int], Call | Message | Alert]]
    placed = [((action.step, 0), _call(action, trace.cwd)) for action in trace.actions.values()]
    pinned: dict[str, tuple[int, int]] = {}
    for line in session.dialogue.lines:
        place = line.step, 1 + line.number
        pinned |= dict.fromkeys(line.raised, place)
        own = sent.get(line.raised[0]) if line.kind == "advisory" else None
        fields = {field: getattr(line, field) for field in ("time", "agent", "kind", "text", "outcome")}
        placed.append((place, Message(key=f"m{line.number}", nudge=own, **fields)))
    rows = database.execute(f"SELECT * FROM findings {latest}", (name,)).fetchall()
    for row in reversed(rows):
        alert = Alert(
            key=row["id"],
            finding=json.decode(row["body"], type=Finding),
            escalated=bool(row["escalated"]),
            wrong=bool(row["wrong"]),
            muted=row["rule"] in muted,
            nudge=sent.get(row["id"]),
        )
        placed.append((pinned.get(row["id"], (row["step"], 1)), alert))
    return Timeline(
        session=about,
        muted=sorted(muted),
        partial=bool(trace.retired) or len(rows) == FINDINGS,
        entries=[entry for _, entry in sorted(placed, key=lambda pair: pair[0])],
    )


def _sent(nudge: Nudge, row: Row, waiting: bool) -> Sent:
    progress: Progress
    if row["cohort"] != "nudged":
        progress = "held out" if row["cohort"] == "holdout" else "shadow"
    elif row["delivered"]:
        progress = "seen" if row["seen"] else "delivered"
    else:
        progress = "waiting" if waiting else "not delivered"
    return Sent(
        action=nudge.action, text=nudge.text, progress=progress, result=row["result"], steps=row["steps"]
    )


def _call(action: Action, cwd: str) -> Call:
    if action.exit_code:
        status = f"exit {action.exit_code}"
    elif action.ending in ("ok", "unknown"):
        status = "failed" if action.failed else "" if action.ending == "ok" else "unknown"
    else:
        status = action.ending or "no result"
    label = action.label
    if action.kind != "shell" and len(cwd) > 1:
        label = label.replace(f" {cwd}/", " ", 1)
    return Call(
        key=f"c{action.step}",
        time=action.time,
        agent=action.agent,
        kind=action.kind,
        label=label,
        status=status,
        failed=action.failed,
        checked=action.report is not None and action.report.verdict == "passed" and not action.failed,
        gist=gist(action.report),
    )
