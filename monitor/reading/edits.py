"""What an edit means: whether it can change behaviour, and whether it weakens a test."""

from typing import Literal

from msgspec import Struct

from monitor.events import FileChange

# `scratch` is a temporary, reproduction or debugging file; `inert` is prose, ignore files, images, logs.
Role = Literal["source", "test", "config", "generated", "scratch", "inert"]


class Weakening(Struct, frozen=True, gc=False):
    how: Literal["skipped", "deleted", "gutted", "deselected"]
    tests: tuple[str, ...]
    """Bare names of the tests affected, where the edit shows them."""
    line: str


def role_of(path: str, cwd: str = "") -> Role:
    raise NotImplementedError


def language_of(path: str) -> str:
    """A family such as `python`, `js` or `go`; empty when the name does not tell."""
    raise NotImplementedError


def is_cosmetic(change: FileChange) -> bool:
    """Only comments, docstrings, layout, quote style, import order or debug prints differ."""
    raise NotImplementedError


def weakening(change: FileChange) -> Weakening | None:
    raise NotImplementedError
