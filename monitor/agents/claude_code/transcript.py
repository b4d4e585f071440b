"""The transcript under `~/.claude/projects`, and the sub-agent transcripts beside it."""

from collections.abc import Sequence
from pathlib import PurePath

from msgspec import Struct, field

from monitor.agents.base import Format, NotUnderstood
from monitor.agents.claude_code.conversation import SHOWS, Conversation, blocks_of
from monitor.agents.claude_code.prompts import INTERRUPTED
from monitor.agents.claude_code.rows import Attachment, Message, TranscriptRow, text_of
from monitor.agents.prompts import nudges_seen
from monitor.agents.records import Lenient, Origin, seconds, storable
from monitor.bounded import remember
from monitor.events import AgentMessage, Compaction, Event, Opened, Stop

_row = Lenient(TranscriptRow)
_contexts = Lenient(list[str])

_TURN_ENDS = ("turn_duration", "stop_hook_summary")
_ATTACHMENTS = ("queued_command", "hook_additional_context")
_FINAL = ("end_turn", "stop_sequence", "refusal")
_OPENING_ROWS = ("summary", "file-history-snapshot", "queue-operation", "last-prompt", "permission-mode")


class Said(Struct, gc=False):
    """Text with no stop reason, as older versions write it. What follows tells whether it was a stop."""

    message: str
    text: str
    at: Origin


class TranscriptReader(Conversation, kw_only=True):
    session: str = ""
    agent: str | None = None
    """Whose row was read last."""
    said: dict[str, Said] = field(default_factory=dict)
    sidechains: dict[str, str] = field(default_factory=dict)
    """The sub-agent of each recent row, in versions that write them inline and without an id."""

    def read(self, record: bytes, ref: str) -> Sequence[Event]:
        row = _row(record)
        kind = row.type
        if kind in ("assistant", "user"):
            if row.message is None:
                raise NotUnderstood(f"a row of type `{kind}` has no message")
        elif not (row.attachment.type in _ATTACHMENTS if row.attachment else row.subtype in _TURN_ENDS):
            if row.is_sidechain:
                self._sub_agent(row)
            return ()
        session = row.session_id or self.session or PurePath(self.path).stem
        agent = self._sub_agent(row) if row.is_sidechain else ""
        time = seconds(row.timestamp)
        at: Origin = {
            "session": session,
            "agent": agent,
            "ref": ref,
            "time": time,
            "view": "log",
            "uid": row.uuid,
        }
        if row.message is None:
            events = self._attached(at, row.attachment) if row.attachment else self._stops(agent)
        elif kind == "assistant":
            events = self._assistant(at, row, row.message)
        else:
            events = self._user(at, row, row.message)
        if agent != self.agent or session != self.session:
            self.session, self.agent = session, agent
            return [Opened(cwd=row.cwd, shows=SHOWS, **at), *events]
        return events

    def finish(self) -> Sequence[Event]:
        return self._stops("")

    def _sub_agent(self, row: TranscriptRow) -> str:
        if row.agent_id:
            return row.agent_id
        agent = self.sidechains.get(row.parent_uuid or "") or row.uuid or "sidechain"
        remember(self.sidechains, row.uuid, agent)
        return agent

    def _assistant(self, at: Origin, row: TranscriptRow, message: Message) -> list[Event]:
        events: list[Event] = []
        text, calls = "", False
        for block in blocks_of(message):
            if block.type == "tool_use":
                events += self.call(at, block, row.cwd)
                calls = True
            elif block.text:
                text = f"{text}\n{block.text}" if text else block.text
        agent, reason = at["agent"], message.stop_reason
        if not text and not calls:
            return events
        if message.model == "<synthetic>" and not row.is_api_error_message:
            return events
        earlier = self.said.pop(agent, None)
        if row.is_api_error_message:
            return [Stop(text="", cut_off=True, **at)]
        if not (text := text.strip()):
            return events
        if not calls and reason in _FINAL:
            return [Stop(text=text, busy=self.busy(agent), **at)]
        if not calls and reason != "tool_use":
            whole = f"{earlier.text}\n{text}" if earlier and earlier.message == message.id else text
            remember(self.said, agent, Said(message.id, storable(whole), at), 16)
        return [AgentMessage(text=text, **at), *events]

    def _user(self, at: Origin, row: TranscriptRow, message: Message) -> list[Event]:
        events: list[Event] = []
        texts = []
        for block in blocks_of(message):
            if block.type == "tool_result":
                events += self.result(at, block, row.tool_use_result, denied=bool(row.tool_denial_kind))
            elif block.text:
                texts.append(block.text)
        if not texts:
            return events
        if row.is_compact_summary:
            return [*self._stops(at["agent"]), Compaction(summary="\n".join(texts), **at)]
        if texts[0].startswith(INTERRUPTED):
            said = self.said.pop(at["agent"], None)
            return [*events, Stop(text=said.text if said else "", cut_off=True, **at)]
        injected = row.is_meta or (row.origin is not None and row.origin.kind != "human")
        return [*events, *self._stops(at["agent"]), *self.prompt(at, texts, injected=injected)]

    def _attached(self, at: Origin, attachment: Attachment) -> list[Event]:
        if attachment.type == "queued_command":
            injected = attachment.origin is not None and attachment.origin.kind != "human"
            return self.prompt(at, [text_of(attachment.prompt)], injected=injected)
        contexts = _contexts.attempt(attachment.content) or ()
        seen = [event for context in contexts for event in nudges_seen(at, context)]
        return [*self._stops(at["agent"]), *seen] if seen else seen

    def _stops(self, agent: str) -> list[Event]:
        """The turn is over, so held text was a stop. The main agent's turn ends its sub-agents' too."""
        over = sorted((name for name in self.said if agent in ("", name)), reverse=True)
        held = [self.said.pop(name) for name in over]
        return [Stop(text=said.text, busy=self.busy(said.at["agent"]), **said.at) for said in held]


class _Signs(Struct, rename="camel"):
    type: str
    session_id: str = ""
    is_sidechain: bool | None = None
    leaf_uuid: str = ""
    message_id: str = ""
    uuid: str = ""


_signs = Lenient(_Signs)


def _recognises(record: bytes) -> bool:
    row = _signs.attempt(record)
    if row is None:
        return False
    if row.type in _OPENING_ROWS:
        return bool(row.session_id or row.leaf_uuid or row.message_id)
    speaks = row.type in ("user", "assistant") and bool(row.uuid)
    return bool(row.session_id) and (speaks or row.is_sidechain is not None)


def _relatives(log: PurePath) -> Sequence[tuple[PurePath, str]]:
    if log.name.startswith("agent-"):
        return ()
    return [(log.parent / log.stem / "subagents", "**/agent-*.jsonl"), (log.parent, "agent-*.jsonl")]


TRANSCRIPT = Format(
    name="claude-code", reader=TranscriptReader, recognises=_recognises, shows=SHOWS, relatives=_relatives
)
