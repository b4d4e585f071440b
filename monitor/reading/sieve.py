"""Learn in one pass over a text which of many things are worth trying on it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Generic, TypeVar, cast

import re2

Candidate = TypeVar("Candidate")


class Sieve(Generic[Candidate]):
    """Each candidate comes with an RE2 pattern that must occur in a text for it to apply."""

    def __init__(self, candidates: Iterable[tuple[Candidate, str]]) -> None:
        self._candidates = list(candidates)

    @cached_property
    def match(self) -> Callable[[bytes], list[int] | None]:
        """Gives the numbers of those that may apply, in no order."""
        patterns = re2.Set.SearchSet()
        for _, pattern in self._candidates:
            patterns.Add(pattern)
        patterns.Compile()
        return cast(Callable[[bytes], list[int] | None], patterns.Match)

    def sift(self, text: str) -> list[Candidate]:
        """Those that may apply, in the order given."""
        found = self.match(text.encode("utf-8", "replace"))
        return [self._candidates[index][0] for index in sorted(found)] if found else []


def finder(pattern: str) -> Callable[[str], list[bool]]:
    """Tells whether an RE2 pattern occurs in a text, several times quicker than a search would."""
    return Sieve([(True, pattern)]).sift
