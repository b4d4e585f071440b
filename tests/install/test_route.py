"""The hook as an agent runs it: in a shell, or as JavaScript."""

import json
import shutil
from pathlib import Path

import pytest

from monitor.install.route import Route
from tests.install.user import GARBAGE, HANG, REFUSAL, answering, http

PAYLOAD = json.dumps({"text": "é" * 1_000_000})
ECHO = """
let input = "";
for await (const chunk of process.stdin) input += chunk;
const reply = JSON.stringify(await ask(JSON.parse(input)));
if (reply !== "{}") process.stdout.write(reply);
"""


@pytest.fixture(params=["sh", "bash", "zsh", "no curl", "node"])
def hook(request, user):
    """Runs the hook, checks that it was silent and succeeded, and returns what the agent would read."""
    form = request.param
    if not (program := shutil.which("sh" if form == "no curl" else form)):
        pytest.skip(f"needs {form}")

    def call(socket=user.socket, url=None):
        route = Route(socket, url, curl=form != "no curl")
        if form == "node":
            done = user.run(program, user.write("bridge.mjs", route.bridge("pi", ECHO)), input=PAYLOAD)
        else:
            done = user.run(program, "-c", route.command("pi"), input=PAYLOAD)
        assert done.stderr == ""
        return done.stdout.encode()

    return call


def test_the_payload_goes_in_and_the_reply_comes_out(user, hook):
    with answering(user.socket, http(REFUSAL)) as sidecar:
        assert hook() == REFUSAL
    [(head, body)] = sidecar.calls
    assert head.startswith("POST /v1/hooks/pi ")
    assert "Expect" not in head
    assert json.loads(body) == json.loads(PAYLOAD)


def test_nothing_comes_out_when_the_sidecar_is_down(hook):
    assert hook() == b""


@pytest.mark.parametrize("reply", [HANG, *GARBAGE.values()], ids=["hung", *GARBAGE])
def test_nothing_comes_out_but_a_whole_reply_of_ours(user, hook, reply):
    with answering(user.socket, reply) as sidecar:
        assert hook() == b""
    assert sidecar.calls


def test_the_socket_may_have_any_name(user, hook):
    socket = user.root / """a 'b' "c" $HOME `d` }*\\é""" / "s"
    with answering(socket, http(REFUSAL)):
        assert hook(socket) == REFUSAL


@pytest.mark.parametrize("url", [None, "https://localhost:1"])
def test_the_environment_redirects_it(user, hook, url):
    other = user.home / "other socket"
    user.environment["TRACE_MONITOR_SOCKET"] = str(other)
    with answering(user.socket, HANG) as installed, answering(other, http(REFUSAL)):
        assert hook(url=url) == REFUSAL
    assert not installed.calls


def test_by_url_it_sends_the_token_and_ignores_curlrc_and_proxies(user, hook):
    user.write(".curlrc", "include\nverbose\n")
    with answering(("127.0.0.1", 0), http(REFUSAL)) as sidecar, answering(("127.0.0.1", 0), b"") as proxy:
        address = f"http://127.0.0.1:{proxy.server_address[1]}"
        user.environment.update(http_proxy=address, ALL_PROXY=address, TRACE_MONITOR_TOKEN="sesame")
        assert hook(url=f"http://127.0.0.1:{sidecar.server_address[1]}/below") == REFUSAL
    [(head, body)] = sidecar.calls
    assert head.startswith("POST /below/v1/hooks/pi ")
    assert "Authorization: Bearer sesame\r\n" in head
    assert json.loads(body) == json.loads(PAYLOAD)


def test_the_token_is_not_among_curls_arguments(user):
    user.program("curl", 'echo "$@" > arguments')
    user.environment["TRACE_MONITOR_TOKEN"] = "sesame"
    user.run("sh", "-c", Route(Path(), "http://localhost:1").command("pi"))
    arguments = (user.project / "arguments").read_text()
    assert "localhost:1" in arguments
    assert "sesame" not in arguments


def test_it_is_harmless_once_curl_is_gone(user):
    user.environment["PATH"] = str(user.programs)
    done = user.run("/bin/sh", "-c", Route(user.socket).command("pi"))
    assert done.stdout + done.stderr == ""
