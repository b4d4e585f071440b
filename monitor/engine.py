"""Events in, findings and nudges out.

Invariants:
- It touches no file, socket or clock. The edge passes the time in.
- Findings depend only on the events and their order. The time decides only whether to nudge.
- A rule that raises is counted and skipped; the other rules and the trace go on.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct, field, msgpack

from monitor.events import Event, Opened
from monitor.findings import Finding, Notice, Nudge, Outcome
from monitor.nudges.outbox import Delivery, Outbox, Parcel
from monitor.nudges.policy import Allowance, notice_for, nudge_for
from monitor.reading.digests import digest
from monitor.reading.secrets import excerpt
from monitor.rules import RULES
from monitor.rules.base import Advice, Alert, Rule
from monitor.settings import Detection, Nudging
from monitor.trace.model import Trace, remember
from monitor.trace.moments import Asked, Ended, Moment, Stopped
from monitor.trace.projector import Projector

FRESH_SECONDS = 120
RAISED = 512
LINKS = 20_000
ABOUT_A_FAILURE = ("repeated_failure", "failure_delta_unmarked", "masked_exit_code")


class Session(Struct, kw_only=True):
    trace: Trace
    allowance: Allowance = field(default_factory=Allowance)
    outbox: Outbox = field(default_factory=Outbox)
    raised: dict[str, None] = {}
    """The ids of recent findings."""
    culprits: dict[str, str] = {}
    """For the keys of moments that raised a finding, the record's `uid` once a view has given it."""


class Fault(Struct, gc=False):
    """Our own code raised. `part` is a rule's name, or `trace`."""

    part: str
    ref: str
    error: Exception


class Output(Struct, kw_only=True, gc=False):
    findings: list[Finding] = []
    nudges: list[Nudge] = []
    shadowed: list[Nudge] = []
    escalations: list[Notice] = []
    outcomes: list[Outcome] = []
    touched: set[str] = set()
    faults: list[Fault] = []


class Engine:
    def __init__(
        self,
        detection: Detection = Detection(),  # noqa: B008 - frozen
        nudging: Nudging = Nudging(),  # noqa: B008 - frozen
        recall: Callable[[str], bytes | None] = lambda _: None,
    ) -> None:
        self.sessions: dict[str, Session] = {}
        """Least recently used first."""
        self._nudging = nudging
        self._recall = recall
        self._projector = Projector(detection)
        self._roots: dict[str, str] = {}
        self._owners: dict[str, str] = {}
        self._rules: dict[type[Moment], list[tuple[Rule, Callable[[Trace, Any], Alert | None]]]]
        self._rules = defaultdict(list)
        for rule in RULES.values():
            for moment, check in rule.on.items():
                self._rules[moment].append((rule, check))

    def feed(self, events: Iterable[Event], now: float | None = None, arrived: float | None = None) -> Output:
        """Without `now` this is a replay, in which every event counts as fresh."""
        out = Output()
        name, session = None, None
        for event in events:
            if event.session != name or session is None:
                name = event.session
                session = self._session(self._roots.get(name, name))
                out.touched.add(session.trace.session)
            if type(event) is Opened and event.agent:
                remember(self._roots, event.agent, session.trace.session, LINKS)
            try:
                moment = self._projector.apply(session.trace, event)
            except Exception as error:
                out.faults.append(Fault("trace", event.ref, error))
                continue
            if moment is not None:
                self._judge(session, event, moment, now, arrived, out)
            elif event.uid and session.culprits.get(event.key) == "":
                self._own(session, event.key, event.uid)
        return out

    def take(
        self, session: str, agent: str | None = None, *, now: float, advise: bool = True, refuse: bool = True
    ) -> Delivery:
        root = self._roots.get(session, session)
        known = self.find(root)
        if known is None or not known.outbox.parcels:
            return Delivery()
        if root != session and not agent:
            agent = session
        return known.outbox.take(agent, now - self._nudging.expire_seconds, advise=advise, refuse=refuse)

    def outcome(self, session: str) -> Outcome:
        known = self.find(session)
        return known.trace.outcome if known else "unclaimed"

    def snapshot(self, session: str) -> bytes:
        return msgpack.encode(self.sessions[session])

    def forget(self, session: str) -> None:
        self.sessions.pop(session, None)

    def find(self, name: str) -> Session | None:
        """The session if it is known, recalled from its snapshot if need be."""
        session = self.sessions.get(name)
        if session is None and (snapshot := self._recall(name)) is not None:
            session = self.sessions[name] = msgpack.decode(snapshot, type=Session)
            for agent in filter(None, session.trace.lanes):
                remember(self._roots, agent, name, LINKS)
            for uid in filter(None, session.culprits.values()):
                remember(self._owners, uid, name, LINKS)
        return session

    def _session(self, name: str) -> Session:
        session = self.find(name) or Session(trace=Trace(session=name))
        self.sessions.pop(name, None)
        self.sessions[name] = session
        return session

    def _own(self, session: Session, key: str, uid: str) -> None:
        remember(session.culprits, key, uid, RAISED)
        if uid:
            remember(self._owners, uid, session.trace.session, LINKS)

    def _judge(
        self,
        session: Session,
        event: Event,
        moment: Moment,
        now: float | None,
        arrived: float | None,
        out: Output,
    ) -> None:
        trace = session.trace
        _overtake(session, event, moment)
        if self._owners.get(event.uid, trace.session) != trace.session:
            return  # A fork's copy of a record that has been reported already.
        if type(moment) is Stopped and not event.agent:
            out.outcomes.append(moment.verdict.outcome)
        may_speak = now is None or now - (event.time or arrived or now) < FRESH_SECONDS
        for rule, check in self._rules[type(moment)]:
            try:
                alert = check(trace, moment)
            except Exception as error:
                out.faults.append(Fault(rule.name, event.ref, error))
                continue
            if alert is None:
                continue
            finding = _finding(trace, event.agent, rule, alert, moment)
            if finding.id in session.raised:
                continue
            remember(session.raised, finding.id, None, RAISED)
            self._own(session, moment.key, event.uid)
            out.findings.append(finding)
            if may_speak and finding.confidence != "low":
                may_speak = not self._respond(session, finding, alert, now or 0, out)

    def _respond(self, session: Session, finding: Finding, alert: Alert, now: float, out: Output) -> bool:
        """Return whether the agent was nudged."""
        mode = self._nudging.rules.get(finding.rule, self._nudging.mode)
        if mode == "off":
            return False
        advice: Advice | None = alert.advice
        decision = session.allowance.decide(finding, advice, self._nudging.session_budget) if advice else None
        if advice and decision == "speak":
            nudge = nudge_for(finding, advice)
            if mode == "shadow":
                out.shadowed.append(nudge)
                return False
            lead = " nudged the agent" if nudge.action == "advise" else " sent the agent back"
            session.outbox.withdraw(finding.agent, (finding.rule,))
            session.outbox.put(Parcel(finding.agent, now, notice_for(finding, lead), nudge))
            out.nudges.append(nudge)
            return True
        if mode == "nudge" and decision == "escalate":
            notice = notice_for(finding, " has stopped nudging, and this needs you", escalation=True)
            session.outbox.put(Parcel(finding.agent, now, notice))
            out.escalations.append(notice)
        elif mode == "nudge" and alert.tell_person:
            session.outbox.put(Parcel(finding.agent, now, notice_for(finding, "")))
        return False


def _overtake(session: Session, event: Event, moment: Moment) -> None:
    """Drop what waits to be said if the session has moved past it."""
    if type(moment) is Asked:
        session.allowance.episodes.clear()
        session.outbox.parcels.clear()
    elif session.outbox.parcels and type(moment) in (Ended, Stopped):
        passed = type(moment) is Ended and any(run.status == "passed" for run in moment.runs)
        session.outbox.withdraw(event.agent, ABOUT_A_FAILURE if passed else (), "refuse_stop")


def _finding(trace: Trace, agent: str, rule: Rule, alert: Alert, moment: Moment) -> Finding:
    identity = "\n".join((trace.session, agent, rule.name, alert.key or moment.key))
    unseen = sorted(rule.needs - trace.shows) if trace.shows else []
    return Finding(
        id=f"{digest(identity):016x}",
        session=trace.session,
        agent=agent,
        rule=rule.name,
        category=alert.category or rule.category,
        claim=excerpt(alert.claim, 400),
        confidence=alert.confidence,
        evidence=tuple(alert.evidence),
        impact=rule.impact,
        suggested_fix_area=rule.fix,
        unknowns=(*alert.unknowns, *(f"This log does not show the {name} boundary." for name in unseen)),
        step=trace.step,
    )
