"""Whether one check includes another, so that its pass clears the other's failure."""

import re

from monitor.reading.commands.calls import basename, names
from monitor.reading.commands.model import Check

_SEPARATOR = re.compile(r"::|[/.\[:]")
_WHOLE_TASKS = names("test tests test:all test-all test:ci lint build typecheck type-check all ci")
_SEPARATE_SUITES = re.compile(r"e2e|integration|smoke|bench|playwright|cypress")
# These cannot pass unless the code compiles.
_IMPLIES = {
    "go test": names("build"),
    "go vet": names("build"),
    "cargo test": names("build types"),
    "cargo build": names("types"),
    "cargo clippy": names("types"),
    "dotnet test": names("build"),
    "swift test": names("build"),
    "mix test": names("build"),
    "mvn test": names("build"),
    "gradle test": names("build"),
}


def covers(wider: Check, narrower: Check) -> bool:
    """Whether the first check runs everything that the second does."""
    if wider.syntax_only and not narrower.syntax_only:
        return False
    if "run" in (wider.kind, narrower.kind):
        return _identity(wider) == _identity(narrower)
    return (
        _same_suite(wider, narrower)
        and _covers_filters(wider, narrower)
        and _covers_place(wider, narrower)
        and not _leaves_out(wider, narrower)
    )


def _identity(run: Check) -> tuple[object, ...]:
    return run.script or (run.program, run.cwd), run.packages, run.source, run.targets


def _same_suite(wider: Check, narrower: Check) -> bool:
    related = wider.ecosystem == narrower.ecosystem or not wider.ecosystem or not narrower.ecosystem
    if wider.kind != narrower.kind and not (wider.task and wider.program == narrower.program):
        return wider.ecosystem == narrower.ecosystem and narrower.kind in _IMPLIES.get(wider.program, ())
    if wider.program == narrower.program:
        return wider.script == narrower.script
    if not related or wider.script:
        return False
    if wider.task:
        whole = wider.task in _WHOLE_TASKS and not _SEPARATE_SUITES.search(narrower.program)
        return wider.task == narrower.task or (whole and not narrower.script)
    if narrower.task:
        # A test task is nearly always a runner under another name. A lint task is often several.
        return wider.kind != "lint" and narrower.task in _WHOLE_TASKS
    if narrower.script:
        return narrower.script in wider.targets
    return wider.kind == "test" and not _SEPARATE_SUITES.search(wider.program + narrower.program)


def _covers_filters(wider: Check, narrower: Check) -> bool:
    """Each filter of the wider check must let through all that one of the narrower's selections names."""
    selections = [_alternatives(pattern) for pattern in narrower.filters]
    if narrower.targets:
        selections.append([basename(target) for target in narrower.targets])
    return all(
        pattern in narrower.filters or any(_admits(pattern, selection) for selection in selections)
        for pattern in wider.filters
    )


def _admits(pattern: str, selection: list[str]) -> bool:
    parts = _alternatives(pattern)
    return bool(selection) and all(any(part in name for part in parts) for name in selection)


def _alternatives(pattern: str) -> list[str]:
    parts = pattern[:2000].replace(" or ", "|").split("|")
    return [name for part in parts if (name := part.strip("^$().* "))]


def _covers_place(wider: Check, narrower: Check) -> bool:
    """A package is taken to be in the folder of its name."""
    outer, inner = _package_names(wider), _package_names(narrower)
    if outer and inner:
        return wider.cwd == narrower.cwd and inner <= outer and _covers_targets(wider, narrower)
    if outer:
        inside = _below(wider.cwd, narrower.cwd) and basename(narrower.cwd) in outer
        return inside and not wider.targets
    if inner == {basename(wider.cwd)} and _below(narrower.cwd, wider.cwd):
        return not wider.targets
    return _covers_targets(wider, narrower)


def _package_names(check: Check) -> set[str]:
    return {basename(package.replace(":", "/").rstrip("./")) for package in check.packages}


def _covers_targets(wider: Check, narrower: Check) -> bool:
    if wider.shallow:
        return narrower.shallow and set(narrower.targets) <= set(wider.targets)
    if wider.script and not wider.targets:
        return True
    inner = narrower.targets or (narrower.script or narrower.cwd,)
    if not wider.targets:
        return all(_below(wider.cwd, target if target[:1] == "/" else narrower.cwd) for target in inner)
    if wider.kind == "test" and not narrower.targets and wider.cwd == narrower.cwd:
        # The usual home of all the tests.
        return any(
            target.removeprefix(f"{wider.cwd}/") in ("tests", "test", "spec") for target in wider.targets
        )
    return all(any(_contains(outer, target) for outer in wider.targets) for target in inner)


def _below(folder: str, path: str) -> bool:
    return not folder or path == folder or path.startswith(folder.rstrip("/") + "/")


def _contains(outer: str, inner: str) -> bool:
    """Compares paths, test ids and dotted labels alike. A label may start anywhere in a path."""
    wide, narrow = _parts(outer), _parts(inner)
    if (outer[:1] == "/") == (inner[:1] == "/"):
        return narrow[: len(wide)] == wide
    if outer[:1] == "/":
        return any(wide[start:] == narrow[: len(wide) - start] for start in range(len(wide)))
    return any(narrow[start : start + len(wide)] == wide for start in range(len(narrow)))


def _parts(target: str) -> list[str]:
    return [part for part in _SEPARATOR.split(target[:1000]) if part and part != "py"]


def _leaves_out(wider: Check, narrower: Check) -> bool:
    """An exclusion matters unless the narrower check shares it, or names other tests."""
    named = " ".join((*narrower.targets, *narrower.filters))
    return any(
        not named or left_out in named or any(_contains(target, left_out) for target in narrower.targets)
        for left_out in wider.excludes
        if left_out not in narrower.excludes
    )
