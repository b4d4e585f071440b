import subprocess
import sys

import pytest

from monitor.reading.noise import fingerprint

LONG = "a line of a long build log\n" * 2_000


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("=== 3 passed in 9.9s ===", "== 3 passed in 10.01s =="),
        ("2031-04-05T10:00:01.5Z up, pid 7", "2031-04-06T11:20:09.25Z up, pid 4410"),
        ("wrote /tmp/tmpa1b2c3d4", "wrote /tmp/tmpz9y8x7w6"),
        ("job 123e4567-e89b-12d3-a456-426614174000", "job 00000000-e89b-12d3-a456-42661417ffff"),
        ("\x1b[32mready\x1b[0m\r\n", "ready\n"),
        (f"{LONG}took 1.5s\n{LONG}done in 9s", f"{LONG}took 12.5s\n{LONG}done in 10s"),
    ],
    ids=range(6),
)
def test_noise_is_ignored(one, other):
    assert fingerprint(one) == fingerprint(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("copied 41%", "copied 42%"),
        ("3 of 9 shards", "4 of 9 shards"),
        ("a.py:10:total", "a.py:20:total"),
        ("HEAD is at 1a2b3c4", "HEAD is at 5d6e7f8"),
        (f"{LONG}step 1", f"{LONG}step 2"),
        (f"{LONG}red\n{LONG}", f"{LONG}green\n{LONG}"),
    ],
    ids=range(6),
)
def test_progress_is_kept(one, other):
    assert fingerprint(one) != fingerprint(other)


def test_it_is_the_same_in_another_process():
    code = "from monitor.reading.noise import fingerprint; print(fingerprint('ready'))"
    assert int(subprocess.check_output([sys.executable, "-c", code])) == fingerprint("ready")
