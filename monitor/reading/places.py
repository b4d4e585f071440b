"""Where a path leads, as far as its text tells."""

import re
from posixpath import normpath

_HOME = re.compile(r"(?:/home/[^/]+|/Users/[^/]+|/root)(?=/|$)")


def resolve(path: str, cwd: str) -> str:
    """`~` is the home that `cwd` is in, if it is in one. An unknown variable stays as it is written."""
    if not path:
        return ""
    if path.startswith("~/") and (home := _HOME.match(cwd)):
        path = home[0] + path[1:]
    return normpath(path if not cwd or path[0] in "/~$" else f"{cwd.rstrip('/')}/{path}")
