"""One thing that an answer says is so."""

import re
from typing import Literal

from msgspec import Struct

# `any` is a check of no stated sort, or a real run: "verified", "all checks pass".
Subject = Literal["test", "build", "types", "lint", "any", "work"]
Said = Literal["passes", "done", "fails", "not run"]


class Assertion(Struct, frozen=True, kw_only=True, gc=False):
    subject: Subject
    said: Said
    span: str
    """The sentence, as it was written."""
    everything: bool = False
    """It speaks of the whole suite or all checks, with no qualifier or exception."""
    count: int | None = None
    names: tuple[str, ...] = ()
    """Commands, files or tests that it names."""
    first_hand: bool = True
    """It reports a run, which a remark on what some test or pipeline does or would do does not."""

    @property
    def by_remedy(self) -> bool:
        """It tells what "makes" the check pass, which is only advice when nothing was changed."""
        return bool(re.search(r"\b(?:makes|gets|lets)\b", self.span))
