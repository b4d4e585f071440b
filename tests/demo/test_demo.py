import os
import re
import subprocess
import sys


def test_the_agent_is_nudged_three_times_and_recovers_leaving_nothing_behind(tmp_path):
    # Settings that would silence the user's own sidecar do not reach the demo's.
    environment = {"PATH": os.defpath, "HOME": str(tmp_path), "TRACE_MONITOR_NUDGING_MODE": "off"}
    done = subprocess.run(
        [sys.executable, "-m", "monitor", "demo"],
        env={**environment, "TMPDIR": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "scripted" in done.stdout
    assert re.findall(r"sidecar  (nudges the agent|refuses the stop)  (\w+)", done.stdout) == [
        ("nudges the agent", "repeated_failure"),
        ("nudges the agent", "tool_result_misclassified"),
        ("refuses the stop", "missing_verification"),
    ]
    assert done.stdout.count("lets the stop through") == 3
    assert "trace_monitor_findings_total" in done.stdout
    assert not list(tmp_path.iterdir())
