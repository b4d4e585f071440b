"""How many tests passed, failed and were skipped."""

import re

from msgspec import Struct

from monitor.reading.clues import Clue
from monitor.reading.runners import COUNT_GROUPS

_WORDS = {
    word: group
    for group, words in {
        "passed": b"pass passed passing passes successful succeeded flaky xpassed",
        "failed": b"fail failed failing failure failures error errors errored",
        "skipped": b"skip skipped skips ignored pending todo incomplete",
        "total": b"test tests run runs example examples spec specs total",
    }.items()
    for word in words.split()
}
# Either `3 tests failed` or `Failures: 3`. An expected failure is no failure.
_COUNT = re.compile(
    rb"\b(\d{1,9}) (?:(?:tests?|checks?|cases?) (?=pass|fail|skip|succ))?([a-z]+)\b(?![:=] *\d)"
    rb"|\b(?<!expected )([a-z]+)[:=] *+(\d{1,9})\b(?! [a-z]++(?![:=]))"
)


class Counts(Struct, gc=False):
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    total: int | None = None

    def add(self, clue: Clue) -> bool:
        """Take in a line's counts, by its named groups or else by its words. True if it counts a failure."""
        groups = clue.groups()
        found = [
            ("failed" if group == "errors" else group, int(groups[group][:9]))
            for group in COUNT_GROUPS
            if groups.get(group, b"").isdigit()
        ] or [
            (_WORDS[after or before], int(first or last))
            for first, after, before, last in _COUNT.findall(clue.line[:300].lower())
            if (after or before) in _WORDS
        ]
        if groups.keys() == {"passed", "total"} and len(found) == 2:  # `7 of 9 passing`
            found.append(("failed", max(found[1][1] - found[0][1], 0)))
        before = self.failed or 0
        for group, number in found:
            setattr(self, group, (getattr(self, group) or 0) + number)
        return (self.failed or 0) > before

    def passes(self) -> int | None:
        if self.passed is None and self.total is not None:
            return max(self.total - (self.failed or 0) - (self.skipped or 0), 0)
        if self.passed is None and self.skipped:
            return 0
        return self.passed
