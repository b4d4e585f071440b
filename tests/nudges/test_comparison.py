import pytest
from msgspec.structs import astuple

from monitor.nudges.comparison import Trial, compare, difference, share


def trials(group, resolved, ignored, *, drawn=True, refusal=False, delivered=True):
    results = ["resolved"] * resolved + ["ignored"] * ignored
    return [Trial(group, refusal, drawn, delivered, False, result, 2) for result in results]


def test_intervals():
    assert astuple(share(0, 10)) == pytest.approx((0, 0, 0.2775), abs=1e-4)
    assert astuple(share(81, 263)) == pytest.approx((0.308, 0.2553, 0.3662), abs=1e-4)
    assert astuple(difference(share(56, 70), share(48, 80))) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize(
    ("nudged", "holdout", "verdict"),
    [
        ((40, 10), (10, 40), "helps"),
        ((10, 40), (40, 10), "hurts"),
        ((27, 23), (23, 27), "no clear difference"),
        ((500, 0), (0, 19), "too little data"),
        ((500, 0), (0, 0), "too little data"),
    ],
)
def test_verdicts(nudged, holdout, verdict):
    assert compare(trials("nudged", *nudged) + trials("holdout", *holdout)).verdict == verdict


def test_groups_that_chance_did_not_choose_are_not_compared():
    result = compare(trials("nudged", 50, 0, drawn=False) + trials("shadow", 0, 50, drawn=False))
    assert (result.verdict, result.difference, result.shadow.ignored) == ("no holdout", None, 50)


def test_sessions_from_before_the_holdout_do_not_tip_it():
    before = trials("nudged", 900, 0, drawn=False)
    assert compare(before + trials("nudged", 25, 25) + trials("holdout", 25, 25)).difference.value == 0


def test_a_nudge_that_never_arrived_still_counts():
    assert (
        compare(trials("nudged", 10, 0) + trials("nudged", 0, 30, delivered=False)).nudged.rate.value == 0.25
    )


def test_refusals_get_no_credit_for_beating_agents_that_had_no_second_chance():
    result = compare(trials("nudged", 40, 10, refusal=True) + trials("holdout", 0, 50, refusal=True))
    assert (result.verdict, result.difference, result.nudged.rate.value) == ("not compared", None, 0.8)
