"""Findings as messages to the agent, and what came of each."""
