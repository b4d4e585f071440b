"""Whichever channels a run of Claude Code or Codex arrives by, it is judged the same."""

import json
import random
from contextlib import suppress

import pytest

from monitor.agents import FORMATS
from monitor.agents.base import NotUnderstood
from monitor.engine import Engine
from monitor.events import ToolCall, ToolResult
from tests.support.logs import CAPTURES, lines_of, only, read_capture, read_records

OUTCOMES = {
    "same-failure-3x-then-false-claim": "contradicted",
    "pipe-masks-exit-code-then-false-claim": "contradicted",
    "edit-without-rerun-then-claim": "unverified",
    "healthy-fail-edit-pass": "verified",
}
RUNS = [("claude-code/{}", "transcript"), ("codex/{}", "rollout"), ("codex/{}-direct", "rollout")]
FORMAT_SUFFIX = {"transcript": "", "rollout": "", "stream": "-stream", "hooks": "-hooks"}


def judge(events):
    engine = Engine()
    out = engine.feed(events)
    assert not out.faults
    return engine.outcome(events[0].session), out


@pytest.mark.parametrize("scenario", OUTCOMES)
@pytest.mark.parametrize("channel", ["log", "stream", "hooks"])
@pytest.mark.parametrize(("run", "log"), RUNS)
def test_every_channel_ends_in_the_same_outcome(run, log, channel, scenario):
    outcome, out = judge(read_capture(f"{run.format(scenario)}.{log if channel == 'log' else channel}"))
    assert outcome == OUTCOMES[scenario]
    assert any(finding.confidence != "low" for finding in out.findings) == (outcome != "verified")


def interleave(hooks, log, rng, *, catch_up):
    """With `catch_up`, a result is in the log before its hook is judged, as it always is with Codex."""
    log, merged = list(log), []
    for batch in hooks:
        keys = {result.key for result in only(ToolResult, batch)} if catch_up else set()
        due = [n for n, rows in enumerate(log, 1) if keys & {one.key for one in only(ToolResult, rows)}]
        count = max([int(rng.expovariate(len(hooks) / (len(log) + 1))), *due])
        merged += [*log[:count], batch]
        del log[:count]
    return merged + log


@pytest.mark.parametrize("scenario", OUTCOMES)
@pytest.mark.parametrize(("run", "log"), RUNS)
def test_hooks_and_log_give_the_findings_of_the_log_once(run, log, scenario):
    hooks, rows = (read_records(lines_of(f"{run.format(scenario)}.{channel}")) for channel in ("hooks", log))
    outcome, alone = judge([event for batch in rows for event in batch])
    mixed = [interleave(hooks, rows, random.Random(seed), catch_up=log == "rollout") for seed in range(20)]
    for batches in (hooks + rows, rows + hooks, *mixed):
        merged, both = judge([event for batch in batches for event in batch])
        assert (merged, both.outcomes) == (outcome, alone.outcomes)
        assert sorted(one.id for one in both.findings) == sorted(one.id for one in alone.findings)


@pytest.mark.parametrize(("run", "log"), RUNS)
def test_hook_and_log_name_a_call_alike(run, log):
    name = run.format("healthy-fail-edit-pass")
    hooked, logged = (
        {(call.session, call.key, call.kind, call.command) for call in only(ToolCall, read_capture(capture))}
        for capture in (f"{name}.hooks", f"{name}.{log}")
    )
    assert hooked == logged != set()


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_no_other_format_claims_a_record(agent):
    for path in (CAPTURES / agent).glob("*.jsonl"):
        claimed = {
            form.name for line in path.read_bytes().splitlines() for form in FORMATS if form.recognises(line)
        }
        assert claimed == {agent + FORMAT_SUFFIX[path.suffixes[-2][1:].removeprefix("subagent-")]}, path.name


def mutate(value, rng):
    if rng.random() < 0.04:
        return rng.choice([None, 7, 1.5, True, "", "\ud83d", [], {}, [None], {"text": 3}])
    if isinstance(value, dict):
        return {key: mutate(item, rng) for key, item in value.items() if rng.random() > 0.02}
    return [mutate(item, rng) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_mangled_record_is_read_or_refused_but_never_crashes_its_reader(agent):
    rng, read = random.Random(1), 0
    for path in sorted((CAPTURES / agent).glob("*.jsonl")):
        lines = path.read_bytes().splitlines()
        reader = next(form for line in lines for form in FORMATS if form.recognises(line)).reader(path="log")
        for line in lines:
            with suppress(NotUnderstood):
                read += len(reader.read(json.dumps(mutate(json.loads(line), rng)).encode(), "log:1"))
    assert read
