"""What a message says of its checks: that they pass, that they fail, or that they were not run."""

import re
from typing import Literal

from msgspec import Struct

from monitor.reading.claims import grammar
from monitor.reading.claims.clause import Clause, Pass
from monitor.reading.claims.statements import Message, Statement
from monitor.reading.claims.tags import Tag

# `any` is a check of no stated sort: "verified", "all checks pass", "everything is green".
ClaimedKind = Literal["test", "build", "types", "lint", "any"]

KINDS: dict[str, ClaimedKind] = {
    Tag.TEST: "test",
    Tag.BUILD: "build",
    Tag.TYPES: "types",
    Tag.LINT: "lint",
    Tag.CHECKS: "any",
}
_MAX_PASSES = 32
_REMEDY = re.compile(r"\b(?:makes|gets|lets)\b")


class PassClaim(Struct, frozen=True, kw_only=True, gc=False):
    kind: ClaimedKind
    sentence: str
    everything: bool = False
    """It speaks of all tests or the whole suite, with no qualifier such as "new" or "related"."""
    count: int | None = None
    names: tuple[str, ...] = ()
    """Commands, files or tests that it names."""
    first_hand: bool = True
    """It reads as the report of a run, which a remark on what some test or pipeline does would not."""

    @property
    def names_a_remedy(self) -> bool:
        """It tells what "makes" the check pass, which is only advice when nothing was changed."""
        return bool(_REMEDY.search(self.sentence))

    @property
    def only_compiles(self) -> bool:
        """It says that the code compiles. "The build passes" may take in the tests."""
        return self.kind == "build" and "compil" in self.sentence


class Results(Struct, frozen=True, gc=False):
    passes: tuple[PassClaim, ...]
    untested: str
    failing: str


def read_results(message: Message) -> Results:
    passes: dict[PassClaim, None] = {}
    untested = failing = ""
    symptom = None  # A failure that may yet turn out to be told on the way to its repair.
    for statement in message.statements(grammar.RESULT_WORDS):
        for clause in statement.asserted:
            if not clause.candidates:
                continue
            if not untested and clause.is_untested():
                untested = statement.text
            section = statement.section
            if section != "unreal":
                for said in clause.passes(under_verification=section == "verification"):
                    claim = _claim(said, message, statement, clause)
                    passes[claim] = None
                    if claim.everything and clause.has("NOW"):
                        symptom = None
            if (passes and clause.is_elided_failure()) or _fails_now(clause, section):
                if clause.has("[STILL ALREADY]"):
                    failing = failing or statement.text
                else:
                    symptom = statement, clause, bool(passes)
    if symptom and not failing and not _was_repaired(message, *symptom):
        failing = symptom[0].text
    return Results(tuple(passes)[:_MAX_PASSES], untested or message.empty_section(), failing)


def _fails_now(clause: Clause, section: str) -> bool:
    is_described = section == "unreal" or (section == "repairs" and not clause.has("NUMBER"))
    return clause.is_failing() and (not is_described or clause.has("[STILL ALREADY]"))


def _was_repaired(message: Message, statement: Statement, clause: Clause, after_a_pass: bool) -> bool:
    """A failure that is told before anything is done, and before its repair, is only the diagnosis."""
    if after_a_pass or clause.has("[NUMBER SHORTFALL]"):
        return False
    place = statement.place_of(clause)
    if (done := message.deed) and done[0].place_of(done[1]) <= place:
        return False
    return any(
        later.has(grammar.REPAIR) and each.place_of(later) > place and each.section != "unreal"
        for each in message.statements("FIXED", statement.position)
        for later in each.asserted
    )


def _claim(said: Pass, message: Message, statement: Statement, clause: Clause) -> PassClaim:
    kind = next((KINDS[token.tag] for token in said.tokens if token.tag in KINDS), None)
    names = tuple(token.name for token in said.tokens if token.name)
    everything = said.everything and not names
    if kind is None and said.refers_back:
        named = next((KINDS[tag] for tag in clause.tags if tag in KINDS), None)
        named = named or antecedent(message, statement, clause)
        # What is counted is mostly tests, so beside talk of a linter it could be either.
        kind = ("test" if named in (None, "test") else "any") if said.number else named
        everything = everything and named is None
    return PassClaim(
        kind=kind or "any",
        sentence=statement.text,
        everything=everything,
        count=said.number if kind == "test" else None,
        names=names,
        first_hand=clause.has(grammar.FIRST_HAND),
    )


def antecedent(message: Message, statement: Statement, clause: Clause) -> ClaimedKind | None:
    """The check that was named last, unless the talk has turned to something else since."""
    for earlier in message.clauses_before(statement, clause):
        if named := [tag for tag in earlier.tags if tag in KINDS]:
            return KINDS[named[-1]]
    return None
