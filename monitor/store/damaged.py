"""Mask the secrets in a damaged store, which SQL cannot reach. Every byte keeps its place, for salvaging."""

import mmap
import re
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from pathlib import Path

from monitor.reading.secrets import redact

_PAGE, _JOURNAL_HEADER, _FRAME_HEADER = 4096, 32, 24
_TEXT = re.compile(rb"[^\x00-\x08\x0e-\x1f\x7f]{8,}")
_WORD = re.compile(rb"[!-~]{4,256}")


def mask(path: Path) -> Iterator[None]:
    """A page at each step."""
    first, stride = (
        (_JOURNAL_HEADER + _FRAME_HEADER, _PAGE + _FRAME_HEADER) if path.name.endswith("-wal") else (0, _PAGE)
    )
    if not path.stat().st_size:
        return
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        for start in range(first, len(data), stride):
            page = data[start : start + _PAGE]
            masked = _TEXT.sub(_masked, page)
            if page[0] == 0:  # It goes on from another page, which may hold the name of a secret here.
                masked = _WORD.sub(lambda word: b"*" * len(word[0]), masked, count=1)
            if masked != page:
                data[start : start + len(page)] = masked
            yield


def _masked(found: re.Match[bytes]) -> bytes:
    # A byte that is not UTF-8 is most often a length, and so stands between two texts.
    text = re.sub("[\udc80-\udcff]", "\n", found[0].decode(errors="surrogateescape"))
    old, new = text.encode(), redact(text).encode()
    if new == old:
        return found[0]
    start, end = _alike(old, new), len(old) - _alike(old[::-1], new[::-1])
    return found[0][:start].ljust(end, b"*") + found[0][max(start, end) :]


def _alike(one: bytes, other: bytes) -> int:
    """How many bytes they begin with in common."""
    return sum(takewhile(bool, map(eq, one, other)))
