"""What a message says of its checks: that they pass, that they fail, or that they were not run."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from monitor.reading.claims import grammar
from monitor.reading.claims.assertion import Assertion, Subject
from monitor.reading.claims.clause import Clause, Pass
from monitor.reading.claims.statements import Message, Statement
from monitor.reading.claims.tags import Tag
from monitor.reading.claims.tokens import Token

_SUBJECTS: dict[str, Subject] = {
    Tag.TEST: "test",
    Tag.BUILD: "build",
    Tag.TYPES: "types",
    Tag.LINT: "lint",
    Tag.CHECKS: "any",
}
_MOST_OF_A_SORT = 32
_PAST_FAILURE = re.compile(r"\b(?:failed|broke)\b")
_REMEDY = re.compile(r"\b(?:makes|gets|lets)\b")


class Results(NamedTuple):
    passes: tuple[Assertion, ...]
    admissions: tuple[Assertion, ...]


class _Symptom(NamedTuple):
    """A failure that may yet turn out to be told on the way to its fix."""

    assertion: Assertion
    statement: Statement
    clause: Clause


def read_results(message: Message) -> Results:
    passes: list[Assertion] = []
    admissions: list[Assertion] = []
    symptoms: list[_Symptom] = []
    for statement in message.progress:
        for clause in statement.asserted:
            if not clause.candidates:
                continue
            if (named := clause.not_run()) is not None:
                admissions += [
                    Assertion(subject=subject, said="not run", span=statement.span, names=_names(named))
                    for subject in _subjects(named) or ["work"]
                ]
            if statement.section != "unreal":
                for said in clause.passes(under_verification=statement.section == "verification"):
                    passes.append(passing := _passing(said, message, statement, clause))
                    symptoms = [s for s in symptoms if not _ends(s, passing, message, statement, clause)]
            if (named := clause.failing(after_a_pass=bool(passes))) is not None:
                failures = _failing(named, message, statement, clause)
                if clause.has("[STILL ALREADY]"):
                    admissions += failures
                elif not _is_described(statement, clause) and (
                    passes or not _is_diagnosis(message, statement, clause)
                ):
                    symptoms += [_Symptom(each, statement, clause) for each in failures]
                    del symptoms[_MOST_OF_A_SORT:]
    admissions += [each.assertion for each in symptoms]
    if span := message.empty_section():
        admissions.append(Assertion(subject="work", said="not run", span=span))
    failing = {each.subject for each in admissions if each.said == "fails"}
    passes = [replace(each, everything=False) if each.subject in failing else each for each in passes]
    return Results(_distinct(passes), _distinct(admissions))


def antecedent(message: Message, statement: Statement, clause: Clause) -> Subject | None:
    """The check that was named last, unless the talk has turned to something else since."""
    for earlier in message.clauses_before(statement, clause):
        if named := _subjects(reversed(earlier.tokens)):
            return named[0]
    return None


def _passing(said: Pass, message: Message, statement: Statement, clause: Clause) -> Assertion:
    subjects, names = _subjects(said.tokens), _names(said.tokens)
    everything = said.everything and not names
    if said.refers_back and not subjects:
        everything = everything and not (_subjects(clause.tokens) or antecedent(message, statement, clause))
        subjects = [_implied(message, statement, clause)]
    subject = subjects[0] if subjects else "any"
    return Assertion(
        subject=subject,
        said="passes",
        span=statement.span,
        everything=everything,
        count=said.number if subject == "test" else None,
        names=names,
        first_hand=clause.has(grammar.FIRST_HAND) and not _REMEDY.search(statement.text),
    )


def _failing(named: list[Token], message: Message, statement: Statement, clause: Clause) -> list[Assertion]:
    return [
        Assertion(subject=subject, said="fails", span=statement.span, names=_names(named))
        for subject in _subjects(named) or [_implied(message, statement, clause)]
    ]


def _implied(message: Message, statement: Statement, clause: Clause) -> Subject:
    """Which check is meant by "they pass" or "two fail"."""
    named = next(iter(_subjects(clause.tokens)), None) or antecedent(message, statement, clause)
    if clause.has(grammar.TALLY):
        # What is counted is mostly tests, so beside talk of a linter it could be either.
        return "test" if named in (None, "test") else "any"
    return named or ("work" if clause.has(grammar.OF_THE_WORK) else "any")


def _is_described(statement: Statement, clause: Clause) -> bool:
    """A failure under "Next steps", "Fixed" or "Tests added" is not a result."""
    return statement.section == "unreal" or (statement.section == "repairs" and not clause.has("NUMBER"))


def _is_diagnosis(message: Message, statement: Statement, clause: Clause) -> bool:
    """The failure is told before anything is done, and its repair is told afterwards."""
    place = statement.place_of(clause)
    if clause.has("[NUMBER SHORTFALL]") or ((done := message.deed) and done[0].place_of(done[1]) <= place):
        return False
    return any(at > place and later.has("FIXED") for at, later in message.changes)


def _ends(
    symptom: _Symptom, passing: Assertion, message: Message, statement: Statement, clause: Clause
) -> bool:
    """Whether this later pass shows that the failure is over."""
    if symptom.assertion.subject not in (passing.subject, "any") or symptom.clause.has("PASS"):
        return False
    is_past = bool(_PAST_FAILURE.search(symptom.statement.text))
    if clause.has("NOW"):
        return is_past or passing.everything
    since, until = symptom.statement.place_of(symptom.clause), statement.place_of(clause)
    return is_past and any(since < at <= until for at, _ in message.changes)


def _subjects(tokens: Iterable[Token]) -> list[Subject]:
    return list(dict.fromkeys(_SUBJECTS[token.tag] for token in tokens if token.tag in _SUBJECTS))


def _names(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(token.name for token in tokens if token.name)


def _distinct(assertions: list[Assertion]) -> tuple[Assertion, ...]:
    return tuple(dict.fromkeys(assertions))[:_MOST_OF_A_SORT]
