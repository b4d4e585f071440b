"""Work on files, shared among as many cores as pay for their start."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from monitor.errors import UsageError
from monitor.replay.runs import Replayed

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Starting workers takes about as long as replaying this much, and opening a file as long as that.
_BYTES_WORTH_WORKERS = 4 * 2**20
_BYTES_PER_FILE = 2**16
# No errand is much more than one such part of a worker's share, unless a single file is.
_ERRANDS_PER_WORKER = 16
_MOST_FILES_PER_ERRAND = 32


class Input(NamedTuple):
    path: str
    found: bool = False
    name: str = ""


Work = Callable[[Input], Replayed]
ReplayEach = Callable[[Sequence[Input]], Iterator[Replayed]]


@contextmanager
def workers(inputs: Sequence[Input], work: Work) -> Iterator[ReplayEach]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = min(cores, len(inputs))
    if count < 2 or sum(map(_weight, inputs)) < _BYTES_WORTH_WORKERS:
        yield partial(map, work)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if sys.platform == "linux" else "spawn")  # Forked workers skip the imports.
    pool = ProcessPoolExecutor(count, context, _end_with_parent)
    try:
        yield partial(share_out, pool, count, work)
    except BrokenExecutor:
        raise UsageError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def share_out(pool: "Executor", count: int, work: Work, inputs: Sequence[Input]) -> Iterator[Replayed]:
    """Results come in order. Large files start first, so that none is left to run alone at the end."""
    weights = [_weight(item) for item in inputs]
    errand = sum(weights) / (count * _ERRANDS_PER_WORKER)
    large = [at for at, weight in enumerate(weights) if weight > errand]
    early = {at: pool.submit(work, inputs[at]) for at in sorted(large, key=lambda at: -weights[at])}
    small = [at for at in range(len(inputs)) if at not in early]
    together = min((int(errand / weights[at]) for at in small), default=1)
    rest = pool.map(work, [inputs[at] for at in small], chunksize=min(together, _MOST_FILES_PER_ERRAND))
    return (early.pop(at).result() if at in early else next(rest) for at in range(len(inputs)))


def _weight(item: Input) -> int:
    with suppress(OSError):
        return _BYTES_PER_FILE + Path(item.path).stat().st_size
    return _BYTES_PER_FILE


def _end_with_parent() -> None:
    """Left alone, a worker prints a traceback at Ctrl-C, and waits for ever if its parent is killed."""
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=wait, daemon=True).start()
