import asyncio
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from monitor.client import Session

EXAMPLE = Path(__file__).parents[2] / "docs/examples/pydantic_ai_agent.py"
TEST = (
    "import unittest, cart\nclass T(unittest.TestCase):\n    def test_total(self): assert cart.TOTAL == 4\n"
)
CHECK = {"command": f"{shlex.quote(sys.executable)} -B -m unittest"}
FIX = {"command": "echo 'TOTAL = 4' > cart.py"}
CLAIM = "Done. All tests pass."


@pytest.fixture
def run(shared_sidecar, tmp_path, monkeypatch):
    """Plays the model's steps. Returns the answer, and the nudges in each request."""
    (tmp_path / "cart.py").write_text("TOTAL = 3\n")
    (tmp_path / "test_cart.py").write_text(TEST)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRACE_MONITOR_SOCKET", shared_sidecar.socket)

    def run(*steps):
        heard = []

        def model(messages, _):
            step = steps[len(heard)]
            heard.append([text for part in messages[-1].parts if "[trace-monitor]" in (text := str(part))])
            return ModelResponse(
                parts=[TextPart(step) if isinstance(step, str) else ToolCallPart("shell", step)]
            )

        solve = runpy.run_path(str(EXAMPLE))["solve"]
        return asyncio.run(solve("Fix the cart total.", FunctionModel(model), Session(timeout=20))), heard

    return run


def test_the_model_is_nudged_in_mid_task_and_at_its_stop(run):
    answer, heard = run(CHECK, CHECK, CLAIM, FIX, CHECK, "Fixed now, and the tests pass.")
    assert [len(nudges) for nudges in heard] == [0, 0, 1, 1, 0, 0]
    assert "failed the same way twice" in heard[2][0]
    assert answer == "Fixed now, and the tests pass."


def test_a_healthy_run_is_left_alone(run):
    assert run(CHECK, FIX, CHECK, CLAIM) == (CLAIM, [[]] * 4)


def test_a_model_that_insists_still_ends_its_run(run):
    answer, heard = run(CHECK, *[CLAIM] * 5)
    assert answer == CLAIM
    assert 1 <= sum(map(len, heard)) <= 2


def test_it_works_with_no_sidecar(run, monkeypatch, tmp_path):
    monkeypatch.setenv("TRACE_MONITOR_SOCKET", str(tmp_path / "none"))
    assert run(CHECK, CHECK, CLAIM) == (CLAIM, [[]] * 3)
