"""Turn an alert into a nudge, a word to the person, or silence."""

from msgspec import Struct, field

from monitor.findings import Finding, Notice, Nudge
from monitor.nudges.outbox import Outbox, Parcel
from monitor.nudges.policy import Allowance, notice_for, nudge_for
from monitor.rules.base import Alert
from monitor.settings import Nudging
from monitor.trace.moments import Asked, Ended, Moment, Stopped

ABOUT_A_FAILURE = ("repeated_failure", "failure_delta_unmarked", "masked_exit_code")


class Responses(Struct, kw_only=True, gc=False):
    nudges: list[Nudge] = []
    """Raised, and now waiting to be taken."""
    shadowed: list[Nudge] = []
    escalations: list[Notice] = []


class Responder(Struct, kw_only=True):
    """One session's side of the conversation."""

    allowance: Allowance = field(default_factory=Allowance)
    outbox: Outbox = field(default_factory=Outbox)

    def follow(self, agent: str, moment: Moment) -> None:
        """Drop what waits to be said if the session has moved past it."""
        if type(moment) is Asked:
            self.allowance.episodes.clear()
            self.outbox.parcels.clear()
        elif self.outbox.parcels and type(moment) in (Ended, Stopped):
            passed = type(moment) is Ended and any(run.status == "passed" for run in moment.runs)
            self.outbox.withdraw(agent, ABOUT_A_FAILURE if passed else (), "refuse_stop")

    def respond(self, finding: Finding, alert: Alert, nudging: Nudging, now: float, out: Responses) -> bool:
        """Return whether the agent was nudged."""
        mode = nudging.rules.get(finding.rule, nudging.mode)
        if mode == "off" or finding.confidence == "low":
            return False
        advice = alert.advice
        decision = self.allowance.decide(finding, advice, nudging.session_budget) if advice else None
        if mode == "shadow":
            if advice and decision == "speak":
                out.shadowed.append(nudge_for(finding, advice))
        elif advice and decision == "speak":
            nudge = nudge_for(finding, advice)
            lead = " nudged the agent" if nudge.action == "advise" else " sent the agent back"
            self.outbox.withdraw(finding.agent, (finding.rule,))
            self.outbox.put(Parcel(finding.agent, now, notice_for(finding, lead), nudge))
            out.nudges.append(nudge)
            return True
        elif decision == "escalate":
            notice = notice_for(finding, " has stopped nudging, and this needs you", escalation=True)
            self.outbox.put(Parcel(finding.agent, now, notice))
            out.escalations.append(notice)
        elif alert.tell_person:
            self.outbox.put(Parcel(finding.agent, now, notice_for(finding, "")))
        return False
