"""Decide how each check in a call ended, from its exit status and its output together."""

from monitor.events import Status
from monitor.reading.commands import Check
from monitor.reading.output import Report
from monitor.trace.model import Action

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
        if (
            (check.kind == "run" or check.script)
            and report.verdict == "failed"
            and not action.plan.shows_files
            and blamed
        ):
            return "failed"
        return "unknown" if report.obstacle == "no_tests" and check.kind == "test" else "passed"
    if report.verdict == "failed":
        if blamed:
            return "failed"
        ran_on = check.kind in SILENT_WHEN_CLEAN and siblings[-1].kind == "run" and not check.masked_by
        return "passed" if ran_on or check.kind in report.kinds_passed else "unknown"
    if by_exit == "failed":
        # With a passing summary in hand, the exit code belongs to some other part of the command.
        return "passed" if check.kind in report.kinds_passed else "failed"
    if report.obstacle or action.ending == "timeout":
        return "unknown"
    if report.verdict == "passed":
        return "passed"
    spoke_freely = check.output != "discarded" and exit_status(action) != "failed"
    return (
        "passed"
        if spoke_freely and (check.script or check.kind in (*SILENT_WHEN_CLEAN, "run"))
        else "unknown"
    )


def _blamed(check: Check, siblings: list[Check], report: Report) -> bool:
    """Whether the failure in the output is this check's."""
    if len(siblings) == 1 or check.kind in report.kinds_failed:
        return True
    if any(other.kind in report.kinds_failed for other in siblings):
        return False
    # Compilers and linters are known by their output, so an error in no known form is a later step's.
    return check.kind not in report.kinds_passed and (
        check == siblings[-1] or check.kind not in SILENT_WHEN_CLEAN
    )
