"""What only one sidecar may hold at a time: a state folder, a port and a hook socket."""

import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from monitor.errors import UsageError


@contextmanager
def claim_state(folder: Path) -> Iterator[None]:
    """The lock goes with the process, however that ends."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise UsageError(f"cannot keep state in {folder}: {cause}") from None
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(
                f"another sidecar is using {folder}: stop it, or choose another --state-dir"
            ) from None
        yield
    finally:
        os.close(lock)


def claim_port(listen: str) -> socket.socket:
    host, _, port = listen.rpartition(":")
    if not (host and port.isdecimal() and len(port) < 6 and int(port) < 2**16):
        raise UsageError(f"cannot listen on {listen!r}: expected HOST:PORT, such as 127.0.0.1:7719")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), int(port)), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise UsageError(f"cannot listen on {listen}: {cause}") from None


@contextmanager
def claim_socket(path: Path) -> Iterator[socket.socket]:
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if path.is_socket():
                with socket.socket(socket.AF_UNIX) as probe, suppress(ConnectionRefusedError):
                    probe.settimeout(1)
                    probe.connect(str(path))
                    raise UsageError(
                        f"another sidecar answers at {path}: stop it, or change TRACE_MONITOR_SOCKET"
                    )
                path.unlink()
            listener.bind(str(path))
            path.chmod(0o600)  # Nobody can connect before `listen`.
            listener.listen(2048)
        except OSError as error:
            raise UsageError(f"cannot listen on {path}: {error.strerror or error}") from None
        try:
            yield listener
        finally:
            path.unlink(missing_ok=True)
