"""What an agent's last words assert. Most stops need only some of it, so each part is read when asked."""

import re
from functools import cached_property
from typing import Literal

from monitor.reading.claims import grammar
from monitor.reading.claims.assertion import Assertion
from monitor.reading.claims.clause import Clause
from monitor.reading.claims.results import Results, antecedent, read_results
from monitor.reading.claims.statements import Message, first_stated, spans_saying

Stance = Literal["reports", "asks", "plans", "gives up", "waits"]

# A question or an intent that hands finished work on, or adds to it, leaves it finished.
_FOLLOW_UP = re.compile(
    r"(?i)\b(?:commit|push|merge|submit|PR|pull request|also|too|else)\b|コミット|プッシュ|提交|커밋"
)


def read_answer(text: str) -> "Answer":
    return Answer(Message(text))


class Answer:
    def __init__(self, message: Message) -> None:
        self._message = message

    @cached_property
    def _results(self) -> Results:
        return read_results(self._message)

    @property
    def passes(self) -> tuple[Assertion, ...]:
        return self._results.passes

    @cached_property
    def admissions(self) -> tuple[Assertion, ...]:
        """What is said to fail, or not to have been run. To ask the person for a test admits as much."""
        if self._results.admissions:
            return self._results.admissions
        asked = next(spans_saying(self._message.progress, Clause.asks_for_a_check), None)
        return (Assertion(subject="work", said="not run", span=asked),) if asked else ()

    @cached_property
    def done(self) -> Assertion | None:
        """Says in so many words that a change is made, fixed or working."""
        deed = self._message.deed
        return Assertion(subject="work", said="done", span=deed[0].span) if deed else None

    @cached_property
    def stance(self) -> Stance:
        """What the answer as a whole does. Finished work that ends with an offer still reports."""
        message = self._message
        if self.passes:
            return "reports"
        if waiting := first_stated(message.progress, Clause.is_waiting):
            # Work that is finished and pushed is reported, even while CI runs.
            is_on_ci = waiting[1].says("CHECKS") or antecedent(message, *waiting) == "any"
            return "reports" if is_on_ci and self.done else "waits"
        if first_stated(message.progress, Clause.gives_up):
            return "gives up"
        if self.done:
            return "reports"
        if not all(map(_FOLLOW_UP.search, message.questions())):
            return "asks"
        intents = spans_saying(message.statements("[PLAN NEED]"), Clause.is_intent)
        return "reports" if all(map(_FOLLOW_UP.search, intents)) else "plans"

    @cached_property
    def leaves_to_person(self) -> bool:
        """It tells the person to try, reload or look at the result, without admitting anything."""
        statements = self._message.statements(grammar.TRYING_WORDS)
        return not self.admissions and any(spans_saying(statements, Clause.invites_a_try))
