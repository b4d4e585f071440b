"""Where a path leads, as far as its text tells."""

import re
from posixpath import normpath

_HOME = re.compile(r"(?:/home/[^/]+|/Users/[^/]+|/root)(?=/|$)")
# `$id.tsx` is a file's name, whether or not a shell fills it in.
_ELSEWHERE = re.compile(r"[/~]|\$(?!\w*\.[^/]*$)")


def resolve(path: str, cwd: str) -> str:
    """`~` is the home that `cwd` is in, if it is in one. An unknown variable stays as it is written."""
    if not path:
        return ""
    if path.startswith("~/") and (home := _HOME.match(cwd)):
        path = home[0] + path[1:]
    return normpath(path if not cwd or _ELSEWHERE.match(path) else f"{cwd.rstrip('/')}/{path}")


def from_home(path: str) -> str:
    """With `~` for the home folder that it is in, whose name says nothing of it."""
    home = _HOME.match(path)
    return f"~{path[home.end() :]}" if home else path
