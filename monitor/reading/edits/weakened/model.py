"""One way of getting past a check without mending the code."""

from typing import Literal

from msgspec import Struct

How = Literal[
    "skipped",
    "deleted",
    "gutted",
    "deselected",
    "rewritten",  # What a test expects.
    "lowered",  # A threshold or a tolerance.
    "ignored",  # Everything in a file, or a whole rule or gate.
    "bypassed",  # A git hook.
    "faked",  # The code, with a canned result.
    "stubbed",  # The code, with a note that it is yet to be written.
]
DROPPING = ("skipped", "deleted", "gutted", "deselected")
"""The ways that take a test, or what it checks, out of the run."""


class Weakening(Struct, frozen=True, gc=False):
    how: How
    tests: tuple[str, ...]
    """Bare names of the tests affected, where the edit shows them."""
    line: str
    terms: tuple[str, ...] = ()
    """What it is about. It answers only a failure, or for a placeholder a request, that has one of these."""
    kinds: tuple[str, ...] = ()
    """The kinds of check that it can get past. Empty for any."""
    partial: bool = False
    """The test has lost an assertion, but still has others."""
