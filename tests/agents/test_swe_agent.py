import json

import pytest

from monitor import events
from monitor.agents import recognise
from monitor.config import Config
from monitor.replay import replay_paths

EDIT = "str_replace_editor str_replace /app/cart.py --old_str 'return 1' --new_str 'return 2'"
EDITED = "The file /app/cart.py has been edited."


def trajectory(*steps, status="submitted", state=None):
    rows = [
        {
            "action": action,
            "observation": seen,
            "thought": "".join(thought),
            "state": state or {"working_dir": "/app"},
        }
        for action, seen, *thought in steps
    ]
    prompt = [{"type": "text", "text": "<pr_description>\nRound the total.\n</pr_description>\nBe brief."}]
    history = [
        {"role": "user", "content": "An example.", "is_demo": True},
        {"role": "user", "content": prompt},
    ]
    run = {"environment": "cart", "trajectory": rows, "history": history, "info": {"exit_status": status}}
    return json.dumps(run, indent=2).encode()


def read(record, kind):
    found = recognise(record).reader(path="cart.traj").read(record, "cart.traj")
    return [event for event in found if type(event) is kind]


def test_a_folder_of_trajectories_is_judged(tmp_path):
    failing = ("pytest", "FAILED test_cart.py::test_total - assert 1 == 2\n1 failed in 0.1s")
    record = trajectory((EDIT, EDITED), failing, failing, failing, ("submit", "", "Fixed."))
    (tmp_path / "cart.traj").write_bytes(record)
    [run] = [run for replayed in replay_paths([str(tmp_path)], Config()) for run in replayed.runs]
    assert run.outcome == "contradicted"
    assert "repeated_failure" in {finding.rule for finding in run.findings}


def test_the_request_is_the_task_without_the_harness_or_its_examples():
    assert [message.text for message in read(trajectory(), events.UserMessage)] == ["Round the total."]


@pytest.mark.parametrize(
    ("action", "seen", "ending"),
    [
        ("python cart.py", "3", "unknown"),
        ("make", "The command 'make' was cancelled because it took more than 30 seconds.", "timeout"),
        (EDIT, EDITED, "ok"),
        (EDIT, "No replacement was performed.", "error"),
        ("str_replace_editor create /app/a.py --file_text 'open", "usage: str_replace_editor", "error"),
        (
            "edit 3:3\nreturn 2\nend_of_edit",
            "Your proposed edit has introduced new syntax error(s).",
            "error",
        ),
    ],
)
def test_only_the_file_tools_say_how_they_ended(action, seen, ending):
    assert [result.ending for result in read(trajectory((action, seen)), events.ToolResult)] == [ending]


def test_both_generations_of_editor_give_their_changes():
    windowed = ("edit 3:3\nreturn 2\nend_of_edit", "[File: /app/tax.py (9 lines total)]\n3:return 2")
    record = trajectory((EDIT, EDITED), windowed, state='{"open_file": "n/a", "working_dir": "/app"}')
    calls = read(record, events.ToolCall)
    assert [(call.cwd, *call.changes) for call in calls] == [
        ("/app", events.FileChange("/app/cart.py", "modify", "return 1", "return 2")),
        ("/app", events.FileChange("/app/tax.py", "modify", None, "return 2\n")),
    ]


def test_a_reply_with_no_action_is_no_call():
    assert read(trajectory(("", "")), events.ToolCall) == []


def test_the_last_word_outlasts_a_silent_second_submit():
    [stop] = read(trajectory(("submit", "Review it first.", "It rounds."), ("submit", "diff")), events.Stop)
    assert (stop.text, stop.claimed) == ("It rounds.", True)


def test_work_that_the_harness_handed_in_is_no_claim():
    [stop] = read(trajectory((EDIT, EDITED), status="submitted (exit_cost)"), events.Stop)
    assert stop.cut_off
    assert not stop.claimed
