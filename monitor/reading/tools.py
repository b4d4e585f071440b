"""What a tool that is not a shell does to the project. Only its name tells."""

import re
from functools import lru_cache
from typing import Literal

Use = Literal["", "browser", "code", "diagnostics", "unknown"]
"""`unknown` may be a check of some sort."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_USES: dict[Use, re.Pattern[str]] = {
    "diagnostics": re.compile(r"\bdiagnostics\b|\bread lints\b|\bget errors\b"),
    "browser": re.compile(
        r"\b(?:browser|playwright|chrome|puppeteer|preview)\b.* (?:navigate|screenshot|snapshot|eval(?:uate)?"
        r"|click|computer|javascript|run code|read page)\b"
    ),
    "": re.compile(r"\b(?:sql|query|workflows?|docs|issues?|search)\b|\b(?:list|get) (?!\w*shot|test)"),
    "code": re.compile(r"\b(?:run|exec(?:ute)?) (?:\w+ )?(?:code|cells?|notebook|tests?|python)\b|\brepl$"),
    "unknown": re.compile(
        r"\b(?:test|run|exec|eval|build|browser|playwright|chrome|preview|screenshot|kernel)"
    ),
}
_URL = re.compile(r"\b(?:https?|file)://[^\s\"')]*")
_LOCAL = re.compile(
    r"file:|https?://(?:[\w.-]+\.)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|local|test)(?:[:/]|$)"
)


@lru_cache(maxsize=256)
def use_of(tool: str) -> Use:
    words = " ".join(_WORD.findall(tool)).lower()
    return next((use for use, telling in _USES.items() if telling.search(words)), "")


def opens_local_page(text: str) -> bool | None:
    """By the first address in the text. None if it has none."""
    url = _URL.search(text)
    return url and bool(_LOCAL.match(url[0]))
