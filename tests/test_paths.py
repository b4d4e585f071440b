import socket
from pathlib import Path

import pytest

from monitor.errors import UsageError
from monitor.paths import default_state_dir, socket_path


@pytest.fixture(autouse=True)
def no_redirect(monkeypatch):
    monkeypatch.delenv("TRACE_MONITOR_SOCKET", raising=False)


def test_the_state_folder_can_be_moved(monkeypatch, tmp_path):
    monkeypatch.setenv("TRACE_MONITOR_STATE_DIR", str(tmp_path))
    assert default_state_dir() == tmp_path


def test_the_socket_is_in_the_state_folder():
    assert socket_path(Path("/srv/state")).parent == Path("/srv/state")


def test_the_socket_can_be_redirected(monkeypatch, tmp_path):
    monkeypatch.setenv("TRACE_MONITOR_SOCKET", "/run/other.sock")
    assert socket_path(tmp_path) == Path("/run/other.sock")


def test_a_redirect_that_cannot_be_bound_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("TRACE_MONITOR_SOCKET", "/run/" + "x" * 120)
    with pytest.raises(UsageError, match="TRACE_MONITOR_SOCKET"):
        socket_path(tmp_path)


def test_a_deep_state_folder_gets_a_private_socket_of_its_own(tmp_path):
    deep = tmp_path / ("x" * 120)
    path = socket_path(deep)
    assert path == socket_path(deep) != socket_path(deep / "other")
    assert path.parent.stat().st_mode & 0o077 == 0
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
    path.unlink()
