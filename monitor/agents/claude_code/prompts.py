"""Which of the text that Claude Code sends as the user's was written by a person."""

import re
from collections.abc import Iterable

from monitor.findings import SIGNATURE

INTERRUPTED = "[Request interrupted by user"
COMPACTED = "This session is being continued from a previous conversation"

_INJECTED = re.compile(
    r"<(?:system-reminder|task-notification|command-name|local-command-|bash-(?:input|stdout|stderr)|ide_"
    r"|user-(?:prompt-submit-hook|memory-input)|teammate-message|cross-session-message|tick>"
    r"|agent-message|ci-monitor-event|channel source=)|Another Claude session sent a message:|Tool loaded\.$"
    r"|(?:Subagent)?Stop hook (?:feedback|additional context)|Caveat: The messages below|"
    + "|".join(map(re.escape, (INTERRUPTED, COMPACTED, SIGNATURE)))
)
# A command that only sets something, such as `/clear`, begins with its name and has no arguments.
_PROMPT_COMMAND = re.compile(
    r"<command-message>[^<]*</command-message>\s*<command-name>([^<]*)</command-name>\s*(?:<command-args>)?"
    r"|<command-name>([^<]*)</command-name>\s*<command-message>[^<]*</command-message>\s*<command-args>(?!</)"
)


def typed_text(blocks: Iterable[str]) -> str:
    """A slash command that prompts the model reads as it was typed, which is how the hook has it."""
    typed = []
    for block in blocks:
        text = block.strip()
        if command := _PROMPT_COMMAND.match(text):
            arguments = text[command.end() :].partition("</command-args>")[0]
            typed.append(f"{command[1] or command[2]} {arguments}".strip())
        elif text and not _INJECTED.match(text):
            typed.append(text)
    return "\n".join(typed)
