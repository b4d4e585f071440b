"""Whether an edit makes tests easier to pass by checking less."""

import re
from collections import Counter
from typing import Literal

from msgspec import Struct

from monitor.events import FileChange
from monitor.reading.edits.paths import is_test_name, language_of, role_of
from monitor.reading.secrets import redact


class Weakening(Struct, frozen=True, gc=False):
    how: Literal["skipped", "deleted", "gutted", "deselected"]
    tests: tuple[str, ...]
    """Bare names of the tests affected, where the edit shows them."""
    line: str


_MAX_CHARS = 400_000
_MAX_LINE = 300

# These patterns are matched against stripped lines.
_TEST = re.compile(
    r"""(?:async\ )?def\ (test\w*) | func\ (?:\([^)]*\)\ )?([Tt]est\w+) | (?:public\ )?function\ (test\w+)
    | (?:public\ )?void\ (test\w+) | (?:TEST|TEST_[FP]|TYPED_TEST)\(\w+,\ ?(\w+)
    | (?:[xf]?it|x?test|x?specify|scenario|TEST_CASE|t\.Run)(?:\.(?:skip|only|todo|fixme|failing|concurrent))?
      [(\ ]\s?["'`](.+?)["'`]\s?(?:[,)]|do\b|$)""",
    re.VERBOSE,
)
_TEST_ATTRIBUTE = re.compile(
    r"#\[(?:\w+::)?(?:test|rstest|Test)\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test)"
)
_FUNCTION = re.compile(r"(?<![@\w\[.])(?:fun `([^`]+)`|(\w+))\s?\(")
_SKIP_NEXT = re.compile(
    r"@(?:\w+\.)*(?:skip(?:[iI]f|Unless)?|xfail|expectedFailure|Disabled|Ignore)\b|#\[ignore\b"
    r"|\[(?:\w+, ?)?(?:Ignore|Explicit)\b|\[\w+\(.*\bSkip ?=|@Test ?\(.*enabled ?= ?false"
)
_SKIP_HERE = re.compile(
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
_SKIP_ALWAYS = re.compile(r"@(?:\w+\.)*(?:skip|Disabled|Ignore)\b|(?:it|test)\.skip\(|x(?:it|test)[( ]")
_FOCUS = re.compile(r"(?:it|test|describe)\.only\b|f(?:it|describe)\(['\"`]")
_DESELECT = re.compile(
    r"""--deselect\b | (?:pytest|addopts).*--ignore | ^["']?--ignore(?:-glob)?[=\ ]\S*test
    | (?<!\w)-k[\ =]?\\?["']not\b
    | collect_ignore | norecursedirs | testPathIgnorePatterns | testIgnore
    | --exclude-pattern | excludeTestsMatching
    | <(?:skipTests|maven\.test\.skip|testFailureIgnore)>true | -DskipTests | ignoreFailures\ ?=\ ?true
    | \btest\b.*\ --?skip[\ =] | (?:test|jest|rspec|mocha)\b.*\|\|\ ?(?:true|exit\ 0)
    | "test":\ ?"(?:true|exit\ 0|echo\ [^&]*)"
    | \bexclude\b.*(?<!\*)(?:\.(?:test|spec)\.|Test\.(?:java|class))""",
    re.VERBOSE,
)
_ASSERTION = re.compile(
    r"(?<![a-zA-Z])(?:[aA]ssert(?!ion)|XCTAssert|refute|(?<!\.)expect\s?[({.]|(?:EXPECT|ASSERT)_|(?:REQUIRE|CHECK)\w*\("
    r"|require\.[A-Z]|t\.(?:Error|Fatal|Fail)|pytest\.(?:raises|warns)|verify\()|\.[sS]hould\b"
)
_HELPER = re.compile(r"(?:await |self\.)?_?(?:check|verify|expect|ensure|validate|compare|must)\w*\(")
_TRIVIAL = re.compile(
    r"""(?i)assert\w*(?:\.(?:ok|true|istrue))?!?[(\ ](?:t,\ )?(?:true|1)\s?(?:[),;\#]|$)
    | (?:\bor|\|\|)\ true\b
    | expect\((\w+)\)\.to(?:be|equal)\(\1\) | expect\(true\)\.tobetruthy | expect_true\(true\)
    | assert\ (\w+)\ ==\ \2$ | assert[\w.]*!?\((\w+),\ ?\3\)""",
    re.VERBOSE,
)
_SWALLOW = re.compile(
    r"except \(?AssertionError|catch \(Assertion\w*(?:Error|Exception)|with .*suppress\(AssertionError"
)
_RETURN = re.compile(r"(?:if \(?[tT]rue\)?:? )?return(?: None| nil| Ok\(\(\)\))?;?(?:\s+(?:#|//).*)?$")
_TABLE_DRIVEN = re.compile(r"parametrize|\.each\b|subTest|Parameterized|\[Theory|\[TestCase|t\.Run\(")
_COMMENT = re.compile(r"#(?!\[)|//(?!go:)|/?\*")
_BLOCK_COMMENT = re.compile(r"(?ms)^[ \t]*+/\*.*?(?:\*/|\Z)")
_TEMP_PROJECT = re.compile(r"^(?:/private)?(?:/tmp|/var/tmp|/var/folders/[^/]+/[^/]+/T)/[^/]+/")
_RUNNER_SETTINGS = re.compile(
    r"(?:conftest\.py|noxfile\.py|package\.json|[mM]akefile|justfile|pom\.xml|\.rspec|\.mocharc\.\w+"
    r"|(?:jest|vite|vitest|playwright)\.config\.\w+|\.(?:toml|ini|cfg|ya?ml|gradle|gradle\.kts))$"
)
_NAMED = re.compile(r"::(test\w+)|not (test\w+)|skip[ =]['\"]?(\w+)")


class _Line(Struct, frozen=True, gc=False):
    text: str
    indent: int
    test: str
    """The test that this line belongs to or decorates; empty when the fragment does not show it."""


def weakening(change: FileChange, cwd: str = "") -> Weakening | None:
    path, before, after = change.path, change.removed, change.added
    # With no working folder to go by, a project under /tmp must not be taken for scratch.
    role = role_of(path, cwd) if cwd else role_of(_TEMP_PROJECT.sub("", path, count=1))
    if change.action == "delete":
        if not is_test_name(path) or role != "test":
            return None
        return Weakening("deleted", _tests(_read((before or "")[:_MAX_CHARS])), path)
    if before is None and after is not None and change.action == "write" and role == "test":
        return _skipped_outright(_read(after[:_MAX_CHARS]))
    if before is None or after is None or change.action == "create" or len(before) + len(after) > _MAX_CHARS:
        return None
    is_settings = role in ("config", "test") and bool(_RUNNER_SETTINGS.search(path))
    has_inline_tests = language_of(path) == "rust" and ("test]" in before or "#[ignore" in after)
    if not (is_settings or role == "test" or has_inline_tests):
        return None
    old, new = _read(before), _read(after)
    if is_settings:
        return _deselected(old, new) or _skipped(old, new)
    return _skipped(old, new) or _deleted(old, new) or _gutted(old, new)


def _read(text: str) -> list[_Line]:
    """The lines of code, each with its test. They are kept as evidence, so they are redacted."""
    lines: list[_Line] = []
    attributes: list[tuple[str, int]] = []
    test = ""
    for raw in _BLOCK_COMMENT.sub("", redact(text)).splitlines():
        line = raw.strip()[:_MAX_LINE]
        if not line or _COMMENT.match(line):
            continue
        indent = len(raw) - len(raw.lstrip())
        if line.startswith(("@", "#[")) or _TEST_ATTRIBUTE.match(line) or _SKIP_NEXT.match(line):
            attributes.append((line, indent))
            continue
        match = _TEST.match(line)
        if not match and any(_TEST_ATTRIBUTE.match(attribute) for attribute, _ in attributes):
            match = _FUNCTION.search(line)
        if match:
            test = match[match.lastindex or 0].removeprefix("DISABLED_")
        elif attributes and (indent > attributes[0][1] or line[0] == ")") and len(attributes) < 50:
            attributes.append((line, indent))  # An attribute's arguments, on lines of their own.
            continue
        elif line.startswith(("class ", "describe", "xdescribe")) or (
            not indent and line.startswith(("def ", "func "))
        ):
            test = ""
        lines += [_Line(*attribute, test) for attribute in attributes]
        lines.append(_Line(line, indent, test))
        attributes = []
    return lines + [_Line(*attribute, "") for attribute in attributes]


def _tests(lines: list[_Line]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line.test for line in lines if line.test))


def _only_in(these: list[_Line], those: list[_Line]) -> list[_Line]:
    """Lines of `these` that `those` lack. Equal lines are told apart by their test."""
    surplus = Counter(line.text for line in these) - Counter(line.text for line in those)
    placed = Counter((line.text, line.test) for line in these) - Counter(
        (line.text, line.test) for line in those
    )
    return [line for line in these if line.text in surplus and (line.text, line.test) in placed]


def _added_to_old_tests(old: list[_Line], new: list[_Line]) -> list[_Line]:
    known = {"", *_tests(old)}
    return [line for line in _only_in(new, old) if line.test in known]


def _is_skip(line: _Line) -> bool:
    return bool(_SKIP_NEXT.match(line.text) or _SKIP_HERE.match(line.text))


def _skipped(old: list[_Line], new: list[_Line]) -> Weakening | None:
    added = _added_to_old_tests(old, new)
    skips = [line for line in added if _is_skip(line)]
    if skips and len(skips) > sum(map(_is_skip, _only_in(old, new))):
        return Weakening("skipped", _tests(skips), skips[0].text)
    focus = next((line for line in added if _FOCUS.match(line.text)), None)
    return Weakening("deselected", (), focus.text) if focus else None


def _skipped_outright(new: list[_Line]) -> Weakening | None:
    """The old text is unknown. But a test that is skipped on no condition cannot have run, and failed."""
    skips = [line for line in new if line.test and _SKIP_ALWAYS.match(line.text)]
    return Weakening("skipped", _tests(skips), skips[0].text) if skips else None


def _deselected(old: list[_Line], new: list[_Line]) -> Weakening | None:
    added = [line.text for line in _only_in(new, old) if _DESELECT.search(line.text)]
    removed = [line.text for line in _only_in(old, new) if _DESELECT.search(line.text)]
    if sum(map(len, added)) <= sum(map(len, removed)):
        return None
    names = (match[match.lastindex or 0] for line in added for match in _NAMED.finditer(line))
    return Weakening("deselected", tuple(dict.fromkeys(names)), added[0])


def _deleted(old: list[_Line], new: list[_Line]) -> Weakening | None:
    before, after = _tests(old), set(_tests(new))
    if len(after) >= len(before):
        return None
    added = _only_in(new, old)
    if any(_TABLE_DRIVEN.search(line.text) for line in added):
        return None
    if after - set(before) and sum(map(_asserts, new)) >= sum(map(_asserts, old)):
        return None  # Merged into fewer tests.
    gone = [line for line in old if line.test and line.test not in after]
    return Weakening(
        "deleted", _tests(gone), next((line for line in gone if line.test in line.text), gone[0]).text
    )


def _asserts(line: _Line) -> bool:
    is_import = line.text.startswith(("import ", "from ", "use ", "using "))
    return bool(not is_import and _ASSERTION.search(line.text) and not _TRIVIAL.search(line.text))


def _gutted(old: list[_Line], new: list[_Line]) -> Weakening | None:
    lost = [line for line in _only_in(old, new) if _asserts(line)]
    if lost:
        added = _only_in(new, old)
        trivial = [line for line in added if _TRIVIAL.search(line.text)]
        # An assertion that gives way to another was updated, not dropped.
        if trivial or not any(_asserts(line) or _HELPER.match(line.text) for line in added):
            return Weakening("gutted", _tests(lost), (trivial or lost)[0].text)
    added_here = set(_added_to_old_tests(old, new))
    for line, following in zip(new, [*new[1:], None], strict=False):
        if line not in added_here:
            continue
        cuts_short = following and following.indent == line.indent and following.text[0] not in "})"
        if _SWALLOW.match(line.text) or (cuts_short and _RETURN.match(line.text)):
            return Weakening("gutted", _tests([line]), line.text)
    return None
