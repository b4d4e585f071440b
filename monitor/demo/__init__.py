"""A scripted agent goes wrong beside the real sidecar, is nudged, and recovers."""

import tempfile
from pathlib import Path

from monitor.demo.agent import Agent
from monitor.demo.screen import Screen
from monitor.demo.sidecar import running_sidecar
from monitor.demo.story import SCENES, START

INTRODUCTION = (
    "The agent here is scripted: no model, no key. The rest is real. It edits files and runs their tests in "
    "a temporary project, a sidecar tails its log, and it mends its ways only when a nudge arrives."
)


def run_demo(beat: float) -> None:
    """`beat` is the pause between steps, in seconds."""
    screen = Screen(beat)
    screen.heading("trace-monitor demo", INTRODUCTION)
    with tempfile.TemporaryDirectory(prefix="trace-monitor-demo-") as temporary:
        project, logs = Path(temporary, "shop"), Path(temporary, "logs")
        project.mkdir()
        logs.mkdir()
        for name, content in START.items():
            (project / name).write_text(content)
        with running_sidecar(logs, Path(temporary, "state")) as sidecar:
            agent = Agent(project, logs / "demo.jsonl", sidecar, screen)
            for number, (title, scene) in enumerate(SCENES.items(), 1):
                screen.heading(f"{number}/{len(SCENES)}  {title}")
                scene(agent)
            screen.heading("What Prometheus would scrape")
            screen.listing(sidecar.counters("findings", "nudges", "outcomes"))
    screen.heading("Now with your own agent")
    screen.listing(["trace-monitor install claude-code    # or codex", "trace-monitor watch"])
