"""What a brief or a review says: how concrete it is, and whether it approves."""

import re
from typing import Literal

_PATH = re.compile(r"(?<![\w./-])(?:[\w.-]{1,80}/){1,12}[\w.-]{0,80}|\b[\w-]{1,80}\.[a-z]{1,4}\b", re.ASCII)
_CODE_NAME = re.compile(r"`|\w_\w|[a-z][A-Z]|\w\(\)")
_ALL_CLEAR = re.compile(
    r"\b(?:no|not (?:\w+ )?any|without|nothing)\b(?! (?:other|further|else|more))[^.;\n]{0,40}?"
    r"\b(?:risks?|issues?|problems?|concerns?|impact|wrong|found|breaks?|breaking|depends?|relies|affected)\b"
    r"|\b(?:not|un)[ -]?affected\b|(?:\bnot|n't) (?:break|affect|depend|rely)|\ball clear\b|\blgtm\b"
    r"|\b(?:looks?|seems?|is|are|all) (?:fine|good|safe|ok)\b|(?<!not )\bsafe to\b"
    r"|^\W*(?:none|n/a|なし)\W*$"
    r"|(?:問題|リスク|影響|懸念|risk).{0,6}"
    r"(?:なし|ない|なさ|なかった|ありません|見つかりません)|安全です"
    r"|(?:没有|未发现|无).{0,8}(?:问题|风险|影响)",
    re.IGNORECASE,
)
_WARNING = re.compile(
    r"\b(?:break|broke|depend(?!enc)|rel(?:y|ies)\b|require|must\b|needs?\b|expects\b|assumes"
    r"|risk|unsafe|incompatib"
    r"|regress|vulnerab|leak|corrupt|crash|cannot|only accept|(?:will|would) (?:fail|lose|throw))"
    r"|壊|依存|前提|必要|危険|リスク|破坏|依赖",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.,;:!](?:\s|$)|[。、\n]|\s(?:but|so|and)\s")
_AGAINST = re.compile(
    r"\bnot[ _-](?:safe|ok|ready|compatible)|\bdo not\b|\b(?:unsafe|incompatible|no[ _-]go|"
    r"needs?[ _-]changes|changes[ _-]requested|no$)"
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


def without_all_clear(text: str) -> str:
    """A clause that denies a finding uses the finding's own words, and must not pass for adopting it."""
    return "\n".join(clause for clause in _CLAUSE_END.split(text) if not is_all_clear(clause))


def warns(claim: str) -> bool:
    """Whether it names a danger or a constraint, rather than only describing."""
    return _WARNING.search(without_all_clear(claim)) is not None


def stance(verdict: str) -> Literal["for", "against", ""]:
    if is_all_clear(verdict):
        return "for"
    if _AGAINST.search(verdict):
        return "against"
    return "for" if _FOR.search(verdict) else ""
