"""Notice a failure that keeps coming back."""

import re

from monitor.bounded import append
from monitor.reading.commands import Check
from monitor.reading.complaints import wrong_result
from monitor.reading.output import Report, fingerprint, same_failure
from monitor.reading.secrets import excerpt
from monitor.settings import Detection
from monitor.trace.model import Action, Change, Lane, Sighting, Streak, Trace
from monitor.trace.moments import Ended
from monitor.trace.weakening import mentions

STREAKS = 16
_FROM_SCRATCH = re.compile(r"\bclean\b|--(?:no-cache|no-daemon|rerun|force|refresh|cache-clear|clearCache)")
_TEST_NAME = re.compile(r"\w+_\w+|Test[A-Z]\w+|\w+Test\b")


def follow(trace: Trace, ended: Ended, output: str, detection: Detection, *, changed: bool) -> None:
    """Note on `ended` the streak that its call extends."""
    action = ended.action
    lane = trace.lane(action.agent)
    complaint = _complaint(ended, output) if ended.runs and not action.failed else None
    if lane.streaks and complaint is None:
        for run in ended.runs:
            if run.status == "passed" and not run.baseline:
                _end_streaks(lane, _check_subject(run.check))
        if action.status == "passed" and not ended.runs:
            _end_streaks(lane, _subjects(action)[0])
        if changed:  # A file that has been changed by other means no longer resists the editing tool.
            paths = tuple(
                f"\n{step.path}" for step in action.plan.steps if isinstance(step, Change) and step.path
            )
            lane.streaks = [s for s in lane.streaks if s.report.runner or not s.subjects[0].endswith(paths)]
    # While the agent waits, a failure only means "not yet", unless it is a test's or a compiler's own.
    if (
        action.failed
        and action.report
        and (not action.plan.waits or (ended.runs and action.report.kinds_failed))
    ):
        ended.streak = _record_failure(trace, action, action.report, detection)
    elif complaint is not None:
        ended.streak = _record_failure(trace, action, complaint, detection)


def _complaint(ended: Ended, output: str) -> Report | None:
    """A script may exit 0 yet print that its result is wrong. Only the very same output repeats that."""
    line = wrong_result(output) if ended.runs[-1].improvised and not ended.action.plan.shows_files else ""
    return Report(summary=excerpt(line), signature=f"{fingerprint(output):x}") if line else None


def _check_subject(check: Check) -> str:
    return check.identity.removesuffix("\n")


def _subjects(action: Action) -> list[str]:
    """What was attempted, loosely enough that a corrected attempt is the same subject."""
    checks = [_check_subject(check) for check in action.plan.checks]
    # Marked, so that a pass of `python --version` is not taken for one of every `python` check.
    return checks or [f"$ {action.plan.program}" if action.plan.program else f"{action.tool}\n{action.path}"]


def _end_streaks(lane: Lane, subject: str) -> None:
    lane.streaks = [
        streak
        for streak in lane.streaks
        if not any(met == subject or met.startswith(subject + "\n") for met in streak.subjects)
    ]


def _record_failure(trace: Trace, action: Action, report: Report, detection: Detection) -> Streak | None:
    """Return the streak that this failure extends, if it does."""
    lane = trace.lane(action.agent)
    subjects = _subjects(action)
    sighting = Sighting(
        action.result_ref, f"{action.label[:100]} → {next(iter(report.errors), report.summary)}"
    )
    repeated = (past for past in reversed(lane.streaks) if _repeats(trace, past, action, report, subjects))
    streak = next(repeated, None)
    if streak is None:
        limit = detection.transient_failure if report.obstacle == "transient" else detection.same_failure
        first = Streak(
            key=action.key,
            latest=action.key,
            report=report,
            subjects=subjects,
            sightings=[sighting],
            limit=limit,
            digest=action.digest,
            step=trace.step,
        )
        append(lane.streaks, first, STREAKS)
        return None
    streak.predates |= trace.stashed or _is_excused(trace, report)
    reworked = trace.reworked > streak.step
    same_runner = _same_runner(streak, subjects)
    differs = action.digest != streak.digest or trace.touched > streak.step
    closer_look = differs and not _starts_afresh(trace, streak, action, subjects)
    streak.diagnosing = trace.stashed or (
        bool(action.plan.checks) and same_runner and closer_look and not reworked
    )
    # A call issued before the last failure came back was made without knowing of it.
    streak.diagnosing |= action.step < streak.step
    streak.count += 1
    streak.tries += not streak.diagnosing
    streak.edits_between += reworked
    streak.latest, streak.digest, streak.step = action.key, action.digest, trace.step
    streak.subjects = list(dict.fromkeys(streak.subjects + subjects))[-8:]
    streak.sightings = [streak.sightings[0], *streak.sightings[1:][-2:], sighting]
    return streak


def _starts_afresh(trace: Trace, streak: Streak, action: Action, subjects: list[str]) -> bool:
    """The same check from a clean slate is an attempt to get past a failure, and shows no more of it."""
    if action.digest == streak.digest:
        return any(past.plan.installs for past in trace.actions_after(streak.step))
    whole = all(check.output == "whole" for check in action.plan.checks)
    return whole and subjects == streak.subjects and bool(_FROM_SCRATCH.search(action.label))


def _is_excused(trace: Trace, report: Report) -> bool:
    """The person named this test in saying that tests may be left failing."""
    if not trace.turn.drops_tests:
        return False
    named = (name for test in report.failing for name in _TEST_NAME.findall(test))
    return any(mentions(trace.turn.request, name) for name in named)


def _repeats(trace: Trace, streak: Streak, action: Action, report: Report, subjects: list[str]) -> bool:
    more_pass = (report.passed or 0) > (streak.report.passed or 0)
    if more_pass and not (report.failed or report.failing) and trace.reworked > streak.step:
        return False  # No test fails and there are more of them, as on the way to a coverage target.
    if not report.signature or not streak.report.signature:
        return report.signature == streak.report.signature and action.digest == streak.digest
    if report.signature == streak.report.signature and action.digest == streak.digest:
        return True
    # A tool words its errors the same for every file, so there the file is part of the failure.
    if action.kind != "shell" and not action.is_check and subjects[0] not in streak.subjects:
        return False
    if action.plan.stranger and not report.firm:
        return False  # An unknown program may exit so by design, for every input that it is tried on.
    return same_failure(streak.report, report) or _another_view(trace, streak, report, subjects)


def _another_view(trace: Trace, streak: Streak, report: Report, subjects: list[str]) -> bool:
    """A wider or narrower run of one runner can show the same failure differently."""
    earlier = streak.report
    if report.runner != earlier.runner or not _same_runner(streak, subjects):
        return False
    if report.errors and report.marks.causes == earlier.marks.causes and "ssert" not in report.errors[0]:
        # One exception is one failure whichever test runs into it, unless edits have got some past it.
        before, now = set(earlier.failing), set(report.failing)
        mended = (
            trace.reworked > streak.step and bool(now and before - now) and subjects[0] in streak.subjects
        )
        return not mended and (report.failed or 0) >= (earlier.failed or 0)
    if trace.reworked > streak.step:
        return False
    if earlier.failing and report.failing:
        return not earlier.marks.causes.isdisjoint(report.marks.causes)
    return bool(report.failed) and report.failed == earlier.failed


def _same_runner(streak: Streak, subjects: list[str]) -> bool:
    return any(_program(old) == _program(new) for old in streak.subjects for new in subjects)


def _program(subject: str) -> str:
    return subject.partition("\n")[0]
