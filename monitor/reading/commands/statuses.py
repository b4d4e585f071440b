"""Whose failure reaches the exit code.

A status is a set of effects, held as bits by their position: those whose failure would make it non-zero.
"""

import re

from msgspec import Struct
from msgspec.structs import replace

from monitor.reading.commands.model import Check, Effect

ANSWER = 1
"""The bit of `grep`, `diff` and the like, whose 1 is no failure."""

_REFERENCE = re.compile(r"\$\{?(\?|\w+)(?:\[(\d{1,3})\])?")
_TRUE_ON_FAILURE = re.compile(r"(?:-ne|-gt|!=|>) *[\"']?0|(?:-eq|-ge|==?) *[\"']?[1-9]")


class Statuses(Struct, gc=False):
    effects: list[Effect]
    last: int = 0
    """`$?`."""
    stages: tuple[int, ...] = ()
    """`PIPESTATUS`."""
    inverse: int = 0
    """Those whose failure makes the last command succeed, as in `! pytest`."""
    guard: int = 0
    """Those whose failure leads to the branch being read, as after `pytest ||`."""
    given: int = 0
    """Those that must have passed for it to be reached, as after `pytest &&`."""
    exited: int = 0
    """Those whose failure has ended the shell with an error."""
    saved: dict[str, int] = {}
    masks: dict[int, str] = {}
    """By position, the first thing that hid a check's status. A later `exit $rc` may still bring it out."""
    echoes: list[str] = []
    echoed_at: list[int] = []
    """The fixed lines that were printed, and the number of effects before each."""

    def checks_since(self, start: int) -> int:
        status = 0
        for position in range(start, len(self.effects)):
            if type(self.effects[position]) is Check:
                status |= 2 << position
        return status

    def mask(self, status: int, by: str) -> None:
        status >>= 1
        while status:
            position = status.bit_length() - 1
            self.masks.setdefault(position, by)
            status ^= 1 << position

    def amend(self, start: int, **fields: object) -> None:
        """Changes every check from this position on."""
        for position in range(start, len(self.effects)):
            if type(effect := self.effects[position]) is Check:
                self.effects[position] = replace(effect, **fields)

    def named_in(self, text: str) -> int:
        """The status that a value such as `$?`, `$rc`, `${PIPESTATUS[0]}` or a plain `1` carries."""
        if text.isdecimal():
            return self.guard if text.strip("0") else 0
        status = 0
        for name, index in _REFERENCE.findall(text):
            if name == "?":
                status |= self.last
            elif name.upper() == "PIPESTATUS":
                # zsh spells it in lower case and counts from one.
                stage = max(int(index or 0) - name.islower(), 0)
                status |= sum((self.stages or (self.last,))[stage : stage + 1])
            else:
                status |= self.saved.get(name, 0)
        return status

    def compare(self, test: str) -> int:
        """The status of a test such as `[ $rc -eq 0 ]`."""
        status = self.named_in(test)
        if status and _TRUE_ON_FAILURE.search(test):
            self.inverse = status
            return 0
        return status or ANSWER

    def settle(self, status: int) -> None:
        """Marks the checks that the final status says nothing about."""
        for position, effect in enumerate(self.effects):
            if type(effect) is Check and not status & 2 << position:
                self.effects[position] = replace(effect, masked_by=self.masks.get(position, ";"))
