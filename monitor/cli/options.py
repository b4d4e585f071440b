"""Options that several commands share."""

from pathlib import Path

import click

config_option = click.option(
    "--config",
    "config_file",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    envvar="TRACE_MONITOR_CONFIG",
    help="Settings in TOML. Without it: your own config file, if you have one.",
)
