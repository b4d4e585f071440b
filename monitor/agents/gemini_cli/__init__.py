"""Gemini CLI: its session files in both layouts, its `stream-json` output, and its hooks."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from monitor.agents.base import Agent, Format, Hooks
from monitor.agents.gemini_cli import hooks, session, stream
from monitor.agents.gemini_cli.calls import SHOWS


def _log_folders(home: PurePath, environment: Mapping[str, str]) -> Sequence[PurePath]:
    return [PurePath(environment.get("GEMINI_CLI_HOME") or home) / ".gemini/tmp"]


AGENT = Agent(
    name="gemini-cli",
    formats=(
        Format(
            name="gemini-cli",
            reader=session.SessionReader,
            recognises=session.is_header,
            shows=SHOWS,
            relatives=session.relatives,
        ),
        Format(
            name="gemini-cli-chat",
            reader=session.ChatReader,
            recognises=session.is_chat,
            shows=SHOWS,
            layout="document",
        ),
        Format(
            name="gemini-cli-stream",
            reader=stream.StreamReader,
            recognises=stream.recognises,
            shows=stream.SHOWS,
        ),
    ),
    hooks=Hooks(read=hooks.read_hook, reply=hooks.reply),
    log_folders=_log_folders,
)
