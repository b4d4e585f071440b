"""Which checkout and which package a path is in, as far as its text tells."""

import re
from functools import lru_cache

_WORKTREE = re.compile(r".*/(?:[\w.-]*worktrees|\.trees|\.wt)/[^/]+")


def is_below(path: str, folder: str) -> bool:
    """A folder is below itself."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def worktree_of(path: str, project: str) -> str:
    """The worktree that it is in, unless that is the project's own."""
    found = _WORKTREE.match(path) if "trees/" in path or "/.wt/" in path else None
    return found[0] if found and not is_below(project, found[0]) else ""


@lru_cache(maxsize=1024)
def tree_of(path: str, project: str) -> str:
    """The project's folder, a worktree, or the folder that holds a path outside both."""
    if worktree := worktree_of(path, project):
        return worktree
    if not project or path[:1] != "/" or is_below(path, project):
        return project
    parts, home = path.split("/"), project.split("/")
    shared = next(
        (at for at, (one, other) in enumerate(zip(parts, home, strict=False)) if one != other), None
    )
    # A folder above the project may be the repository's root.
    return project if shared is None else "/".join(parts[: shared + 1])
