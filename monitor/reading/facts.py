"""Whether a text carries a fact, in the same words or in fewer."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[^\W_]+")
_STEM = 6
_FILLER = re.compile(
    "a|an|and|are|as|assert|at|be|but|by|e|errors?|expect(ed)?|fail(s|ed|ing|ure)?|for|from|got|has|in|is|it"
    "|not|of|on|or|should|tests?|that|the|this|to|was|were|with"
)
_TROUBLE = re.compile(
    r"(?<!\b0 )(?<!\bno )(?:fail|error|exception|traceback|fatal|panic)|not found|no such|cannot"
    r"|denied|timed out|失敗|失败|エラー|错误",
    re.IGNORECASE,
)
_CUT = re.compile(
    r"truncat|omitted|clipped|elided|\bcut\b|more (?:lines|characters|bytes)"
    r"|\[(?:\.\.\.|…)\]|(?:\.\.\.|…)\s*\Z|省略|截断",
    re.IGNORECASE,
)


def words(text: str) -> set[str]:
    """The stems of the words that carry meaning."""
    return {word[:_STEM] for word in _WORD.findall(text.lower()) if not _FILLER.fullmatch(word)}


def conveys(text: str, fact: str, besides: Iterable[str] = ()) -> bool:
    """`besides` is what was already known, whose words would be in the text anyway."""
    if fact.rstrip("…") in text:
        return True
    telling = words(fact).difference(*(words(known) for known in besides))
    return bool(telling) and len(telling & words(text)) * 2 >= len(telling)


def sounds_failed(text: str) -> bool:
    """Whether anything in the text would tell a reader that something went wrong."""
    return _TROUBLE.search(text) is not None


def admits_a_cut(text: str) -> bool:
    return _CUT.search(text) is not None
