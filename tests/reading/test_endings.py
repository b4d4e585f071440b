"""`endings.txt` has the last lines of real tools, run on a project that passes and on one that fails."""

import re
from pathlib import Path

import pytest

from tests.support.story import Story

TEXT = Path(__file__).with_name("endings.txt").read_text(encoding="utf-8")
RECORDED = re.findall(r"(?ms)^>>> ([^\n]*) \(exit (\d+)\)\n(.*?)(?=^>>> |\Z)", TEXT)


@pytest.mark.parametrize("form", ["{} 2>&1 | tail -6", "{} > log 2>&1; tail -6 log"])
@pytest.mark.parametrize(("command", "code", "output"), RECORDED, ids=[f"{c} {n}" for c, n, _ in RECORDED])
def test_the_end_of_an_output_tells_a_pass_from_a_failure(form, command, code, output):
    [run] = Story().run(form.format(command), output).engine.sessions["s"].trace.runs
    assert run.went_well == (code == "0")
