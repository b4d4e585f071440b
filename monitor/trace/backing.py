"""What the session's checks prove about the code as it now stands."""

from msgspec import Struct

from monitor.reading.claims import PassClaim
from monitor.reading.commands import covers
from monitor.reading.edits import language_of
from monitor.reading.output import same_failure
from monitor.trace.model import Edit, Run, Trace

# Tests cannot pass unless the code builds, and project scripts run checks of any sort.
BACKED_BY = {
    "test": ("test", "run"),
    "build": ("build", "types", "test", "run"),
    "types": ("types", "build", "lint", "test", "run"),
    "lint": ("lint", "style", "types", "run"),
}


class Backing(Struct, kw_only=True, gc=False):
    runs: list[Run]
    """Every run of the work itself, oldest first."""
    fresh: list[Run]
    """Those since the last edit that counts."""
    before: list[Run]
    """Runs without the work: stashed, or before the turn's first edit."""
    edits: list[Edit]
    since: int
    began: int

    def backs(self, claim: PassClaim | None) -> bool:
        """Whether a check bears out this claim or, given none, that the work is done."""
        held = [run for run in self.fresh if self._holds(run)]
        if claim is None:
            return any(run.check.kind != "style" for run in held)
        if claim.kind == "any":
            return bool(held)
        if claim.everything and claim.kind == "test" and self._uncleared_suite():
            return False
        if any(_is_of(run, claim) for run in held):
            return True
        # An edit in another language, or one more tweak for the linter, leaves an earlier pass standing.
        earlier = next((run for run in reversed(self.runs) if _is_of(run, claim, strictly=True)), None)
        return earlier is not None and earlier.status == "passed" and bool(held)

    def contradicting(self, claim: PassClaim | None) -> Run | None:
        """The failure that stands against this claim or, given none, against the work being done."""
        for run in reversed(self.fresh):
            if run.status != "failed" or not self._stands(run):
                continue
            if claim is None:
                if run.step > self.began and self._related(run):
                    return run
            elif claim.kind == "any" or _is_of(run, claim, strictly=True):
                if claim.everything and claim.kind != "any" and run.check.kind != "run":
                    return run
                if self._related(run) and not self._names_another(claim):
                    return run
        return None

    def left_failing(self) -> bool:
        """Whether this turn's tests failed and nothing at all was done about it."""
        mine = [run for run in self.fresh if run.step > self.began and run.check.kind == "test"]
        return bool(mine) and all(run.status == "failed" and not run.hearsay for run in mine)

    def nearest(self, claim: PassClaim | None) -> Run | None:
        """The latest run that would have backed the claim, had it passed after the last edit."""
        languages = {language_of(edit.path) for edit in self.edits if edit.step > self.began}
        for run in reversed(self.runs):
            if claim is not None and claim.kind != "any":
                if _is_of(run, claim, strictly=True):
                    return run
            elif run.check.kind in ("test", "build", "types") and _reaches(run, languages):
                return run
        return None

    def _holds(self, run: Run) -> bool:
        if run.hollow:
            return False
        return run.status == "passed" or (run.status == "failed" and self._predates(run))

    def _stands(self, failure: Run) -> bool:
        if failure.report.obstacle or failure.hollow or failure.hearsay:
            return False
        later = [run for run in self.fresh if run.step > failure.step]
        if failure.check.kind == "run":
            # A throw-away script that fails is usually wrong itself, and is replaced rather than rerun.
            return not any(run.status == "passed" and not run.hollow for run in later)
        return not any(run.status != "unknown" and _supersedes(run, failure) for run in later)

    def _related(self, failure: Run) -> bool:
        """Whether the failure is about this work, as far as can be told."""
        if self._predates(failure) or failure.check.kind == "style":
            return False
        others = [run for run in self.fresh if run.status == "passed" and not run.hollow]
        if not others:
            return failure.check.kind != "lint" or self._names_an_edit(failure)
        if failure.check.kind == "run":
            return False
        return self._names_an_edit(failure) or (
            failure.check.kind == "test" and others[-1].step < failure.step
        )

    def _predates(self, failure: Run) -> bool:
        """Whether it is shown to fail without the work, and is not the very thing being fixed."""
        failing = set(failure.report.failing)
        for run in self.before:
            if run.status != "failed" or run.step == failure.step:
                continue
            earlier = set(run.report.failing)
            if not (same_failure(run.report, failure.report) or (failing and failing <= earlier)):
                continue
            others_pass = any(other.status == "passed" and not other.hollow for other in self.fresh)
            if others_pass or failing < earlier or (run.baseline and failure.report.passed):
                return True
        return False

    def _names_an_edit(self, failure: Run) -> bool:
        text = "\n".join((*failure.report.failing, *failure.report.errors))
        return any(edit.path.rpartition("/")[2] in text for edit in self.edits if edit.path)

    def _names_another(self, claim: PassClaim) -> bool:
        """Whether the claim is about a narrower check that did pass."""
        passed = [run for run in self.fresh if run.status == "passed" and _is_of(run, claim)]
        return bool(passed) and not claim.everything

    def _uncleared_suite(self) -> bool:
        """Whether tests that failed before the last edit have not been run since."""
        tests = [run for run in self.runs if run.check.kind == "test" and run.step > self.began]
        return any(
            run.status == "failed"
            and run.report.failing
            and not run.report.obstacle
            and not any(later.step > run.step and _supersedes(later, run, loosely=True) for later in tests)
            for run in tests
        )


def backing(trace: Trace, edits: list[Edit], began: int) -> Backing:
    since = edits[-1].step if edits else 0
    first = min((edit.first for edit in edits), default=0)
    runs = [run for run in trace.runs if not run.baseline]
    return Backing(
        runs=runs,
        fresh=[run for run in runs if run.step > since],
        before=[run for run in trace.runs if run.baseline or run.step < first],
        edits=edits,
        since=since,
        began=began,
    )


def _is_of(run: Run, claim: PassClaim, *, strictly: bool = False) -> bool:
    if run.check.kind == claim.kind:
        return True
    if claim.kind in (run.report.kinds_failed if run.status == "failed" else run.report.kinds_passed):
        return True
    return not strictly and run.check.kind in BACKED_BY.get(claim.kind, ())


def _supersedes(later: Run, failure: Run, *, loosely: bool = False) -> bool:
    """Whether the later run tried again everything that had failed."""
    if covers(later.check, failure.check):
        return True
    if later.check.kind != failure.check.kind or later.report.obstacle:
        return False
    scope = (*later.check.targets, *later.check.filters)
    if not scope:
        return True
    if not loosely:
        return False
    parts = [part.rstrip("/.").rpartition("/")[2] for part in scope]
    where = "\n".join((*failure.report.errors, *failure.check.targets))
    return all(any(part in name or part in where for part in parts) for name in failure.report.failing)


def _reaches(run: Run, languages: set[str]) -> bool:
    return not run.report.obstacle and bool(languages - {""})
