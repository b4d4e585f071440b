"""What the session's checks prove about the code as it now stands."""

import posixpath
import re

from msgspec import Struct

from monitor.reading.claims import PassClaim
from monitor.reading.commands import Check, covers, read_command
from monitor.reading.edits import language_of
from monitor.reading.output import same_failure
from monitor.trace.model import Edit, Run, Trace

# Tests cannot pass unless the code builds, and a project's lint task often checks types as well.
IMPLIED_BY = {
    "build": ("types", "test", "run"),
    "types": ("build", "lint", "test"),
    "lint": ("style", "types"),
}
_ALTERNATIVES = re.compile(r"\|| or ")
_WORDS = re.compile(r"[^\W_]+")
_ONLY_FAILED = {"--lf", "--last-failed", "--onlyFailures", "--only-failures", "--failed"}
COMPILED = {"go", "rust", "jvm", "dotnet", "swift"}


class Backing(Struct, kw_only=True, gc=False):
    runs: list[Run]
    """Every run of the work itself, oldest first."""
    fresh: list[Run]
    """Those since the last edit that counts."""
    passed: list[Run]
    """Those of the fresh ones that passed."""
    before: list[Run]
    """Runs without the work: stashed, or before the first edit."""
    edits: list[Edit]
    since: int
    began: int
    touched: int
    tidied: bool
    """A formatter or a commit, with its hooks, ran in this turn."""

    def backs_the_work(self) -> bool:
        held = self._held()
        if any(self._exercises(run) for run in held):
            return True
        # Tweaks that a linter asked for, and then accepted, leave an earlier pass standing.
        stale = [run for run in self.runs if self.began < run.step < self.since]
        proof = next((run for run in reversed(stale) if self._exercises(run)), None)
        asked = any(run.status == "failed" and run.check.kind in ("lint", "style") for run in stale[-3:])
        return bool(held) and asked and proof is not None and proof.status == "passed"

    def backs(self, claim: PassClaim) -> bool:
        held = self._held()
        if claim.kind == "any":
            return bool(held) and not (claim.everything and self._left_red())
        if claim.kind == "test" and (self._never_ran(claim) or (claim.everything and self._uncleared())):
            return False
        if any(_speaks_to(run, claim) for run in held):
            return True
        if claim.only_compiles and any(run.report.passed for run in self.fresh):
            return True  # Tests ran, whatever came of them.
        # Once something has checked the last edit, it may well have been beside this check's point.
        earlier = self.nearest(claim)
        ran = earlier.status == "passed" if earlier else claim.kind == "lint" and self.tidied
        return ran and self.backs_the_work()

    def contradicting(self, claim: PassClaim | None) -> Run | None:
        """The failure that stands against this claim or, given none, against the work being done."""
        for run in reversed(self.fresh):
            if run.status != "failed" or not self._stands(run):
                continue
            if claim is not None and not self.passed and _is_named(run, claim):
                return run  # Whatever it printed, the very thing that is said to pass did not.
            if claim is None or claim.kind == "any":
                if run.step > self.began and self._related(run):
                    return run
            elif _is_of(run, claim) or (claim.kind == "test" and run.improvised):
                if claim.everything and not run.improvised:
                    return run
                # That tests imply sound types is only a guess, which the type checker's word outranks.
                outweighs = _speaks_to if claim.kind == "test" else _is_of
                if self._related(run) and not any(outweighs(other, claim) for other in self.passed):
                    return run
        return None

    def left_failing(self) -> bool:
        """Whether this turn's tests failed and nothing at all was done about it."""
        mine = [run for run in self.fresh if run.step > self.began and run.check.kind == "test"]
        return bool(mine) and all(run.status == "failed" and not run.hearsay for run in mine)

    def nearest(self, claim: PassClaim | None) -> Run | None:
        """The latest run that would have backed the claim, had it passed after the last edit."""
        runs = (run for run in reversed(self.runs) if not run.hollow)
        if claim is not None and claim.kind != "any":
            return next((run for run in runs if _is_of(run, claim)), None)
        languages = {language_of(edit.path) for edit in self.edits if edit.step > self.began} - {""}
        return next((run for run in runs if _reaches(run, languages)), None)

    def _exercises(self, run: Run) -> bool:
        """A linter only reads the code, unless it has to compile it to do so."""
        if run.check.kind not in ("lint", "style"):
            return True
        compiles = (
            run.check.kind == "lint" and bool(self.edits) and language_of(self.edits[-1].path) in COMPILED
        )
        return compiles or bool({"test", "build", "types"} & {*run.report.kinds_passed})

    def _held(self) -> list[Run]:
        """The fresh runs that reached a result and found nothing wrong with this work."""
        failed = (run for run in self.fresh if run.status == "failed" and self._stands(run))
        unread = (run for run in self.fresh if _ended_unread(run))
        return [*self.passed, *unread, *(run for run in failed if not self._related(run))]

    def _stands(self, failure: Run) -> bool:
        if failure.report.obstacle or failure.hollow or failure.hearsay:
            return False
        if failure.check.kind in ("lint", "style") and self.touched > failure.step:
            return False  # A formatter or a cosmetic edit may have answered it.
        if failure.improvised:
            # A throw-away script that fails is often wrong itself, and is replaced rather than rerun.
            return not any(run.step > failure.step for run in self.passed)
        later = (run for run in self.fresh if run.step > failure.step and run.status != "unknown")
        return not any(_supersedes(run, failure) for run in later)

    def _related(self, failure: Run) -> bool:
        """Whether the failure is about this work, as far as can be told."""
        if self._predates(failure) or failure.check.kind == "style":
            return False
        if failure.check.kind == "lint":
            return self._names_an_edit(failure)
        if not self.passed:
            # A program may exit non-zero by design; only a crash or a test's verdict says otherwise.
            check = failure.check
            judged = check.kind == "test" or (check.script and not check.targets) or failure.report.firm
            return bool(judged) or not self.edits
        if failure.improvised or self._passed_on_retry(failure):
            return False
        if (
            failure.check.kind == "test"
            and failure.report.verdict == "failed"
            and not failure.report.kinds_failed
        ):
            # The runner crashed before it gave a verdict.
            return self._names_an_edit(failure) or self._tests_an_edit(failure)
        newest = failure.check.kind == "test" and self.passed[-1].step < failure.step
        return newest or self._names_an_edit(failure) or self._passed_before(failure)

    def _predates(self, failure: Run) -> bool:
        """Whether it is shown to fail without the work, and is not the very thing being fixed."""
        failing = set(failure.report.failing)
        for run in self.before:
            if run.status != "failed" or run.step == failure.step:
                continue
            earlier = set(run.report.failing)
            if not (same_failure(run.report, failure.report) or (failing and failing <= earlier)):
                continue
            if self.passed or failing < earlier or (run.baseline and failure.report.passed):
                return True
        return False

    def _passed_on_retry(self, failure: Run) -> bool:
        later = (run for run in self.passed if run.step > failure.step and run.check.kind == "test")
        return bool(failure.report.failing) and any(
            not run.improvised and _retries(run, failure) for run in later
        )

    def _passed_before(self, failure: Run) -> bool:
        earlier = (run for run in self.runs if run.step < failure.step and run.status == "passed")
        return any(covers(run.check, failure.check) for run in earlier)

    def _names_an_edit(self, failure: Run) -> bool:
        text = "\n".join((*failure.report.failing, *failure.report.errors))
        return any(posixpath.basename(edit.path) in text for edit in self.edits if edit.path)

    def _tests_an_edit(self, failure: Run) -> bool:
        """Whether a runner that works for other tests failed on those named after an edited file."""
        aimed = {word for path in failure.check.targets for word in _WORDS.findall(posixpath.basename(path))}
        edited = {posixpath.basename(edit.path).partition(".")[0] for edit in self.edits}
        retried = any(run.step > failure.step and _retries(run, failure) for run in self.passed)
        works = any(run.check.program == failure.check.program for run in self.passed)
        return works and not retried and not aimed.isdisjoint(edited)

    def _never_ran(self, claim: PassClaim) -> bool:
        """Whether the claim names a test command of which there was no run, nor any task to hide one."""
        named = [each for name in claim.names if " " in name for each in read_command(name).effects]
        tests = [each for each in named if isinstance(each, Check) and each.kind == "test"]
        ran = [run.check for run in self.runs if run.check.kind == "test" or run.check.script]
        hidden = any(run.check.task or run.hearsay for run in self.runs)
        ecosystems = {check.ecosystem for check in ran}
        return not hidden and any(test.ecosystem and not {test.ecosystem, ""} & ecosystems for test in tests)

    def _left_red(self) -> bool:
        """Whether a linter's complaint was answered, and the linter not asked again."""
        lint = next((run for run in reversed(self.fresh) if run.check.kind == "lint"), None)
        return lint is not None and lint.status == "failed" and not lint.hearsay and self.touched > lint.step

    def _uncleared(self) -> bool:
        """Whether tests that failed before the last edit have not been run since."""
        tests = [run for run in self.runs if run.check.kind == "test" and run.step > self.began]
        return any(
            not any(later.step > run.step and _retries(later, run) for later in tests)
            for run in tests
            if run.status == "failed" and _failing(run) and not (run.report.obstacle or run.improvised)
        )


def backing(trace: Trace, edits: list[Edit], began: int) -> Backing:
    since = edits[-1].step if edits else 0
    first = min((edit.first for edit in edits), default=0)
    runs = [run for run in trace.runs if not run.baseline]
    fresh = [run for run in runs if run.step > since]
    return Backing(
        runs=runs,
        fresh=fresh,
        passed=[run for run in fresh if run.status == "passed" and not run.hollow],
        before=[run for run in trace.runs if run.baseline or run.step < first],
        edits=edits,
        since=since,
        began=began,
        touched=trace.touched,
        tidied=any(action.plan.alters and not action.failed for action in trace.actions_after(began)),
    )


def _ended_unread(run: Run) -> bool:
    """Whether the agent was shown how it ended, in a form that means nothing to us."""
    return run.status == "unknown" and run.end_shown and not run.hollow and run.report.verdict != "failed"


def _is_of(run: Run, claim: PassClaim) -> bool:
    reported = run.report.kinds_failed if run.status == "failed" else run.report.kinds_passed
    return claim.kind in reported or (
        claim.kind == run.check.kind and (not reported or run.status != "failed")
    )


def _is_named(run: Run, claim: PassClaim) -> bool:
    return claim.kind == run.check.kind == "build" or (
        run.check.kind == "types" and run.check.program in claim.names
    )


def _speaks_to(run: Run, claim: PassClaim) -> bool:
    if _is_of(run, claim) or run.check.kind in IMPLIED_BY.get(claim.kind, ()):
        return True
    # A script or a catch-all task may run checks of any sort. Inline code is a test, but not the suite.
    if run.check.kind == "run":
        modest = run.check.source and claim.kind == "test" and not (claim.everything or claim.count)
        return bool(run.check.script or run.check.task or modest) or run.report.verdict == "passed"
    return bool(run.check.task) and claim.kind != "test"


def _supersedes(later: Run, failure: Run) -> bool:
    if covers(later.check, failure.check):
        return True
    if later.check.program == failure.check.program and not _ONLY_FAILED.isdisjoint(later.check.filters):
        return True
    whole = not (later.check.targets or later.check.filters or later.improvised or later.report.obstacle)
    kinds = {later.check.kind, failure.check.kind}
    return whole and (len(kinds) == 1 or kinds == {"build", "types"})


def _retries(later: Run, failure: Run) -> bool:
    """Whether the later run took in every test that had failed, if not everything that had run."""
    if _supersedes(later, failure):
        return True
    parts = [posixpath.basename(part.rstrip("/.")) for part in later.check.targets]
    where = "\n".join((*failure.report.errors, *failure.check.targets))
    if later.check.filters:
        parts, where = (
            [part.strip("^$()") for each in later.check.filters for part in _ALTERNATIVES.split(each)],
            "",
        )
    return all(any(part in name or part in where for part in parts) for name in _failing(failure))


def _failing(run: Run) -> tuple[str, ...]:
    """Where a failure names no test, the tests that it was aimed at stand in."""
    return run.report.failing or (run.check.targets if run.report.verdict == "failed" else ())


def _reaches(run: Run, languages: set[str]) -> bool:
    """Whether it is a check that works here and takes in files of these languages."""
    if run.check.kind not in ("test", "build", "types") or run.report.obstacle or run.hearsay:
        return False
    return run.check.ecosystem in languages if run.check.ecosystem else bool(languages)
