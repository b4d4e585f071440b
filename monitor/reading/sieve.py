"""Learn in one pass over a text which of many things are worth trying on it."""

from collections.abc import Iterable
from typing import Generic, TypeVar

import re2

Candidate = TypeVar("Candidate")


class Sieve(Generic[Candidate]):
    """Each candidate comes with an RE2 pattern that must occur in a text for it to apply.

    Patterns are in Latin-1. Any other character of a text is read as `?`.
    """

    def __init__(self, candidates: Iterable[tuple[Candidate, str]]) -> None:
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        self._patterns = re2.Set.SearchSet(options)
        self._candidates: list[Candidate] = []
        for candidate, pattern in candidates:
            self._patterns.Add(pattern.encode("latin-1"))
            self._candidates.append(candidate)
        self._patterns.Compile()

    def sift(self, text: str) -> list[Candidate]:
        """Those that may apply, in the order given."""
        found = self._patterns.Match(text.encode("latin-1", "replace"))
        return [self._candidates[index] for index in sorted(found)] if found else []
