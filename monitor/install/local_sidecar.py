"""Asking a sidecar on this machine what it knows, without disturbing it."""

import socket
import sqlite3
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from monitor.store import FILE_NAME


def get(socket_file: Path, route: str, seconds: float = 1) -> tuple[int, str] | None:
    """The status and body, or None if nothing answers in time."""
    with closing(HTTPConnection("localhost")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.settimeout(seconds)
        try:
            connection.sock.connect(str(socket_file))
            connection.request("GET", route)
            response = connection.getresponse()
            return response.status, response.read().decode(errors="replace")
        except (OSError, HTTPException):
            return None


def stored(state_dir: Path, query: str) -> list[Any]:
    """No rows if there is no store to read."""
    try:
        with closing(sqlite3.connect(f"{(state_dir / FILE_NAME).as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(query).fetchall()
    except sqlite3.Error:
        return []
