"""What an agent's last words assert. Most stops need only some of it, so each part is read when asked."""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from monitor.reading.claims import grammar
from monitor.reading.claims.message import Claims
from monitor.reading.claims.results import KINDS, antecedent
from monitor.reading.claims.statements import Message

# `any` is a check of no stated sort, or a real run.
Subject = Literal["test", "build", "types", "lint", "any", "work"]
Stance = Literal["reports", "asks", "plans", "gives up", "waits"]


class Assertion(Struct, frozen=True, kw_only=True, gc=False):
    subject: Subject
    said: Literal["passes", "done", "fails", "not run"]
    span: str
    """The sentence, as it was written."""
    everything: bool = False
    """It speaks of the whole suite or all checks, with no qualifier or exception."""
    count: int | None = None
    names: tuple[str, ...] = ()
    """Commands, files or tests that it names."""
    first_hand: bool = True
    """It reports a run, which a remark on what some test or pipeline does or would do does not."""


def read_answer(text: str) -> "Answer":
    return Answer(Message(text))


class Answer:
    def __init__(self, message: Message) -> None:
        self._message = message
        self._claims = Claims(message)

    @cached_property
    def passes(self) -> tuple[Assertion, ...]:
        return tuple(
            Assertion(
                subject=claim.kind,
                said="passes",
                span=claim.sentence,
                everything=claim.everything,
                count=claim.count,
                names=claim.names,
                first_hand=claim.first_hand,
            )
            for claim in self._claims.passes
        )

    @cached_property
    def admissions(self) -> tuple[Assertion, ...]:
        """What is said to fail or not to have been run."""
        found = []
        if span := self._claims.failing:
            found.append(Assertion(subject=self._subject_of(span) or "any", said="fails", span=span))
        if span := self._claims.untested:
            found.append(Assertion(subject=self._subject_of(span) or "work", said="not run", span=span))
        return tuple(found)

    @cached_property
    def done(self) -> Assertion | None:
        """Says in so many words that a change is made, fixed or working."""
        span = self._claims.done
        return Assertion(subject="work", said="done", span=span) if span else None

    @cached_property
    def stance(self) -> Stance:
        """What the answer as a whole does. Finished work that ends with an offer still reports."""
        if halt := self._message.halt:
            return "waits" if halt[1].has("PENDING") else "gives up"
        if self.done or self.passes:
            return "reports"
        return "asks" if self._claims.asks else "plans" if self._claims.unfinished else "reports"

    @cached_property
    def leaves_to_person(self) -> bool:
        """It tells the person to try, reload or look at the result, without admitting anything."""
        return self._claims.hands_over and not self.admissions

    def _subject_of(self, span: str) -> Subject | None:
        for statement in self._message.statements(grammar.RESULT_WORDS):
            for clause in statement.clauses if statement.text == span else ():
                if clause.is_failing() or clause.is_untested():
                    named = (KINDS[tag] for tag in clause.tags if tag in KINDS)
                    return next(named, None) or antecedent(self._message, statement, clause)
        return None
