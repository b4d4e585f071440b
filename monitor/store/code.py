"""Tell this code from any other, so that it never trusts a cache that other code wrote."""

import os
from functools import cache
from pathlib import Path

from xxhash import xxh3_64

PACKAGE = Path(__file__).parent.parent


@cache
def fingerprint(package: Path = PACKAGE) -> str:
    """Of every source and data file, by content: a version number would have to be remembered."""
    digest = xxh3_64()
    for folder, below, names in os.walk(package):
        below[:] = sorted(name for name in below if name != "__pycache__")
        for name in sorted(names):
            if not name.startswith("."):  # Such as an editor's lock, which may lead nowhere.
                digest.update(os.fsencode(name) + b"\0")
                digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()
