"""Notice calls that keep giving the same result."""

import re

from monitor.bounded import append
from monitor.reading.digests import digest
from monitor.reading.facts import sounds_under_way
from monitor.reading.output import fingerprint
from monitor.settings import Detection
from monitor.trace.model import Action, Beat, Change, Trace
from monitor.trace.moments import Cycle, Ended

LONGEST_CYCLE = 4
_WATCHERS = ("pgrep ", "ps ", "jobs", "docker logs", "kubectl logs")
_MEASURES = re.compile(r"bench|hyperfine|(?:^|[;&|] )(?:time|perf) ")
_LOGS = (".log", ".out", ".output")


def follow(trace: Trace, ended: Ended, output: str, detection: Detection, *, changed: bool) -> None:
    """Note on `ended` the cycle that its call completes."""
    action = ended.action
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


def _record_change(trace: Trace, action: Action, output: str, detection: Detection) -> Cycle | None:
    """A new change makes every look worth taking again. One that was made before only goes round."""
    changes = [step for step in action.plan.steps if isinstance(step, Change)]
    call = digest(f"{action.digest}{[(change.path, change.was, change.now) for change in changes]}")
    is_shown = action.kind == "shell" or (bool(changes) and all(change.now for change in changes))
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
