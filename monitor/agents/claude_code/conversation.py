"""What the transcript and the stream share: messages whose blocks are calls, results and text."""

from typing import Any

from msgspec import Struct, field

from monitor.agents.base import EVERY_AGENT_SHOWS, Reader
from monitor.agents.claude_code.background import NOTIFICATION, Report, read_notifications, read_poll
from monitor.agents.claude_code.calls import (
    NO_DETAIL,
    OUTPUT_FILE,
    background_id,
    read_call,
    read_failure,
    read_success,
)
from monitor.agents.claude_code.prompts import typed_text
from monitor.agents.claude_code.rows import Block, Detail, Message, text_of
from monitor.agents.prompts import nudges_seen
from monitor.agents.records import Origin
from monitor.bounded import remember
from monitor.events import DelegationCompleted, Event, Signals, ToolResult, UserMessage

SHOWS: Signals = EVERY_AGENT_SHOWS | {"permission", "cuts", "compactions", "briefs", "answers"}

_KILLS = ("KillShell", "KillBash", "TaskStop")
_DELEGATES = ("Agent", "Task")


class Background(Struct, array_like=True, gc=False):
    call: str
    owner: str
    is_agent: bool
    status: str = "running"


class Conversation(Reader, kw_only=True):
    tasks: dict[str, Background] = field(default_factory=dict)
    awaited: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The tool and task id of each open call whose result tells of more than itself."""

    def call(self, at: Origin, block: Block, cwd: str) -> list[Event]:
        arguments = block.input or {}
        if block.name in _DELEGATES:
            remember(self.awaited, block.id, (block.name, ""))
        elif self.tasks and (task := _task_named(arguments)) in self.tasks:
            remember(self.awaited, block.id, (block.name, task))
        return read_call(at, block.id, block.name, arguments, cwd)

    def result(self, at: Origin, block: Block, raw: object, *, denied: bool = False) -> list[Event]:
        key, shown = block.tool_use_id, text_of(block.content)
        awaited = self.awaited.pop(key, None)
        if block.is_error:
            return read_failure(at, key, shown, denied=denied)
        detail = raw if isinstance(raw, Detail) else NO_DETAIL
        events = read_success(at, key, shown, detail)
        if task := detail.agent_id if detail.status == "async_launched" else background_id(shown, detail):
            remember(self.tasks, task, Background(key, at["agent"], bool(detail.agent_id)))
        elif awaited:
            tool, task = awaited
            if tool in _KILLS:
                events += self.report(at, Report(task=task, status="killed", output=""))
            elif task:
                events = self._polled(at, events, read_poll(task, shown, detail))
            elif not detail.agent_id:
                events.append(DelegationCompleted(key=key, text=shown, **at))
        return events

    def _polled(self, at: Origin, own: list[Event], report: Report) -> list[Event]:
        """The output belongs to the task. The poll keeps it only if the task was already said to succeed."""
        task = self.tasks.get(report.task)
        if task and not task.is_agent and isinstance(result := own[0], ToolResult):
            result.output = (report.output or "") if task.status == "completed" else ""
        return own + self.report(at, report)

    def report(self, at: Origin, report: Report) -> list[Event]:
        task = self.tasks.get(report.task)
        if task is None:
            return report.events(at, report.call)
        if report.ended:
            task.status = report.status
        elif report.output and not task.is_agent:
            report.status = task.status  # The output of a task whose end was told without it.
        report.from_agent = task.is_agent
        return report.events({**at, "agent": task.owner}, task.call)

    def prompt(self, at: Origin, texts: list[str], *, injected: bool) -> list[Event]:
        """A sub-agent's prompts come from its parent, never from a person."""
        if not injected and not at["agent"] and (typed := typed_text(texts)):
            return [UserMessage(text=typed, **at)]
        text = "\n".join(texts)
        if NOTIFICATION in text[:500]:
            return [event for report in read_notifications(text) for event in self.report(at, report)]
        return nudges_seen(at, text)

    def busy(self, agent: str) -> bool:
        return any(task.status == "running" and task.owner == agent for task in self.tasks.values())


def blocks_of(message: Message) -> list[Block]:
    content = message.content
    return [Block(type="text", text=content)] if isinstance(content, str) else content


def _task_named(arguments: dict[str, Any]) -> str:
    if task := arguments.get("task_id") or arguments.get("bash_id") or arguments.get("shell_id"):
        return str(task)
    output_file = OUTPUT_FILE.search(str(arguments.get("file_path") or arguments.get("command")))
    return output_file[1] if output_file else ""
