import os
import signal
import subprocess
import sys
from importlib.metadata import version

import click
import pytest

from monitor.cli import COMMANDS, app

COMMAND = [sys.executable, "-m", "monitor"]


def imported_by(*arguments):
    command = [sys.executable, "-v", "-m", "monitor", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    return {line.split("'")[1] for line in lines if line.startswith("import '")}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_loads(name):
    assert app.get_command(click.Context(app), name).help


def test_version():
    printed = subprocess.check_output([*COMMAND, "--version"], text=True)
    assert printed == f"trace-monitor {version('trace-monitor')}\n"


def test_help_imports_no_command():
    imported = imported_by("--help")
    assert "click" in imported
    assert not imported & {"msgspec", "monitor.engine", "monitor.cli.analyze"}


@pytest.mark.parametrize("name", ["analyze", "watch"])
def test_a_commands_help_does_not_import_the_engine(name):
    imported = imported_by(name, "--help")
    assert "monitor.cli.options" in imported
    assert not imported & {"msgspec", "monitor.engine"}


def test_analyze_does_not_import_the_server():
    imported = imported_by("analyze", os.devnull)
    assert "monitor.engine" in imported
    assert not imported & {"anyio", "uvicorn", "starlette", "prometheus_client", "structlog"}


def test_a_usage_error_is_one_line(tmp_path):
    missing = tmp_path / "two\nlines.toml"
    done = subprocess.run([*COMMAND, "analyze", "-", "--config", missing], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr == f"trace-monitor: {tmp_path}/two\\nlines.toml: No such file or directory\n"


def test_ctrl_c_prints_no_traceback():
    with subprocess.Popen(
        [*COMMAND, "analyze", "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"\n" * 2**20)  # More than a pipe holds, so it is reading when this returns.
        process.send_signal(signal.SIGINT)
        _, complaints = process.communicate()
    assert (process.returncode, complaints.strip()) == (130, b"")


def test_a_closed_pipe_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    log = b'{"type":"user.message.created","payload":{"text":"Hello"}}\n'
    done = subprocess.run([*COMMAND, "analyze", "-"], input=log, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""
