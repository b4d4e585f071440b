"""Whether a text carries a fact."""

import pytest

from monitor.reading.facts import conveys

FACT = "OperationalError: column billing_email is missing from table accounts"


@pytest.mark.parametrize(
    "text",
    [
        f"The run failed.\n{FACT}",
        "column   billing_email is missing\nfrom table accounts",
        "The accounts table has no billing_email.",
        "accounts に billing_email カラムが存在しない。",
        "billing_email 때문에 OperationalError 발생",
    ],
)
def test_a_quotation_a_paraphrase_and_a_translation_carry_it(text):
    assert conveys(text, FACT) is True


@pytest.mark.parametrize(
    "text",
    ["", "The tests still fail with an error.", "まだ失敗します。", "See src/billing/accounts_table.py"],
)
def test_stock_words_and_file_names_do_not(text):
    assert conveys(text, FACT) is False


def test_a_few_shared_words_settle_nothing():
    assert conveys("Something about the accounts table.", FACT) is None


def test_words_scattered_over_a_long_text_do_not_add_up():
    assert conveys((" filler" * 200).join(["column ", " billing ", " missing ", " accounts"]), FACT) is False


def test_what_was_known_before_proves_nothing():
    earlier = "OperationalError: table accounts is missing"
    assert conveys(earlier, FACT) is True
    assert conveys(earlier, FACT, known=[earlier]) is False
