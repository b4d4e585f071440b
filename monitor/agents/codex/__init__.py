"""Codex: its rollouts, its `exec --json` output and its hooks."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from monitor.agents.base import Agent
from monitor.agents.codex.hooks import HOOKS, SAVED_HOOKS
from monitor.agents.codex.rollout import ROLLOUT
from monitor.agents.codex.stream import STREAM


def _log_folders(home: PurePath, environment: Mapping[str, str]) -> Sequence[PurePath]:
    return [PurePath(environment.get("CODEX_HOME") or home / ".codex") / "sessions"]


AGENT = Agent(name="codex", formats=(ROLLOUT, STREAM, SAVED_HOOKS), hooks=HOOKS, log_folders=_log_folders)
