"""pi: its session file, its JSON and RPC event streams, and our extension."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from monitor.agents.base import Agent, Format, Hooks
from monitor.agents.bridges import reply
from monitor.agents.pi.hooks import read_hook
from monitor.agents.pi.records import SHOWS, PiReader, recognises


def _log_folders(home: PurePath, environment: Mapping[str, str]) -> Sequence[PurePath]:
    return [PurePath(environment.get("PI_CODING_AGENT_DIR") or home / ".pi/agent") / "sessions"]


AGENT = Agent(
    name="pi",
    formats=(Format(name="pi", reader=PiReader, recognises=recognises, shows=SHOWS),),
    hooks=Hooks(read=read_hook, reply=reply),
    log_folders=_log_folders,
)
