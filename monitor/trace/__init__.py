"""The rolling trace: a bounded projection of one session tree's events.

Invariants:
- Its size does not grow with the session. The oldest entries give way.
- Every text in it is redacted, because snapshots of it are stored.
- It depends only on the events and their order, never on how they were batched.
"""
