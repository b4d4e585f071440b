"""A reader's own connection to the store, which never makes the writer wait."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from monitor.errors import UsageError
from monitor.store import FILE_NAME, check_format


@contextmanager
def reading(state_dir: Path) -> Iterator[sqlite3.Connection]:
    path = state_dir / FILE_NAME
    if not path.exists():
        raise UsageError(f"no sidecar has kept state in {state_dir}: run `watch`, or name its --state-dir")
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.execute("BEGIN")  # So that all its queries see one moment.
            check_format(database, path)
            yield database
    except sqlite3.Error as error:
        raise UsageError(f"cannot read {path}: {error}") from None
