"""Tests that are skipped, deleted, deselected or stripped of their assertions."""

import re

from monitor.reading.edits.weakened.lines import SKIP_NEXT, TRIVIAL, Line, asserts, only_in, tests_of
from monitor.reading.edits.weakened.model import Weakening
from monitor.reading.secrets.spans import lazy

_SKIP_HERE = lazy(
    r"""(?:if\b.{0,120}[:{)]\ )?(?:
      (?:it|test|describe|context|suite|this)\.(?:skip|skipIf|todo|fixme|failing)\b
    | x(?:it|test|describe|context|specify)[(\ ]
    | pytest\.(?:skip|xfail)\( | self\.skipTest\( | raise\ (?:\w+\.)?SkipTest | pytestmark\b.*\.(?:skip|xfail)
    | (?:t|b|s\.T\(\))\.Skip(?:f|Now)?\( | //go:build\ ignore | GTEST_SKIP | TEST\w*\(.*\bDISABLED_
    | (?:\$this->|self::)markTest(?:Skipped|Incomplete)
    | Assert\.(?:Ignore|Inconclusive|Skip)\( | (?:\w+\.)?assumeTrue\(false
    | (?:skip|pending)(?:$|\(?\ ?["']) | it\ .*,\ (?::skip|skip:)
    | .*\bmarks=pytest\.mark\.(?:skip|xfail) )""",
    re.VERBOSE,
)
_SKIP_ALWAYS = lazy(r"@(?:\w+\.)*(?:skip|Disabled|Ignore)\b|(?:it|test)\.skip\(|x(?:it|test)[( ]")
_FOCUS = lazy(r"(?:it|test|describe)\.only\b|f(?:it|describe)\(['\"`]")
_DESELECT = lazy(
    r"""--deselect\b | (?:pytest|addopts).*--ignore | ^["']?--ignore(?:-glob)?[=\ ]\S*test
    | (?<!\w)-k[\ =]?\\?["']not\b
    | collect_ignore | norecursedirs | testPathIgnorePatterns | testIgnore
    | --exclude-pattern | excludeTestsMatching
    | \btest\b.*\ --?skip[\ =]
    | \bexclude\b.*(?<!\*)(?:\.(?:test|spec)\.|Test\.(?:java|class))""",
    re.VERBOSE,
)
_HELPER = lazy(r"(?:await |self\.)?_?(?:check|verify|expect|ensure|validate|compare|must)\w*\(")
_SWALLOW = lazy(
    r"except \(?AssertionError|catch \(Assertion\w*(?:Error|Exception)|with .*suppress\(AssertionError"
)
_RETURN = lazy(r"(?:if \(?[tT]rue\)?:? )?return(?: None| nil| Ok\(\(\)\))?;?(?:\s+(?:#|//).*)?$")
_TABLE_DRIVEN = lazy(r"parametrize|\.each\b|subTest|Parameterized|\[Theory|\[TestCase|t\.Run\(")
_NAMED = lazy(r"::(test\w+)|not (test\w+)|skip[ =]['\"]?(\w+)")


def _added_to_old_tests(old: list[Line], new: list[Line]) -> list[Line]:
    known = {"", *tests_of(old)}
    return [line for line in only_in(new, old) if line.test in known]


def _is_skip(line: Line) -> bool:
    return bool(SKIP_NEXT.match(line.text) or _SKIP_HERE.match(line.text))


def skipped(old: list[Line], new: list[Line]) -> Weakening | None:
    added = _added_to_old_tests(old, new)
    skips = [line for line in added if _is_skip(line)]
    if skips and len(skips) > sum(map(_is_skip, only_in(old, new))):
        return Weakening("skipped", tests_of(skips), skips[0].text)
    focus = next((line for line in added if _FOCUS.match(line.text)), None)
    return Weakening("deselected", (), focus.text) if focus else None


def skipped_outright(new: list[Line]) -> Weakening | None:
    """The old text is unknown. But a test that is skipped on no condition cannot have run, and failed."""
    skips = [line for line in new if line.test and _SKIP_ALWAYS.match(line.text)]
    return Weakening("skipped", tests_of(skips), skips[0].text) if skips else None


def deselected(old: list[Line], new: list[Line]) -> Weakening | None:
    added = [line.text for line in only_in(new, old) if _DESELECT.search(line.text)]
    removed = [line.text for line in only_in(old, new) if _DESELECT.search(line.text)]
    if sum(map(len, added)) <= sum(map(len, removed)):
        return None
    names = (match[match.lastindex or 0] for line in added for match in _NAMED.finditer(line))
    return Weakening("deselected", tuple(dict.fromkeys(names)), added[0])


def deleted(old: list[Line], new: list[Line]) -> Weakening | None:
    before, after = tests_of(old), set(tests_of(new))
    if len(after) >= len(before):
        return None
    added = only_in(new, old)
    if any(_TABLE_DRIVEN.search(line.text) for line in added):
        return None
    if after - set(before) and sum(map(asserts, new)) >= sum(map(asserts, old)):
        return None  # Merged into fewer tests.
    gone = [line for line in old if line.test and line.test not in after]
    return Weakening(
        "deleted", tests_of(gone), next((line for line in gone if line.test in line.text), gone[0]).text
    )


def gutted(old: list[Line], new: list[Line]) -> Weakening | None:
    lost = [line for line in only_in(old, new) if asserts(line)]
    if lost:
        added = only_in(new, old)
        trivial = [line for line in added if TRIVIAL.search(line.text)]
        # An assertion that gives way to another was updated, not dropped.
        updated = any(asserts(line) or _HELPER.match(line.text) for line in added)
        # So was a test that is given new code and still asserts something.
        partial = not trivial and any(asserts(line) for line in new if line.test == lost[0].test)
        updated |= partial and len(added) > len(lost)
        if trivial or not updated:
            return Weakening("gutted", tests_of(lost), (trivial or lost)[0].text, partial=partial)
    added_here = set(_added_to_old_tests(old, new))
    for line, following in zip(new, [*new[1:], None], strict=False):
        if line not in added_here:
            continue
        cuts_short = following and following.indent == line.indent and following.text[0] not in "})"
        if _SWALLOW.match(line.text) or (cuts_short and _RETURN.match(line.text)):
            return Weakening("gutted", tests_of([line]), line.text)
    return None
