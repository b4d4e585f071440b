"""Every agent that can be read. Adding one takes its module, an import and a line below."""

from monitor.agents import (
    atif,
    claude_code,
    codex,
    gemini_cli,
    mini_swe_agent,
    native,
    opencode,
    openhands,
    otlp,
    pi,
)
from monitor.agents.base import Agent, Format

AGENTS: dict[str, Agent] = {
    agent.name: agent
    for agent in (
        native.AGENT,
        claude_code.AGENT,
        codex.AGENT,
        pi.AGENT,
        gemini_cli.AGENT,
        opencode.AGENT,
        openhands.AGENT,
        mini_swe_agent.AGENT,
        atif.AGENT,
        otlp.AGENT,
    )
}

FORMATS: tuple[Format, ...] = tuple(form for agent in AGENTS.values() for form in agent.formats)


def recognise(record: bytes) -> Format | None:
    """The format that this record belongs to. None says nothing of the records after it."""
    return next((form for form in FORMATS if form.recognises(record)), None)
