"""What Gemini CLI's hooks leave out, passed on by the reader of its session files.

The files are read before each hook is answered, so they are ahead on both points:

- `AfterAgent` joins all that the model has said since the prompt: its narration, and any answer we refused.
  The final answer is what follows the last line known to have been said before it.
- A sub-agent's tools fire hooks as if they were the parent's. Its own file has the call as scheduled.

Hints live in memory only. Without them the whole response is judged, and a call is the main agent's.
"""

from typing import Any

from monitor.agents.records import remember

_last_lines: dict[str, str] = {}
_scheduled: dict[str, tuple[str, str, str, dict[str, Any]]] = {}


def note_said(session: str, text: str) -> None:
    """Empty text, as at a new prompt, forgets."""
    remember(_last_lines, session, text.rstrip().rpartition("\n")[2].strip())


def final_answer(session: str, response: str) -> str:
    lines = response.rstrip().split("\n")
    if before := _last_lines.get(session):
        for index in reversed(range(len(lines) - 1)):
            if lines[index].strip() == before:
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
