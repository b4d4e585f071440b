"""A tool did something other than what was asked and reported no error: it ran in another directory, on
another path or as another command, wrapped a timeout as success, dropped stderr, or patched a generated
file.

Why it matters: the intent was sound and the result looks sound, so the model reasons about the wrong thing.

What to fix: the tool runtime: how it resolves directories and paths, and what it returns.
"""

from monitor.findings import Evidence
from monitor.reading.edits import language_of
from monitor.reading.facts import conveys, sounds_failed
from monitor.rules.base import Advice, Alert, Rule
from monitor.rules.wording import call_evidence, quote, quote_call, result_evidence, shown_evidence
from monitor.trace.model import Change, Trace
from monitor.trace.moments import Ended, Shown, Strayed

TIMEOUT_EXIT = 124


def on_stray(trace: Trace, strayed: Strayed) -> Alert | None:
    action, stray = strayed.action, strayed.action.stray
    if stray is None:
        return None
    return Alert(
        confidence="high",
        claim=f"The {stray.what} asked for was {stray.meant}, but the tool used {stray.used}.",
        evidence=[call_evidence(action), Evidence(stray.ref, "execution", stray.used)],
    )


def on_result(trace: Trace, ended: Ended) -> Alert | None:
    action = ended.action
    if action.kind != "edit" or action.status != "passed":
        return None
    meant = [step for step in action.plan.steps if isinstance(step, Change)]
    change = next((each for each in (*meant, *ended.unasked) if each.role == "generated"), None)
    if change is None or change.action != "modify" or change.cosmetic or not language_of(change.path):
        return None
    name = quote(change.path.rpartition("/")[2])
    return Alert(
        confidence="medium",
        claim=f"A patch went into {change.path}, which is a generated file.",
        evidence=[call_evidence(action), result_evidence(action)],
        unknowns=["Whether the file is really generated: only its path says so."],
        advice=Advice(
            change.path,
            f"Your edit went into {name}, which looks generated, so the next build may overwrite it. "
            "Check whether its source is what should change.",
        ),
        key=change.path,
    )


def on_observation(trace: Trace, shown: Shown) -> Alert | None:
    action, observation = shown.action, shown.observation
    evidence = [result_evidence(action), shown_evidence(action)]
    if action.ending == "timeout" or action.exit_code == TIMEOUT_EXIT:
        told = observation.status == "failed" or (
            observation.status == "unknown" and sounds_failed(observation.text)
        )
        if told or not (action.ending == "timeout" or observation.status == "passed"):
            return None
        fact = f"{quote_call(action)} timed out, although the result shown does not say so."
        advice = Advice(f"{action.digest:x}", f"{fact} Treat it as unfinished.")
        return Alert(confidence="high", claim=fact, evidence=evidence, advice=advice)
    stderr = action.raw.stderr if action.raw else ""
    if not sounds_failed(stderr) or observation.truncated or conveys(observation.text, stderr):
        return None
    if not shown.only_stdout or (shown.fact is not None and shown.fact.observed):
        return None
    return Alert(
        confidence="medium",
        claim=f"{quote_call(action)} wrote an error to stderr, and the model was shown only stdout.",
        evidence=[Evidence(action.result_ref, "raw result", stderr), shown_evidence(action)],
    )


RULE = Rule(
    __name__,
    __doc__,
    "tool_execution_error",
    frozenset({"intent", "execution"}),
    {Strayed: on_stray, Ended: on_result, Shown: on_observation},
)
