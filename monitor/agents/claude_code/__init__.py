"""Claude Code: its transcripts, its stream-json output and its hooks."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from monitor.agents.base import Agent
from monitor.agents.claude_code.hooks import HOOKS, SAVED_HOOKS
from monitor.agents.claude_code.stream import STREAM
from monitor.agents.claude_code.transcript import TRANSCRIPT


def _log_folders(home: PurePath, environment: Mapping[str, str]) -> Sequence[PurePath]:
    return [PurePath(environment.get("CLAUDE_CONFIG_DIR") or home / ".claude") / "projects"]


AGENT = Agent(
    name="claude-code", formats=(TRANSCRIPT, STREAM, SAVED_HOOKS), hooks=HOOKS, log_folders=_log_folders
)
