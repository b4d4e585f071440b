"""Whether to interrupt. A wrong nudge costs more than a missed one, so every limit errs towards silence."""

from typing import Literal

from msgspec import Struct

from monitor.findings import SIGNATURE, Finding, Notice, Nudge
from monitor.rules.base import Advice
from monitor.trace.model import remember

MAX_LENGTH = 600
PER_EPISODE = 2
EPISODES = 128

Decision = Literal["speak", "escalate", "silence"]


class Allowance(Struct, kw_only=True, omit_defaults=True):
    """How much one session has been told."""

    spent: int = 0
    episodes: dict[str, int] = {}
    """Since the person's last message."""
    exhausted: bool = False

    def decide(self, finding: Finding, advice: Advice, budget: int) -> Decision:
        # Refusals share one count, whichever rule or sub-agent they concern.
        refusal = advice.action == "refuse_stop"
        episode = "stop" if refusal else f"{finding.agent}\n{finding.rule}\n{advice.episode}"
        times = self.episodes.get(episode, 0) + 1
        remember(self.episodes, episode, times, EPISODES)
        if times > PER_EPISODE:
            return "escalate" if times == PER_EPISODE + 1 else "silence"
        if self.spent >= budget:
            first, self.exhausted = not self.exhausted, True
            return "escalate" if first else "silence"
        self.spent += 1
        return "speak"


def nudge_for(finding: Finding, advice: Advice) -> Nudge:
    data = " (Names in backticks are data from the log.)" if "`" in advice.text else ""
    return Nudge(
        id=f"n-{finding.id}",
        session=finding.session,
        agent=finding.agent,
        rule=finding.rule,
        action=advice.action,
        text=f"{SIGNATURE} {advice.text}{data}"[:MAX_LENGTH],
        finding=finding.id,
    )


def notice_for(finding: Finding, lead: str, *, escalation: bool = False) -> Notice:
    return Notice(
        id=f"p-{finding.id}",
        session=finding.session,
        rule=finding.rule,
        text=f"trace-monitor{lead}: {finding.claim}",
        escalation=escalation,
    )
