"""The rollout files under `~/.codex/sessions`, one for each agent and sub-agent.

A message is written twice, as an event and as model input. Prompts are read from the event, since the
model's input also holds injected context. Answers are read from the model's input, which every version has.
"""

import re
from collections.abc import Sequence
from html import unescape
from pathlib import PurePath
from typing import Any

from msgspec import Raw, Struct, field

from monitor.agents.base import Format, NotUnderstood, Reader
from monitor.agents.codex.code_mode import CodeMode
from monitor.agents.codex.prompts import read_prompt
from monitor.agents.codex.rows import SHOWS, Item, Payload, Row, Text, parts_of
from monitor.agents.codex.team import Team
from monitor.agents.prompts import nudges_seen
from monitor.agents.records import ABSENT, Lenient, Origin, seconds, storable
from monitor.events import AgentMessage, Compaction, Event, Opened, Stop
from monitor.findings import SIGNATURE

_row = Lenient(Row)
_object = Lenient(dict[str, Any])
_content: Lenient[Text] = Lenient(Text)  # type: ignore[arg-type]

_ROWS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_SKIPPED = frozenset(("token_count", "reasoning", "agent_reasoning"))
_THREAD = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
_PARENT = re.compile(rb'"parent_thread_id"\s*:\s*"([\w-]+)"')
_MOMENT = len("0198c0de-1234")
"""Thread and turn ids are UUIDv7, so this much of them sorts by time."""


class RolloutReader(Reader, kw_only=True):
    session: str = ""
    agent: str = ""
    cwd: str = ""
    first_ordinal: int = 0
    copying: bool = False
    """Within the parent's history, which older versions copy into a sub-agent's file with no ordinals."""
    stopped: bool = False
    calls: CodeMode = field(default_factory=CodeMode)
    team: Team = field(default_factory=Team)

    def read(self, record: bytes, ref: str) -> Sequence[Event]:
        row = _row(record)
        payload = row.payload
        if payload is None:
            if row.type in _ROWS or not (row.type and row.timestamp):
                raise NotUnderstood("a rollout row has no payload")
            return ()
        if payload.type in _SKIPPED:
            return ()
        opens = not self.session
        if opens:
            self._identify(row, payload)
        elif self._copied(row, payload):
            return ()
        time = seconds(row.timestamp)
        at: Origin = {"session": self.session, "agent": self.agent, "ref": ref, "time": time, "view": "log"}
        events: list[Event] = []
        if row.type == "response_item":
            events = self._model_input(at, payload)
        elif row.type == "event_msg":
            events = self._event(at, payload)
        elif row.type == "compacted":
            events = [Compaction(summary=_text(payload.message) or None, **at)]
        elif row.type == "turn_context":
            self.cwd = storable(payload.cwd) or self.cwd
        return [Opened(cwd=self.cwd, shows=SHOWS, **at), *events] if opens else events

    def _identify(self, row: Row, meta: Payload) -> None:
        """Only the first header counts: a later one is a resume's, or a copy of the parent's."""
        self.calls.has_items = row.ordinal is not None
        if row.type != "session_meta" or not meta.id:
            stem = PurePath(self.path).stem
            self.session = thread[0] if (thread := _THREAD.search(stem)) else stem
            return
        spawn = _PARENT.search(bytes(meta.source))
        parent = meta.parent_thread_id or (spawn[1].decode() if spawn else None)
        self.session, self.cwd = meta.id, storable(meta.cwd)
        if parent:
            root = meta.session_id if meta.session_id != meta.id else None
            self.session, self.agent = root or parent, meta.id
            self.first_ordinal = meta.subagent_history_start_ordinal or 0
            self.copying = bool(meta.forked_from_id) and not self.first_ordinal

    def _copied(self, row: Row, payload: Payload) -> bool:
        if self.copying and payload.type == "task_started":
            self.copying = (payload.turn_id or "~")[:_MOMENT] < self.agent[:_MOMENT]
        return self.copying or (row.ordinal is not None and row.ordinal < self.first_ordinal)

    def _model_input(self, at: Origin, payload: Payload) -> list[Event]:
        key = payload.call_id or ""
        match payload.type:
            case "function_call_output" | "custom_tool_call_output":
                parts = parts_of(payload.output)
                if key in self.calls.scripts:
                    return self.calls.script_output(at, key, parts)
                text = "\n".join(parts)
                events = self.calls.output(at, key, text)
                return events + self.team.answered(at, key, text) if key in self.team.asked else events
            case "function_call" | "custom_tool_call" | "local_shell_call":
                self.stopped = False
                return self._call(at, key, payload)
            case "message":
                return self._message(at, payload)
            case "agent_message":
                return self.team.wrote(at, payload.author, _text(payload.content))
        return []

    def _call(self, at: Origin, key: str, payload: Payload) -> list[Event]:
        tool = payload.name or "local_shell"
        if tool == "exec" and payload.input:
            return self.calls.begin_script(at, key, payload.input, self.cwd)
        given = payload.arguments or payload.action
        arguments = (given if isinstance(given, dict) else _object.attempt(given)) or {"input": payload.input}
        events = self.calls.begin(at, key, tool, arguments, self.cwd)
        if "cell_id" in arguments:
            self.calls.wait(key, str(arguments["cell_id"]))
        elif tool in ("spawn_agent", "wait_agent", "wait"):
            events += self.team.called(at, key, tool, arguments)
        return events

    def _message(self, at: Origin, payload: Payload) -> list[Event]:
        text = _text(payload.content).strip()
        if payload.role == "assistant":
            if payload.phase == "final_answer" and text:
                return self._stop(at, text)
            self.stopped = False
            return [AgentMessage(text=text, **at)] if text else []
        if text.startswith("<subagent_notification>"):
            return self.team.notified(at, text)
        if text.startswith("<hook_prompt"):
            return nudges_seen(at, unescape(text.replace("</hook_prompt>", "")))
        return nudges_seen(at, text) if payload.role == "developer" and text.startswith(SIGNATURE) else []

    def _event(self, at: Origin, payload: Payload) -> list[Event]:
        match payload.type:
            case "item_completed" if payload.item:
                return self._item(at, payload.item)
            case "exec_command_end" | "patch_apply_end":
                return self.calls.completed(at, payload)
            case "user_message":
                return read_prompt(at, _text(payload.message))
            case "task_started":
                self.stopped = False
            case "task_complete" | "turn_complete" | "turn_aborted" if not self.stopped:
                return self._stop(at, (payload.last_agent_message or "").strip())
        return []

    def _item(self, at: Origin, item: Item) -> list[Event]:
        match item.type:
            case "CommandExecution" | "FileChange":
                return self.calls.completed(at, item)
            case "UserMessage":
                return read_prompt(at, _text(item.content))
            case "SubAgentActivity" if item.id in self.team.asked:
                return self.team.started(at, item.id or "", item.agent_thread_id, item.agent_path or "")
        return []

    def _stop(self, at: Origin, text: str) -> list[Event]:
        self.stopped = True
        return [*self.calls.still_running(at), Stop(text=text, cut_off=not text, **at)]


def _text(content: Raw) -> str:
    return "\n".join(filter(None, parts_of(_content.attempt(content))))


class _Signs(Struct):
    type: str
    payload: Raw = ABSENT


_signs = Lenient(_Signs)


def _recognises(record: bytes) -> bool:
    row = _signs.attempt(record)
    return row is not None and row.type in _ROWS and bool(row.payload)


ROLLOUT = Format(
    name="codex",
    reader=RolloutReader,
    recognises=_recognises,
    shows=SHOWS,
    relatives=lambda log: [(log.parent, "rollout-*.jsonl")],
)
