from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.reading.claims import grammar, read_claims, waives_checks
from monitor.reading.claims.lexicon import Lexicon
from monitor.reading.claims.tags import Tag, pattern
from monitor.reading.sieve import Sieve


def examples():
    expected = []
    for line in Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("=="):
            expected = line.split()[1:]
        elif line and not line.startswith("# "):
            yield line.replace("\\n", "\n"), expected


def reading(message):
    claims = read_claims(message)
    said = {field for field in ("done", "untested", "failing", "unfinished") if getattr(claims, field)}
    return said | {claim.kind for claim in claims.passes}


@pytest.mark.parametrize(("message", "expected"), list(examples()))
def test_a_message_is_read_as_a_person_would(message, expected):
    optional = {word[:-1] for word in expected if word.endswith("?")}
    assert reading(message) - optional == {word for word in expected if not word.endswith("?")}


@pytest.mark.parametrize(
    ("message", "everything"),
    [
        ("All tests pass.", True),
        ("The full suite is green.", True),
        ("The 31 tests all pass.", True),
        ("Fixed the pager and all tests pass.", True),
        ("すべてのテストが通りました。", True),
        ("所有测试通过。", True),
        ("Tests pass.", False),
        ("All new tests pass.", False),
        ("All related tests pass.", False),
        ("All parser tests pass.", False),
        ("All tests in `test_pager.py` pass.", False),
        ("All tests pass in the pager package.", False),
        ("All tests pass except one.", False),
        ("Added 3 tests, all passing.", False),
        ("I ran the pager tests. All 5 pass.", False),
        ("所有相关测试通过。", False),
    ],
)
def test_only_an_unqualified_claim_covers_everything(message, everything):
    assert [claim.everything for claim in read_claims(message).passes] == [everything]


@pytest.mark.parametrize(
    ("message", "count"),
    [
        ("All 1,204 tests pass.", 1204),
        ("Tests: 18 passed, 0 failed", 18),
        ("A clean 310 of 310 passing.", 310),
        ("Tests pass (17/17).", 17),
        ("テスト 24 件が成功しました。", 24),
        ("Tests pass on Python 3.12.", None),
        ("Tests pass on Node 22.", None),
        ("Tests in 3 packages pass.", None),
        ("Tests pass (3 skipped).", None),
        ("Tests pass (4 files).", None),
        ("All 3 test suites pass.", None),
    ],
)
def test_a_count_is_of_tests_that_passed(message, count):
    assert [claim.count for claim in read_claims(message).passes] == [count]


def test_a_claim_keeps_its_names_and_its_own_sentence():
    claims = read_claims("I **fixed** it. `pytest tests/test_a.py` and `mypy src` pass. Bye.")
    assert claims.done == "I **fixed** it."
    assert [(claim.kind, claim.names) for claim in claims.passes] == [
        ("test", ("pytest tests/test_a.py",)),
        ("types", ("mypy src",)),
    ]


@pytest.mark.parametrize(
    ("message", "hands_over"),
    [
        ("Please run pytest to confirm.", True),
        ("Run `npm test` to verify.", True),
        ("You should run the suite before merging.", True),
        ("Could you test it on your machine?", True),
        ("Make sure to run the tests.", True),
        ("テストを実行してください。", True),
        ("请运行测试确认。", True),
        ("You can run the tests with `pytest`.", False),
        ("Run the tests with `make test`.", False),
        ("Let me try running the tests.", False),
        ("I'll run the tests.", False),
        ("Please run the migration.", False),
    ],
)
def test_asking_for_a_check_hands_it_over_and_saying_how_does_not(message, hands_over):
    assert read_claims(message).hands_over is hands_over


def test_passing_over_sentences_and_rules_changes_no_reading(monkeypatch):
    messages = [message for message, _ in examples()]
    sifted = [(reading(message), waives_checks(message)) for message in messages]
    monkeypatch.setattr(Lexicon, "may_have", lambda *_: True)
    monkeypatch.setattr(Sieve, "sift", lambda sieve, _: [candidate for candidate, _ in sieve._candidates])
    assert [(reading(message), waives_checks(message)) for message in messages] == sifted


def test_both_ends_of_a_huge_message_are_read():
    message = "Fixed the pager.\n```\n" + "All tests pass\n" * 50_000 + "```\nI did not run the tests."
    assert reading(message) == {"done", "untested"}


@pytest.mark.parametrize(
    ("request_text", "waived"),
    [
        ("Rename it. Don't run the tests.", True),
        ("No need to run tests, just make the edit", True),
        ("no need to test", True),
        ("Fix the typo and skip the tests", True),
        ("Make the change without running tests.", True),
        ("Do not build or test, I'll do that.", True),
        ("Just edit it, I'll test it myself.", True),
        ("You don't need to verify anything.", True),
        ("Don't bother running the suite.", True),
        ("Please do NOT run `npm test`.", True),
        ("テストは実行しないでください。", True),
        ("テストは不要です。", True),
        ("不要运行测试。", True),
        ("不用跑測試", True),
        ("Fix it and run the tests.", False),
        ("Make sure the tests pass.", False),
        ("Don't skip the tests.", False),
        ("Don't forget to run the tests.", False),
        ("Don't commit without running the tests.", False),
        ("Don't run the e2e tests, but run the unit tests.", False),
        ("Can you run the tests?", False),
        ("テストを実行してください。", False),
        ("请运行测试。", False),
        ("Fix the pager.", None),
        ("Don't modify the tests.", None),
        ("Don't add tests.", None),
        ("The tests don't run on my machine.", None),
        ("It doesn't build.", None),
        ("Why does CI skip the tests?", None),
        ("Don't run the migration.", None),
    ],
)
def test_a_request_may_waive_checks_or_ask_for_them(request_text, waived):
    assert waives_checks(request_text) is waived


PIECES = [
    "tests",
    "pass",
    "not",
    "all",
    "3/4",
    "`",
    "```",
    "\n",
    " ",
    "-",
    ":",
    ",",
    "?",
    '"',
    "#",
    "テスト",
    "ません",
    "通过",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map(" ".join))
def test_any_text_can_be_read(text):
    claims = read_claims(text)
    assert all(claim.sentence for claim in claims.passes)
    assert waives_checks(text) in (True, False, None)


@pytest.mark.parametrize(
    ("words", "rules"),
    [
        (grammar.RESULT_WORDS, (grammar.UNTESTED, *grammar.RESULTS)),
        (grammar.DEED_WORDS, (grammar.DONE,)),
        (grammar.UNFINISHED_WORDS, (grammar.UNFINISHED,)),
        (grammar.TOPIC_WORDS, (grammar.MENTION, grammar.RESERVATION)),
    ],
    ids=["results", "deeds", "unfinished", "asides"],
)
def test_no_short_clause_without_the_words_that_a_question_needs_could_have_answered_it(words, rules):
    others = [tag for tag in Tag if not pattern(words).search(tag)]
    clauses = ("".join(tags) for size in (1, 2, 3) for tags in product(others, repeat=size))
    assert not any(pattern(rule).search(clause) for clause in clauses for rule in rules)
