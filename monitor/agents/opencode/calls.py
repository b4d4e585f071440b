"""The states of an opencode tool call. The model is shown a command's output, but never its exit code."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from monitor.agents.base import ending_of
from monitor.agents.records import At
from monitor.agents.tools import tool_call
from monitor.events import (
    DelegationCompleted,
    DelegationStarted,
    Ending,
    Event,
    FileChange,
    NudgeSeen,
    Observation,
    Permission,
    ToolResult,
)
from monitor.findings import SIGNATURE

_DENIALS = ("The user rejected permission", "The user has specified a rule")
_LONGEST_ADVICE = 2000


class Times(Struct):
    start: float | None = None
    end: float | None = None
    compacted: float | None = None


class Metadata(Struct, rename="camel"):
    exit: Any = None
    output: Any = None
    output_path: str | None = None
    session_id: str | None = None
    exists: bool | None = None
    background: bool = False


class State(Struct):
    status: str
    input: Any = None
    output: str = ""
    error: str = ""
    metadata: Metadata | None = None
    time: Times = field(default_factory=Times)


def call_events(tool: str, key: str, state: State, origin: At, cwd: str = "") -> Iterator[Event]:
    at: At = origin | {"key": key}
    call = tool_call(tool, state.input, cwd=cwd, **at)
    yield call
    if state.status == "running":
        return
    metadata = state.metadata or Metadata()
    shown, advice = state.output, ""
    start = shown.find(f"\n\n{SIGNATURE}", max(0, len(shown) - _LONGEST_ADVICE))
    if start >= 0 and SIGNATURE not in str(metadata.output):
        shown, advice = shown[:start], shown[start + 2 :]
    if state.status == "error":
        ending: Ending = "cancelled" if state.error == "Tool execution aborted" else "error"
        if state.error.removeprefix("Error: ").startswith(_DENIALS):
            ending = "denied"
            yield Permission(decision="deny", **at)
        yield ToolResult(ending=ending, output=state.error, **at)
    elif call.kind == "shell":
        yield from _command_result(shown, metadata, at)
    elif call.kind == "delegate" and metadata.background:
        yield ToolResult(ending="running", **at)
    else:
        created = (FileChange(call.path, "create"),) if call.changes and metadata.exists is False else ()
        yield ToolResult(ending="error" if tool == "invalid" else "ok", output=shown, changes=created, **at)
    if call.kind == "delegate" and state.status == "completed":
        child = metadata.session_id or ""
        brief = state.input.get("prompt") if isinstance(state.input, dict) else None
        yield DelegationStarted(child=child, brief=brief if isinstance(brief, str) else None, **at)
        if not metadata.background:
            yield DelegationCompleted(child=child, text=task_report(shown), **at)
    if advice:
        yield NudgeSeen(text=advice, **origin)


def task_report(shown: str) -> str:
    return shown.partition("<task_result>")[2].rpartition("</task_result>")[0].strip() or shown


def _command_result(shown: str, metadata: Metadata, at: At) -> Iterator[Event]:
    code = metadata.exit if type(metadata.exit) is int else None
    output, note, ending = shown, "", ending_of(code)
    if code is None:
        output, _, note = shown.replace("<bash_metadata>", "<shell_metadata>").partition(
            "\n\n<shell_metadata>"
        )
        ending = "timeout" if "timeout" in note else "cancelled" if "abort" in note else "unknown"
    spilled = metadata.output_path
    if spilled and output.startswith("...output truncated..."):
        output = output.split("\n\n", 2)[-1]  # The notice names a new file each time.
    verbatim = not code and not spilled
    yield ToolResult(
        ending=ending,
        exit_code=code,
        output="" if output == "(no output)" else output,
        artifacts=(spilled,) if spilled else (),
        verbatim=verbatim,
        **at,
    )
    if not verbatim:
        yield Observation(text=shown, status="failed" if note else "unknown", truncated=bool(spilled), **at)
