"""What waits to be handed out. Each item leaves once, or not at all if it has gone stale."""

from msgspec import Struct

from monitor.bounded import append
from monitor.findings import Notice, Nudge
from monitor.nudges.fates import Fate

WAITING = 16


class Parcel(Struct, gc=False):
    agent: str
    expires: float
    notice: Notice
    nudge: Nudge | None = None


class Delivery(Struct, gc=False):
    nudges: list[Nudge] = []
    notices: list[Notice] = []
    fates: list[Fate] = []


class Outbox(Struct, omit_defaults=True):
    parcels: list[Parcel] = []

    def put(self, parcel: Parcel) -> None:
        append(self.parcels, parcel, WAITING)

    def withdraw(self, agent: str | None, rules: tuple[str, ...] = (), action: str = "") -> None:
        """Drop the agent's nudges by these rules or with this action, which events have overtaken."""
        self.parcels = [
            parcel
            for parcel in self.parcels
            if agent not in (None, parcel.agent)
            or parcel.nudge is None
            or not (parcel.nudge.rule in rules or parcel.nudge.action == action)
        ]

    def retract(self, finding: str) -> None:
        self.parcels = [parcel for parcel in self.parcels if parcel.notice.finding != finding]

    def take(self, agent: str | None, now: float, *, advise: bool, refuse: bool) -> Delivery:
        delivery, kept = Delivery(), []
        for parcel in self.parcels:
            if parcel.expires < now:
                continue
            nudge = parcel.nudge
            fits = (advise or refuse) if nudge is None else advise if nudge.action == "advise" else refuse
            if not fits or agent not in (None, parcel.agent):
                kept.append(parcel)
                continue
            delivery.notices.append(parcel.notice)
            if nudge is not None:
                delivery.nudges.append(nudge)
        self.parcels = kept
        return delivery
