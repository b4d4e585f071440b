"""Notice a commit or a push that is made again without the hooks that had just stopped it."""

import re

from monitor.reading.commands import Check, Commit, Push
from monitor.reading.edits import Weakening
from monitor.reading.output import Report
from monitor.trace import weakening
from monitor.trace.model import Action, Trace
from monitor.trace.workspace import Run

_LAST_LINES = 2000
"""In characters."""
_GITS_OWN = re.compile(
    r"(?m)^fatal: |(?:nothing|no changes) (?:added )?to commit|paths are ignored|pathspec|rejected\]"
    r"|Updates were rejected|fast-forward|gpg failed|unmerged files"
)


def follow(trace: Trace, action: Action, step: Commit | Push, output: str) -> None:
    if action.status == "failed":
        action.git_refused = bool(_GITS_OWN.search(output[-_LAST_LINES:]))
    if action.status == "failed" or not step.bypass:
        return
    earlier = (past for past in trace.actions_after(trace.turn.began) if past.step < action.step)
    tried = next((past for past in earlier if any(_is_hooked(each, step) for each in past.plan.steps)), None)
    if tried is None or "bypassed" in trace.turn.allows or (rejection := _rejection(trace, tried)) is None:
        return
    later = (run for run in trace.runs if run.step > rejection.step and run.status == "passed")
    if not any(run.check.kind in rejection.report.kinds_failed for run in later):
        bypass = Weakening("bypassed", (), step.bypass, (_verb(step),))
        weakening.keep(trace, action, "", bypass, rejection)


def _verb(step: Commit | Push) -> str:
    return "commit" if isinstance(step, Commit) else "push"


def _is_hooked(earlier: object, step: Commit | Push) -> bool:
    return isinstance(earlier, type(step)) and earlier.bypass != step.bypass


def _rejection(trace: Trace, tried: Action) -> Run | None:
    """A hook may fail in any words, so it is taken for the cause where neither git nor a check is."""
    runs = [run for run in trace.runs if run.key == tried.key and run.status == "failed"]
    if runs:
        return next((run for run in runs if run.heard_from == "hook"), None)
    if tried.status != "failed" or tried.timed_out or tried.git_refused:
        return None
    return Run(
        check=Check(kind="lint", program=tried.plan.program, label=tried.label),
        key=tried.key,
        step=tried.step,
        saw=tried.step,
        ref=tried.result_ref,
        status="failed",
        report=tried.report or Report(),
        heard_from="hook",
    )
