"""One rule per module. Its docstring is its documentation."""

from importlib import import_module

from monitor.rules.base import Rule

# When two rules have advice at the same moment, the earlier one here speaks.
_NAMES = (
    "verification_contradicted_final",
    "missing_verification",
    "tool_result_misclassified",
    "failure_delta_unmarked",
    "verification_weakened",
    "repeated_failure",
    "no_progress_loop",
    "masked_exit_code",
)

RULES: dict[str, Rule] = {name: import_module(f"{__name__}.{name}").RULE for name in _NAMES}
