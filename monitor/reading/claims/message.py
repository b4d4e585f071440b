"""What a message asserts. Most stops need only a few of these answers, so each is worked out when asked."""

from collections.abc import Iterator
from functools import cached_property

from monitor.reading.claims import grammar
from monitor.reading.claims.clause import Clause
from monitor.reading.claims.results import PassClaim, Results, antecedent, read_results
from monitor.reading.claims.statements import Message, Statement


def read_claims(text: str) -> "Claims":
    return Claims(Message(text))


class Claims:
    """Sentences are raw text from the message."""

    def __init__(self, message: Message) -> None:
        self._message = message

    @cached_property
    def _results(self) -> Results:
        return read_results(self._message)

    @property
    def passes(self) -> tuple[PassClaim, ...]:
        return self._results.passes

    @property
    def untested(self) -> str:
        """The sentence that admits that the work was not checked, or that checks could not run."""
        return self._results.untested

    @property
    def failing(self) -> str:
        """The sentence that admits that something fails now, pre-existing or not."""
        return self._results.failing

    @property
    def done(self) -> str:
        """The sentence that presents a change as made, fixed or working."""
        found = self._message.deed
        return found[0].text if found else ""

    @cached_property
    def unfinished(self) -> str:
        """The sentence that gives up, or says that the work is still in progress or waits on something."""
        message = self._message
        if found := message.halt:
            return found[0].text
        if self.done or message.ends_in_code:
            return ""
        last = message.statements("ME", max(len(message.sentences) - 1, 0))
        return next((each.text for each in last if any(map(Clause.is_intent, each.asserted))), "")

    @property
    def awaits_checks(self) -> bool:
        """What it waits on is a check."""
        found = self._message.halt
        return found is not None and (found[1].has("CHECKS") or antecedent(self._message, *found) == "any")

    @property
    def asks(self) -> bool:
        """It puts a question to the person."""
        return any(
            each.text.endswith(("?", "？")) and not each.is_code for each, _ in self._message.sentences
        )

    @property
    def hands_over(self) -> bool:
        """It asks the person to run a check."""
        statements = self._message.statements("[CHECK]")
        return any(clause.is_handed_over() for each in statements for clause in each.clauses)

    @property
    def repaired(self) -> bool:
        """It says that something is fixed, and not only that something was made."""
        return any(clause.has("[FIXED WORKS]") for each in self._prose() for clause in each.clauses)

    @property
    def caveat(self) -> str:
        """A sentence that speaks of checks and of trouble, in words that are not otherwise understood."""
        mentions = self._mentions()
        return next((text for text, asides in mentions if any(c.says(grammar.TROUBLE) for c in asides)), "")

    @property
    def mentions_checks(self) -> bool:
        """It states something of a check, other than that it wrote one."""
        return any(clause.has("[CHECK]") for _, asides in self._mentions() for clause in asides)

    @property
    def reserved(self) -> bool:
        """The writer qualifies the work, brings up checking it, or says what they did not or cannot do."""
        return any(self._mentions()) or any(_is_qualified(each.clauses) for each in self._prose())

    def _prose(self) -> Iterator[Statement]:
        """Without titles and lead-ins."""
        statements = self._message.statements(grammar.TOPIC_WORDS)
        return (s for s in statements if not (s.text.startswith("#") or s.text.rstrip("*").endswith(":")))

    def _mentions(self) -> Iterator[tuple[str, list[Clause]]]:
        """Each sentence that brings up checking, with its clauses that do not tell what the work does."""
        for statement in self._prose():
            asides = [clause for clause in statement.clauses if not clause.says(grammar.DESCRIBES_THE_WORK)]
            if any(clause.says(grammar.MENTION) for clause in asides):
                yield statement.text, asides


def _is_qualified(clauses: list[Clause]) -> bool:
    if any(clause.says(grammar.DRAWBACK) for clause in clauses[1:]) and clauses[0].is_done():
        return True
    return any(clause.says(grammar.RESERVATION) for clause in clauses)
