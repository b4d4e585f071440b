"""The real `watch` in a process of its own, apart from the user's settings, state and hooks."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import msgspec

from monitor.errors import UsageError
from monitor.findings import Nudge

HOST = "127.0.0.1"
PATIENCE_SECONDS = 30


class _Reply(msgspec.Struct):
    nudges: list[Nudge]


@dataclass(frozen=True)
class Sidecar:
    port: int
    token: str

    def take_nudges(self, session: str) -> list[Nudge]:
        reply = self.request("POST", f"/v1/sessions/{session}/nudges/take")
        return msgspec.json.decode(reply, type=_Reply).nudges

    def counters(self, *names: str) -> list[str]:
        """The lines of a scrape for those of these counters that have moved."""
        wanted = tuple(f"trace_monitor_{name}_total" for name in names)
        lines = self.request("GET", "/metrics").decode().splitlines()
        return [line for line in lines if line.startswith(wanted) and float(line.split()[-1])]

    def request(self, method: str, path: str) -> bytes:
        with closing(HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, path, headers={"Authorization": f"Bearer {self.token}"})
            response = connection.getresponse()
            if response.status != 200:
                raise ConnectionError(f"the sidecar answered {path} with status {response.status}")
            return response.read()


@contextmanager
def running_sidecar(logs: Path, state: Path) -> Iterator[Sidecar]:
    with socket.create_server((HOST, 0)) as probe:
        sidecar = Sidecar(port=probe.getsockname()[1], token=secrets.token_urlsafe())
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TRACE_MONITOR_")}
    # -P: a folder named `monitor` where the user stands must not shadow ours.
    command = [sys.executable, "-P", "-m", "monitor", "watch", str(logs), "--config", os.devnull]
    command += ["--listen", f"{HOST}:{sidecar.port}", "--state-dir", str(state)]
    with (
        tempfile.TemporaryFile("w+") as own_log,
        subprocess.Popen(
            command,
            env={**environment, "TRACE_MONITOR_TOKEN": sidecar.token},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=own_log,
        ) as process,
    ):
        try:
            if not _becomes_ready(sidecar, process):
                own_log.seek(0)
                raise UsageError(f"the demo's sidecar did not start: {own_log.read().strip()[-300:]}")
            yield sidecar
        finally:
            process.terminate()


def _becomes_ready(sidecar: Sidecar, process: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError):
            sidecar.request("GET", "/readyz")
            return True
        time.sleep(0.02)
    return False
