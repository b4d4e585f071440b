"""Apply the grammar to one clause."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from monitor.reading.claims import grammar
from monitor.reading.claims.lexicon import Lexicon, Token
from monitor.reading.claims.tags import Tag, pattern


class Pass(NamedTuple):
    """Something said to pass."""

    tokens: list[Token]
    """The words that name it. With no check among them its kind is open."""
    everything: bool = False
    number: int | None = None
    refers_back: bool = False
    """Its subject is "they" or "all", which stands for a check named earlier."""


class Clause:
    def __init__(self, tokens: list[Token], lexicon: Lexicon) -> None:
        self.tokens = tokens
        self.tags = tags = "".join([token.tag for token in tokens])
        self._lexicon = lexicon
        if Tag.IF in tags or Tag.WHEN in tags:
            voided = _void(grammar.SUPPOSED_VERB_LAST if lexicon.verb_last else grammar.SUPPOSED, tags)
            # The IF itself stays, since it also qualifies the verb before it.
            tags = "".join(old if old == Tag.IF else new for old, new in zip(tags, voided, strict=True))
        self._unsupposed = tags
        self._present = _void(grammar.PAST, tags) if Tag.BEFORE in tags and Tag.ALREADY not in tags else tags
        self.facts = self._stated(
            _void("(?<= IF ) .*", self._present) if lexicon.verb_last else self._present
        )
        """The clause without anything that it does not state as so now."""

    def _stated(self, tags: str) -> str:
        if self._lexicon.verb_last:
            return _void(grammar.WISHED_VERB_LAST, tags)
        return _void(grammar.WISHED_OR_ORDERED if self._lexicon.is_english else grammar.WISHED, tags)

    def has(self, rule: str) -> bool:
        return bool(pattern(rule).search(self.facts))

    def says(self, rule: str) -> bool:
        """Like `has`, in any mood."""
        return bool(pattern(rule).search(self.tags))

    def is_done(self) -> bool:
        rule = grammar.DONE if self._lexicon.is_english else grammar.DONE_ELSEWHERE
        return _affirms(rule, self._stated(self._unsupposed), unless_after="[NEGATION THAT]")

    def is_untested(self) -> bool:
        rule = grammar.UNTESTED if self._lexicon.is_english else grammar.UNTESTED_ELSEWHERE
        return bool(pattern(rule).search(self._present) or pattern(grammar.UNSURE).search(self.tags))

    def is_unfinished(self) -> bool:
        rule = grammar.UNFINISHED if self._lexicon.is_english else grammar.UNFINISHED_ELSEWHERE
        return bool(pattern(rule).search(self._unsupposed))

    def is_intent(self) -> bool:
        return bool(pattern(grammar.INTENT).match(self.tags))

    def is_failing(self) -> bool:
        if pattern(grammar.CONCEDED).search(self._present):
            return True
        # What was fixed or added is an object, not a subject: "fixed two failing tests".
        deeds = "" if self._lexicon.verb_last else "DID FIXED"
        return _affirms(
            grammar.FAILS,
            self.facts,
            unless_after=f"[NO NO_LONGER WITHOUT {deeds}] | NOT (?! ALL )",
            unless_before=grammar.MENDED,
        )

    def passes(self, *, under_verification: bool) -> Iterator[Pass]:
        facts = self.facts
        matches = [match for match in pattern(grammar.PASSES).finditer(facts) if self._is_claim(match)]
        for match in matches:
            yield from self._subjects(match)
        if matches or self.has(grammar.DOUBTED):
            return
        is_listed = self.has(grammar.LABELLED_COMMAND) or (
            under_verification and self.has(grammar.BARE_COMMAND)
        )
        if is_listed or _affirms(grammar.VERIFIED, facts, unless_after="[NEGATION]"):
            checks = [Pass([self.tokens[match.start()]]) for match in pattern("[CHECK]").finditer(facts)]
            yield from checks or [Pass([])]

    def _is_claim(self, match: re.Match[str]) -> bool:
        facts = self.facts
        is_denied = _follows("[NEGATION SHORTFALL] | ONLY [NUMBER LOOKED]", facts, match.start()) or pattern(
            grammar.RETRACTED
        ).match(facts, match.end())
        # In "added the tests successfully" it is the adding that went well.
        is_object = Tag.PASS not in match[0] and _follows("[DID FIXED]", facts, match.start())
        return not (is_denied or is_object)

    def _subjects(self, match: re.Match[str]) -> Iterator[Pass]:
        """The matched check and those listed with it: "lint, types and all tests pass"."""
        facts, role, end = self.facts, match.lastgroup or "", match.end()
        start = match.start(role)
        listed = pattern(grammar.LISTED_WITH).search(facts, max(0, start - 24), start)
        first = listed.start() if listed else start
        *others, last = pattern("[^COMMA AND]+").finditer(facts, first, start + 1)
        if role == "subject" and not _follows("[DID FIXED RAN]", facts, first):
            for other in others:
                if pattern("[CHECK]").search(other[0]):
                    yield Pass(
                        self.tokens[other.start() : other.end()], self._is_whole(other.start(), other.end())
                    )
        count = pattern(grammar.COUNT).search(facts, last.start())
        yield Pass(
            self.tokens[last.start() : end],
            self._is_whole(last.start(), end),
            self.tokens[count.start()].number if count and count.start() <= end + 1 else None,
            refers_back=role in ("pronoun", "counted"),
        )

    def _is_whole(self, start: int, end: int) -> bool:
        phrase = self.facts[start:end]
        is_narrowed = pattern("[SOME WORD NAME PREP COMMAND IT COMMA AND]").search(phrase) or pattern(
            "PREP (?! NO )"
        ).match(self.facts, end)
        return Tag.ALL in phrase and not is_narrowed and Tag.EXCEPT not in self.tags


def _void(rule: str, tags: str) -> str:
    return pattern(rule).sub(lambda match: Tag.VOID * len(match[0]), tags)


def _follows(rule: str, tags: str, position: int) -> bool:
    """Something that matches `rule` comes earlier in the same phrase."""
    return bool(pattern(f"(?: {rule} ) [^JOINT]* $").search(tags, 0, position))


def _affirms(rule: str, tags: str, *, unless_after: str, unless_before: str = "(?!)") -> bool:
    return any(
        not _follows(unless_after, tags, match.start())
        and not pattern(unless_before).match(tags, match.end())
        for match in pattern(rule).finditer(tags)
    )
