"""Lines in which only a value changes: what a test expects, or how much a check lets through."""

import re
from collections.abc import Iterator

from monitor.reading.edits.weakened.lines import LITERAL, Line, asserts, only_in
from monitor.reading.edits.weakened.model import Weakening
from monitor.reading.secrets.spans import lazy

_MOST_LINES = 40
_EXPECTED = lazy(r"(?i)\b(?:want|expect)\w*[\"']? ?(?::?=|:)|^\.to[A-Z]|!= ")
# Each is matched against what stands before a number. A floor is eased downwards, a ceiling upwards.
_SETTING = lazy(
    r"""(?ix)(?: (?P<floor> fail.under[\w-]* | \bmin(?:imum)?[\w-]* | cov\w* | threshold | target
                  | \blines? | branch(?:es)? | functions | statements | \blevel )
    | max[\w-]* | tolerance | budget )\W{0,4}$"""
)
_ASSERTED = lazy(
    r"""(?ix) (?P<floor> \b(?:places|decimal|precision)\ ?[=:] | closeTo\(.*, | \ >=?
                  | (?:greater\w*|at_?least)\((?:.*,)? )\ ?$
    | (?: (?:\b[ar]?tol|_tol|tolerance|\brel|\babs|delta|\beps|epsilon|accuracy|maxDiff\w*)\ ?:?[=:]
        | (?:within|offset|at_?most)\( | less\w*\((?:.*,)? | \ <=?
        | (?:InDelta|InEpsilon|_NEAR|in_delta|WithDelta)\b.*,.*, )\ ?$"""
)
_NOT_A_BAR = lazy(r"(?i)time|retr|wait|worker|version|sdk|memory|parallel|python|node\b")
_BARS = ("coverage", "threshold", "warning", "warnings", "budget")
_NUMBER = lazy(r"-?\d+(?:\.\d+)?(?:e-?\d+)?")

_Swap = tuple[Line, str, str, str]
"""The new line, its text before the value, and the old and the new value."""


def lowered(old: list[Line], new: list[Line]) -> Weakening | None:
    """A threshold in settings or among a command's options."""
    for line, lead, was, now in _swaps(old, new):
        bar = None if _NOT_A_BAR.search(lead[-30:]) else _SETTING.search(lead)
        if bar and _is_easier(was, now, is_floor=bool(bar["floor"])):
            return Weakening("lowered", (), line.text, (was, *_BARS))
    return None


def loosened(old: list[Line], new: list[Line]) -> Weakening | None:
    """A bound or a tolerance in a test."""
    for line, lead, was, now in _swaps(old, new):
        bar = _ASSERTED.search(lead)
        compares = lead.rstrip(" =").endswith(("<", ">"))
        forbids = compares and line.text.startswith("if ")  # `if score < 0.9 { fail }`
        if not bar or (compares and not (forbids or asserts(line))):
            continue
        if _is_easier(was, now, is_floor=bool(bar["floor"]) != forbids):
            values = (was, *_NUMBER.findall(lead))
            return Weakening("lowered", (line.test,) if line.test else (), line.text, values)
    return None


def _is_easier(was: str, now: str, *, is_floor: bool) -> bool:
    if not (_NUMBER.fullmatch(was) and _NUMBER.fullmatch(now)):
        return False
    return float(now) < float(was) if is_floor else float(now) > float(was)


def rewritten(old: list[Line], new: list[Line]) -> Weakening | None:
    swaps = list(_swaps(old, new))
    # A test that is given other inputs too is being redesigned.
    if not swaps or not all(asserts(line) or _EXPECTED.search(line.text) for line in only_in(new, old)):
        return None
    tests = tuple(dict.fromkeys(line.test for line, *_ in swaps if line.test))
    return Weakening("rewritten", tests, swaps[0][0].text, tuple(now.strip("\"'`") for *_, now in swaps))


def _swaps(old: list[Line], new: list[Line]) -> Iterator[_Swap]:
    gone, added = only_in(old, new), only_in(new, old)
    if len(gone) + len(added) > _MOST_LINES:
        return
    for line in added:
        shape = LITERAL.sub("", line.text)
        twin = next((each for each in gone if LITERAL.sub("", each.text) == shape), None)
        if twin is None:
            continue
        gone.remove(twin)
        for was, now in zip(_values(twin.text), _values(line.text), strict=False):
            if was[0] != now[0]:
                yield line, line.text[: now.start()], was[0], now[0]


def _values(text: str) -> Iterator[re.Match[str]]:
    """A string that holds a command's options is read for the numbers in it."""
    for value in LITERAL.finditer(text):
        if "--" in value[0]:
            yield from _NUMBER.finditer(text, *value.span())
        else:
            yield value
