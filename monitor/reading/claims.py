"""What a message tells the person: that work is done, that a check passes, or that it does not."""

from typing import Literal

from msgspec import Struct

# `any` is a check of no stated sort: "verified", "all checks pass", "everything is green".
ClaimedKind = Literal["test", "build", "types", "lint", "any"]


class PassClaim(Struct, frozen=True, kw_only=True, gc=False):
    kind: ClaimedKind
    sentence: str
    everything: bool = False
    """It speaks of all tests or the whole suite, with no qualifier such as "new" or "related"."""
    count: int | None = None
    names: tuple[str, ...] = ()
    """Commands, files or tests that it names."""


class Claims(Struct, frozen=True, kw_only=True, gc=False):
    """Sentences are raw text from the message."""

    done: str = ""
    """The sentence that presents a change as made, fixed or working."""
    passes: tuple[PassClaim, ...] = ()
    untested: str = ""
    """The sentence that admits that the work was not checked, or that checks could not run."""
    failing: str = ""
    """The sentence that admits that something fails now, pre-existing or not."""
    unfinished: str = ""
    """The sentence that gives up, or says that the work is still in progress or waits on something."""


def read_claims(text: str) -> Claims:
    raise NotImplementedError


def waives_checks(request: str) -> bool | None:
    """True when the person says not to run tests, False when they ask for them, else None."""
    raise NotImplementedError
