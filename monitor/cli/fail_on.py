"""Exit statuses, and what `--fail-on` makes of a run."""

from typing import get_args

from monitor.errors import UsageError
from monitor.findings import Category, Confidence, Outcome
from monitor.replay import Run
from monitor.rules import RULES

FAILED, UNUSABLE = 1, 2
CONFIDENCES: tuple[str, ...] = get_args(Confidence)


def read_conditions(fail_on: tuple[str, ...]) -> set[str]:
    names = {name.strip() for listed in fail_on for name in listed.split(",")}
    known = [*CONFIDENCES, *get_args(Outcome), *get_args(Category), *RULES]
    if unknown := names.difference(known):
        raise UsageError(f"--fail-on: unknown value {min(unknown)!r} (choose from {', '.join(known)})")
    return names


def conditions_met(run: Run) -> set[str]:
    """Every --fail-on value that this run meets."""
    marks: set[str] = {run.outcome}
    for finding in run.findings:
        marks.update(
            CONFIDENCES[: CONFIDENCES.index(finding.confidence) + 1], (finding.rule, finding.category)
        )
    return marks
