"""A sidecar that watches a coding agent, raises evidence-backed alerts and nudges it in flight."""
