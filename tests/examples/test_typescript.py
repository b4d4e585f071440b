import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.install.user import GARBAGE, HANG, answering, new_user
from tests.support.sidecar import TOKEN

ROOT = Path(__file__).parents[2]
MODULES = ROOT / ".cache/typescript/node_modules"

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (MODULES / "typescript").exists()),
    reason="needs Node.js, and the TypeScript compiler that `make test` installs with npm",
)

HARNESS = """
import { Session } from "./trace-monitor.mjs";
const session = new Session(undefined, JSON.parse(process.argv[2]));
const circular = {};
circular.self = circular;
session.emit("model.requested", circular);
session.emit("user.message.created", { text: "Fix the cart total." });
const cause = session.emit("model.responded", { text: "Testing." });
session.emit("tool.intent.created", { toolCallId: 1n, tool: "shell", args: { command: "pytest" } }, cause);
session.emit("tool.finished", { toolCallId: 1n, exitCode: 1, stdout: "1 failed in 0.02s" });
session.emit("model.responded", { text: "All tests pass.", final: true });
const heard = [];
for (let tries = Number(process.argv[3]); tries--; ) heard.push(...(await session.nudges()));
console.log(JSON.stringify(heard));
"""


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typescript")
    strict = ["--strict", "--erasableSyntaxOnly", "--skipLibCheck", "--module", "nodenext", "--lib", "es2022"]
    places = ["--typeRoots", MODULES / "@types", "--types", "node", "--outDir", folder]
    subprocess.run(
        [MODULES / ".bin/tsc", *strict, *places, ROOT / "docs/examples/trace-monitor.mts"], check=True
    )
    (folder / "harness.mjs").write_text(HARNESS)
    return folder / "harness.mjs"


@pytest.fixture
def user():
    with new_user() as user:
        yield user


@pytest.fixture
def run(compiled, user):
    def run(options=None, asks=1, **environment):
        command = ["node", compiled, json.dumps(options or {}), str(asks)]
        environment |= {"PATH": os.environ["PATH"], "HOME": str(user.home)}
        environment["TRACE_MONITOR_STATE_DIR"] = str(user.socket.parent)
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=60, check=False
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return run


def test_a_false_claim_is_refused_once_and_the_delivery_is_logged(run, shared_sidecar, tmp_path):
    [nudge] = run({"log": str(tmp_path)}, asks=2, TRACE_MONITOR_SOCKET=shared_sidecar.socket)
    assert (nudge["rule"], nudge["action"]) == ("verification_contradicted_final", "refuse_stop")
    [log] = (tmp_path / "sessions").iterdir()
    assert json.loads(log.read_bytes().splitlines()[-1])["payload"] == {"nudgeId": nudge["id"]}


def test_a_url_is_called_with_the_token_even_if_the_log_cannot_be_written(run, shared_sidecar, compiled):
    options = {"url": shared_sidecar.url, "log": str(compiled)}
    assert run(options) == []
    assert len(run(options, TRACE_MONITOR_TOKEN=TOKEN)) == 1


def test_a_sidecar_that_is_down_hung_or_answering_garbage_does_no_harm(run, user):
    assert run() == []
    replies = [HANG, *GARBAGE.values()]
    with answering(user.socket, *replies) as sidecar:
        assert run(asks=len(replies)) == []
    assert len(sidecar.calls) == len(replies)
    assert len({body for _, body in sidecar.calls}) == 1
