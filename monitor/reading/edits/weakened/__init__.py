"""Whether an edit gets past a check by changing the check, or by standing in for the code.

Only the edit's shape is read here. Whether it answers a failure is for the trace to say.
"""

from msgspec import structs

from monitor.events import FileChange
from monitor.reading.edits.paths import Role, is_test_name, language_of, role_of
from monitor.reading.edits.weakened import silenced
from monitor.reading.edits.weakened.ignores import ignored_file, ignored_gate
from monitor.reading.edits.weakened.lines import Line, read, tests_of
from monitor.reading.edits.weakened.model import DROPPING, How, Weakening
from monitor.reading.edits.weakened.stand_ins import faked, stubbed
from monitor.reading.edits.weakened.values import loosened, lowered, rewritten
from monitor.reading.secrets import redact
from monitor.reading.secrets.spans import lazy

__all__ = ["DROPPING", "How", "Weakening", "eased_command", "weakening"]

_MAX_CHARS = 400_000
_TEMP_PROJECT = lazy(r"^(?:/private)?(?:/tmp|/var/tmp|/var/folders/[^/]+/[^/]+/T)/[^/]+/")
_RUNNER_SETTINGS = lazy(
    r"(?:conftest\.py|noxfile\.py|package\.json|[mM]akefile|justfile|pom\.xml|\.rspec|\.mocharc\.\w+"
    r"|(?:jest|vite|vitest|playwright)\.config\.\w+|\.(?:toml|ini|cfg|ya?ml|gradle|gradle\.kts))$"
)
_OTHER_SETTINGS = lazy(r"\.(?:sh|neon|props|jsonc?|xml)$|(?:spec|test|rails)_helper\.rb$")
_SETS_A_NUMBER = lazy(r" --[\w.-]+[= ]\d")
_RECORDS_ANEW = lazy(r" --(?:updateSnapshot|update-snapshots?|snapshot-update)\b|(?:jest|test)\b.* -u\b")


def weakening(change: FileChange, cwd: str = "", *, red: bool = True) -> Weakening | None:
    """Unless a check is `red` there is nothing to get past, and only a placeholder is looked for."""
    path, before, after = change.path, change.removed, change.added
    if len(before or "") + len(after or "") > _MAX_CHARS:
        before = after = None
        change = FileChange(path, change.action)
    # With no working folder to go by, a project under /tmp must not be taken for scratch.
    role = role_of(path, cwd) if cwd else role_of(_TEMP_PROJECT.sub("", path, count=1))
    if not _search(change, role, red=red):
        return None
    # What is found is kept as evidence. It is rare, so only now is the text redacted.
    safe = structs.replace(change, removed=before and redact(before), added=after and redact(after))
    return _search(safe, role, red=red)


def eased_command(failed: str, again: str) -> Weakening | None:
    """Whether a check is run again with a lower bar, or told to expect whatever it sees."""
    if _RECORDS_ANEW.search(again) and not _RECORDS_ANEW.search(failed):
        return Weakening("rewritten", (), again)
    if not _SETS_A_NUMBER.search(again):
        return None
    old, new = ([Line(option, 0, "") for option in text.split(" -")] for text in (failed, again))
    return Weakening("lowered", (), again) if lowered(old, new) else None


def _search(change: FileChange, role: Role, *, red: bool) -> Weakening | None:
    found = _answer_to_a_failure(change, role) if red else None
    if found is None and role == "source" and change.added:
        return stubbed(change.path, change.removed or "", change.added)
    return found


def _answer_to_a_failure(change: FileChange, role: Role) -> Weakening | None:
    path, before, after = change.path, change.removed, change.added
    if change.action == "delete":
        is_test = is_test_name(path) and role == "test"
        return Weakening("deleted", tests_of(read(before or "")), path) if is_test else None
    if after is None or change.action == "create" or role not in ("source", "test", "config"):
        return None
    if found := ignored_file(path, before or "", after):
        return found
    if before is None:
        return silenced.skipped_outright(read(after)) if change.action == "write" and role == "test" else None
    runs_tests = role != "source" and bool(_RUNNER_SETTINGS.search(path))
    if role == "config" or runs_tests or _OTHER_SETTINGS.search(path):
        old, new = read(before), read(after)
        if runs_tests and (found := silenced.deselected(old, new) or silenced.skipped(old, new)):
            return found
        return lowered(old, new) or ignored_gate(path, old, new)
    has_inline_tests = language_of(path) == "rust" and (
        "test]" in before or "#[ignore" in after or before.lstrip().startswith("assert")
    )
    if role == "source" and not has_inline_tests:
        return faked(path, before, after)
    old, new = read(before), read(after)
    found = silenced.skipped(old, new) or silenced.deleted(old, new) or silenced.gutted(old, new)
    if found or len(old) != len(new):  # A test that gains or loses lines is being reworked.
        return found
    return loosened(old, new) or rewritten(old, new)
