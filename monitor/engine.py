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

from monitor.bounded import remember
from monitor.events import Event, NudgeSeen, Opened, Stop
from monitor.findings import Finding, JudgedStop, Outcome
from monitor.nudges.dialogue import Dialogue
from monitor.nudges.outbox import Delivery
from monitor.nudges.responder import Responder, Responses
from monitor.reading.digests import digest
from monitor.reading.secrets import excerpt
from monitor.rules import RULES
from monitor.rules.base import Alert, Rule
from monitor.settings import Detection, Nudging
from monitor.signals import MEANINGS, in_order
from monitor.trace.model import Trace
from monitor.trace.moments import Ended, Moment, Ruled, Shown, Stopped, Strayed
from monitor.trace.projector import projections

FRESH_SECONDS = 120
RAISED = 512
LINKS = 20_000


class Session(Struct, kw_only=True):
    trace: Trace
    responder: Responder = field(default_factory=Responder)
    dialogue: Dialogue = field(default_factory=Dialogue)
    """Kept only live, for the person who is watching."""
    raised: dict[str, None] = {}
    """The ids of recent findings."""
    culprits: dict[str, str] = {}
    """For the keys of moments that raised a finding, the record's `uid` once a view has given it."""


class Fault(Struct, gc=False):
    """Our own code raised. `part` is a rule's name, or `trace`."""

    part: str
    ref: str
    error: Exception


class Output(Responses, kw_only=True, gc=False):
    findings: list[Finding] = field(default_factory=list)
    stops: list[JudgedStop] = field(default_factory=list)
    touched: set[str] = field(default_factory=set)
    faults: list[Fault] = field(default_factory=list)

    @property
    def outcomes(self) -> list[Outcome]:
        return [stop.outcome for stop in self.stops]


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
        self._projections = projections(detection)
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
            elif type(event) is NudgeSeen:
                session.responder.confirm(event, out)
            project = self._projections.get(type(event))
            try:
                moment = project(session.trace, event) if project else None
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
        if known is None or not known.responder.outbox.parcels:
            return Delivery()
        if root != session and not agent:
            agent = session
        return known.responder.take(agent, now, advise=advise, refuse=refuse)

    def advise(self, session: str, text: str, now: float) -> Output:
        """Queue a person's own note for the main agent."""
        out, known = Output(touched={session}), self._session(session)
        known.responder.advise(session, text, now, out)
        known.dialogue.note_advisory(known.trace, out.nudges[0], now)
        return out

    def mute(self, session: str, rule: str, *, muted: bool = True) -> Output:
        """A muted rule still raises findings, but says nothing to the agent or in its interface."""
        out = Output(touched={session})
        self._session(session).responder.mute(rule, out, muted=muted)
        return out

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
        line = session.dialogue.note(trace, moment, min(event.time or arrived or now, now)) if now else None
        cut_off = type(event) is Stop and event.cut_off
        session.responder.follow(trace, event.agent, moment, out, cut_off=cut_off)
        if self._owners.get(event.uid, trace.session) != trace.session:
            return  # A fork's copy of a record that has been reported already.
        nudged = len(out.nudges)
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
            if line:
                line.raised += (finding.id,)
            if finding.confidence != "low":
                _mark(trace, moment, finding)
            session.responder.recur(finding, alert, out)
            if may_speak:
                may_speak = not session.responder.respond(finding, alert, self._nudging, now or 0, out)
        if type(moment) is Stopped and not event.agent:
            verdict, refused = moment.verdict, len(out.nudges) > nudged
            out.stops.append(
                JudgedStop(
                    ref=event.ref,
                    time=event.time,
                    outcome=verdict.outcome,
                    refused=refused,
                    reason=verdict.reason,
                )
            )


def _mark(trace: Trace, moment: Moment, finding: Finding) -> None:
    """Later rules need to know which boundaries have broken already, so as not to blame the next one."""
    if finding.category not in trace.turn.broken:
        trace.turn.broken += (finding.category,)
    if isinstance(moment, Ruled | Strayed | Ended | Shown):
        moment.action.alerts += (finding.rule,)


def _finding(trace: Trace, agent: str, rule: Rule, alert: Alert, moment: Moment) -> Finding:
    identity = "\n".join((trace.session, agent, rule.name, alert.key or moment.key))
    unseen = in_order(rule.reads - trace.shows) if trace.shows else []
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
        unknowns=(*alert.unknowns, *(f"This log does not show {MEANINGS[each]}." for each in unseen)),
        step=trace.step,
    )
