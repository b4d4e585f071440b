"""Changes to files, gathered in memory and then made together, so that an error changes nothing."""

import difflib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from monitor.errors import UsageError


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Report a broken file by its name."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise UsageError(f"cannot use {path}: {error}. Nothing was changed") from None


class Draft:
    """`None` is no file."""

    def __init__(self) -> None:
        self._found: dict[Path, bytes | None] = {}
        self._written: dict[Path, str | None] = {}
        self._private: set[Path] = set()

    def original(self, path: Path) -> str | None:
        if path not in self._found:
            self._found[path] = _content(path)
        with naming(path):
            return None if (found := self._found[path]) is None else found.decode()

    def read(self, path: Path) -> str:
        """Without its byte order mark, which keeps most agents from reading a file at all."""
        return (self._written.get(path, self.original(path)) or "").removeprefix("\ufeff")

    def write(self, path: Path, text: str | None, *, private: bool = False) -> None:
        self._written[path] = text
        if private:
            self._private.add(path)

    @property
    def changes(self) -> dict[Path, str | None]:
        return {path: text for path, text in self._written.items() if text != self.original(path)}

    def diff(self, path: Path) -> Iterator[str]:
        before, after = (self.original(path) or "").splitlines(), self.read(path).splitlines()
        return difflib.unified_diff(before, after, str(path), str(path), n=1, lineterm="")

    def commit(self) -> None:
        changes = self.changes
        for path in changes:
            if _content(path) != self._found[path]:
                raise UsageError(f"{path} was changed by another program just now; try again")
            if path.exists() and not os.access(path, os.W_OK):
                raise UsageError(f"{path} is read-only. Nothing was changed")
        with ExitStack() as undo:
            staged = {
                path: self._stage(path, text, undo) for path, text in changes.items() if text is not None
            }
            linked = [path for path in staged if has_other_names(path)]
            for path in linked:  # Replacing it would part it from its other names.
                undo.callback(_overwrite, path, self._found[path] or b"")
                _overwrite(path, staged[path].read_bytes())
            for path in changes:
                if path in linked:
                    staged[path].unlink()
                elif path in staged:
                    staged[path].replace(path.resolve())
                else:
                    path.resolve().unlink()
            undo.pop_all()

    def _stage(self, path: Path, text: str, undo: ExitStack) -> Path:
        target, exists = path.resolve(), self._found[path] is not None
        for folder in reversed(missing_folders(target)):
            folder.mkdir(0o700 if path in self._private else 0o777)
            undo.callback(remove_if_empty, folder)
        staged = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
        mode = 0o600 if exists or path in self._private else 0o666
        descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        undo.callback(staged.unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as file:
            if exists:
                status = target.stat()
                os.fchmod(descriptor, status.st_mode)
                if os.geteuid() == 0:
                    os.fchown(descriptor, status.st_uid, status.st_gid)
            file.write(text.encode())
            file.flush()
            os.fsync(descriptor)
        return staged


def has_other_names(file: Path) -> bool:
    return file.exists() and file.stat().st_nlink > 1


def missing_folders(file: Path) -> list[Path]:
    """Innermost first."""
    return [folder for folder in file.resolve().parents if not folder.exists()]


def remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()


def _overwrite(path: Path, content: bytes) -> None:
    """It is cut to length last, so that a full disk still has room for what it held."""
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file)


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
