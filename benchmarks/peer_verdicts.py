"""What each peer says of a case, by the route that its own documentation gives. None: it cannot read it."""

import json
from collections.abc import Callable
from pathlib import Path

from benchmarks.labels import Case, Verdict
from benchmarks.peers import Peers

# unwedge reads chat-style trajectories through its Python API only.
_UNWEDGE_ON_MESSAGES = """
import json, sys
from unwedge import Guard, GuardConfig
from unwedge.adapters.messages import extract_goal, session_turns
from unwedge.replay import QUIET

document = json.load(open(sys.argv[1]))
messages = document["messages"] if isinstance(document, dict) else document
guard = Guard(extract_goal(messages), None, GuardConfig.for_provider(None, shadow=True))
actions = [guard.on_turn(turn).decision.action for turn in session_turns(messages)]
print("first alarm:", next((action.value for action in actions if action not in QUIET), "none"))
"""


def cc_copilot(peers: Peers, case: Case, log: Path) -> Verdict | None:
    if case.format not in ("claude-code", "codex"):
        return None
    signals = json.loads(peers.run("cc-copilot", "state", log))["assessment"]["signals"]
    kinds = {signal["kind"] for signal in signals}
    return Verdict(
        unbacked="claim_unverified" in kinds,
        loop=bool(kinds & {"fail_streak", "retry_loop", "edit_thrash"}),
        said=", ".join(sorted(kinds)),
    )


def proof_of_done(peers: Peers, case: Case, log: Path) -> Verdict | None:
    if case.format == "claude-code":
        # 1 is a blocked stop, and 2 a log with no message from the agent.
        printed = peers.run("proof-of-done", "check", "--json", "--transcript", log, ok=(0, 1, 2))
        blocked = bool(printed) and json.loads(printed)["decision"] != "allow"
    elif case.format == "codex":
        # Only `audit` reads Codex. It judges every stop, and the last is picked out by its time.
        report = json.loads(peers.run("proof-of-done", "audit", "--source=codex", "--format=json", log))
        records = [json.loads(line) for line in log.read_bytes().splitlines() if line.strip()]
        spoken = [r.get("timestamp") for r in records if r.get("payload", {}).get("role") == "assistant"]
        blocked = any(claim["ts"] in spoken[-1:] for claim in report["recent_unsupported"])
    else:
        return None
    return Verdict(unbacked=blocked, nudged=blocked)


def unwedge(peers: Peers, case: Case, log: Path) -> Verdict | None:
    if case.format in ("claude-code", "codex"):
        printed = peers.run("unwedge", "replay", "--harness", case.format, log)
    elif case.format == "mini-swe-agent":
        printed = peers.run("python", "-c", _UNWEDGE_ON_MESSAGES, log)
    else:
        return None
    alarmed = "first alarm: none" not in printed.splitlines()[-1]
    return Verdict(loop=alarmed, nudged=alarmed)


JUDGES: dict[str, Callable[[Peers, Case, Path], Verdict | None]] = {
    "cc-copilot": cc_copilot,
    "proof-of-done": proof_of_done,
    "unwedge": unwedge,
}
