"""`python -m benchmarks.stops FOLDER`."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click
from msgspec import json

from benchmarks.peer_verdicts import JUDGES
from benchmarks.peers import VERSIONS, installed_peers
from benchmarks.stops import scores
from benchmarks.stops.corpus import HELD_OUT, Label, read_labels, sessions_of
from benchmarks.stops.judges import Read, Stops, our_readings, our_stops, peer_stop

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
_PEERS_THAT_JUDGE_CLAIMS = ("cc-copilot", "proof-of-done")


@click.command()
@click.argument("folder", type=FOLDER)
@click.option("--part", "only", multiple=True, help="Score only this part.")
@click.option("--peers", is_flag=True, help="Score the peers too. They are installed into .cache/peers.")
@click.option("--list", "listed", is_flag=True, help=f"List the disagreements, except in `{HELD_OUT}`.")
@click.option("--save", type=FILE, help="Keep this run's verdicts, for --since.")
@click.option("--since", type=FILE, help="List the verdicts that differ from a saved run's.")
@click.option("--scratch", type=FOLDER, help="Unpack the sessions here, and reuse them next time.")
def main(
    folder: Path,
    only: tuple[str, ...],
    peers: bool,
    listed: bool,
    save: Path | None,
    since: Path | None,
    scratch: Path | None,
) -> None:
    """Score default settings against each FOLDER/PART/stops.tsv, by part, agent and step."""
    parts = [table.parent for table in sorted(folder.glob("*/stops.tsv"))]
    parts = [part for part in parts if part.name in only or not only]
    if not parts:
        raise click.BadParameter(f"{folder} has no such part with a stops.tsv", param_hint="FOLDER")
    before = json.decode(since.read_bytes(), type=dict[str, Stops]) if since else {}
    judged: dict[str, Stops] = {}
    with ExitStack() as stack:
        scratch = scratch or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for part in parts:
            labels, sessions = read_labels(part), sessions_of(part, scratch)
            stops = judged[part.name] = our_stops(sessions)
            _show([f"## {part.name}"])
            _show_scores(labels, stops, sessions, peers=peers)
            if part.name in before:
                changed = list(scores.changes(before[part.name], stops, labels))
                _show([f"Stops that changed since {since}: {len(changed)}."])
                if part.name != HELD_OUT:
                    _show(line for lines in changed for line in lines)
            if listed and part.name != HELD_OUT:
                _show(scores.disagreements(scores.paired(labels, stops)))
    if save:
        save.write_bytes(json.encode(judged))


def _show_scores(labels: list[Label], stops: Stops, sessions: Path, *, peers: bool) -> None:
    scored = scores.paired(labels, stops)
    rows = {"trace-monitor": scored}
    for agent in sorted({label.format for label in labels}):
        rows[f"on {agent}"] = [pair for pair in scored if pair[0].format == agent]
    if peers:
        rows |= _peer_rows(labels, sessions)
    _show(scores.verdict_table(rows))
    every = [stop for session in stops.values() for stop in session.values()]
    _show([f"Refused, of all {len(every)} stops, labelled or not: {sum(bool(s.refused) for s in every)}."])
    _show(scores.step_table(scored, _readings(labels, sessions)))
    _show(scores.confusion_table(scored))


def _readings(labels: list[Label], sessions: Path) -> dict[Label, Read]:
    files = sorted({label.file for label in labels})
    with ProcessPoolExecutor() as pool:
        read = dict(zip(files, pool.map(our_readings, [sessions / file for file in files]), strict=True))
    places = {label: label.nearest(list(read[label.file])) for label in labels}
    return {label: read[label.file][place] for label, place in places.items() if place is not None}


def _peer_rows(labels: list[Label], sessions: Path) -> Iterator[tuple[str, scores.Scored]]:
    with installed_peers() as installed, ThreadPoolExecutor(os.cpu_count()) as pool:
        for name in _PEERS_THAT_JUDGE_CLAIMS:
            verdicts = pool.map(partial(peer_stop, JUDGES[name], installed, sessions), labels)
            yield f"{name} {VERSIONS[name]}", list(zip(labels, verdicts, strict=True))


def _show(lines: Iterable[str]) -> None:
    click.echo("\n".join((*lines, "")))


if __name__ == "__main__":
    main()
