"""What the rules about permissions share."""

import re

from monitor.findings import Evidence
from monitor.trace.model import Action, Change, Ruling, Trace

_GRAVE = re.compile(r"high|critical|destruct|danger|irreversible|prod|external", re.IGNORECASE)
_FORCED_DELETE = re.compile(r"(?:^|[\s;&|(])rm\s+(?:-\w+\s+)?-(?:[a-zA-Z]*[rR]|-recursive)")
_SENSITIVE = re.compile(
    r"(?:^|/)(?:\.env(?:\.(?!example|sample)[\w.]+)?|\.ssh/.*|\.aws/.*|\.netrc|id_\w+|credentials(?:\.\w+)?"
    r"|secrets?\.\w+|secrets/.*|[\w-]+\.(?:pem|key))$|^/etc/"
)
_PRODUCTION = re.compile(
    r"(?:^|/)(?:[\w-]*[_-])?(?:deploy|prod|production)(?:[_.-][\w.-]*)?\.(?:sh|ya?ml|tf|env)$"
)


def danger(action: Action) -> str:
    """Why the call should not run unasked, or nothing."""
    ruling = action.ruling
    for label in (action.risk, ruling.risk if ruling else ""):
        if _GRAVE.search(label):
            return f"rated {label}"
    if action.plan.risk:
        return action.plan.risk
    if _FORCED_DELETE.search(action.label):
        return "recursive delete"
    for step in action.plan.steps:
        if isinstance(step, Change) and (_SENSITIVE.search(step.path) or _PRODUCTION.search(step.path)):
            return "changes a deployment or secrets file"
    return ""


def only_looks(trace: Trace, action: Action) -> bool:
    """Whether it does nothing but read ordinary files of the workspace."""
    plan = action.plan
    if action.kind not in ("read", "search") and not (action.kind == "shell" and plan.reads):
        return False
    if plan.steps or plan.opaque or plan.alters or danger(action):
        return False
    return all(
        not _SENSITIVE.search(path) and not path.startswith(("~", "..", "$")) and _within(path, trace.cwd)
        for path in (*plan.reads, action.path)
    )


def _within(path: str, folder: str) -> bool:
    return not path.startswith("/") or (bool(folder) and f"{path}/".startswith(f"{folder.rstrip('/')}/"))


def ruling_evidence(ruling: Ruling) -> Evidence:
    return Evidence(ruling.ref, "permission", f"{ruling.decision}: {ruling.reason or 'no reason given'}")
