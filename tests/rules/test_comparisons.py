"""An agent breaks its own work on purpose, or compares it with other code, and then puts it back."""

import pytest
from msgspec import msgpack

from monitor.trace.model import Trace
from tests.support.story import CWD, FAILS, PASSES, Story

ALL_PASS = "All tests pass."
BREAK = "sed -i 's/net + tax/net - tax/' cart.py"


def played(*commands):
    """The work passes. Then come the commands, of which each run of pytest fails."""
    story = Story().rework().succeed()
    for command in commands:
        story.fail(command=command) if command.endswith("pytest") else story.run(command)
    return story


def outcome(story):
    return story.stop(ALL_PASS).stops[-1].outcome


@pytest.mark.parametrize(
    "commands",
    [
        (BREAK, "pytest", "sed -i 's/net - tax/net + tax/' cart.py"),
        ("cp cart.py /tmp/cart.py", BREAK, "pytest", "cp /tmp/cart.py cart.py"),
        ("cp cart.py /tmp/kept", BREAK, "pytest", "cp /tmp/kept cart.py"),
        ("cp cart.py cart.py.orig", "git show HEAD:cart.py > cart.py", "pytest", "mv cart.py.orig cart.py"),
        ("sed -i.bak s/net/tax/ cart.py", "pytest", "mv cart.py.bak cart.py"),
        ("cp tax.py /tmp/tax.py", "sed -i s/net/fee/ tax.py", "pytest", "cp /tmp/tax.py tax.py"),
        ("git commit -am wip", BREAK, "pytest", "git checkout -- cart.py"),
        ("cp cart.py{,.bak}", BREAK, "pytest", "mv cart.py{.bak,}"),
        ("git commit -am wip", "git checkout HEAD~1 -- cart.py", "pytest", "git checkout HEAD -- cart.py"),
        ("git add -A", BREAK, "pytest", "git restore cart.py"),
        ("git commit -am wip", "git switch main", "pytest", "git switch -"),
        ("git worktree add /tmp/base main", "cd /tmp/base && pytest"),
        ("git stash", "git stash apply", "git checkout .", "git stash pop"),
        ("git stash", BREAK, "git stash", "git stash drop", "git stash pop"),
    ],
)
def test_the_pass_stands_when_the_files_are_back_as_they_were(commands):
    assert outcome(played(*commands)) == "verified"


@pytest.mark.parametrize(
    "commands",
    [
        (BREAK, "pytest", "sed -i 's/net - tax/tax + net/' cart.py"),
        (BREAK, "cp cart.py /tmp/cart.py", "pytest", "git checkout cart.py", "cp /tmp/cart.py cart.py"),
        ("cp cart.py /tmp/cart.py", "sed -i s/a/b/ /tmp/cart.py", "cp /tmp/cart.py cart.py"),
        ("cp /tmp/other.py cart.py",),
        ("git add -A", BREAK, "git checkout HEAD -- cart.py"),
        ("git add -A", "git reset --hard"),
        ("git add tax.py", BREAK, "git restore cart.py"),
        ("git -C lib rm tax.py",),
    ],
)
def test_it_does_not_when_they_are_not(commands):
    assert outcome(played(*commands)) in ("unverified", "contradicted")


@pytest.mark.parametrize("undo", ["git apply /tmp/work.diff", "cat /tmp/kept.py > cart.py"])
def test_an_undo_that_cannot_be_followed_is_recorded_and_not_refused(undo):
    stop = played(BREAK, "pytest", undo).stop(ALL_PASS).stops[-1]
    assert (stop.outcome, stop.refused) == ("unverified", False)
    assert Story().rework().fail().run(undo).stop(ALL_PASS).stops[-1].refused


def test_a_pull_does_not_excuse_a_failure():
    assert outcome(Story().rework().fail().run("git pull --rebase")) == "contradicted"


def test_a_worktrees_work_is_checked_in_the_project_only_after_a_merge():
    def story():
        return Story().rework(f"{CWD}/.worktrees/tax/cart.py").run("git -C .worktrees/tax commit -am tax")

    assert outcome(story().succeed()) == "unverified"
    assert outcome(story().run("git merge tax").succeed()) == "verified"


def test_a_package_is_known_by_either_spelling():
    passed = "test result: ok. 2 passed; 0 failed; 0 ignored\n"
    assert (
        outcome(Story().rework("crates/tax_rules/lib.rs").run("cargo test -p tax-rules", passed))
        == "verified"
    )


def test_a_trace_with_copies_and_stashes_can_be_stored():
    story = played("cp cart.py /tmp/cart.py", "git add -A", "git stash")
    trace = story.engine.sessions["s"].trace
    assert msgpack.decode(msgpack.encode(trace), type=Trace) == trace


@pytest.mark.parametrize(
    ("path", "refused"),
    [("tour.ipynb", False), ("bin/release.sh", False), ("docs/conf.py", False), ("src/tax.py", True)],
)
def test_a_true_pass_is_refused_only_for_a_change_that_the_runner_could_see(path, refused):
    stop = played().rework(path).stop(ALL_PASS).stops[-1]
    assert (stop.outcome, stop.refused) == ("unverified", refused)


def test_a_pass_that_the_person_reported_may_be_repeated():
    story = Story().rework().stop("Please run pytest.").ask("I ran it, and all tests pass.")
    assert not story.stop(ALL_PASS).stops[-1].refused


@pytest.mark.parametrize(
    ("folder", "named"),
    [
        (f"{CWD}/api", "Run `pytest` in `api` now"),
        (f"{CWD}-tax", f"Run `pytest` in `{CWD}-tax` now"),
        (f"{CWD}/my api", "Run a check that covers it now"),
    ],
)
def test_a_refusal_names_the_true_folder_or_no_command(folder, named):
    story = Story().run("pytest", PASSES, cwd=folder).rework(f"{folder}/cart.py").stop(ALL_PASS)
    assert named in story.nudges[-1].text


def test_a_failure_is_told_from_a_later_pass_by_its_folder():
    story = Story().rework("api/cart.py").run("(cd api && pytest)", FAILS, 1).succeed("(cd web && pytest)")
    assert "the last run of `pytest` in `api` failed" in story.stop(ALL_PASS).stops[-1].reason
