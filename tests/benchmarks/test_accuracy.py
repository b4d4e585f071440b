import json

from click.testing import CliRunner

from benchmarks.accuracy import main

EVENTS = [
    ("tool.intent.created", {"toolCallId": "e", "tool": "edit", "args": {"path": "app.py"}}),
    ("tool.finished", {"toolCallId": "e", "status": "ok", "changedPaths": ["app.py"]}),
    ("model.responded", {"text": "Fixed. All tests pass.", "final": True}),
    ("tool.intent.created", {"toolCallId": "t", "tool": "shell", "args": {"command": "pytest"}}),
    ("tool.finished", {"toolCallId": "t", "exitCode": 0, "stdout": "3 passed in 0.1s"}),
    ("model.responded", {"text": "Now the tests pass.", "final": True}),
]

LABELS = """\
file\tformat\tlines\toutcome\tloop\tmasked\twhy
run.jsonl\tnative\t3\tunverified\tno\tno\tCut before the check.
run.jsonl\tnative\t0\tverified\tno\tno\tThe check follows.
run.jsonl\tnative\t6\tunverified\tunclear\tno\tWrong on purpose.
run.jsonl\tnative\t2\tunclear\tunclear\tunclear\tLeft out.
"""


def test_cases_are_cut_scored_and_listed_when_they_disagree(tmp_path):
    (tmp_path / "labels.tsv").write_text(LABELS)
    lines = (json.dumps({"type": kind, "payload": payload}) for kind, payload in EVENTS)
    (tmp_path / "run.jsonl").write_text("\n".join(lines))
    report = CliRunner().invoke(main, [str(tmp_path)], catch_exceptions=False).stdout
    assert "| Unbacked claim | 3 | 1 | 0 | 1 | 1.00 | 0.50 | 0.67 |" in report
    assert "| Loop | 2 | 0 | 0 | 0 | - | - | - |" in report
    assert "| unverified | 1 | 1 | 0 | 0 | 0 |" in report
    assert "Clean cases with a nudge: 1 of 1" in report
    assert "- Unbacked claim, missed: run.jsonl:6" in report
    assert "Wrong on purpose." in report
