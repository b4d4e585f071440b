import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.events import FileChange
from monitor.reading.commands import read_command
from monitor.reading.output import OutputReader
from tests.support.story import CWD, FAILS, PASSES, Story

GO_OK = "ok  \tshop/cart\t0.2s\nok  \tshop/tax\t(cached)\n"
GO_JSON = '{"Time":"2026-01-01T00:00:00Z","Action":"%s","Package":"shop/cart","Elapsed":0.1}\n'
CARGO_OK = "test result: ok. 3 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s\n"
TYPE_ERROR = "src/a.ts(3,1): error TS2304: Cannot find name 'x'.\n"
LINT_ERROR = "✖ 1 problem (1 error, 0 warnings)\n"

# The command, its output and its exit code, then how each of its checks ended.
CASES = [
    ("./scripts/gate.sh | tail -5", "gate: 2 rules broken", 0, "unknown"),
    ("./scripts/lint.sh || true", "two files need work", 0, "unknown"),
    ("./ci.sh | tail", "✓ format\ngate closed", 0, "unknown"),
    ("./ci.sh | tail", f"{PASSES}gate closed", 0, "unknown"),
    ("./ci.sh | tail", f"{PASSES}All checks passed", 0, "passed"),
    ("./ci.sh", f"{PASSES}gate closed", 1, "failed"),
    ('./ci.sh > log; echo "exit=$?"', "exit=1", 0, "failed"),
    ('./ci.sh > log; echo "exit=$?"', "exit=0", 0, "passed"),
    ("./ci.sh > log; echo $?", "2", 0, "failed"),
    ('./ci.sh > log; rc=$?; tail -1 log; echo "rc: $rc"', "bye\nrc: 1", 0, "failed"),
    ("./ci.sh > log; printf 'rc %d\\n' $?", "rc 0", 0, "passed"),
    ('./ci.sh | tail -1; echo "exit=$?"', "exit=0", 0, "unknown"),
    ('./ci.sh | tail -1; echo "exit=${PIPESTATUS[0]}"', "exit=3", 0, "failed"),
    ('mypy . >a; echo "rc=$?"; pytest >b; echo "rc=$?"', "rc=1\nrc=0", 0, "failed passed"),
    ('mypy . >a; echo "rc=$?"; pytest >b; echo "rc=$?"', "rc=1\nrc=1", 0, "failed failed"),
    ('go build -o shop && ./shop nonsense; echo "rc=$?"', "no such thing\nrc=1", 0, "unknown failed"),
    ("pytest >log && echo GOOD || echo BAD", "GOOD", 0, "passed"),
    ("pytest >log && echo GOOD || echo BAD", "BAD", 0, "failed"),
    ("if pytest >log; then echo yes; else echo no; fi", "no", 0, "failed"),
    ("pytest | tail -0 && echo GOOD", "GOOD", 0, "unknown"),
    ("tsc && echo GOOD; ls", "a.ts", 0, "unknown"),
    ("go test ./... | tail -5", f"{GO_OK}FAIL", 0, "failed"),
    ("go test ./... | tail -5", GO_OK, 0, "passed"),
    ("go test ./... | head -2", GO_OK, 0, "unknown"),
    ("go test ./... | grep ok", GO_OK, 0, "unknown"),
    ("go test ./... | grep -v ^ok; echo done", "done", 0, "passed"),
    ("go test -json ./... | tail -1", GO_JSON % "fail", 0, "failed"),
    ("go test -json ./... | tail -1", GO_JSON % "pass", 0, "unknown"),
    ("cargo test --no-fail-fast | tail", f"{CARGO_OK}error: 1 target failed:\n    `--lib`", 0, "failed"),
    ("pytest -qq | tail -1", ".....s..   [100%]", 0, "passed"),
    ("pytest | grep passed", PASSES, 0, "passed"),
    ("tsc | tail", "", 0, "passed"),
    ("tsc | grep 'error TS'", "", 1, "passed"),
    ("tsc | grep cart.ts", "", 1, "unknown"),
    ("go build ./... 2>/dev/null; ls", "main.go", 0, "unknown"),
    ("pnpm --filter nobody build", 'No projects matched the filters in "/app"', 0, "unknown"),
    ("curl -sS localhost:4000/up 2>&1 | wc -c", "91", 0, "unknown"),
    ("ng test", "TOTAL: 2 FAILED, 9 SUCCESS", 0, "failed"),
    ("tsc | grep -c 'error TS'", "0", 1, "passed"),
    ("tsc | grep -c 'error TS'", "2", 0, "unknown"),
    ("tsc | grep -c cart.ts", "0", 1, "unknown"),
    ("tsc | grep ^error", "", 1, "unknown"),
    ("cargo check 2>&1 | grep ^error", "", 1, "passed"),
    ("mvn compile | grep error", "", 1, "unknown"),
    ("mvn compile | grep ERROR", "", 1, "passed"),
    ("tsc > log; grep cart.ts log", "", 1, "unknown"),
    ("tsc > log; cat log | grep cart.ts", "", 1, "unknown"),
    ("tsc > log; tail log", "", 0, "passed"),
    ("dotnet build | tail -1", "Time Elapsed 00:00:02.92", 0, "unknown"),
    ("make | head -2", "cc -c a.c\ncc -c b.c", 0, "unknown"),
    ("npm run build | tail", "dist/error.js  2 kB\n/_error  0 B\nerrors: 0", 0, "passed"),
    ("make test | tail -3", "Duration 2s", 0, "passed"),
    ("make test 2>/dev/null | tail -3", "Duration 2s", 0, "unknown"),
    ("timeout 9 make test | tail -3", "Duration 2s", 0, "unknown"),
    ("npm test | tail -3", "Duration 2s", 0, "unknown"),
    ("bats . | tail", "1..2\nok 1 adds\nok 2 rounds", 0, "passed"),
    ("bats . | head -2", "1..2\nok 1 adds", 0, "unknown"),
    ("playwright test | tail -1", "1 passed (1.3s)", 0, "unknown"),
    ("psql -f 001.sql", "CREATE TABLE", 0, "passed"),
    ("psql -f 001.sql", 'psql:001.sql:1: ERROR:  syntax error at or near "tabel"', 0, "failed"),
    ("ssh box 'cd app && pytest | tail -3'", FAILS, 0, "failed"),
    ("ssh -p 22 box bash -s <<E\npytest\nE", PASSES, 0, "passed"),
    ("ssh box tsc 2>&1 | tail", "ssh: connect to host box port 22: Connection refused", 0, "failed"),
    ("oxlint --deny-warnings", "Found 1 warning and 0 errors.", 1, "failed"),
    ("tsc && pytest", FAILS, 1, "passed failed"),
    ("npm run check && npm test", LINT_ERROR, 1, "failed unknown"),
    ("make lint && make test", "something gave way", 2, "unknown failed"),
    ("(cd api && pytest); (cd web && pytest)", FAILS + PASSES, 0, "failed passed"),
    ("pytest a | tail; echo ---; pytest b | tail", f"{PASSES}---\n{FAILS}", 0, "passed failed"),
    ("tsc | head; echo '== lint'; eslint . | tail", f"{TYPE_ERROR}== lint", 0, "failed passed"),
    ("tsc | head; echo '== lint'; eslint . | tail", f"== lint\n{TYPE_ERROR}", 0, "failed unknown"),
]


def statuses(command, output, exit):
    trace = Story().run(command, output, exit).engine.sessions["s"].trace
    return " ".join(run.status for run in trace.runs)


@pytest.mark.parametrize(("command", "output", "exit", "expected"), CASES)
def test_how_each_check_ended(command, output, exit, expected):
    assert statuses(command, output, exit) == expected


PREAMBLES = st.lists(st.sampled_from([f"cd {CWD} && ", "cd . && ", "sleep 1 && "]), min_size=1, max_size=3)
EDITS = ["git rm a.py", "sed -i s/1/2/ a.py", "echo 'x = 1' >> a.py", "git apply p", "cat >a.py <<E\nx\nE"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(PREAMBLES, st.sampled_from(CASES))
def test_a_preamble_changes_no_status(preamble, case):
    command, output, exit, expected = case
    assert statuses("".join(preamble) + command, output, exit) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(PREAMBLES, st.lists(st.sampled_from([*EDITS, *(case[0] for case in CASES)]), min_size=1, max_size=3))
def test_a_preamble_changes_no_check_and_no_edit(preamble, commands):
    text = "\n".join(commands)
    plain, prefixed = read_command(text, CWD), read_command("".join(preamble) + text, CWD)
    assert (prefixed.effects, prefixed.program) == (plain.effects, plain.program)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(["api", "../web", "/srv/app"]), st.sampled_from([*EDITS, *(c[0] for c in CASES)]))
def test_a_cd_is_as_good_as_starting_there(folder, text):
    moved = read_command(f"cd {folder} && {text}", CWD)
    assert moved.effects == read_command(text, read_command(f"cd {folder}", CWD).cwd).effects


@pytest.mark.parametrize("count", [64, 500, 3000])
def test_a_check_after_many_edits_is_kept(count):
    files = " ".join(f"shop/part{number}.py" for number in range(count))
    *edits, check = read_command(f"sed -i s/old/new/ {files} && pytest", CWD).effects
    assert (check.program, check.masked_by) == ("pytest", "")
    assert len(edits) >= min(count, 500)
    assert all(isinstance(edit, FileChange) for edit in edits)


def test_a_hook_is_known_by_its_name():
    report = OutputReader().read("ruff........Passed\nmypy........Failed\nunit tests........Passed")
    assert (report.kinds_passed, report.kinds_failed) == (("lint", "test"), ("types",))
