"""What Gemini CLI's hooks leave out, passed on by the reader of its session files.

The files are read before each hook is answered, so they are ahead on both points:

- `AfterAgent` joins all that the model has said since the prompt: its narration, and any answer we refused.
  The final answer is what follows the last line known to have been said before it.
- A sub-agent's tools fire hooks as if they were the parent's. Its own file has the call as scheduled.

The reader stores the line's checksum, and passes it on again after a restart. Without hints the whole
response is judged, and a call is the main agent's.
"""

from typing import Any
from zlib import crc32

from monitor.bounded import remember

_last_lines: dict[str, int] = {}
_scheduled: dict[str, tuple[str, str, str, dict[str, Any]]] = {}


def _checksum(line: str) -> int:
    return crc32(line.strip().encode(errors="replace"))


def note_said(session: str, text: str) -> int:
    """Returns what `recall_said` takes. Empty text, as at a new prompt, forgets."""
    remember(_last_lines, session, line := _checksum(text.rstrip().rpartition("\n")[2]))
    return line


def recall_said(session: str, line: int) -> None:
    if session not in _last_lines:
        remember(_last_lines, session, line)


def final_answer(session: str, response: str) -> str:
    lines = response.rstrip().split("\n")
    if before := _last_lines.get(session):
        for index in reversed(range(len(lines) - 1)):
            if _checksum(lines[index]) == before:
                return "\n".join(lines[index + 1 :])
    return response


def note_call(session: str, agent: str, call: str, tool: str, args: dict[str, Any], *, ended: bool) -> None:
    if ended:
        _scheduled.pop(f"{agent}/{call}", None)
    else:
        remember(_scheduled, f"{agent}/{call}", (agent, session, tool, args))


def caller(session: str, tool: str, args: dict[str, Any]) -> str:
    name = next((name for name, call in _scheduled.items() if call[1:] == (session, tool, args)), None)
    return _scheduled.pop(name)[0] if name else ""
