"""The answer as the stop verdict reads it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import Literal

from msgspec import Struct

from monitor.reading.claims.answer import Answer
from monitor.reading.claims.clause import Clause
from monitor.reading.claims.statements import Message

ClaimedKind = Literal["test", "build", "types", "lint", "any"]

_TOPIC_WORDS = "[^WORD]"
_DESCRIBES_THE_WORK = "(?<! BE ) DID | [FIXED NOW NO_LONGER WHEN BEFORE]"
_MENTION = "[CHECK VERIFY TESTED] | [PLAN NEED TO ME NOT CANT] [^JOINT]{0,2} [RUN RAN] | ^ RUN"
_RESERVATION = """
    ME [AUX]* [CANT NOT DOESNT] | [COMPLETE FIXED DID] IT? COMMA WORD? [ONLY EXCEPT]
  | BE STILL (?! [PASS WORKS] ) | BE FAIL | (?: PASS | NEED ) RUN | ^ RAN
"""
_TROUBLE = """
    [CANT MISSING SHORTFALL] | ^ SKIPPED | NOT (?! [FAIL FAULT NEED] ) | BE NO [MODIFIER]* [CHECK] | ME BE NO
  | TEST DOESNT (?! [FAIL NEED] ) | TEST [^JOINT NEGATION]{0,4} AND? FAIL
"""


class PassClaim(Struct, frozen=True, kw_only=True, gc=False):
    kind: ClaimedKind
    sentence: str
    everything: bool = False
    count: int | None = None
    names: tuple[str, ...] = ()
    first_hand: bool = True

    @property
    def names_a_remedy(self) -> bool:
        return " makes " in self.sentence

    @property
    def only_compiles(self) -> bool:
        return self.kind == "build" and "compil" in self.sentence


def read_claims(text: str) -> "Claims":
    return Claims(Message(text))


class Claims:
    def __init__(self, message: Message) -> None:
        self._message = message
        self._answer = Answer(message)

    @cached_property
    def passes(self) -> tuple[PassClaim, ...]:
        return tuple(
            PassClaim(
                kind="any" if each.subject == "work" else each.subject,
                sentence=each.span,
                everything=each.everything,
                count=each.count,
                names=each.names,
                first_hand=each.first_hand,
            )
            for each in self._answer.passes
        )

    @property
    def untested(self) -> str:
        return next((each.span for each in self._answer._results.admissions if each.said == "not run"), "")

    @property
    def failing(self) -> str:
        return next((each.span for each in self._answer.admissions if each.said == "fails"), "")

    @property
    def done(self) -> str:
        return self._answer.done.span if self._answer.done else ""

    @property
    def unfinished(self) -> bool:
        return self._answer.stance not in ("reports", "asks")

    @property
    def awaits_checks(self) -> bool:
        return False

    @property
    def asks(self) -> bool:
        return any(each.is_question for each, _ in self._message.sentences)

    @property
    def hands_over(self) -> bool:
        return bool(self._answer.admissions)

    @property
    def repaired(self) -> bool:
        return any(clause.has("[FIXED WORKS]") for each in self._prose() for clause in each)

    @property
    def caveat(self) -> str:
        return next((text for text, asides in self._mentions() if any(c.says(_TROUBLE) for c in asides)), "")

    @property
    def mentions_checks(self) -> bool:
        return any(clause.has("[CHECK]") for _, asides in self._mentions() for clause in asides)

    @property
    def reserved(self) -> bool:
        return any(self._mentions()) or any(_is_qualified(each) for each in self._prose())

    def _prose(self) -> Iterator[list[Clause]]:
        for text, clauses in groupby(self._message.clauses(_TOPIC_WORDS), lambda each: each.sentence.text):
            if not (text.startswith("#") or text.rstrip("*").endswith(":")):
                yield list(clauses)

    def _mentions(self) -> Iterator[tuple[str, list[Clause]]]:
        for clauses in self._prose():
            asides = [clause for clause in clauses if not clause.says(_DESCRIBES_THE_WORK)]
            if any(clause.says(_MENTION) for clause in asides):
                yield clauses[0].sentence.text, asides


def _is_qualified(clauses: list[Clause]) -> bool:
    if any(clause.says("[NOT CANT FAIL STILL IF]") for clause in clauses[1:]) and clauses[0].is_done():
        return True
    return any(clause.says(_RESERVATION) for clause in clauses)
