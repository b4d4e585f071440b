"""Which boundary broke first, as far as the findings prove it."""

from collections.abc import Sequence

from msgspec import Struct

from monitor.findings import Category, Confidence, Finding
from monitor.trace.model import Turn

BOUNDARY_OF: dict[Category, str] = {
    "permission_misclassification": "permission",
    "tool_execution_error": "execution",
    "observation_projection_error": "observation",
    "context_missing": "context",
    "delegation_join_error": "delegation",
    "model_judgement_error": "decision",
    "verification_missing": "verification",
}


class Conclusion(Struct, kw_only=True):
    text: str
    boundary: str | None = None
    """The first to break."""
    category: Category | None = None
    """None when there is no alert."""
    confidence: Confidence | None = None
    impact: str = ""
    fix: str = ""
    chain: list[str] = []
    """The ids of the findings that it rests on, the earliest break first."""


def alerts(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.confidence != "low"]


def conclude(findings: Sequence[Finding], turns: Sequence[Turn]) -> Conclusion:
    """About the latest piece of work that has an alert: an earlier request's fault did not cause it."""
    chain = alerts(findings)
    if not chain:
        return Conclusion(text="Nothing in this log shows a broken boundary.")
    starts = [turn for turn in turns if turn.began <= chain[-1].step]
    began = starts[-1].began if starts else 0
    # Of two findings at one stop, the claim of success comes last.
    chain = sorted((f for f in chain if f.step >= began), key=lambda f: (f.step, _is_downstream(f)))
    first = next((finding for finding in chain if finding.category != "unknown"), chain[0])
    category, confidence, boundary = first.category, first.confidence, BOUNDARY_OF.get(first.category)
    if boundary is None:
        blame = (
            "More than one boundary broke" if category == "mixed" else "No one boundary is proven at fault"
        )
        text = f"{blame}. {first.claim}"
        confidence = "medium" if category == "mixed" else "low"
    else:
        text = f"The {boundary} boundary broke first. {first.claim}"
        if others := _unrelated(first, chain):
            text += f" The log does not tie that to what also broke: {', '.join(others)}."
            category, confidence = "mixed", "medium"
    if len({turn.began for turn in turns}) > 1 and starts:
        number = next(turn.number for turn in starts if turn.began == began)
        text = f"Turn {number}: {text}"
    return Conclusion(
        text=text,
        boundary=boundary,
        category=category,
        confidence=confidence,
        impact=first.impact,
        fix=first.suggested_fix_area,
        chain=[finding.id for finding in chain],
    )


def _is_downstream(finding: Finding) -> bool:
    """A false claim of success can follow from a break anywhere else."""
    return finding.category == "verification_missing"


def _unrelated(first: Finding, chain: Sequence[Finding]) -> list[str]:
    """Other broken boundaries, whose evidence shares no record with the first one's."""
    refs = {evidence.ref for f in chain if f.category == first.category for evidence in f.evidence}
    tied = {f.category for f in chain if any(evidence.ref in refs for evidence in f.evidence)}
    others = (f.category for f in chain if f.category not in tied and not _is_downstream(f))
    return list(dict.fromkeys(BOUNDARY_OF[category] for category in others if category in BOUNDARY_OF))
