"""Reduce a tool call to what it will do."""

from msgspec import structs

from monitor.events import FileChange, ToolCall
from monitor.reading.commands import Check, Shelve, Tidy, read_command
from monitor.reading.digests import digest
from monitor.reading.edits import is_cosmetic, language_of, only_adds_prints, role_of, weakening
from monitor.reading.scripts import read_script
from monitor.reading.secrets import excerpt, redact
from monitor.trace.model import Change, Launch, Plan, Stash, Step
from monitor.trace.names import kept_path

MAX_STEPS = 64
UNEVENTFUL = Plan()


def plan_call(call: ToolCall, cwd: str, *, red: bool = False) -> Plan:
    """Only with `red`, when there may be a failing test to silence, are changes searched for that."""
    if call.command:
        return _plan_command(call, cwd, red=red)
    if call.changes:
        return Plan(steps=tuple(plan_change(change, cwd, red=red) for change in call.changes[:MAX_STEPS]))
    if call.is_check:
        return Plan(steps=(_declared_check(call.tool, cwd),))
    if call.kind == "edit":
        return Plan(steps=(plan_change(FileChange(call.path), cwd),))
    if call.kind == "read" and call.path:
        return Plan(shows_files=True, reads=(kept_path(call.path, cwd),))
    if call.kind == "wait":
        return Plan(waits=True)
    return UNEVENTFUL


def plan_change(change: FileChange, cwd: str, *, red: bool = False) -> Change:
    path = kept_path(change.path, cwd)
    role = role_of(path, cwd) if path else "source"
    planned = Change(path=path, action=change.action, role=role, only_removes=change.added == "")
    if change.added is not None:
        planned.digest = digest(f"{change.removed}\0{change.added}")
    if role == "inert":
        return planned
    planned.cosmetic = is_cosmetic(change)
    if red and not planned.cosmetic and role != "scratch":
        planned.weakening = weakening(change, cwd)
    planned.probes = only_adds_prints(change) or (role == "scratch" and not language_of(path))
    if change.added and change.action in ("write", "create"):
        planned.script = read_script(change.added, path, cwd)
    return planned


def _plan_command(call: ToolCall, cwd: str, *, red: bool) -> Plan:
    text = redact(call.command)
    command = read_command(text, cwd)
    steps: list[Step] = []
    tidies = False
    for effect in command.effects[:MAX_STEPS]:
        match effect:
            case Check():
                steps.append(_launch(effect, cwd))
                red = True  # It may fail before the changes that follow it.
            case FileChange():
                steps.append(plan_change(effect, cwd, red=red))
            case Shelve():
                steps.append(Stash(effect.restore))
            case Tidy():
                tidies = True
    if call.is_check and not any(isinstance(step, Launch) for step in steps):
        steps.append(_declared_check(text, cwd))
    return Plan(
        steps=tuple(steps),
        program=" ".join(text[:80].split()[:2]),
        answers=command.answers,
        shows_files=command.shows_files,
        reads=command.reads,
        waits=command.waits,
        asks_ci=command.asks_ci,
        ships=command.ships,
        alters=tidies or command.installs or command.ships,
        installs=command.installs,
        opaque=command.opaque,
        stranger=command.stranger,
        risk=command.risk,
    )


def _launch(check: Check, cwd: str) -> Launch:
    if not check.source:
        return Launch(check)
    inline = read_script(check.source, "inline.py", cwd) if check.program.startswith("py") else None
    # The code is too long to keep, yet it is what tells one such check from another.
    return Launch(structs.replace(check, source=f"{digest(check.source):x}"), inline)


def _declared_check(name: str, cwd: str) -> Launch:
    label = excerpt(name)
    return Launch(Check(kind="test", program=label, label=label, cwd=cwd))
