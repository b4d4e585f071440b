"""pi's extension."""

from collections.abc import Mapping
from pathlib import PurePath

from monitor.agents.setup import Bridge, Folder, Launch, Setup


def _as_argument(bridge: str, folder: PurePath, _environment: Mapping[str, str]) -> Launch:
    file = folder / "trace-monitor.js"
    return Launch(arguments=["--extension", str(file)], files={file: bridge})


SETUP = Setup(
    title="pi",
    program="pi",
    folder=Folder("PI_CODING_AGENT_DIR", ".pi/agent"),
    user_file="extensions/trace-monitor.js",
    project_file=".pi/extensions/trace-monitor.js",
    wiring=Bridge("bridge.js"),
    for_one_run=_as_argument,
    project_note="It loads a project's extensions only once you trust the project (`pi --approve`).",
)
