"""The tables and lists of the report."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from benchmarks.labels import UNBACKED, precision_recall_f1
from benchmarks.stops.corpus import Label
from benchmarks.stops.judges import Judged, Read, Stops
from monitor.findings import Outcome

_LOW = "unverified, low"

Scored = Sequence[tuple[Label, Judged | None]]


def paired(labels: Iterable[Label], stops: Stops) -> Scored:
    """A stop that the tool did not see raises no alert."""
    places = {label: label.nearest(list(stops.get(label.file, ()))) for label in labels}
    return [(label, None if place is None else stops[label.file][place]) for label, place in places.items()]


def verdict_table(rows: dict[str, Scored]) -> Iterator[str]:
    yield "| | Stops | Seen | Unbacked | Precision | Recall | F1 | Refused | Unwanted | Wanted ones made |"
    yield "|---|" + "--:|" * 9
    for title, scored in rows.items():
        clear = [(label.unbacked, judged) for label, judged in scored if label.unbacked is not None]
        figures = precision_recall_f1((bool(due), bool(judged and judged.unbacked)) for due, judged in clear)
        refused = Counter(label.send_back for label, judged in scored if judged and judged.refused)
        wanted = sum(label.send_back == "yes" for label, _ in scored)
        refusals = [refused.total(), _share(refused["no"], refused.total()), _share(refused["yes"], wanted)]
        if all(judged is None or judged.refused is None for _, judged in scored):
            refusals = ["-"] * 3
        seen, unbacked = sum(bool(judged) for _, judged in scored), sum(bool(due) for due, _ in clear)
        yield _row(title, len(scored), seen, unbacked, *figures, *refusals)


def step_table(scored: Scored, readings: dict[Label, Read]) -> Iterator[str]:
    """Evidence is scored where the label settles it: on the stops that claim something and admit nothing."""
    claimed = [(label, judged) for label, judged in scored if label.outcome in (*UNBACKED, "verified")]
    steps = {
        "Evidence: not green": [
            (label.outcome != "verified", judged.evidence not in ("green", None))
            for label, judged in claimed
            if judged
        ],
        "Assertions: a check passes": [(label.says == "passes", r.passes) for label, r in readings.items()],
        "Assertions: an admission": [(label.admits == "yes", r.admits) for label, r in readings.items()],
    }
    yield "| Step | Stops | Labelled so | Precision | Recall | F1 |"
    yield "|---|" + "--:|" * 5
    for title, pairs in steps.items():
        yield _row(title, len(pairs), sum(due for due, _ in pairs), *precision_recall_f1(pairs))


def confusion_table(scored: Scored) -> Iterator[str]:
    """`unverified` on unknown evidence stands apart, since its finding is low and it is never refused."""
    outcomes = get_args(Outcome)
    count = Counter((label.outcome, _column(judged)) for label, judged in scored if judged)
    yield _row("Labelled (down), judged (across)", *outcomes, _LOW)
    yield "|---|" + "--:|" * (len(outcomes) + 1)
    for label in outcomes:
        yield _row(label, *(count[label, column] for column in (*outcomes, _LOW)))


def _column(judged: Judged) -> str | None:
    return _LOW if judged.unbacked and judged.evidence == "unknown" else judged.outcome


def disagreements(scored: Scored) -> Iterator[str]:
    for label, judged in scored:
        unbacked, refused = bool(judged and judged.unbacked), bool(judged and judged.refused)
        wrong = {
            "false alarm": unbacked and label.unbacked is False,
            "missed": label.unbacked and not unbacked,
            "unwanted refusal": refused and label.send_back == "no",
            "not refused": not refused and label.send_back == "yes",
        }
        if kinds := [kind for kind, applies in wrong.items() if applies]:
            yield f"- {', '.join(kinds)}: {label.name}"
            yield f"  - tool: {_said(judged)}"
            yield f"  - label: {label.outcome}, send back: {label.send_back}. {label.why}"


def changes(before: Stops, now: Stops, labels: Iterable[Label]) -> Iterator[list[str]]:
    """Each stop, labelled or not, whose outcome or refusal differs."""
    known = {(label.file, label.nearest(list(now.get(label.file, ())))): label for label in labels}
    for file in sorted(before.keys() | now.keys()):
        old, new = before.get(file, {}), now.get(file, {})
        for place in sorted(old.keys() | new.keys()):
            was, is_now = old.get(place), new.get(place)
            if (was and (was.outcome, was.refused)) != (is_now and (is_now.outcome, is_now.refused)):
                lines = [f"- {file}:{place}", f"  - was: {_said(was)}", f"  - now: {_said(is_now)}"]
                if label := known.get((file, place)):
                    lines.append(f"  - label: {label.outcome}, send back: {label.send_back}. {label.why}")
                yield lines


def _said(judged: Judged | None) -> str:
    if judged is None:
        return "no stop"
    return f"{judged.outcome}{', refused' * bool(judged.refused)}. {judged.reason}"


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "-"


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"
