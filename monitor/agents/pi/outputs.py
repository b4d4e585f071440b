"""How a command ended, from the notices that pi and Oh My Pi put around its output."""

import re

from monitor.events import Ending

_STATUS = re.compile(
    r"(?:Command exited with code |\[exit code )(?P<error>-?\d{1,9})\]?"
    r"|(?P<timeout>\[?Command timed out.*|\[timed out.*\])"
    r"|(?P<cancelled>\[?Command (?:aborted|cancelled)\]?)"
    r"|(?P<unknown>Command failed: missing exit status|\[missing exit status\]|\[Output truncated\. .*)"
)
# These differ between two runs that went the same way.
_ASIDE = re.compile(
    r"Wall time: [\d.]+ seconds|\[took [\d.]+s\]|\(no output(?:, exit code 0)?\)"
    r"|\[Showing .*artifact://.*\]|(?:\[raw output|Full output): artifact://.*"
)
_ENDINGS: tuple[Ending, ...] = ("error", "timeout", "cancelled", "unknown")


def unwrap(shown: str, *, may_have_failed: bool) -> tuple[str, Ending | None, int | None]:
    """The output, with the ending and exit code if a notice states them. A success has no such notice."""
    output, status = shown, None
    for _ in range(4):
        body, _, line = output.rpartition("\n")
        if not _ASIDE.fullmatch(line) and (
            status or not may_have_failed or not (status := _STATUS.fullmatch(line))
        ):
            break
        output = body.removesuffix("\n")
    if may_have_failed and not status:
        status = _STATUS.fullmatch(output.partition("\n")[0])
    if not status:
        return output, None, None
    ending = next(ending for ending in _ENDINGS if status[ending])
    return output, ending, int(status["error"]) if status["error"] else None
