"""The shell's grammar is C. A crash in it would end the sidecar, and again at every restart."""

import subprocess
import sys

READ_EACH = """
import sys
from monitor.reading.commands import read_command

for script in sys.stdin.buffer.read().decode().split("\\f"):
    print(ascii(script[:40]), flush=True)
    read_command(script)
"""
SCRIPTS = [
    "echo {\U0010ffff} {1..\U0010ffff}",
    *("<<A =~ \ufeffthen " * repeats for repeats in (3000, 3001)),
    *(f"cat <<{marker}\n$x\n{marker}\nls" for marker in ("A" * n for n in range(1008, 1024))),
    *("cat <<A\n$(" * depth + "\n)\nA" * depth for depth in (145, 146, 256)),
    "cat <<A\0\n\0\nA\n\0",
    "cat <<A\\",
    "bash -=a b",
    "$(" * 20_000 + "a" + ")" * 20_000,
]


def test_no_script_ends_the_process():
    scripts = "\f".join(SCRIPTS).encode()
    child = subprocess.run([sys.executable, "-c", READ_EACH], input=scripts, capture_output=True, check=False)
    assert child.returncode == 0, (child.stdout.splitlines()[-1:], child.stderr)
    assert len(child.stdout.splitlines()) == len(SCRIPTS)
