"""The reply to our own JavaScript bridges. Each agent's `hooks.py` says what its bridge does with it."""

from collections.abc import Sequence

from msgspec import json

from monitor.agents.base import HookCall
from monitor.findings import Notice, Nudge


def reply(call: HookCall, nudges: Sequence[Nudge], notices: Sequence[Notice]) -> bytes:
    texts = {
        "refusal" if call.can_refuse else "advice": "\n\n".join(nudge.text for nudge in nudges),
        "notice": "\n".join(notice.text for notice in notices),
    }
    return json.encode({name: text for name, text in texts.items() if text}) if nudges or notices else b""
