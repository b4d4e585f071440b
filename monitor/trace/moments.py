"""What an event turned out to mean. Rules are asked at these moments, which are never stored."""

from collections.abc import Sequence

from msgspec import Struct

from monitor.events import Observation
from monitor.trace.model import Action, Run, Streak, Weakened
from monitor.trace.outcome import Verdict


class Moment(Struct, gc=False):
    key: str
    """The same in every view of the event. A finding's id is made from it."""


class Cycle(Struct, gc=False):
    """Calls that keep giving the results they gave before."""

    actions: Sequence[Action]
    """The latest round."""
    first: Action
    rounds: int
    limit: int
    unbroken: bool
    """Nothing else was done between the rounds."""


class Asked(Moment):
    """The person spoke."""


class Said(Moment):
    agent: str
    ref: str
    text: str


class Ended(Moment):
    action: Action
    runs: Sequence[Run] = ()
    streak: Streak | None = None
    cycle: Cycle | None = None
    weakened: Weakened | None = None
    ignored: Run | None = None
    """A masked failure that this call shipped regardless."""


class Shown(Moment):
    action: Action
    observation: Observation
    streak: Streak | None


class Stopped(Moment):
    agent: str
    ref: str
    verdict: Verdict
