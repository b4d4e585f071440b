"""A Codex agent's sub-agents: which call spawned each, and what it reported."""

from typing import Any

from msgspec import Struct, field

from monitor.agents.records import Lenient, Origin
from monitor.bounded import remember
from monitor.events import DelegationCompleted, DelegationStarted, Event


class _Answer(Struct):
    agent_id: str = ""
    agent_path: str = ""
    status: dict[str, Any] | str = ""


TOOLS = ("spawn_agent", "wait_agent", "wait", "close_agent", "interrupt_agent")

_answer = Lenient(_Answer)


def brief_of(arguments: dict[str, Any]) -> str | None:
    """Newer versions encrypt the task, into one long word."""
    message = arguments.get("message")
    return message if isinstance(message, str) and " " in message else None


class Team(Struct):
    spawned: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The spawning call and the thread id, by the name that reports carry."""
    asked: dict[str, str] = field(default_factory=dict)
    """The tool of each open call about sub-agents."""
    working: dict[str, None] = field(default_factory=dict)
    """The names of those that have yet to report."""

    def called(self, at: Origin, key: str, tool: str, arguments: dict[str, Any]) -> list[Event]:
        remember(self.asked, key, tool)
        target = str(arguments.get("target") or arguments.get("id"))
        if tool in ("close_agent", "interrupt_agent"):
            for name in [name for name in self.working if name == target or name.endswith(f"/{target}")]:
                del self.working[name]
        return [DelegationStarted(key=key, brief=brief_of(arguments), **at)] if tool == "spawn_agent" else []

    def started(self, at: Origin, key: str, child: str, name: str) -> list[Event]:
        remember(self.spawned, name, (key, child))
        remember(self.working, name, None)
        return [DelegationStarted(key=key, child=child, **at)]

    def answered(self, at: Origin, key: str, text: str) -> list[Event]:
        tool, answer = self.asked.pop(key), _answer.attempt(text) or _Answer()
        if tool == "spawn_agent" and answer.agent_id:
            return self.started(at, key, answer.agent_id, answer.agent_id)
        statuses = answer.status if isinstance(answer.status, dict) else {}
        return [event for name, status in statuses.items() for event in self._status(at, name, status)]

    def notified(self, at: Origin, text: str) -> list[Event]:
        answer = _answer.attempt(text[text.find("{") : text.rfind("}") + 1]) or _Answer()
        return self._status(at, answer.agent_path or answer.agent_id, answer.status)

    def wrote(self, at: Origin, author: str, text: str) -> list[Event]:
        header, _, report = text.partition("Payload:\n")
        return self._reported(at, author, report) if "FINAL_ANSWER" in header else []

    def _status(self, at: Origin, name: str, status: object) -> list[Event]:
        if status not in ("running", "pending_init"):
            self.working.pop(name, None)
        report = status.get("completed") if isinstance(status, dict) else None
        return self._reported(at, name, report) if isinstance(report, str) else []

    def _reported(self, at: Origin, name: str, report: str) -> list[Event]:
        """Once only: a wait and a notification may both bring the report."""
        self.working.pop(name, None)
        if name not in self.spawned:
            return []
        key, child = self.spawned.pop(name)
        return [DelegationCompleted(key=key, child=child, text=report, **at)]
