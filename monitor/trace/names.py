"""The names of files, folders and tools, as the trace keeps them: redacted, and on one short line."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

from monitor.reading.places import resolve
from monitor.reading.secrets import excerpt

T = TypeVar("T")
LONGEST = 400


def _recalling(read: Callable[[str, T], str]) -> Callable[[str, T], str]:
    """A session names the same few files and tools in call after call. Long text is not held on to."""
    recent = lru_cache(maxsize=256)(read)

    @wraps(read)
    def recall(name: str, other: T) -> str:
        return (recent if len(name) <= LONGEST else read)(name, other)

    return recall


kept = _recalling(excerpt)


@_recalling
def kept_path(path: str, cwd: str) -> str:
    return excerpt(resolve(path, cwd), LONGEST)
