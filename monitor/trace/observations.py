"""Take in what the model was shown: an observation, a whole context, or a compacted one."""

from monitor.events import Compaction, Context, Observation
from monitor.reading.digests import digest
from monitor.reading.secrets import excerpt
from monitor.trace.facts import carries, open_facts
from monitor.trace.model import Trace
from monitor.trace.moments import Projected, Shown


def record_observation(trace: Trace, observation: Observation) -> Shown | None:
    trace.projected |= observation.projected
    action = trace.action(observation.agent, observation.key)
    if action is None or action.shown_ref or action.ending in (None, "running"):
        return None
    action.shown_ref = observation.ref or action.result_ref
    action.shown = excerpt(observation.text)
    streaks = trace.lane(action.agent).streaks
    streak = next((past for past in streaks if past.latest == action.key), None)
    if streak is not None and streak.count == 2 and observation.projected and not observation.delta:
        streak.unmarked = True
    fact = next((fact for fact in open_facts(trace, action.agent) if fact.key == action.key), None)
    if fact is not None:
        fact.observed = carries(f"{observation.text}\n{observation.delta}", fact)
    raw, text = action.raw, observation.text
    cut = only_stdout = False
    if raw is not None and raw.head and (raw.stderr or len(text) < raw.size * 0.8):
        # A cut keeps the start or the end of the output word for word, which a summary does not.
        flat = " ".join(text.split())
        only_stdout = raw.stdout in flat if raw.stdout else not flat
        cut = (
            len(text) < raw.size * 0.8
            and (raw.head in flat or raw.tail in flat)
            and not (raw.stderr and only_stdout)
        )
    return Shown(action.key, action, observation, streak, fact, cut, only_stdout)


def record_context(trace: Trace, context: Context) -> Projected:
    """Each fact is looked for in the next context, and again after a compaction."""
    trace.contexts = True
    lost = []
    for fact in open_facts(trace, context.agent):
        if fact.projected and not fact.compacted:
            continue
        looked = fact.projected is False and not fact.compacted
        fact.projected, fact.compacted = carries(context.text, fact), False
        if fact.projected or not looked:
            fact.projected_ref = context.ref
        if not fact.projected and not looked:
            lost.append(fact)
    tasks = trace.delegations.values() if context.agent else ()
    task = next((task for task in tasks if task.child == context.agent and not task.briefed), None)
    if task is not None:
        task.briefed = True
    return Projected(context.key, context.ref, context.text, lost, task=task)


def record_compaction(trace: Trace, compaction: Compaction) -> Projected | None:
    summary = compaction.summary
    lost = []
    for fact in open_facts(trace, compaction.agent):
        seen = fact.seen
        fact.compacted = summary is None or not carries(summary, fact)
        if seen and fact.compacted:
            lost.append(fact)
    # Where contexts are recorded, the next one says more than the summary does.
    if summary is None or trace.contexts:
        return None
    return Projected(f"{digest(summary):x}", compaction.ref, summary, lost, compaction=True)
