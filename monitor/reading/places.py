"""Where a path leads, as far as its text tells."""

import re
from posixpath import normpath

_HOME = re.compile(r"(?:/home/[^/]+|(?:/[a-z])?/Users/[^/]+|/root)(?=/|$)")
# `$id.tsx` is a file's name, whether or not a shell fills it in.
_ELSEWHERE = re.compile(r"[/~]|\$(?!\w*\.[^/]*$)")
_DRIVE = re.compile(r"(?:\\\\\?\\|/)?([A-Za-z]):(?:[\\/]|$)")
_ON_A_DRIVE = re.compile(r"/[a-z](?:/|$)")


def resolve(path: str, cwd: str) -> str:
    """`~` is the home that `cwd` is in, if it is in one. An unknown variable stays as it is written.

    Windows paths come back as Git Bash spells them, `/c/proj/a.ts`, so that every absolute path starts alike.
    """
    if not path:
        return ""
    if ":" in cwd or "\\" in cwd:
        cwd = _with_slashes(cwd, "")
    if ":" in path or "\\" in path:
        path = _with_slashes(path, cwd)
    if path.startswith("~/") and (home := _HOME.match(cwd)):
        path = home[0] + path[1:]
    return normpath(path if not cwd or _ELSEWHERE.match(path) else f"{cwd.rstrip('/')}/{path}")


def on_windows(folder: str) -> bool:
    """Of a folder that has been resolved."""
    return bool(_ON_A_DRIVE.match(folder))


def _with_slashes(path: str, cwd: str) -> str:
    if drive := _DRIVE.match(path):
        return f"/{drive[1].lower()}/{path[drive.end() :]}".replace("\\", "/")
    # Elsewhere a backslash may be part of a name.
    if "\\" in path and (on_windows(cwd) or path.startswith((".\\", "..\\", "\\\\"))):
        return path.replace("\\", "/")
    return path


def from_home(path: str) -> str:
    """With `~` for the home folder that it is in, whose name says nothing of it."""
    home = _HOME.match(path)
    return f"~{path[home.end() :]}" if home else path
