"""Plain dicts and lists that forget their oldest entry, so that they can be stored as they are."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def remember(recent: dict[K, V], key: K, value: V, limit: int = 128) -> None:
    """A key that is already there becomes the newest."""
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > limit:
        del recent[next(iter(recent))]


def append(recent: list[V], value: V, limit: int) -> None:
    recent.append(value)
    if len(recent) > limit:
        del recent[0]
