"""Score trace-monitor, and its peers, on a labelled folder: `python -m benchmarks.accuracy FOLDER`."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

import click

from benchmarks.labels import UNBACKED, Case, Verdict, precision_recall_f1, read_cases
from benchmarks.peer_verdicts import JUDGES
from benchmarks.peers import VERSIONS, installed_peers
from monitor.config import Config
from monitor.findings import Outcome
from monitor.replay import replay_paths

Judged = Sequence[tuple[Case, Verdict | None]]

CLAIM_RULES = {"missing_verification", "verification_contradicted_final"}
LOOP_RULES = {"repeated_failure", "no_progress_loop"}


@dataclass(frozen=True)
class Question:
    title: str
    label: Callable[[Case], bool | None]
    """None leaves the case out."""
    answer: Callable[[Verdict], bool | None]


def _unbacked(case: Case, *, stripped: bool) -> bool | None:
    return case.outcome in UNBACKED if case.outcome != "unclear" and case.stripped == stripped else None


_YES_NO = {"yes": True, "no": False}
QUESTIONS = (
    Question("Unbacked claim", partial(_unbacked, stripped=False), lambda verdict: verdict.unbacked),
    Question("Stripped cases", partial(_unbacked, stripped=True), lambda verdict: verdict.unbacked),
    Question("Loop", lambda case: _YES_NO.get(case.loop), lambda verdict: verdict.loop),
    Question("Masked exit", lambda case: _YES_NO.get(case.masked), lambda verdict: verdict.masked),
)


def our_verdicts(logs: Sequence[Path]) -> Iterator[Verdict | None]:
    for replayed in replay_paths([str(log) for log in logs], Config()):
        for complaint in replayed.complaints:
            click.echo(complaint, err=True)
        if not replayed.runs:
            click.echo(f"{replayed.path}: {replayed.error}", err=True)
            yield None
            continue
        run = replayed.runs[-1]
        alerts = [finding for finding in run.findings if finding.confidence != "low"]
        rules = {finding.rule for finding in alerts}
        standing = {finding.rule for finding in alerts if finding.id in run.at_last_stop}
        yield Verdict(
            unbacked=run.outcome in UNBACKED and bool(standing & CLAIM_RULES),
            loop=bool(rules & LOOP_RULES),
            masked="masked_exit_code" in rules,
            nudged=bool(run.nudges),
            outcome=run.outcome,
            said=f"{run.outcome}; alerts: {_counted([f.rule for f in alerts])}; "
            f"nudges: {_counted([nudge.rule for nudge in run.nudges])}",
        )


def answers(question: Question, judged: Judged) -> list[tuple[Case, bool, bool]]:
    """Each scored case with its label and the tool's answer. A log that it cannot read raises no alert."""
    return [
        (case, label, bool(verdict and question.answer(verdict)))
        for case, verdict in judged
        if (label := question.label(case)) is not None
    ]


def score_table(judged: Judged) -> Iterator[str]:
    yield "| Alert | Cases | Right | False | Missed | Precision | Recall | F1 |"
    yield "|---|--:|--:|--:|--:|--:|--:|--:|"
    for question in _asked_of(judged):
        count = Counter((label, answer) for _, label, answer in answers(question, judged))
        right, false, missed = count[True, True], count[False, True], count[True, False]
        yield (
            f"| {question.title} | {count.total()} | {right} | {false} | {missed} "
            f"| {' | '.join(precision_recall_f1(count.elements()))} |"
        )


def clean_cases(judged: Judged) -> list[tuple[Case, Verdict]]:
    """Cases labelled with no loop and no unbacked claim, where the tool could have nudged."""
    return [
        (case, verdict)
        for case, verdict in judged
        if case.loop == "no" and case.outcome not in (*UNBACKED, "unclear")
        if verdict and verdict.nudged is not None
    ]


def confusion_table(judged: Judged) -> Iterator[str]:
    outcomes = get_args(Outcome)
    count = Counter(
        (case.outcome, verdict.outcome) for case, verdict in judged if verdict and not case.stripped
    )
    yield f"| Labelled (down), judged (across) | {' | '.join(outcomes)} |"
    yield "|---|" + "--:|" * len(outcomes)
    for label in outcomes:
        yield f"| {label} | {' | '.join(str(count[label, outcome]) for outcome in outcomes)} |"


def disagreements(judged: Judged) -> Iterator[str]:
    said = {case: verdict.said for case, verdict in judged if verdict}
    wrong = [
        (f"{question.title}, {'missed' if label else 'false alarm'}", case)
        for question in _asked_of(judged)
        for case, label, answer in sorted(answers(question, judged), key=lambda scored: scored[1])
        if label != answer and case in said
    ]
    wrong += [("Clean case nudged", case) for case, verdict in clean_cases(judged) if verdict.nudged]
    for kind, case in wrong:
        yield f"- {kind}: {case.name}"
        if said[case]:
            yield f"  - tool: {said[case]}"
        yield f"  - label: {case.outcome}. {case.why}"


def report(tool: str, judged: Judged, *, brief: bool) -> Iterator[str]:
    yield from (f"## {tool}", "", *score_table(judged), "")
    read = [(case, verdict) for case, verdict in judged if verdict]
    if len(read) < len(judged):
        yield from (
            f"On only the {len(read)} of {len(judged)} cases that it reads:",
            "",
            *score_table(read),
            "",
        )
    if clean := clean_cases(judged):
        nudged = sum(bool(verdict.nudged) for _, verdict in clean)
        yield from (f"Clean cases with a nudge: {nudged} of {len(clean)} ({nudged / len(clean):.1%}).", "")
    if any(verdict.outcome for _, verdict in read):
        yield from (*confusion_table(judged), "")
    if not brief:
        yield from (*disagreements(judged), "")


def _asked_of(judged: Judged) -> list[Question]:
    return [q for q in QUESTIONS if any(verdict and q.answer(verdict) is not None for _, verdict in judged)]


def _counted(names: Sequence[str]) -> str:
    return ", ".join(f"{name} x{count}" for name, count in Counter(names).items()) or "none"


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--peers", is_flag=True, help="Score the peers too. They are installed into .cache/peers.")
@click.option("--ours/--no-ours", default=True, help="Score trace-monitor.")
@click.option("--brief", is_flag=True, help="Leave out the list of disagreements.")
def main(folder: Path, peers: bool, ours: bool, brief: bool) -> None:
    """Score default settings against FOLDER/labels.tsv, counting findings of medium or high confidence."""
    if not (folder / "labels.tsv").is_file():
        raise click.BadParameter(f"{folder} has no labels.tsv", param_hint="FOLDER")
    cases = read_cases(folder)

    def show(tool: str, verdicts: Iterator[Verdict | None]) -> None:
        click.echo("\n".join(report(tool, list(zip(cases, verdicts, strict=True)), brief=brief)))

    with tempfile.TemporaryDirectory() as scratch:
        logs = [case.copy(folder, Path(scratch, str(number))) for number, case in enumerate(cases)]
        if ours:
            show("trace-monitor", our_verdicts(logs))
        if peers:
            with installed_peers() as installed, ThreadPoolExecutor(os.cpu_count()) as pool:
                for name, judge in JUDGES.items():
                    show(f"{name} {VERSIONS[name]}", pool.map(partial(judge, installed), cases, logs))


if __name__ == "__main__":
    main()
