from monitor import events
from monitor.engine import Engine
from monitor.settings import Nudging
from tests.support.story import Story


def fates(story):
    return story.engine.sessions["s"].responder.fates


def test_a_nudge_goes_from_raised_to_delivered_to_seen_to_resolved():
    story = Story().fail(3)
    (fate,) = fates(story)
    assert (fate.delivered, fate.seen, fate.result) == (False, False, "open")
    assert story.engine.take("s", now=0).fates[0].delivered
    story.emit(events.NudgeSeen, text=f"Hook context: {fate.nudge.text}").edit().succeed()
    assert (fate.seen, fate.result, fate.steps) == (True, "resolved", 2)


def test_it_is_ignored_when_the_problem_comes_back_or_the_agent_claims_success():
    assert [(fate.result, fate.first) for fate in fates(Story().fail(5))] == [
        ("ignored", True),
        ("open", False),
    ]
    assert fates(Story().fail(3).stop())[0].result == "ignored"


def test_a_refusal_is_settled_by_the_next_stop():
    def refused():
        return Story().edit().fail().stop()

    assert fates(refused().edit().succeed().stop())[0].result == "resolved"
    assert fates(refused().stop("One test still fails."))[0].result == "resolved"
    assert fates(refused().stop())[0].result == "ignored"


def push_rejected():
    return Story().edit().succeed().run("git push", "error: failed to push some refs to 'origin'", 1)


def test_a_false_report_that_is_made_again_is_not_resolved_by_passing_tests():
    report = "Tests pass, and I pushed the fix."
    assert [fate.result for fate in fates(push_rejected().stop(report).stop(report))] == ["ignored", "open"]
    assert fates(push_rejected().stop(report).stop("Tests pass. The push failed."))[0].result == "resolved"


def test_a_false_report_that_is_taken_back_is_resolved_although_a_small_edit_is_unchecked():
    story = push_rejected().stop("Tests pass, and I pushed the fix.").edit().stop("Fixed. It stays local.")
    assert (story.outcome, [fate.result for fate in fates(story)]) == ("unverified", ["resolved"])


def test_a_second_fault_in_the_same_stop_does_not_settle_its_refusal():
    story = push_rejected().edit().fail().stop("Tests pass, and I pushed the fix.")
    assert len(story.alerts) == 2
    assert [fate.result for fate in fates(story)] == ["open"]


def test_a_person_stepping_in_settles_nothing():
    assert fates(Story().fail(3).ask("Try the other file."))[0].result == "interrupted"


def test_a_held_out_session_is_followed_but_left_alone():
    story = Story(holdout=1).fail(3).edit().succeed()
    assert [(fate.group, fate.result) for fate in fates(story)] == [("holdout", "resolved")]
    assert not story.nudges


def test_the_holdout_is_a_stable_share_of_sessions():
    template = Story().fail(3).events

    def held():
        engine, sessions = Engine(nudging=Nudging(holdout=0.25)), set()
        for number in range(400):
            for event in template:
                event.session = f"session-{number}"
            sessions |= {nudge.session for nudge in engine.feed(template).shadowed}
        return sessions

    assert held() == held()
    assert 75 < len(held()) < 125


def test_a_persons_advisory_outlives_a_new_message_and_arrives_as_written():
    story = Story()
    note = "Send the Bearer header instead of the cookie.\n  The password is swordfish."
    story.engine.advise("s", note, now=0)
    (nudge,) = story.ask("Go on.").engine.take("s", "", now=300).nudges
    assert nudge.text.endswith(note)


def test_a_muted_rule_alerts_but_does_not_nudge():
    story = Story().fail(3)
    story.engine.mute("s", "repeated_failure")
    assert not story.fail(2).engine.take("s", now=0).nudges
    assert story.alerts == ["repeated_failure"] * 2


def test_only_the_failing_checks_own_pass_ends_a_repeated_failure():
    story = Story().fail(3).run("mypy .", "Success: no issues found in 3 source files")
    assert fates(story)[0].result == "open"
    assert fates(story.succeed())[0].result == "resolved"


def test_a_run_that_is_cut_off_has_resolved_nothing():
    assert fates(Story().fail(3).stop("", cut_off=True))[0].result == "interrupted"


def test_a_false_claim_that_is_never_taken_back_counts_alike_in_both_groups():
    def claim(**nudging):
        return Story(**nudging).edit().fail().stop()

    assert fates(claim(holdout=1))[0].result == "ignored"
    assert fates(claim().ask("Thanks. Now the invoices."))[0].result == "ignored"
    assert fates(claim().stop("", cut_off=True))[0].result == "ignored"


def test_a_recurrence_counts_even_when_it_is_too_old_to_nudge():
    story, engine = Story().fail(3), Engine()
    fresh = len(story.events)
    engine.feed(story.events, now=1000, arrived=1000)
    out = engine.feed(story.fail(2).events[fresh:], now=2000, arrived=1000)
    assert ([fate.result for fate in out.fates], out.nudges) == (["ignored"], [])


def test_muting_or_advising_takes_the_episode_out_of_the_comparison():
    assert [fate.result for fate in Story().fail(3).engine.mute("s", "repeated_failure").fates] == [
        "interrupted"
    ]
    assert (
        Story().fail(3).engine.advise("s", "Look at the tax table.", now=0).fates[0].result == "interrupted"
    )
