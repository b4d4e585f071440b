"""Scores every labelled stop of people's own sessions."""
