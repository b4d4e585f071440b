import json
import re
import shlex
import socket

import pytest

from monitor.install.sites import agent_names
from tests.support.sidecar import TOKEN

LOG = ".claude/projects/p/s1.jsonl"
PROMPT = {
    "type": "user",
    "uuid": "u1",
    "parentUuid": None,
    "sessionId": "s1",
    "cwd": "/p",
    "isSidechain": False,
}
ROW = json.dumps({**PROMPT, "message": {"role": "user", "content": "Hello"}}) + "\n"


def remedies(report):
    return re.findall(r"-> (.*)", report)


def follow(user, remedy):
    user.trace_monitor(*shlex.split(remedy)[1:])


def test_each_remedy_mends_its_problem(user):
    with user.watching():
        [install] = remedies(user.trace_monitor("doctor", "codex", status=1))
        follow(user, install)
        [trust] = remedies(user.trace_monitor("doctor", "codex", status=1))
        follow(user, trust)
        assert "FAIL" not in user.trace_monitor("doctor", "codex")


@pytest.mark.parametrize("options", [[], ["--no-curl"], ["--url", "http://[::1]:1/a", "--project", "."]])
def test_it_accepts_every_form_of_hook_and_changes_nothing(user, options):
    user.trace_monitor("install", *agent_names(), "--trust", *options)
    before = user.everything()
    report = user.trace_monitor("doctor", *agent_names(), status=1)
    assert re.findall(r"FAIL +(\w+)", report) == ["sidecar"]
    assert user.everything() == before


def test_hooks_that_call_another_sidecar_are_noticed(user):
    user.trace_monitor("install", "pi", "claude-code", "--state-dir", "elsewhere")
    report = user.trace_monitor("doctor", "pi", "claude-code", status=1)
    assert remedies(report)[1:] == ["trace-monitor install pi", "trace-monitor install claude-code"]


def test_hooks_that_are_switched_off_are_noticed(user):
    user.write(".claude/settings.json", {"disableAllHooks": True})
    user.trace_monitor("install", "claude-code")
    assert "switched off by disableAllHooks" in user.trace_monitor("doctor", "claude-code", status=1)


def test_a_broken_settings_file_is_one_problem_among_others(user):
    user.trace_monitor("install", "claude-code")
    settings = user.home / ".claude/settings.json"
    user.write(settings, settings.read_text() + ",")
    report = user.trace_monitor("doctor", "claude-code", "codex", status=1)
    assert f"cannot use {settings}" in report
    assert "Codex" in report


@pytest.mark.parametrize(
    ("content", "verdict"),
    [(ROW, "ok +logs .* is understood"), (ROW + "{broken\n", "FAIL +logs"), ('{"a": 1}\n', "FAIL +logs")],
)
def test_it_reads_the_newest_log(user, content, verdict):
    user.write(LOG, content)
    assert re.search(verdict, user.trace_monitor("doctor", "claude-code", status=1))


def test_it_tells_when_the_sidecar_last_saw_an_event(user):
    user.write(LOG, ROW)
    assert "last event  none yet" in user.trace_monitor("doctor", "claude-code", status=1)
    with user.watching():
        pass
    assert "last event  read from a log" in user.trace_monitor("doctor", "claude-code", status=1)


def test_it_advises_no_port_that_is_taken(user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        user.environment["TRACE_MONITOR_WATCH_LISTEN"] = f"127.0.0.1:{taken.getsockname()[1]}"
        report = user.trace_monitor("doctor", "pi", status=1)
    assert "in use" in report
    assert remedies(report)[0].endswith(" --listen 127.0.0.1:0")


def test_hooks_that_send_the_bare_token_are_answered_until_they_are_renewed(user, shared_sidecar):
    url = f"{shared_sidecar.url}/v1/hooks/claude-code"
    curl = 'curl -sf --data-binary @- -H "Authorization: Bearer $TRACE_MONITOR_TOKEN" "$@"'
    command = f"set -- -g {url}; {curl} # trace-monitor hook"
    user.write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": [{"command": command}]}]}})
    user.environment["TRACE_MONITOR_TOKEN"] = TOKEN
    user.run("sh", "-c", command, input='{"hook_event_name": "Stop", "session_id": "bare"}')
    [renewal] = remedies(user.trace_monitor("doctor", "claude-code", status=1))
    follow(user, renewal)
    assert f"answers at {shared_sidecar.url}" in user.trace_monitor("doctor", "claude-code")
    user.environment["TRACE_MONITOR_TOKEN"] = "stale"
    assert "not a sidecar with this" in user.trace_monitor("doctor", "claude-code", status=1)
