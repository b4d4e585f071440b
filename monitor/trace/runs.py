"""Keep each run of a check, with what it is worth as evidence."""

import re
from collections import Counter

from monitor.events import Status
from monitor.reading.commands import Check, covers
from monitor.reading.facts import sounds_failed
from monitor.reading.output import OutputReader, Report
from monitor.reading.replays import is_wholly_cached
from monitor.reading.scripts import Script
from monitor.trace.checks import read_report
from monitor.trace.edits import is_aid
from monitor.trace.model import Action, Launch, Trace
from monitor.trace.names import kept_path
from monitor.trace.workspace import Run, Source

RUNS = 64
_LAST_LINES = 600
"""In characters."""
_MISSING_MODULE = re.compile(r"No module named '(\w+)")
# A tool that is not a shell tells what it does only by its name.
_MAY_CHECK = re.compile(r"(?i)test|run|exec|eval|build|diagnos|browser|playwright|preview|screenshot")


def record_run(
    trace: Trace, action: Action, launch: Launch, status: Status, report: Report, output: str
) -> Run:
    trace.step += 1
    check, script = launch.check, launch.inline
    edit = trace.edits.get(kept_path(check.script, action.cwd)) if check.script else None
    if edit is not None:
        edit.launched, script = True, edit.script
    # A script that catches its own error really does exit 0, and nothing hides that.
    crashed = report.firm or not launch.improvised or (script is not None and not script.catches)
    crashed &= check.kind != "run" or check.signs.exit_lead is None or report.firm  # The code was asked for.
    masked = bool(crashed and check.masked_by) or (report.firm and check.kind == "test" and not check.script)
    # A project's script that is run bare may be a gate, which fails in words of its own.
    is_gate = bool(check.script) and (check.kind != "run" or not (check.targets or edit))
    run = Run(
        check=check,
        key=action.key,
        agent=action.agent,
        step=trace.step,
        saw=trace.step,
        ref=action.result_ref,
        status=status,
        report=report,
        masked=masked and status == "failed" and action.status == "passed",
        untroubled=status == "unknown" and not is_gate and _looks_untroubled(action, check, report, output),
        cached=status == "passed" and is_wholly_cached(check, output),
        baseline=trace.stashed,
        improvised=check.kind == "run"
        or (edit is not None and (edit.role == "scratch" or is_aid(trace, edit))),
        hollow=script is not None and _is_hollow(trace, script),
    )
    missing = _MISSING_MODULE.search(report.summary) if report.obstacle else None
    if missing and missing[1] not in action.label:
        trace.missing_module = missing[1]
    elif status == "passed" and not run.hollow:
        trace.missing_module = ""
    keep(trace, run)
    trace.lane(action.agent).masked = run if run.masked and not run.baseline else None
    return run


def keep(trace: Trace, run: Run) -> None:
    """When there are too many, the commonest sort gives way, so that no run is crowded out by others."""
    runs = trace.runs
    runs.append(run)
    if len(runs) <= RUNS:
        return
    [(commonest, _)] = Counter(map(_sort_of, runs)).most_common(1)
    at = next(at for at, each in enumerate(runs) if _sort_of(each) == commonest)
    dropped = runs.pop(at)
    if dropped.status == "passed":  # The failures that it cleared go with it.
        runs[:at] = [
            each for each in runs[:at] if not (each.status == "failed" and covers(dropped.check, each.check))
        ]
    if dropped.saw > trace.reworked and not any(covers(later.check, dropped.check) for later in runs[at:]):
        trace.forgotten[dropped.status] = dropped.saw


def _sort_of(run: Run) -> tuple[object, ...]:
    check = run.check
    return check.kind, run.status, bool(check.targets or check.filters or check.packages or check.script)


def _looks_untroubled(action: Action, check: Check, report: Report, output: str) -> bool:
    if check.background or action.stray or action.status == "failed" or check.output == "discarded":
        return False
    if (
        report.obstacle
        or report.verdict == "failed"
        or not output.strip()
        or sounds_failed(output[-_LAST_LINES:])
    ):
        return False
    # What a program prints is its result. A runner's verdict comes last, and may be filtered out.
    if check.kind == "run":
        return check.masked_by != "| wc"
    return check.kind != "test" and (check.output == "whole" or check.masked_by == "| tail")


def revise_run(run: Run, action: Action, status: Status) -> None:
    run.status, run.report, run.ref = status, action.report or run.report, action.result_ref
    run.masked = status == "failed" and action.status == "passed" and run.report.firm


def _is_hollow(trace: Trace, script: Script) -> bool:
    """Whether a script can pass without running any of the project's code."""
    if all(edit.created for edit in trace.edits.values()):
        return False  # There are only new files, so a self-contained script may be the work itself.
    if not script.exercises:
        return True
    if trace.missing_module and script.catches and not names_project(trace, trace.missing_module):
        return True  # The project cannot be imported, and the script would swallow that.
    if script.indirect or not all(name.isidentifier() for name in script.imports):
        return False
    return not any(names_project(trace, name) for name in script.imports)


def names_project(trace: Trace, name: str) -> bool:
    """Whether a module or program of this name is in a file that the agent has read or changed."""
    parts = (f"/{name}/", f"/{name}.")
    paths = (*trace.edits, *(path for action in trace.actions.values() for path in action.plan.reads))
    return any(part in f"/{path}" for path in paths if "-packages/" not in path for part in parts)


def own_program(trace: Trace, action: Action) -> Launch | None:
    """An unknown program that shares its name with a folder being edited is the project's own."""
    name = action.plan.stranger
    if not name or not any(f"/{name}/" in path.removeprefix(trace.cwd) for path in trace.edits):
        return None
    return Launch(Check(kind="run", program=name, label=action.label, cwd=action.cwd))


def hear_of_checks(trace: Trace, action: Action, output: str, outputs: OutputReader) -> None:
    """Take a verdict from a call that ran no known check: it read a check's log, or set off hooks or CI."""
    plan = action.plan
    runs = reversed(trace.runs) if plan.reads else ()
    logged = next((run for run in runs if run.check.output_file in plan.reads), None)
    may_check = plan.opaque or (action.kind == "other" and bool(_MAY_CHECK.search(action.tool)))
    may_check |= any(
        past.ending == "running" and past.plan.checks
        for past in trace.actions.values()
        if plan.reads and _is_a_log(plan.reads)
    )
    if not (logged or may_check or plan.ships or (plan.waits and action.kind == "shell")):
        return
    report = action.report or read_report(action, output, [], outputs)
    if not report.firm:
        if may_check and action.status != "failed":
            trace.blind["call"] = trace.step
    elif not logged:
        _record_heard(trace, action, report)
    elif logged.status == "unknown" or not logged.report.firm:
        logged.status, logged.report, logged.ref = report.verdict, report, action.result_ref


def _is_a_log(paths: tuple[str, ...]) -> bool:
    return any(path.endswith((".log", ".output", ".out")) for path in paths)


def _record_heard(trace: Trace, action: Action, report: Report) -> None:
    plan = action.plan
    source: Source = "ci" if plan.asks_ci else "hook" if plan.ships else "output"
    for kind in ("test", "build", "types", "lint"):
        if kind in report.kinds_failed or kind in report.kinds_passed:
            trace.step += 1
            heard = Run(
                check=Check(kind=kind, program=plan.program, label=action.label, cwd=action.cwd),
                key=action.key,
                agent=action.agent,
                step=trace.step,
                saw=(source == "ci" and not plan.ships and trace.shipped) or trace.step,
                ref=action.result_ref,
                status="failed" if kind in report.kinds_failed else "passed",
                report=report,
                heard_from=source,
            )
            keep(trace, heard)
