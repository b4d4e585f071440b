"""opencode's plugin."""

import json
from collections.abc import Mapping
from pathlib import PurePath

from monitor.agents.setup import Bridge, Folder, Launch, Setup

_EXTRA_CONFIG = "OPENCODE_CONFIG_CONTENT"


def _as_extra_config(bridge: str, folder: PurePath, environment: Mapping[str, str]) -> Launch:
    file = folder / "trace-monitor.js"
    config = json.loads(environment.get(_EXTRA_CONFIG) or "{}")
    if not isinstance(config, dict):
        raise ValueError(f"{_EXTRA_CONFIG} is not a JSON object")
    config["plugin"] = [*config.get("plugin", ()), file.as_uri()]
    return Launch(environment={_EXTRA_CONFIG: json.dumps(config)}, files={file: bridge})


SETUP = Setup(
    title="opencode",
    program="opencode",
    folder=Folder("XDG_CONFIG_HOME", ".config", "opencode"),
    user_file="plugins/trace-monitor.js",
    project_file=".opencode/plugins/trace-monitor.js",
    wiring=Bridge("bridge.js"),
    for_one_run=_as_extra_config,
)
