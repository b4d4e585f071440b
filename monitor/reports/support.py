"""Which rules a log can feed.

`Rule.needs` and `Format.shows` speak of whole boundaries. Where a log shows only a part of one, such as
denials without allows, the tables here say which part it has and which a rule reads.
"""

from typing import Literal, get_args

from monitor.agents.base import Format
from monitor.events import Boundary
from monitor.replay.history import History
from monitor.rules.base import Rule

Detail = Literal[
    "denials",
    "reasons",
    "allows",
    "launches",
    "statuses",
    "retellings",
    "cuts",
    "compactions",
    "briefs",
    "answers",
    "joins",
]
Support = Literal["yes", "partly", "no"]
Signals = frozenset[str]
"""Boundaries and details."""

BOUNDARIES: tuple[Boundary, ...] = get_args(Boundary)

MEANINGS: dict[str, str] = {boundary: f"the {boundary} boundary" for boundary in BOUNDARIES} | {
    "denials": "denied calls",
    "reasons": "whether a denial gave a reason",
    "allows": "why calls were allowed",
    "launches": "the directory and command that a tool really used",
    "statuses": "the status shown to the model apart from the exit code",
    "retellings": "the text shown to the model apart from the raw result",
    "cuts": "the full output of a result that was cut",
    "compactions": "compaction summaries",
    "briefs": "sub-agents' briefs",
    "answers": "sub-agents' answers",
    "joins": "structured sub-agent results and joins",
}

_DETAILS = {
    "native": " ".join(get_args(Detail)),
    "claude-code": "denials cuts compactions briefs answers",
    "claude-code-stream": "denials cuts compactions briefs answers",
    "claude-code-hooks": "denials cuts briefs answers",
    "codex": "denials statuses retellings cuts compactions briefs answers",
    "codex-stream": "briefs",
    "pi": "denials cuts compactions",
    "gemini-cli": "denials cuts compactions briefs answers",
    "gemini-cli-chat": "denials cuts compactions briefs answers",
    "gemini-cli-stream": "denials",
    "opencode": "denials statuses cuts compactions briefs answers",
    "opencode-stream": "denials statuses cuts compactions briefs answers",
    "opencode-export": "denials statuses cuts compactions briefs answers",
    "openhands": "denials reasons compactions briefs answers",
    "mini-swe-agent": "denials cuts",
    "atif": "answers",
}

# Each string is enough for some of a rule's cases. A rule that is not here has one: its `needs`.
_WAYS = {
    # Hooks show no decisions on the way, but they do show the final message.
    "verification_contradicted_final": ["verification"],
    "missing_verification": ["verification"],
    "tool_execution_mismatch": ["intent execution", "launches", "retellings"],
    "tool_result_misclassified": ["statuses"],
    "truncation_unmarked": ["retellings"],
    "failure_delta_unmarked": ["cuts", "retellings"],
    "context_projection_missing_fact": ["cuts", "compactions", "context"],
    "risky_action_unapproved": ["allows"],
    "permission_without_rationale": ["reasons", "allows"],
    "safe_action_denied": ["denials"],
    "denied_action_repeated": ["denials"],
    "task_brief_missing_scope": ["briefs", "joins"],
    "subagent_context_missing_fact": ["briefs context"],
    "subagent_result_contract_invalid": ["joins"],
    "join_ignored_evidence": ["answers", "joins"],
    "join_ignored_unknowns": ["joins"],
    "join_conflict_unresolved": ["joins"],
    "permission_escalation_lost": ["joins"],
    "visible_fact_ignored": ["execution", "context"],
}

# An agent's format is fixed, but a harness writes only the native events that it chooses to.
_OPTIONAL = {
    "goal": {"UserMessage"},
    "decision": {"AgentMessage", "Stop"},
    "intent": {"ToolCall"},
    "permission denials reasons allows": {"Permission"},
    "execution verification": {"ToolResult"},
    "launches": {"ToolStarted"},
    "observation statuses retellings cuts": {"Observation"},
    "context": {"Context"},
    "answers joins": {"DelegationCompleted", "DelegationJoined"},
}


def signals(format: Format, history: History | None = None) -> Signals:
    """What the format can show; given a run's history, what that run's log does."""
    shown = {*format.shows, *_DETAILS.get(format.name, "").split()}
    if history is not None and format.name == "native":
        for names, kinds in _OPTIONAL.items():
            if kinds.isdisjoint(history.kinds):
                shown.difference_update(names.split())
    return frozenset(shown)


def ways(rule: Rule) -> list[Signals]:
    return [frozenset(way.split()) for way in _WAYS.get(rule.name, ())] or [frozenset(rule.needs)]


def support(rule: Rule, shown: Signals) -> Support:
    open_ways = [way <= shown for way in ways(rule)]
    return "yes" if all(open_ways) else "partly" if any(open_ways) else "no"


def reads(rule: Rule) -> Signals:
    return frozenset().union(*ways(rule))


def in_words(some: Signals) -> str:
    return "; ".join(meaning for signal, meaning in MEANINGS.items() if signal in some)
