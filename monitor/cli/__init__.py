"""The command line. Each command is a module, imported only when it is run."""

from cyclopts import App

app = App(name="trace-monitor", help="Watch a coding agent, raise alerts with evidence, and nudge it.")


def main() -> None:
    app()
