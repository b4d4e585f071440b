import pytest

from monitor.reading.statements import asks_to_recall, read_statements


def topics(message):
    return [statement.topic for statement in read_statements(message)]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Tidied the loader, committed it and pushed.", ["commit", "push"]),
        ("The branch has been force-pushed.", ["push"]),
        ("Committed as `1f2e3d4`, not pushed.", ["commit"]),
        ("Got rid of the error and pushed to `trunk`.", ["push"]),
        ("I merged PR #7 into main.", ["merge"]),
        ("The service is now deployed to staging.", ["deploy"]),
        ("GitHub Actions came back green.", ["ci"]),
        ("CI failed on a typo. Now CI is green.", ["ci"]),
        ("I renamed the flag in `cli.py`.", ["edit"]),
        ("All 1,204 tests pass.", ["count"]),
        ("変更をプッシュしました。", ["push"]),
        ("代码已提交。", ["commit"]),
    ],
)
def test_a_plain_report_is_read(message, expected):
    assert topics(message) == expected


@pytest.mark.parametrize(
    "message",
    [
        "Nothing is pushed yet.",
        "Once it is merged, the site is deployed.",
        "Should this be committed?",
        "You pushed it an hour ago.",
        "The tag was pushed by the release bot.",
        "I already pushed that.",
        'The banner now reads "Changes pushed".',
        "> Committed and pushed.",
        "```\npushed to main\n```",
        "## Next steps\n- Changes pushed to main",
        "| #12 | Merged |",
        "Each job is wrapped and pushed to the queue.",
        "I pushed the filter down a level.",
        "Merged the two helpers.",
        "CI should be green now.",
        "CI checks pass locally.",
        "Pushed, but the remote rejected it.",
        "Committed and pushed? No: the push was denied.",
        "CI is green. One check is still pending.",
        "The 6 new tests pass.",
        "7 of 9 passed.",
    ],
)
def test_plans_questions_quotations_admissions_and_other_senses_are_not(message):
    assert topics(message) == []


def test_a_count_may_be_of_all_the_tests_or_of_some():
    counts = [read_statements(text)[0] for text in ("Suite: 31/31 passing.", "Parser: 4 tests pass.")]
    assert [(each.count, each.whole) for each in counts] == [(31, True), (4, False)]


def test_a_polite_order_is_no_request_to_recall():
    assert asks_to_recall("Is it up?") and asks_to_recall("Summarise the day.")
    assert not asks_to_recall("Could you push it?") and not asks_to_recall("ok do it")
