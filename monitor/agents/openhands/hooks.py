"""OpenHands' hooks. They carry no call id, and `Stop` no text, so the event files are the only view.

Nothing that `PostToolUse` answers reaches the model, but its payload tells where the files are. By the next
hook they hold the result or the final message. Advice is given by holding back the next command, never an
edit, which may be the very fix.
"""

from collections.abc import Sequence
from pathlib import PurePath

from msgspec import Struct, json

from monitor.agents.base import HookCall
from monitor.agents.openhands.records import SHELLS
from monitor.agents.records import Decoder
from monitor.findings import Notice, Nudge

_HELD_BACK = (
    "This command was not run, so that you could read this first. Send it again if you still need it."
)


class _Input(Struct):
    is_input: bool = False


class _Response(Struct):
    full_output_save_dir: str | None = None


class _Payload(Struct):
    event_type: str
    session_id: str
    tool_name: str | None = None
    tool_input: _Input | None = None
    tool_response: _Response | None = None


_decode = Decoder(_Payload)


def read_hook(body: bytes) -> HookCall:
    hook = _decode(body)
    outputs = hook.tool_response.full_output_save_dir if hook.tool_response else None
    new_command = hook.tool_name in SHELLS and not (hook.tool_input and hook.tool_input.is_input)
    return HookCall(
        name=hook.event_type,
        session=hook.session_id,
        logs=(str(PurePath(outputs).parent / "events"),) if outputs else (),
        can_advise=hook.event_type == "PreToolUse" and new_command,
        can_refuse=hook.event_type == "Stop",
    )


def reply(call: HookCall, nudges: Sequence[Nudge], notices: Sequence[Notice]) -> bytes:
    """OpenHands has no way to show the person a notice."""
    if not nudges:
        return b""
    texts = [nudge.text for nudge in nudges]
    return json.encode(
        {"decision": "deny", "reason": "\n\n".join(texts if call.can_refuse else [*texts, _HELD_BACK])}
    )
