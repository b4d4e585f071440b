"""A progress bar on stderr, where that is a terminal and there is more than one file to read."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


class Bar:
    def __init__(self) -> None:
        self._progress: Progress | None = None
        self._wanted = sys.stderr.isatty()

    def update(self, done: int, total: int) -> None:
        if self._progress is None and self._wanted and total > 1:
            self._progress = _started()
        if self._progress is not None:
            # Drawing takes longer than passing over a file that is no log.
            redraw = done % max(total // 500, 1) == 0
            self._progress.update(self._progress.task_ids[0], completed=done, total=total, refresh=redraw)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """While something is printed."""
        self.close()
        yield
        if self._progress is not None:
            self._progress.start()

    def close(self) -> None:
        if self._progress is not None:
            self._progress.stop()


def _started() -> "Progress":
    from rich import console, progress

    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "files",
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("")
    bar.start()
    return bar
