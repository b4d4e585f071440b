import json

import pytest

from monitor.reading.ci import read_ci


def table(*rows):
    return "\n".join(f"{name}\t{state}\t9s\thttps://ci.example/1\t" for name, state in rows)


def listed(*rows):
    return "\n".join(f"{state}\t{title}\t{name}\tmain\tpush\t1\t9s\tnow" for state, title, name in rows)


def rollup(*jobs):
    checks = [{"name": name, "status": status, "conclusion": end} for name, status, end in jobs]
    return json.dumps({"state": "OPEN", "statusCheckRollup": checks})


@pytest.mark.parametrize(
    ("text", "verdict", "passed", "failed"),
    [
        (
            table(("lint", "pass"), ("unit tests", "pass"), ("docs", "skipping")),
            "passed",
            {"lint", "test"},
            set(),
        ),
        (table(("lint", "pass"), ("test (3.12)", "fail")), "failed", {"lint"}, {"test"}),
        (table(("lint", "pass"), ("test", "pending")), "unknown", set(), set()),
        (table(("test", "pending"), ("test", "pass")), "passed", {"test"}, set()),
        (
            listed(("completed\tsuccess", "Fix", "CI"), ("completed\tfailure", "Add", "Lint")),
            "passed",
            {"test"},
            set(),
        ),
        (
            listed(("in_progress\t", "Fix", "CI"), ("completed\tsuccess", "Add", "CI")),
            "unknown",
            set(),
            set(),
        ),
        (
            "X main Checks · 71\nJOBS\n✓ build in 9s (ID 1)\nX lint in 2s (ID 2)",
            "failed",
            {"build"},
            {"test", "lint"},
        ),
        ("* main Release · 71\nJOBS\n✓ build in 9s (ID 1)\n  ✓ Set up job", "unknown", set(), set()),
        (rollup(("build", "COMPLETED", "SUCCESS")), "passed", {"build"}, set()),
        (rollup(("build", "COMPLETED", "SUCCESS"), ("test", "QUEUED", "")), "unknown", set(), set()),
        (rollup(("build", "COMPLETED", "SUCCESS"))[:-5], "unknown", set(), set()),
        ("lint: SUCCESS\ntest: completed failure", "failed", {"lint"}, {"test"}),
    ],
)
def test_jobs(text, verdict, passed, failed):
    report = read_ci(text)
    assert (report.verdict, set(report.kinds_passed), set(report.kinds_failed)) == (verdict, passed, failed)


@pytest.mark.parametrize("text", ["", "no checks reported", "t\tstep\t2026-01-01T00:00:00.1234567Z 1 failed"])
def test_other_text_names_no_job(text):
    assert read_ci(text) is None
