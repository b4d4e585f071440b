"""What a finder of secrets is, and what it gives back."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple, cast

import re2

MASK = "REDACTED"


class Span(NamedTuple):
    start: int
    end: int
    mask: str = MASK


class Finder(NamedTuple):
    find: Callable[[str], Iterator[Span]]
    words: str = ""
    """An RE2 pattern that a text must have to be worth its time."""
    spelling: str = ""
    """Another, made of classes of characters. In one automaton with words, their states would multiply."""


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, method := getattr(re.compile(*self._source), name))
        return method


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compiled at its first use, since most runs need few and every start would pay for all."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode())


def places(pattern: str, text: str) -> Iterator[tuple[int, int]]:
    """Where an RE2 pattern matches."""
    data = text.encode(errors="replace")
    matches = _compiled(pattern).finditer(data)
    if len(data) == len(text):
        yield from (match.span() for match in matches)
        return
    read = characters = 0
    for match in matches:
        start = characters + len(data[read : match.start()].decode())
        read, characters = match.end(), start + len(match[0].decode())
        yield start, characters
