"""Judging a stop, in three steps.

1. `evidence` says what the trace shows of each kind of check, and of the work. It reads no prose.
2. `monitor.reading.claims` says what the last words assert. It sees no trace.
3. `table` joins the two, subject by subject, and the worst row wins.

`refusal` then decides whether a false or unchecked claim is worth sending the agent back for.
"""

from monitor.rules.stops.table import judge

__all__ = ["judge"]
