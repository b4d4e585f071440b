"""Which names are the project's own: its modules and its programs."""

import posixpath
import re
from collections.abc import Iterator

from monitor.bounded import remember
from monitor.reading.banners import programs_built
from monitor.reading.edits import language_of
from monitor.trace.model import Action, Trace

_MOST_PROGRAMS = 32
_OUTPUT_FILE = re.compile(r" (?:-o|--outfile)[ =](?:\S*/)?([\w-]+)(?:\s|$)")


def names_project(trace: Trace, name: str) -> bool:
    """Whether a module of this name is in a file that the agent has read or changed."""
    parts = (f"/{name}/", f"/{name}.")
    return any(part in f"/{path}" for path in _paths(trace) for part in parts)


def is_own_program(trace: Trace, name: str) -> bool:
    """Whether it was built here, or is named after the project or a folder or source file of it."""
    spellings = {name, name.replace("-", "_")}
    if name in trace.programs or posixpath.basename(trace.cwd) in spellings:
        return True
    for path in _paths(trace):
        *folders, file = path.removeprefix(trace.cwd).split("/")
        if (path.startswith(trace.cwd) or path[:1] != "/") and (
            not spellings.isdisjoint(folders)
            or file == name
            or (file.partition(".")[0] in spellings and language_of(file))
        ):
            return True
    return False


def note_programs(trace: Trace, action: Action, output: str) -> None:
    builds = [check.label for check in action.plan.checks if check.kind == "build"]
    if (builds or action.plan.installs) and action.status != "failed":
        for name in (*programs_built(output), *_OUTPUT_FILE.findall("\n".join(builds))):
            remember(trace.programs, name, None, _MOST_PROGRAMS)


def _paths(trace: Trace) -> Iterator[str]:
    paths = (*trace.edits, *(path for action in trace.actions.values() for path in action.plan.reads))
    return (path for path in paths if "-packages/" not in path and "/node_modules/" not in path)
