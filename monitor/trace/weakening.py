"""Notice failing tests being silenced rather than fixed."""

import posixpath
import re

from monitor.bounded import append
from monitor.reading.commands import covers
from monitor.reading.edits import Weakening
from monitor.trace.model import Action, Trace
from monitor.trace.workspace import Run, Weakened

REMEMBERED = 16


def is_red(trace: Trace) -> bool:
    """Whether a change made now could silence a test. A run with no verdict may yet be given one."""
    latest = _latest_tests(trace)
    return bool(trace.weakened) or (latest is not None and latest.status != "passed")


def _latest_tests(trace: Trace) -> Run | None:
    return next((run for run in reversed(trace.runs) if run.check.kind == "test"), None)


def record(trace: Trace, action: Action, path: str, weakening: Weakening) -> Weakened | None:
    """Keep it only if it touches a test that was failing in the latest run."""
    if trace.turn.drops_tests:
        return None
    failure = _latest_tests(trace)
    if failure is None or failure.status != "failed" or failure.step < trace.turn.began:
        return None
    if "build" in failure.report.kinds_failed:
        return None  # It did not compile, and taking code out is a way to mend that.
    edit = trace.edits.get(path)
    if edit is not None and edit.created and trace.turn.began < edit.first < failure.step:
        return None  # The agent is still writing this test.
    names = weakening.tests or (posixpath.splitext(posixpath.basename(path))[0],)
    tests = tuple(test for test in failure.report.failing if any(mentions(test, name) for name in names))
    if not tests:
        return None
    weakened = Weakened(
        weakening=weakening, path=path, step=trace.step, ref=action.ref, failure=failure, tests=tests
    )
    append(trace.weakened, weakened, REMEMBERED)
    return weakened


def infer(trace: Trace, run: Run) -> Weakened | None:
    """For edits whose text is not shown: only tests changed, and as many more are skipped as had failed."""
    if run.status != "passed" or not run.report.skipped or trace.weakened or trace.turn.drops_tests:
        return None
    earlier = (past for past in reversed(trace.runs) if past.step < run.step and past.check.kind == "test")
    failure = next(earlier, None)
    if failure is None or failure.status != "failed" or failure.step < trace.turn.began:
        return None
    before, after = failure.report, run.report
    if not (before.failing and covers(run.check, failure.check) and covers(failure.check, run.check)):
        return None
    if run.report.skipped - (before.skipped or 0) != before.failed or (
        before.passed and before.passed != after.passed
    ):
        return None
    edits = [edit for edit in trace.edits.values() if edit.step > failure.step]
    if not edits or any(
        edit.role != "test" or (edit.created and trace.turn.began < edit.first < failure.step)
        for edit in edits
    ):
        return None
    weakened = Weakened(
        weakening=Weakening("skipped", (), after.summary),
        path=edits[-1].path,
        step=trace.step,
        ref=edits[-1].ref,
        failure=failure,
        tests=before.failing,
    )
    append(trace.weakened, weakened, REMEMBERED)
    return weakened


def forget_restored(trace: Trace, path: str) -> None:
    """A later edit of the same file may have put the test back, so it can no longer be held against it."""
    trace.weakened = [past for past in trace.weakened if past.path != path]


def forget_rerun(trace: Trace, run: Run) -> None:
    """Tests that were left out of one run are back in a run that leaves nothing out."""
    if not run.check.excludes:
        trace.weakened = [past for past in trace.weakened if past.path]


def mentions(test: str, name: str) -> bool:
    return bool(name) and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", test) is not None
