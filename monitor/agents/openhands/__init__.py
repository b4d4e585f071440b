"""OpenHands: a conversation's folder of event files, the same events as lines, and its hooks."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from monitor.agents.base import Agent, Format, Hooks
from monitor.agents.openhands.hooks import read_hook, reply
from monitor.agents.openhands.records import SHOWS, EventReader, recognises


def _log_folders(home: PurePath, environment: Mapping[str, str]) -> Sequence[PurePath]:
    return [PurePath(environment.get("OH_PERSISTENCE_DIR") or home / ".openhands") / "conversations"]


AGENT = Agent(
    name="openhands",
    formats=(
        Format(name="openhands", reader=EventReader, recognises=recognises, shows=SHOWS, layout="files"),
    ),
    hooks=Hooks(read=read_hook, reply=reply),
    log_folders=_log_folders,
)
