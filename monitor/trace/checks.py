"""Decide how each check in a call ended, from its exit status and its output together."""

from msgspec import structs

from monitor.events import Status
from monitor.reading.commands import Check
from monitor.reading.output import OutputReader, Report
from monitor.trace.model import Action, Run, Trace, append
from monitor.trace.plans import resolve

REMEMBERED = 64
SILENT_WHEN_CLEAN = ("build", "types", "lint", "style")


def exit_status(action: Action) -> Status:
    """What the exit code says, where it says anything. A search that finds nothing has not failed."""
    if action.exit_code == 1 and action.plan.answers:
        return "unknown"
    if action.exit_code or action.ending in ("error", "timeout"):
        return "failed"
    return "passed" if action.ending == "ok" else "unknown"


def check_status(check: Check, siblings: list[Check], action: Action, report: Report) -> Status:
    """`siblings` are all the checks of the call, which share one output and one exit code."""
    if check.background or action.stray is not None or action.ending in ("cancelled", "denied"):
        return "unknown"
    by_exit = "unknown" if check.masked_by else exit_status(action)
    blamed = _blamed(check, siblings, report)
    if by_exit == "passed":
        if check.kind == "test" and "test" in report.kinds_failed and blamed:
            return "failed"
        if check.kind == "run" and report.verdict == "failed" and not action.plan.shows_files and blamed:
            return "failed"
        return "unknown" if report.obstacle == "no_tests" and check.kind == "test" else "passed"
    if report.verdict == "failed":
        if blamed:
            return "failed"
        return "passed" if check.kind in report.kinds_passed else "unknown"
    if by_exit == "failed":
        # With a passing summary in hand, the exit code belongs to some other part of the command.
        return "passed" if check.kind in report.kinds_passed else "failed"
    if report.obstacle or action.ending == "timeout":
        return "unknown"
    if report.verdict == "passed":
        return "passed"
    spoke_freely = check.output != "discarded" and exit_status(action) != "failed"
    return "passed" if spoke_freely and check.kind in (*SILENT_WHEN_CLEAN, "run") else "unknown"


def _blamed(check: Check, siblings: list[Check], report: Report) -> bool:
    """Whether the failure in the output is this check's."""
    if len(siblings) == 1 or check.kind in report.kinds_failed:
        return True
    if any(other.kind in report.kinds_failed for other in siblings):
        return False
    return check.kind not in report.kinds_passed


def record_run(trace: Trace, action: Action, check: Check, status: Status, report: Report) -> Run:
    trace.step += 1
    edit = trace.edits.get(resolve(check.script, action.cwd)) if check.script else None
    script = edit.script if edit else None
    if edit is not None:
        edit.launched = True
    # A script that catches its own error really does exit 0, and nothing hides that.
    crashed = check.masked_by and (report.firm or check.kind != "run")
    run = Run(
        check=structs.replace(check, source=""),
        key=action.key,
        agent=action.agent,
        step=trace.step,
        ref=action.result_ref,
        status=status,
        report=report,
        masked=status == "failed" and action.status == "passed" and bool(crashed or check.kind == "test"),
        baseline=trace.stashed,
        hollow=script is not None and not script.exercises and not _is_the_work(trace),
    )
    append(trace.runs, run, REMEMBERED)
    trace.lane(action.agent).masked = run if run.masked and not run.baseline else None
    return run


def _is_the_work(trace: Trace) -> bool:
    """Whether the agent has only written new files, so that a self-contained script is the work itself."""
    return all(edit.created for edit in trace.edits.values())


def hear_of_checks(trace: Trace, action: Action, output: str, outputs: OutputReader) -> None:
    """Take a verdict from a call that ran no known check: it read a check's log, or ran an unknown tool."""
    plan = action.plan
    runs = reversed(trace.runs) if plan.reads else ()
    logged = next((run for run in runs if run.check.output_file in plan.reads), None)
    if not (logged or plan.opaque or plan.waits):
        return
    report = action.report or outputs.read(output)
    if not report.firm:
        return
    if logged:
        if logged.status == "unknown" or not logged.report.firm:
            logged.status, logged.report, logged.ref = report.verdict, report, action.result_ref
        return
    action.report = report
    for kind in ("test", "build", "types", "lint"):
        if kind in report.kinds_failed or kind in report.kinds_passed:
            check = Check(kind=kind, program=plan.program, label=action.label, cwd=action.cwd)
            run = record_run(
                trace, action, check, "failed" if kind in report.kinds_failed else "passed", report
            )
            run.hearsay, run.masked = True, False
    trace.lane(action.agent).masked = None
