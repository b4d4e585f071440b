"""Notice a failure that keeps coming back, and calls that keep giving the same result."""

import re

from monitor.bounded import append
from monitor.reading.commands import Check
from monitor.reading.complaints import wrong_result
from monitor.reading.digests import digest
from monitor.reading.facts import sounds_under_way
from monitor.reading.output import Report, fingerprint, same_failure
from monitor.reading.secrets import excerpt
from monitor.settings import Detection
from monitor.trace.model import Action, Beat, Change, Lane, Sighting, Streak, Trace
from monitor.trace.moments import Cycle, Ended

STREAKS = 16
LONGEST_CYCLE = 4
_WATCHERS = ("pgrep ", "ps ", "jobs", "docker logs", "kubectl logs")
_MEASURES = re.compile(r"bench|hyperfine|(?:^|[;&|] )(?:time|perf) ")
_LOGS = (".log", ".out", ".output")


def follow(trace: Trace, ended: Ended, output: str, detection: Detection, *, changed: bool) -> None:
    """Note on `ended` the streak or cycle that its call extends."""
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
    if changed:
        ended.cycle = _record_change(trace, action, output, detection)
    elif not action.plan.waits and action.kind not in ("note", "delegate"):
        # The timings and ids in a file are its content, so there is nothing to clean out of it.
        result = digest(output) if action.kind == "read" and action.path else fingerprint(output)
        beat = Beat(action.digest, result, action.key, action.time)
        ended.cycle = _record_beat(trace, action, beat, detection)
    if ended.cycle and _repeats_on_purpose(action, output):
        ended.cycle = None


def _repeats_on_purpose(action: Action, output: str) -> bool:
    """It keeps an eye on a job, or takes timings, which are what a fingerprint leaves out."""
    plan = action.plan
    if plan.program.startswith(_WATCHERS) or any(path.endswith(_LOGS) for path in plan.reads):
        return True
    if action.kind not in ("shell", "other") or plan.reads:
        return False
    return bool(_MEASURES.search(action.label)) or (not plan.steps and sounds_under_way(output))


def _complaint(ended: Ended, output: str) -> Report | None:
    """A script may exit 0 yet print that its result is wrong. Only the very same output repeats that."""
    line = wrong_result(output) if ended.runs[-1].improvised and not ended.action.plan.shows_files else ""
    return Report(summary=excerpt(line), signature=f"{fingerprint(output):x}") if line else None


def _check_subject(check: Check) -> str:
    return check.identity.removesuffix("\n")


def _subjects(action: Action) -> list[str]:
    """What was attempted, loosely enough that a corrected attempt is the same subject."""
    checks = [_check_subject(check) for check in action.plan.checks]
    return checks or [action.plan.program or f"{action.tool}\n{action.path}"]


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
    if trace.stashed:
        streak.predates = True
    reworked = trace.reworked > streak.step
    same_runner = _same_runner(streak, subjects)
    installed = any(past.plan.installs for past in trace.actions_after(streak.step))
    closer_look = action.digest != streak.digest or (trace.touched > streak.step and not installed)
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


def _record_change(trace: Trace, action: Action, output: str, detection: Detection) -> Cycle | None:
    """A new change makes every look worth taking again. One that was made before only goes round."""
    changes = [step for step in action.plan.steps if isinstance(step, Change)]
    call = digest(f"{action.digest}{[(change.path, change.digest) for change in changes]}")
    is_shown = action.kind == "shell" or (bool(changes) and all(change.digest for change in changes))
    if not any(past.call == call for past in trace.lane(action.agent).beats):
        for lane in trace.lanes.values():
            lane.beats = [past for past in lane.beats if past.changes and is_shown]
    if not is_shown:
        return None
    result = fingerprint(output) if action.kind == "shell" else 0
    return _record_beat(trace, action, Beat(call, result, action.key, action.time, changes=True), detection)


def _record_beat(trace: Trace, action: Action, beat: Beat, detection: Detection) -> Cycle | None:
    """Return the cycle that this call completes, if it does."""
    beats = trace.lane(action.agent).beats
    alike = [past for past in beats if past.call == beat.call]
    if alike and (alike[-1].result != beat.result or _spaced(alike[-1], beat, detection)):
        beats[:] = [past for past in beats if past.call != beat.call]
        alike = []
    append(beats, beat, LONGEST_CYCLE * (detection.same_result + 4))
    if len(alike) < 2:
        return None
    period, length = _period(beats)
    rounds, beyond = divmod(length, period)
    # Going round several calls is plainer than repeating one, so it takes one round fewer.
    limit = detection.same_result - (period > 1)
    unbroken = rounds >= limit
    if unbroken and beyond:
        return None  # In mid-round: it was reported when the round ended.
    if not unbroken:
        if beat.changes or action.kind == "other":
            return None  # The calls in between may have given it something new to act on.
        period, rounds, limit = 1, len(alike) + 1, detection.same_result
    actions = [found for past in beats[-period:] if (found := trace.action(action.agent, past.key))]
    first = trace.action(action.agent, alike[0].key) or action
    return Cycle(actions, first, rounds, limit, unbroken) if rounds >= limit else None


def _spaced(earlier: Beat, later: Beat, detection: Detection) -> bool:
    if earlier.time is None or later.time is None:
        return False
    return later.time - earlier.time >= detection.poll_seconds


def _period(beats: list[Beat]) -> tuple[int, int]:
    """The length of the cycle that the calls end in, and how many calls have kept to it."""
    best = (1, 1)
    for period in range(1, LONGEST_CYCLE + 1):
        length = period
        while length < len(beats) and beats[-1 - length].call == beats[-1 - length + period].call:
            length += 1
        if length // period > best[1] // best[0]:
            best = (period, length)
    return best
