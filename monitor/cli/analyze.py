"""`analyze`: the engine over finished logs."""

from pathlib import Path

import click

from monitor.cli.options import config_option
from monitor.config import load_config


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per run.")
@config_option
def analyze(paths: tuple[str, ...], as_json: bool, config_file: Path | None) -> None:
    """Judge finished logs: files, folders, or - for stdin."""
    from monitor.replay import replay_all  # Heavy imports go here, so that --help stays quick.

    replay_all(paths, load_config(config_file))
