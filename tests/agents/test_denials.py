"""Text that only happens to be worded like a denial is none."""

import pytest

from monitor.agents.claude_code.calls import is_refusal
from monitor.agents.codex.outputs import _refusal


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("Permission to use Bash with command make has been denied.", True),
        ("Permission to use, copy and share this software is granted.", False),
        ("Permission for this bucket is missing: storage.objects.get", False),
    ],
)
def test_claude_code(text, denied):
    assert is_refusal(text) is denied


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ('exec_command failed for `rm -r x`: CreateProcess { message: "Rejected(\\"by policy\\")" }', True),
        ("exec command rejected by user", True),
        ("TypeError: in onRejected(reason), reason is undefined", False),
        ("Order 7: payment was rejected by user's bank", False),
    ],
)
def test_codex(text, denied):
    assert (_refusal(text).ending == "denied") is denied
