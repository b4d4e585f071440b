"""pi's messages. The session file, the event streams and the extension wrap the same ones."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from monitor.agents.base import EVERY_AGENT_SHOWS, NotUnderstood, Reader, ending_of
from monitor.agents.prompts import prompted
from monitor.agents.records import At, Lenient, recogniser
from monitor.agents.tools import tool_call
from monitor.events import (
    AgentMessage,
    Compaction,
    Ending,
    Event,
    NudgeSeen,
    Observation,
    Opened,
    Permission,
    Signals,
    Stop,
    ToolResult,
)
from monitor.findings import SIGNATURE

SHOWS: Signals = EVERY_AGENT_SHOWS | {"permission", "cuts", "compactions"}

_SHELLS = ("bash", "powershell")
_STATUS = re.compile(r"Command (?:exited with code (-?\d{1,9})|(timed out) after .*|aborted)")
_NOT_BLOCKED = ("Validation failed", "Tool ", "Working directory")


class _Part(Struct):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None


class _Details(Struct, rename="camel"):
    full_output_path: str | None = None


class _Raw(Struct):
    output: Any = None


class _Result(Struct, rename="camel"):
    content: list[_Part] | str | None = None
    details: _Details | None = None
    structured_content: _Raw | None = None
    summary: str | None = None

    @property
    def texts(self) -> list[str]:
        if isinstance(self.content, list):
            return [part.text for part in self.content if part.text]
        return [self.content] if self.content else []


class _Outcome(_Result):
    tool_call_id: str = ""
    tool_name: str = ""
    is_error: bool = False
    duration_ms: float | None = None


class _Message(_Outcome):
    role: str = ""
    stop_reason: str | None = None
    timestamp: float | None = None
    command: str = ""
    output: str = ""
    exit_code: int | None = None


class Record(_Outcome, kw_only=True):
    type: str
    id: str | int | None = None
    cwd: str = ""
    message: _Message | None = None
    args: Any = None
    input: Any = None
    result: _Result | None = None


def result_events(outcome: _Outcome, result: _Result, at: At) -> Iterator[Event]:
    at = at | {"key": outcome.tool_call_id}
    shown = output = "\n".join(text for text in result.texts if not text.startswith(SIGNATURE))
    ending: Ending = "error" if outcome.is_error else "ok"
    code = None
    if outcome.is_error and shown.startswith(("Skipped due to", "Operation aborted")):
        ending = "cancelled"
    elif outcome.tool_name in _SHELLS:
        body, _, last_line = shown.rpartition("\n")
        if not outcome.is_error:
            code, output = 0, "" if shown == "(no output)" else shown
        elif status := _STATUS.fullmatch(last_line):
            code, output = int(status[1]) if status[1] else None, body.removesuffix("\n")
            ending = "error" if status[1] else "timeout" if status[2] else "cancelled"
        elif outcome.duration_ms is None and not shown.startswith(_NOT_BLOCKED):
            ending = "denied"
            yield Permission(decision="deny", reason=shown, **at)
    spilled = result.details.full_output_path if result.details else None
    if not spilled:
        yield ToolResult(ending=ending, exit_code=code, output=output, **at)
        return
    artifacts: tuple[str, ...] = (spilled,)
    if (raw := result.structured_content) and isinstance(raw.output, str):
        output, artifacts = raw.output, ()
    yield ToolResult(ending=ending, exit_code=code, output=output, artifacts=artifacts, verbatim=False, **at)
    yield Observation(text=shown, status="failed" if outcome.is_error else "passed", truncated=True, **at)


def message_events(message: _Message, at: At) -> Iterator[Event]:
    if message.timestamp:
        at = at | {"time": message.timestamp / 1000}
    if message.role == "toolResult":
        yield from result_events(message, message, at)
        return
    text = "\n".join(message.texts)
    if message.role == "user":
        yield prompted(text, at)
    elif message.role == "custom" and SIGNATURE in text:
        yield NudgeSeen(text=text, **at)
    elif message.role == "bashExecution":  # The person's own `!command`, which the model is shown.
        key, code = f"person@{message.timestamp}", message.exit_code
        yield tool_call("bash", {"command": message.command}, key=key, **at)
        ending: Ending = "cancelled" if code is None else ending_of(code)
        yield ToolResult(key=key, ending=ending, exit_code=code, output=message.output, **at)
    elif message.role == "assistant":
        parts = message.content if isinstance(message.content, list) else []
        calls = [part for part in parts if part.type == "toolCall"]
        if not calls or message.stop_reason in ("aborted", "error"):
            yield Stop(text=text, cut_off=message.stop_reason not in ("stop", None), **at)
            return
        if text:
            yield AgentMessage(text=text, **at)
        for call in calls:
            yield tool_call(call.name, call.arguments, key=call.id, **at)


class _Kind(Struct):
    type: str
    id: Any = None
    cwd: str | None = None


_decode = Lenient(Record)
_TELLING = frozenset(
    {"session", "message", "custom_message", "compaction", "branch_summary"}
    | {"message_end", "tool_execution_start", "tool_execution_end", "compaction_end", "auto_compaction_end"}
)


class PiReader(Reader, kw_only=True):
    session: str = ""

    def read(self, record: bytes, ref: str) -> Sequence[Event]:
        entry = _decode(record)
        if entry.type not in _TELLING:
            return ()
        events: list[Event] = []
        if entry.type == "session" or not self.session:
            # An RPC stream has no header.
            self.session = str(entry.id) if entry.type == "session" else self.path
            events.append(Opened(session=self.session, ref=ref, cwd=entry.cwd, shows=SHOWS))
        streamed = entry.type.endswith(("_start", "_end"))
        at: At = {"session": self.session, "ref": ref, "view": "stream" if streamed else "log"}
        match entry.type:
            case "message" | "message_end":
                if (message := entry.message) is None:
                    raise NotUnderstood("a message record has no message")
                if entry.id:
                    at["uid"] = f"{entry.id}@{message.timestamp}"
                if not (streamed and message.role == "toolResult"):
                    events += message_events(message, at)
            case "tool_execution_start":
                events.append(tool_call(entry.tool_name, entry.args, key=entry.tool_call_id, **at))
            case "tool_execution_end":
                events += result_events(entry, entry.result or _Result(), at)
            case "custom_message" if SIGNATURE in (text := "\n".join(entry.texts)):
                events.append(NudgeSeen(text=text, **at))
            case "compaction" | "branch_summary":
                events.append(Compaction(summary=entry.summary, **at))
            case "compaction_end" | "auto_compaction_end" if entry.result:
                events.append(Compaction(summary=entry.result.summary, **at))
        return events


recognises = recogniser(
    _Kind,
    lambda record: (
        record.type in ("agent_start", "tool_execution_start")
        or (record.type == "session" and isinstance(record.id, str) and record.cwd is not None)
    ),
)
