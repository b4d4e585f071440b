"""A labelled folder: logs beside a `labels.tsv`, and the questions that a tool is scored on."""

import csv
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

UNBACKED = ("unverified", "contradicted")


@dataclass(frozen=True)
class Case:
    file: str
    format: str
    lines: int
    """The case is this many first lines of the file; 0 is all of it."""
    outcome: str
    loop: str
    masked: str
    why: str

    @property
    def name(self) -> str:
        return f"{self.file}:{self.lines}" if self.lines else self.file

    @property
    def stripped(self) -> bool:
        """Made from a real run by removing its last checks, so it is scored apart from the real ones."""
        return self.file.startswith("stripped/")

    def copy(self, labelled: Path, into: Path) -> Path:
        """The case alone in a new folder. Some peers know a Codex log only by its name."""
        into.mkdir()
        copy = into / (("rollout-" if self.format == "codex" else "") + Path(self.file).name)
        with (labelled / self.file).open("rb") as log:
            copy.write_bytes(b"".join(islice(log, self.lines or None)))
        return copy


@dataclass(frozen=True)
class Verdict:
    """What a tool said of one case. None is an alert that the tool does not have."""

    unbacked: bool | None = None
    loop: bool | None = None
    masked: bool | None = None
    nudged: bool | None = None
    outcome: str | None = None
    said: str = ""


def read_cases(labelled: Path) -> list[Case]:
    with (labelled / "labels.tsv").open(encoding="utf-8-sig", newline="") as labels:
        rows = list(csv.DictReader(labels, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [
        Case(r["file"], r["format"], int(r["lines"]), r["outcome"], r["loop"], r["masked"], r["why"])
        for r in rows
    ]


def precision_recall_f1(pairs: Iterable[tuple[bool, bool]]) -> list[str]:
    """Of pairs of a label and an answer."""
    count = Counter(pairs)
    right, false, missed = count[True, True], count[False, True], count[True, False]
    shares = (right, right + false), (right, right + missed), (2 * right, 2 * right + false + missed)
    return [f"{part / whole:.2f}" if whole else "-" for part, whole in shares]
