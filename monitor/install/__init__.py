"""Wiring agents to the sidecar, for good or for one run, and checking that the wiring works."""
