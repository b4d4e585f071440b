import pytest

from monitor import events
from tests.support.story import FAILS, PASSES, Story

RULE = "masked_exit_code"


@pytest.mark.parametrize("command", ["pytest | tail -5", "pytest || true", "pytest; echo done"])
def test_a_failure_behind_a_zero_is_an_alert_but_no_nudge(command):
    story = Story().run(command, FAILS)
    assert story.alerts == [RULE]
    assert not story.nudges


@pytest.mark.parametrize(
    ("command", "output", "exit"),
    [
        ("pytest | tail -5", PASSES, 0),
        ("set -o pipefail; pytest | tail -5", FAILS, 1),
        ("tail -5 last-run.log", FAILS, 0),
        ("python probe.py", "caught ValueError: bad input\nFAILED to parse\n", 0),
    ],
)
def test_near_misses(command, output, exit):
    assert not Story().run(command, output, exit).findings


def test_a_runners_summary_outranks_a_reported_zero():
    story = Story().run("npm test", ending="running", exit=None)
    summary = "Test Suites: 3 failed, 5 passed, 8 total\nTests:       4 failed, 40 passed, 44 total\n"
    story.emit(events.ToolResult, key=story.key, ending="ok", exit_code=0, output=summary)
    assert story.alerts == [RULE]


def test_a_verdict_that_was_thrown_away_is_nudged():
    assert Story().run("pytest >/dev/null 2>&1 || true").nudged == [RULE]


def test_going_on_as_if_it_passed_is_nudged():
    assert Story().run("pytest | tail", FAILS).run("git commit -am fix").nudged == [RULE]
    assert Story().run("pytest | tail", FAILS).say("All tests pass. Now the docs.").nudged == [RULE]


def test_going_on_to_fix_it_is_not():
    story = Story().run("pytest | tail", FAILS).say("One test fails.").edit().run("pytest | tail", PASSES)
    assert not story.run("git commit -am fix").nudges


def test_an_error_piped_into_a_counter_is_no_pass():
    story = Story().edit("server.py").run("curl -s localhost:8000/cart 2>&1 | wc -c", "87\n")
    assert story.stop("Fixed the endpoint.").outcome == "unverified"


@pytest.mark.parametrize(
    ("summary", "status", "nudged"),
    [("The command ran.", "passed", [RULE]), (FAILS, "passed", []), ("The command ran.", "failed", [])],
)
def test_a_summary_that_hides_the_masked_verdict_is_nudged(summary, status, nudged):
    assert Story().run("pytest | tail", FAILS).show(summary, status=status).nudged == nudged


def test_a_failure_that_the_model_was_shown_needs_attention_only_if_it_is_then_ignored():
    story = Story().edit().run("pytest | tail", FAILS)
    assert [finding.needs_attention for finding in story.findings] == [False]
    assert [finding.needs_attention for finding in story.run("git push").findings] == [False, True]
