"""Which call a result answers, in logs that write the two apart."""

from msgspec import Struct, field

from monitor.bounded import remember

BLANKED = "REDACTED"
"""What tools that publish sessions put in place of an id or path that looks like a secret."""
NO_CALL = "a result has no call"

_REPEATS = 8


class OpenCalls(Struct):
    """A call's key is its id. Those whose ids were blanked get keys of their own, and end in order."""

    keys: dict[str, None] = field(default_factory=dict)
    answered: list[str] = field(default_factory=list)
    """The last few, since a result may be written twice."""
    blanked: int = 0

    def begin(self, call_id: str) -> str:
        if BLANKED in call_id:
            self.blanked += 1
            call_id = f"{BLANKED}.{self.blanked}"
        remember(self.keys, call_id, None)
        return call_id

    def find(self, call_id: str) -> str | None:
        if call_id in self.keys or call_id in self.answered:
            return call_id
        blanked = next((key for key in self.keys if key.startswith(BLANKED)), None)
        return blanked or (next(iter(self.keys), None) if BLANKED in call_id else None)

    def end(self, call_id: str) -> str | None:
        """None when the log has shown no such call."""
        if (key := call_id if call_id in self.keys else self.find(call_id)) in self.keys:
            del self.keys[key]
            self.answered = [*self.answered[1 - _REPEATS :], key]
        return key

    def end_turn(self) -> None:
        """A blanked call that was never answered must not take the next turn's result."""
        if self.blanked:
            self.keys = {key: None for key in self.keys if not key.startswith(BLANKED)}
