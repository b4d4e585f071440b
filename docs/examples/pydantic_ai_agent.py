"""A pydantic-ai agent that trace-monitor nudges in mid-task and at its stop.

With `trace-monitor watch` running:  python pydantic_ai_agent.py PROVIDER:MODEL "Make the tests pass."
The model runs shell commands in the current folder, unchecked.
"""

import asyncio
import sys
from asyncio.subprocess import PIPE, STDOUT
from pathlib import Path

from pydantic_ai import Agent, ModelRetry, RunContext
from pydantic_ai.models import Model

from monitor.client import Session

# The sidecar refuses a stop twice at most. With fewer retries, a second refusal would end the run.
agent = Agent(deps_type=Session, retries={"output": 2})


@agent.tool
async def shell(ctx: RunContext[Session], command: str) -> str:
    """Run a shell command."""
    session, call = ctx.deps, ctx.tool_call_id
    session.emit("tool.intent.created", toolCallId=call, tool="shell", args={"command": command})
    process = await asyncio.create_subprocess_shell(command, stdout=PIPE, stderr=STDOUT)
    output = (await process.communicate())[0].decode(errors="replace")
    code = process.returncode
    session.emit("tool.finished", toolCallId=call, exitCode=code, stdout=output)

    told = f"{output}\nExit code: {code}"
    session.emit(
        "observation.projected", toolCallId=call, status="failure" if code else "success", summary=told
    )
    for nudge in await session.anudges():
        ctx.enqueue(nudge.text)  # Goes to the model with this call's result.
    return told


@agent.output_validator
async def judge_stop(ctx: RunContext[Session], answer: str) -> str:
    if not ctx.partial_output:
        ctx.deps.emit("model.responded", text=answer, final=True)
        nudges = await ctx.deps.anudges()
        if any(nudge.action == "refuse_stop" for nudge in nudges):
            raise ModelRetry("\n".join(nudge.text for nudge in nudges))
    return answer


async def solve(task: str, model: Model | str, session: Session) -> str:
    async with session:
        session.emit("session.started", cwd=Path.cwd())
        session.emit("user.message.created", text=task)
        return (await agent.run(task, model=model, deps=session)).output


if __name__ == "__main__":
    print(asyncio.run(solve(sys.argv[2], sys.argv[1], Session())))
