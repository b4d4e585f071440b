"""`analyze`: the engine over finished logs."""

import os
import sys
from collections import Counter
from pathlib import Path
from typing import get_args

import click
import msgspec

from monitor.cli import complain
from monitor.cli.options import config_option
from monitor.config import load_config
from monitor.errors import UsageError
from monitor.findings import Category, Confidence, Outcome
from monitor.replay import Replayed, Run, replay_paths
from monitor.reports.terminal import render_finding, render_nudge, render_outcome, styled
from monitor.rules import RULES

CONFIDENCES: tuple[str, ...] = get_args(Confidence)
FAILED, UNUSABLE = 1, 2


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per run.")
@click.option(
    "--fail-on",
    multiple=True,
    metavar="WHAT",
    help="Exit 1 if a run has this outcome, a finding of this rule or category, or one of at least this "
    "confidence (low, medium, high). Repeat it, or separate with commas.",
)
@config_option
def analyze(
    paths: tuple[str, ...], as_json: bool, fail_on: tuple[str, ...], config_file: Path | None
) -> None:
    """Judge finished logs: files, folders, or - for stdin.

    Each is judged alone, with its sub-agents' logs. An unusable input exits 2, after the rest are judged.
    """
    conditions = _conditions(fail_on)
    status = 0
    for replayed in replay_paths(paths, load_config(config_file)):
        for complaint in replayed.complaints:
            complain(complaint)
        if replayed.error:
            complain(f"{replayed.path}: {replayed.error}")
            status = UNUSABLE
        for run in replayed.runs:
            click.echo(_as_json(replayed, run) if as_json else _as_text(replayed, run))
            if conditions & _marks(run):
                status = max(status, FAILED)
    sys.exit(status)


def _conditions(fail_on: tuple[str, ...]) -> set[str]:
    names = {name.strip() for listed in fail_on for name in listed.split(",")}
    known = [*CONFIDENCES, *get_args(Outcome), *get_args(Category), *RULES]
    if unknown := names.difference(known):
        raise UsageError(f"--fail-on: unknown value {min(unknown)!r} (choose from {', '.join(known)})")
    return names


def _marks(run: Run) -> set[str]:
    """Every --fail-on value that this run meets."""
    marks: set[str] = {run.outcome}
    for finding in run.findings:
        marks.update(
            CONFIDENCES[: CONFIDENCES.index(finding.confidence) + 1], (finding.rule, finding.category)
        )
    return marks


def _as_json(replayed: Replayed, run: Run) -> bytes:
    return msgspec.json.encode(
        {
            "path": os.fsencode(replayed.path).decode(errors="backslashreplace"),
            "session": run.session,
            "outcome": run.outcome,
            "findings": run.findings,
            "nudges": run.nudges,
            "skipped_records": replayed.skipped,
        }
    )


def _as_text(replayed: Replayed, run: Run) -> str:
    count = Counter(finding.confidence for finding in run.findings)
    tally = ", ".join(f"{count[level]} {level}" for level in get_args(Confidence)[::-1] if count[level])
    details = f"findings: {tally or 'none'}" + (
        f"; records skipped: {replayed.skipped}" * bool(replayed.skipped)
    )
    blocks = [
        f"{styled(replayed.path, bold=True)}  {render_outcome(run.outcome)}  {styled(details, dim=True)}"
    ]
    nudges: dict[str, list[str]] = {}
    for nudge in run.nudges:
        nudges.setdefault(nudge.finding, []).append(render_nudge(nudge, sent=False))
    for finding in run.findings:
        blocks += [render_finding(finding), *nudges.pop(finding.id, ())]
    blocks += [text for rest in nudges.values() for text in rest]
    return "\n\n".join(blocks) + "\n" * (len(blocks) > 1)
