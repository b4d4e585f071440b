from pathlib import Path

import pytest

from monitor import events as ev
from monitor.config import Config
from monitor.decoding import FORMATS
from monitor.errors import UsageError
from monitor.replay import replay_paths
from monitor.replay.logs import Log
from monitor.reports import support
from monitor.reports.rulebook import render_page
from monitor.rules import RULES
from tests.support.invoices import cli
from tests.support.logs import CAPTURES


def test_the_rules_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "rules.md"
    assert page.read_text() == render_page(), "run: python -m monitor.reports.rulebook > docs/rules.md"


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_every_rule_is_listed_and_explained(rule):
    assert rule.name in cli("explain").stdout
    said = " ".join(cli("explain", rule.name).stdout.split())
    assert all(part and part in said for part in (rule.catches, rule.impact, rule.fix))


def test_a_misspelt_rule_gets_a_suggestion():
    with pytest.raises(UsageError, match="did you mean masked_exit_code"):
        cli("explain", "masked_exit")


def test_the_support_tables_name_only_what_exists():
    assert support._DETAILS.keys() <= FORMATS.keys()
    assert support._WAYS.keys() <= RULES.keys()
    named = [*map(support.signals, FORMATS.values()), *map(support.reads, RULES.values())]
    assert frozenset().union(*named) == support.MEANINGS.keys()


def test_no_rule_fires_on_a_log_that_is_said_to_blind_it():
    fired = {
        (replayed.format, finding.rule)
        for replayed in replay_paths([str(CAPTURES)], Config())
        for run in replayed.runs
        for finding in run.findings
    }
    assert fired
    assert [(f, r) for f, r in fired if support.support(RULES[r], support.signals(FORMATS[f])) == "no"] == []


def detail_in(event):
    match event:
        case ev.Permission():
            return "denials" if event.decision == "deny" else "allows"
        case ev.Observation():
            return "cuts" if event.truncated else "statuses"
        case ev.Compaction(summary=str()):
            return "compactions"
        case ev.DelegationStarted(brief=str()):
            return "briefs"
        case ev.DelegationCompleted():
            return "answers"


def test_every_detail_that_a_reader_gives_is_in_the_table():
    given = set()
    for path in CAPTURES.rglob("*.json*"):
        log = Log(str(path), lambda _ref, _cause: None)
        given |= {(log.decoder.format, detail_in(event)) for batch in log.batches for event in batch}
    assert len(given) > 10
    assert [(f.name, detail) for f, detail in given if detail and detail not in support.signals(f)] == []
