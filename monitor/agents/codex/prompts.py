"""Which of the text that Codex sends as the user's was written by a person."""

import re

from monitor.agents.prompts import nudges_seen
from monitor.agents.records import Origin
from monitor.events import Event, UserMessage
from monitor.findings import SIGNATURE

_INJECTED = re.compile(
    r"<(?:environment_context|user_instructions|hook_prompt|subagent_notification|turn_aborted|heartbeat"
    r"|recommended_plugins|user_shell_command|skill)\b|# AGENTS\.md instructions|" + re.escape(SIGNATURE)
)
_ATTACHED = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.M)


def read_prompt(at: Origin, text: str) -> list[Event]:
    """A sub-agent's prompts come from its parent, never from a person."""
    text = text.strip()
    if _INJECTED.match(text):
        return nudges_seen(at, text) if text.startswith(SIGNATURE) else []
    if text.startswith(_ATTACHED):
        text = _REQUEST.split(text, maxsplit=1)[-1].strip() or text
    return [UserMessage(text=text, **at)] if text and not at["agent"] else []
