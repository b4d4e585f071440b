"""A finished log as events, whatever its layout, and the logs of its sub-agents."""

# Paths stay strings here, since pathlib would not give them back as they were typed.
# ruff: noqa: PTH112, PTH118, PTH120, PTH208

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, repeat
from pathlib import Path

from monitor.decoding import Complain, Decoder, layout_of, read_stream
from monitor.events import Event
from monitor.sources.files import open_regular, read_whole
from monitor.sources.lines import trim
from monitor.sources.rows import read_rows

# The first read is small, since a log is often opened only to learn whose it is.
_FIRST_READ, _LATER_READS = 2**13, 2**18
_FOREIGN_RECORDS_BEFORE_GIVING_UP = 1000
_RECORD_START = re.compile(rb'^[ \t]*\{[ \t]*"', re.MULTILINE)


class Log:
    """A file, or a folder with a file per record. References say `name`, if given. Raises `OSError`."""

    def __init__(self, path: str, complain: Complain, name: str = "", *, found: bool = False) -> None:
        self._found = found
        if os.path.isdir(path):
            path = os.path.join(path, min((n for n in os.listdir(path) if n.endswith(".json")), default=""))
        self.layout, format = layout_of(path)
        self.path = (os.path.dirname(path) or ".") if self.layout == "files" else path
        self.decoder = Decoder(name or self.path, complain, format)
        self.batches: Iterator[list[Event]] = filter(None, self._read())

    def first_event(self) -> Event | None:
        """Look ahead, without using the event up. None when this is no log, or holds no run."""
        if (batch := next(self.batches, None)) is None:
            return None
        self.batches = chain([batch], self.batches)
        return batch[0]

    def _read(self) -> Iterator[list[Event]]:
        decoder = self.decoder
        if self.layout == "lines":
            yield from self._read_lines()
            return
        if decoder.format is None:
            return
        if self.layout == "document":
            yield decoder.decode([(1, read_whole(self.path))])
        elif self.layout == "files":
            for file in sorted(Path(self.path).glob("*.json")):
                yield decoder.decode([(1, read_whole(file))], str(file))
        else:
            rowid = 0
            while rows := read_rows(self.path, decoder.format.query, rowid):
                rowid = rows[-1][0]
                yield decoder.decode(rows)
        yield decoder.finish()

    def _read_lines(self) -> Iterator[list[Event]]:
        sizes = chain([_FIRST_READ], repeat(_LATER_READS))
        with open_regular(self.path) as file:
            # A file that was only found in a folder, perhaps among thousands, has to show a record at once.
            if self._found and not _RECORD_START.search(trim(os.pread(file.fileno(), _FIRST_READ, 0))):
                return
            patience = 0 if self._found else _FOREIGN_RECORDS_BEFORE_GIVING_UP
            for batch in read_stream(lambda _: file.read(next(sizes)), self.decoder):
                if self.decoder.format is None and self.decoder.skipped > patience:
                    return
                yield batch


def subagent_paths(log: Log, session: str) -> list[str]:
    """At any depth: a log may name only its own parent, which is a sub-agent too."""
    places = log.decoder.format.relatives(Path(log.path)) if log.decoder.format else ()
    folders = [_subagents_in(Path(folder), pattern) for folder, pattern in places]
    found: dict[str, None] = {}
    parents = [session]
    while parents:
        parent = parents.pop()
        for agent, path in chain.from_iterable(children.get(parent, ()) for children in folders):
            if path not in found:
                found[path] = None
                parents.append(agent)
    return list(found)


def forget_folders() -> None:
    _subagents_in.cache_clear()


@cache
def _subagents_in(folder: Path, pattern: str) -> dict[str, list[tuple[str, str]]]:
    """Each session's sub-agents and their logs. Kept, since many runs may share one folder."""
    found: dict[str, list[tuple[str, str]]] = {}
    for path in sorted(map(str, folder.glob(pattern))):
        with suppress(OSError):
            log = Log(path, lambda _ref, _cause: None, found=True)
            if (first := log.first_event()) and first.agent:
                found.setdefault(first.session, []).append((first.agent, log.path))
    return found
