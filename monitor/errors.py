"""The one error that a person is meant to read."""


class UsageError(Exception):
    """Something the person can mend. The message is one line that names the cause."""
