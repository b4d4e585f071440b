"""Gemini CLI's hooks. It has no way to add them for one run: extra settings files must belong to root."""

from monitor.agents.setup import Folder, HookFile, Json, Setup


def _off_switch(settings: Json) -> str | None:
    match settings.get("hooksConfig"):
        case {"enabled": False}:
            return "hooksConfig.enabled"
        case {"disabled": list(names)} if "trace-monitor" in names:
            return "hooksConfig.disabled"
    return None


SETUP = Setup(
    title="Gemini CLI",
    program="gemini",
    folder=Folder("GEMINI_CLI_HOME", "", below=".gemini"),
    user_file="settings.json",
    project_file=".gemini/settings.json",
    wiring=HookFile(
        events=("BeforeAgent", "AfterTool", "AfterAgent"),
        options={"name": "trace-monitor", "timeout": 3000},
        comments=True,
        off_switch=_off_switch,
    ),
    project_note="It reads a project's hooks only once you trust the folder.",
)
