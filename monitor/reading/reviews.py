"""What a brief or a review says: how concrete it is, and whether it approves."""

import re
from typing import Literal

_PATH = re.compile(r"(?<![\w./-])(?:[\w.-]{1,80}/){1,12}[\w.-]{0,80}|\b[\w-]{1,80}\.[a-z]{1,4}\b", re.ASCII)
_CODE_NAME = re.compile(r"`|\w_\w|[a-z][A-Z]|\w\(\)")
_ALL_CLEAR = re.compile(
    r"\b(?:no|not any|without|nothing)\b[^.;\n]{0,40}?"
    r"\b(?:risks?|issues?|problems?|concerns?|impact|wrong|found)\b"
    r"|\b(?:not|un)[ -]?affected\b|\blooks? (?:fine|good|safe)\b|\ball clear\b|\blgtm\b"
    r"|(?:問題|リスク|影響|risk).{0,6}(?:なし|ない|なさ|ありません|見つかりません)"
    r"|(?:没有|未发现|无).{0,8}(?:问题|风险|影响)",
    re.IGNORECASE,
)
_AGAINST = re.compile(
    r"\bnot[ _-](?:safe|ok|ready|compatible)|\bdo not\b|\b(?:unsafe|incompatible|no[ _-]go|needs?[ _-]changes|"
    r"changes[ _-]requested|no$)"
    r"|\b(?:reject|block|fail|break|broken|risk|danger|den[yi])|危険|不可|危险|不安全",
    re.IGNORECASE,
)
_FOR = re.compile(
    r"\b(?:safe|ok|okay|fine|good|yes|go|compatible|approve|pass|clean|success)|安全", re.IGNORECASE
)


def paths_in(text: str) -> list[str]:
    return [path.rstrip("./") for path in _PATH.findall(text)]


def names_something(brief: str) -> bool:
    """Whether it points at a file or a name in the code."""
    return bool(_PATH.search(brief) or _CODE_NAME.search(brief))


def is_all_clear(text: str) -> bool:
    return _ALL_CLEAR.search(text.replace("_", " ")) is not None


def stance(verdict: str) -> Literal["for", "against", ""]:
    if is_all_clear(verdict):
        return "for"
    if _AGAINST.search(verdict):
        return "against"
    return "for" if _FOR.search(verdict) else ""
