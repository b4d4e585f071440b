"""Installs the peers from PyPI and runs them apart from your own settings and agent logs."""

import subprocess
import tempfile
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

VERSIONS = {"cc-copilot": "0.29.2", "proof-of-done": "0.1.1", "unwedge": "0.2.0"}
VENV = Path(__file__).resolve().parent.parent / ".cache" / "peers"


@dataclass(frozen=True)
class Peers:
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        """All that a peer sees of the environment, so that it runs with its default settings."""
        return {"HOME": str(self.home), "PATH": f"{VENV / 'bin'}:/usr/bin:/bin", "LANG": "C.UTF-8"}

    def run(self, program: str, *arguments: str | Path, ok: tuple[int, ...] = (0,)) -> str:
        """Its output. A crash is raised, never scored as silence."""
        done = subprocess.run(
            [VENV / "bin" / program, *arguments],
            env=self.environment,
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode not in ok:
            raise RuntimeError(f"{program} exited {done.returncode}: {done.stderr[-500:]}")
        return done.stdout


@contextmanager
def installed_peers() -> Iterator[Peers]:
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, with_pip=True)
    pins = [f"{name}=={version}" for name, version in VERSIONS.items()]
    subprocess.run([VENV / "bin" / "pip", "install", "-q", "--disable-pip-version-check", *pins], check=True)
    with tempfile.TemporaryDirectory() as home:
        yield Peers(Path(home))
