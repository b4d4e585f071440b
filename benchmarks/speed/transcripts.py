"""Claude Code transcripts and hook payloads: made up, or copied from real logs under fresh ids."""

import re
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from msgspec.json import encode

from benchmarks.speed.work import Step, Turn, Work

LONG_AGO = datetime(2025, 1, 1, tzinfo=UTC)
_SLOT = b"\0"  # No JSON text holds one.
_UUID_PART = re.compile(rb"(-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-)[0-9a-f]{4}")
_CWD = re.compile(rb'"cwd": ?"([^"]{6,})"')
_SESSION = re.compile(rb'"sessionId": ?"[^"]*"')
_SIDECHAIN = re.compile(rb'"isSidechain": ?true')
_CALLED = re.compile(rb'"type": ?"tool_use", ?"id": ?"([^"]+)"')
_ANSWERED = re.compile(rb'"tool_use_id": ?"([^"]+)"')


class Transcript:
    """Each method returns what Claude Code would write to its log, or send to a hook."""

    def __init__(self, seed: object, folder: Path, *, when: datetime | None = None) -> None:
        self.work = Work(seed)
        self.when = when
        """When its rows are written; without it, now."""
        self.session, self.cwd = self._new_id(), f"/home/user/{self.work.word()}"
        self.path = folder / f"{self.session}.jsonl"
        self._last: str | None = None

    def ask(self, text: str) -> bytes:
        return self._row("user", text)

    def say(self, text: str) -> bytes:
        return self._row("assistant", [{"type": "text", "text": text}], "end_turn")

    def use(self, step: Step) -> tuple[bytes, bytes, bytes]:
        """The call's row, the hook payload and the result's row, which is the order they come in."""
        key, (arguments, shown, detail) = f"toolu_{self._new_id()[-12:]}", self._tool(step)
        call = {"type": "tool_use", "id": key, "name": step.tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": key, "content": shown, "is_error": step.failed}
        ending = {"error": shown} if step.failed else {"tool_response": detail}
        name = "PostToolUseFailure" if step.failed else "PostToolUse"
        return (
            self._row("assistant", [call], "tool_use"),
            self.hook(name, tool_name=step.tool, tool_use_id=key, tool_input=arguments, **ending),
            self._row("user", [result], toolUseResult=detail),
        )

    def up_to_the_stop(self, turn: Turn) -> bytes:
        return self.ask(turn.prompt) + b"".join(row for step in turn.steps for row in self.use(step)[::2])

    def turns(self, size: int) -> bytes:
        """Whole turns, up to at least `size` bytes."""
        content = bytearray()
        while len(content) < size:
            content += self.up_to_the_stop(turn := self.work.turn()) + self.say(turn.answer)
        return bytes(content)

    def hook(self, name: str, **fields: object) -> bytes:
        where = {"session_id": self.session, "transcript_path": str(self.path), "cwd": self.cwd}
        return encode({**where, "hook_event_name": name, **fields})

    def _tool(self, step: Step) -> tuple[dict[str, str], str, object]:
        """The arguments, what the model is shown, and the raw result."""
        path, text = f"{self.cwd}/{step.subject}", step.output
        if step.tool == "Read":
            return {"file_path": path}, text, {"type": "text", "file": {"filePath": path, "content": text}}
        if step.tool == "Edit":
            old = f"{self.work.word()} = 0"
            patch = [{"lines": [f"-{old}", *(f"+{line}" for line in text.splitlines())]}]
            detail = {"filePath": path, "originalFile": self.work.code(150), "structuredPatch": patch}
            return {"file_path": path, "old_string": old, "new_string": text}, f"Updated {path}.", detail
        if step.failed:
            return {"command": step.subject}, f"Exit code 1\n{text}", f"Error: Exit code 1\n{text}"
        return {"command": step.subject}, text, {"stdout": text, "stderr": "", "interrupted": False}

    def _row(self, role: str, content: object, reason: str = "", **fields: object) -> bytes:
        parent, self._last = self._last, self._new_id()
        message: dict[str, Any] = {"role": role, "content": content}
        if reason:
            usage = {"input_tokens": 1200, "cache_read_input_tokens": 30_000, "output_tokens": 80}
            message |= {"id": f"msg_{self._last}", "model": "scripted", "stop_reason": reason, "usage": usage}
        place = {"parentUuid": parent, "isSidechain": False, "cwd": self.cwd, "sessionId": self.session}
        what = {"type": role, "message": message, "uuid": self._last, "version": "2.1.0", "gitBranch": "main"}
        return encode({**place, **what, "timestamp": self.when or datetime.now(UTC), **fields}) + b"\n"

    def _new_id(self) -> str:
        return str(uuid.UUID(int=self.work.random.getrandbits(128), version=4))


class RealLogs:
    """Each copy has its own session, row and call ids, and its own working folder, which a cache keys on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _templates(self) -> dict[bytes, bytes]:
        paths = sorted(self._folder.rglob("*.jsonl"))
        return {
            _slotted(bytes(path.relative_to(self._folder))): _slotted(path.read_bytes()) for path in paths
        }

    def copies(self) -> Iterator[tuple[str, bytes]]:
        """Relative paths and contents, without end."""
        for number in count():
            tag = b"%04x" % number
            for name, content in self._templates.items():
                yield f"copy-{number}/{name.replace(_SLOT, tag).decode()}", content.replace(_SLOT, tag)

    def as_one_session(self, session: str, size: int) -> bytes:
        """The main agents' rows end to end, less calls with no result, which make proof-of-done wait."""
        joined = bytearray()
        for number, (_, content) in enumerate(self.copies()):
            if number > len(self._templates) and not joined:
                raise ValueError(f"{self._folder} holds only sub-agents' logs")
            answered = set(_ANSWERED.findall(content))
            for row in _SESSION.sub(b'"sessionId":"%s"' % session.encode(), content).splitlines():
                calls = _CALLED.findall(row)
                if calls and len(joined) >= size:
                    return bytes(joined)
                if answered.issuperset(calls) and not _SIDECHAIN.search(row):
                    joined += row + b"\n"
            if len(joined) >= size:
                break
        return bytes(joined)


def _slotted(text: bytes) -> bytes:
    if cwd := _CWD.search(text):
        text = text.replace(cwd[1], cwd[1] + _SLOT)
    return _UUID_PART.sub(rb"\1" + _SLOT, text).replace(b"toolu_", b"toolu_" + _SLOT)


def made_up_logs() -> Iterator[tuple[str, bytes]]:
    """Relative paths and contents, without end. No two share a seed."""
    for number in count():
        transcript = Transcript(number, Path(f"project-{number // 50}"), when=LONG_AGO)
        yield str(transcript.path), transcript.turns(transcript.work.random.randrange(20_000, 1_000_000))
