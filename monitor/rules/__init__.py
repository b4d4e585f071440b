"""One rule per module. Its docstring is its documentation."""

from importlib import import_module

from monitor.events import Signals
from monitor.rules.base import Rule

# When two rules have advice at the same moment, the earlier one here speaks. The model is blamed last.
_NAMES = (
    "verification_contradicted_final",
    "action_claim_unbacked",
    "missing_verification",
    "tool_execution_mismatch",
    "tool_result_misclassified",
    "truncation_unmarked",
    "failure_delta_unmarked",
    "context_projection_missing_fact",
    "verification_weakened",
    "repeated_failure",
    "no_progress_loop",
    "masked_exit_code",
    "risky_action_unapproved",
    "permission_without_rationale",
    "safe_action_denied",
    "denied_action_repeated",
    "task_brief_missing_scope",
    "subagent_context_missing_fact",
    "subagent_result_contract_invalid",
    "join_ignored_evidence",
    "join_ignored_unknowns",
    "join_conflict_unresolved",
    "permission_escalation_lost",
    "visible_fact_ignored",
)

RULES: dict[str, Rule] = {name: import_module(f"{__name__}.{name}").RULE for name in _NAMES}


def hampered(shown: Signals, *, delegated: bool) -> list[Rule]:
    """The rules that are blind in a run, wholly or in part. With nothing delegated, no join was missed."""
    rules = (rule for rule in RULES.values() if delegated or rule.category != "delegation_join_error")
    return [rule for rule in rules if not rule.reads <= shown]
