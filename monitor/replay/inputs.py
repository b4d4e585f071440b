"""Files, folders and streams, replayed on as many cores as pay for their start."""

# Paths stay strings here, since pathlib would not give them back as they were typed.
# ruff: noqa: PTH112, PTH113, PTH118

import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from monitor.config import Config
from monitor.errors import UsageError
from monitor.replay.logs import forget_folders
from monitor.replay.runs import Replayed, replay

# Starting workers takes about as long as replaying this much, and opening a file as long as that.
_BYTES_WORTH_WORKERS = 4 * 2**20
_BYTES_PER_FILE = 2**16
_NEVER_LOGS = {".git", "node_modules"}


class Input(NamedTuple):
    path: str
    found: bool = False
    name: str = ""


ReplayEach = Callable[[Sequence[Input]], Iterator[Replayed]]


def replay_paths(
    paths: Sequence[str],
    config: Config,
    *,
    record: bool = False,
    progress: Callable[[int, int], None] = lambda _done, _total: None,
) -> Iterator[Replayed]:
    """One result per file, stream or log found in a folder, in the order given.

    With `record`, each run has its history. `progress` hears how many of the files have been read.
    """
    forget_folders()
    with ExitStack() as stack:
        groups = [_inputs(path, stack) for path in paths]
        inputs = [item for group in groups for item in group]
        replay_each = stack.enter_context(_workers(inputs, partial(_replay, config, record)))
        done = count(1)

        def counted(result: Replayed) -> Replayed:
            progress(next(done), len(inputs))
            return result

        started = [map(counted, replay_each(group)) for group in groups]
        for path, results in zip(paths, started, strict=True):
            yield from _runs_in_folder(path, results, replay_each) if is_folder(path) else results


def _runs_in_folder(folder: str, results: Iterator[Replayed], replay_each: ReplayEach) -> Iterator[Replayed]:
    """Whether a sub-agent's log has a parent is known only once the others are read, so orphans come last."""
    parts: dict[str, None] = {}
    adopted: set[str] = set()
    any_log = False
    for result in results:
        adopted.update(map(os.path.realpath, result.subagent_logs))
        if result.part_of:
            parts[result.part_of] = None
        elif result.runs or result.error:
            any_log = True
            yield result
    orphans = [Input(part) for part in parts if os.path.realpath(part) not in adopted]
    yield from replay_each(orphans)
    if not (any_log or orphans):
        yield Replayed(path=folder, error="no agent logs in this folder")


def is_folder(path: str) -> bool:
    return path != "-" and os.path.isdir(path)


def _inputs(path: str, stack: ExitStack) -> list[Input]:
    if is_folder(path):
        return _walk(path)
    if path != "-" and not _is_pipe(path):
        return [Input(path)]
    import tempfile

    # A copy lets a stream hold any layout, and be read by a worker.
    copy = stack.enter_context(tempfile.NamedTemporaryFile(prefix="trace-monitor-"))  # noqa: SIM115
    with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
        shutil.copyfileobj(stream, copy)
    copy.flush()
    return [Input(copy.name, name=path)]


def _is_pipe(path: str) -> bool:
    with suppress(OSError):
        return Path(path).is_fifo()
    return False


def _walk(folder: str) -> list[Input]:
    inputs: list[Input] = []
    # A folder that cannot be listed is passed on as an input, where it gets its error.
    for parent, folders, files in os.walk(folder, onerror=lambda error: inputs.append(Input(error.filename))):
        folders[:] = sorted(set(folders) - _NEVER_LOGS)
        paths = (os.path.join(parent, name) for name in sorted(files))
        inputs.extend(Input(path, found=True) for path in paths if os.path.isfile(path))
    return inputs


def _replay(config: Config, record: bool, item: Input) -> Replayed:
    return replay(item.path, config, found=item.found, name=item.name, record=record)


@contextmanager
def _workers(inputs: Sequence[Input], work: Callable[[Input], Replayed]) -> Iterator[ReplayEach]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = min(cores, len(inputs))
    if workers < 2 or sum(_BYTES_PER_FILE + _size(item.path) for item in inputs) < _BYTES_WORTH_WORKERS:
        yield partial(map, work)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if sys.platform == "linux" else "spawn")  # Forked workers skip the imports.
    pool = ProcessPoolExecutor(workers, context, _end_with_parent)
    try:
        yield partial(pool.map, work)
    except BrokenExecutor:
        raise UsageError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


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


def _size(path: str) -> int:
    with suppress(OSError):
        return Path(path).stat().st_size
    return 0
