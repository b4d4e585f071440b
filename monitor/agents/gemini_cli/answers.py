"""Find the final answer in `AfterAgent`'s `prompt_response`.

That field joins all that the model has said since the prompt: its narration, and any answer we refused.
Narration always precedes a tool call, whose hook has the session file read. So the last line said before
the answer is known by then, from the file or from the refused stop. It is kept in memory only; without it
the whole response is judged.
"""

from monitor.agents.records import remember

_last_lines: dict[str, str] = {}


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
