"""Showing the person which of their files a command changes."""

import os
from pathlib import Path

import click

from monitor.config import load_config
from monitor.install.draft import Draft
from monitor.paths import default_state_dir
from monitor.reading.secrets import redact
from monitor.reports.terminal import plain

dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes and make none.")


def _state_dir(_context: click.Context, _option: click.Parameter, given: str | None) -> Path:
    """The folder that `watch` would choose."""
    own_config = os.environ.get("TRACE_MONITOR_CONFIG")
    chosen = given or load_config(Path(own_config) if own_config else None).watch.state_dir
    return Path(chosen).expanduser().absolute() if chosen else default_state_dir()


state_dir_option = click.option(
    "--state-dir", metavar="DIR", callback=_state_dir, help="The sidecar's, if it is given one."
)


def say(line: str, *, err: bool = False) -> None:
    click.echo(plain(line), err=err)


def show_changes(draft: Draft, in_full: bool) -> None:
    if not draft.changes:
        say("  nothing to change")
    for path, text in draft.changes.items():
        say(f"  {'remove' if text is None else 'create' if draft.original(path) is None else 'edit'} {path}")
    for path in draft.changes if in_full else ():
        for line in draft.diff(path):
            say(redact(line))  # Settings files hold keys.
