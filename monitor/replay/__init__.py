"""The engine over finished logs. Each input is judged alone, with its sub-agents."""

from monitor.replay.inputs import is_folder, replay_paths
from monitor.replay.runs import Replayed, Run

__all__ = ["Replayed", "Run", "is_folder", "replay_paths"]
