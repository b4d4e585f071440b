"""Learn in one pass over a text which of many things are worth trying on it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

import re2

Candidate = TypeVar("Candidate")


class Sieve(Generic[Candidate]):
    """Each candidate comes with an RE2 pattern that must occur in a text for it to apply."""

    def __init__(self, candidates: Iterable[tuple[Candidate, str]]) -> None:
        self._candidates = list(candidates)

    @cached_property
    def _patterns(self) -> Any:
        patterns = re2.Set.SearchSet()
        for _, pattern in self._candidates:
            patterns.Add(pattern)
        patterns.Compile()
        return patterns

    def sift(self, text: str) -> list[Candidate]:
        """Those that may apply, in the order given."""
        found = self._patterns.Match(text.encode("utf-8", "replace"))
        return [self._candidates[index][0] for index in sorted(found)] if found else []


def finder(pattern: str) -> Callable[[str], list[bool]]:
    """Tells whether an RE2 pattern occurs in a text, several times quicker than a search would."""
    return Sieve([(True, pattern)]).sift
