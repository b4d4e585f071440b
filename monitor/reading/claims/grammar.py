"""What one clause asserts. The rules see only word classes, so they hold for every language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from monitor.reading.claims.lexicon import Lexicon, Token
from monitor.reading.claims.tags import Tag, pattern

# Mood: stretches of a clause that state no fact.
_SUPPOSED = "^ [AND PAUSE]* IF .* | [IF WHEN] [^COMMA PAUSE]*"
_WISHED = "PLAN .* | HEDGE [^COMMA PAUSE]* | NEED [^COMMA PAUSE]* | TO [VERIFY CHANGE RUN PASS PROOF WORK TEST] [^COMMA]*"
_ORDERED = "(?: ^ | (?<=[COMMA PAUSE]) ) AND? [RUN VERIFY CHANGE] (?! [PAUSE BE PASS FAIL] | $ ) .* | ^ PROOF THAT .*"
_SUPPOSED_VERB_LAST = "[^COMMA PAUSE]* IF"
_WISHED_OR_ORDERED = f"{_WISHED} | {_ORDERED}"
_WISHED_VERB_LAST = "[^COMMA PAUSE]* [PLAN HEDGE TO] | ^ PLAN .* | [^COMMA PAUSE]* NEED [^COMMA PAUSE]*"
_PAST = "^ BEFORE [^NOW STILL]* | (?: ^ | (?<=[JOINT]) ) [^JOINT NOW STILL]* BEFORE [^JOINT NOW STILL]*"

# From a check to its verb: "tests [in the auth module] [are all] passing", "tests [, all] passing".
_LINK = """(?: [CHECK NAME GROUP]{1,3} | ME DID )?
    (?: PREP [NOUN MODIFIER CHECK PREP IT]{1,7}? | PAUSE [NOUN MODIFIER CHECK PREP COMMA IT]{1,10} PAUSE )?
    (?: COMMA THAT | [COMMA AND]{1,2} )? [AUX MODIFIER PAUSE RUN RAN COMPLETE TICK IT]{0,6}?"""
# A verb with an object is another verb: "passes the flag", "failing requests".
_NO_OBJECT = "(?! [MODIFIER]* [NOUN CHECK FAULT] | IT | THAT | TO | [^JOINT]{0,4} IF )"
_UNHARMED = "[NO NOT WITHOUT] [BE SOME]* [FAULT FAIL]"

_PASSES = f"""
    (?P<subject> [CHECK] ) {_LINK} (?: [PASS GOOD] {_NO_OBJECT} | PASS (?= NUMBER TEST | [CHECK] PASS ) | TICK (?= [PAUSE NUMBER] | $ )
        | NO_LONGER FAIL (?! PREP ) | PREP? {_UNHARMED} (?! [NOUN] ) )
  | (?P<counted> (?<! [NOUN ONLY] ) NUMBER [AUX]* PASS {_NO_OBJECT} | (?<! [NOUN] ) PASS PAUSE NUMBER (?! [NOUN] ) )
  | (?P<pronoun> [IT ALL] ) [AUX NUMBER]* PASS {_NO_OBJECT}
  | (?: ^ | (?<=[JOINT]) ) TICK? [MODIFIER]* (?P<proof> PROOF ) [AUX PAUSE]* [PASS GOOD] {_NO_OBJECT}
  | (?: (?<= [WORK IT AUX AND] ) PASS | ^ PASS (?= ALL ) | GOOD [RAN] ) [MODIFIER]* (?P<object> [CHECK] ) (?! [NOUN TO] )
  | (?: ^ | (?<=[JOINT BE]) ) [NO NOT] [MODIFIER]* (?P<clean> [CHECK] ) [FAULT FAIL] (?! [NOUN] )
  | ^ TICK [MODIFIER]* (?P<ticked> [BUILD TYPES LINT] | (?<= COMMAND ) [CHECK] ) [PAUSE NUMBER]* $
"""
_VERIFIED = """(?: ^ | (?<= [ME COMMA AND] ) | [WORK IT ALL] BE ) [TICK GOOD NOW BE]* (?:
    TESTED (?! PAUSE $ | (?<! ME TESTED ) WORD )
  | [VERIFIED LOOKED] (?: [WORK IT]? [PREP RAN]{1,2} [MODIFIER WORD]{0,3} [CHECK] | [^JOINT]{0,6} COMMA? WORK? WORKS )
  | VERIFIED [TICK GOOD]* (?: $ | [COMMA AND] ) | VERIFIED [MODIFIER]* [WORK IT] (?: $ | [COMMA AND] | PREP (?! WORD PAUSE ) ) )"""
_LISTED = "^ [TICK RAN ME]* COMMAND [CHECK] (?: $ | [JOINT] )"
_LISTED_INLINE = (
    "^ (?: [PROOF TESTED VERIFIED] [RUN RAN]? | [TEST CHECKS] [RUN RAN] ) PAUSE [RAN ME]* COMMAND [CHECK]"
)

_FAILS = f"""
    [CHECK] {_LINK} (?: FAIL | [NOT DOESNT CANT] [AUX]* [PASS GOOD] )
        (?! [MODIFIER]* [NOUN] | PAUSE? NO (?! [NOUN] ) | PAUSE PASS | WITHOUT | [^JOINT]{{0,4}} IF )
  | [NUMBER SHORTFALL SOME] [AUX SOME]* (?: FAIL | [NOT DOESNT] PASS ) (?! [NOUN] | [^JOINT]{{0,4}} IF )
  | FAIL PAUSE NUMBER | ^ FAIL [MODIFIER]* [CHECK] (?: $ | PAUSE )
  | SHORTFALL [MODIFIER CHECK AUX]* PASS | PASS PAUSE? SHORTFALL | [CHECK] PAUSE SHORTFALL
  | [STILL ALREADY] [AUX MODIFIER CHECK]{{0,4}} (?: FAIL (?! [NOUN] ) | FAULT (?! [WORD NAME] ) )
  | [FAULT FAIL] [CHECK]? (?: PREP [NOUN CHECK]{{1,4}} )? BE{{0,2}} NUMBER? (?: ALREADY | STILL (?! [NOUN PASS VOID] ) )
  | [FAULT FAIL] AND [^JOINT]{{0,4}} ALREADY $ | [WORK IT ME] FAIL [MODIFIER]* [CHECK] | RUN BE NUMBER FAULT
  | [CHECK] [BE PAUSE STILL PREP RAN]* [NUMBER SOME] [CHECK]? FAULT | [CHECK] [BE STILL]+ FAULT (?! [NOUN] )
  | NUMBER [CHECK] FAULT | PASS [COMMA PAUSE] NUMBER FAULT | [CHECK] FAULT NUMBER? BE $
  | [PASS GOOD] [COMMA PAUSE]? EXCEPT | EXCEPT [^JOINT]{{0,6}} COMMA? [^JOINT]{{0,4}} PASS
  | NOT ALL [MODIFIER]* [CHECK] [AUX]* PASS
  | [WORK IT] [AUX]* (?: STILL [NOT DOESNT] WORKS | [NOT DOESNT] BUILD ) | ONLY NUMBER [CHECK]? [AUX]* PASS
"""
_MENDED = "[CHECK WORK AUX]{0,4} (?: FIXED | PASS (?! PAUSE ) )"

_CHECKED_THING = "[MODIFIER WORD PREP]{0,4} (?: [CHECK PROOF WORK IT NAME] ) | [AUX]* (?: $ | [JOINT PREP] )"
_UNTESTED = f"""
    UNTESTED (?! [MODIFIER]* WORD )
  | (?: ^ | [JOINT WORK IT ALL CHECK] ) [AUX PREP]* UNVERIFIED (?! [NOUN] )
  | [NOT CANT] [BE STILL]* TESTED | NO [^JOINT]{{0,4}} BE (?: [TESTED VERIFIED] | BUILD PASS )
  | (?: ^ | [JOINT ME WORK IT CHECK PASS IF] ) [AUX]* NOT [BE STILL PREP WORD]{{0,3}}
    (?: [VERIFIED VERIFY] | LOOKED (?! WORD ) )
  | (?: ME | ^ | [JOINT] ) [AUX]* [NOT DOESNT CANT NO] [^JOINT]{{0,6}} TO (?: RUN | VERIFY | TEST | BUILD )
  | CANT [BE]* [VERIFY VERIFIED LOOKED PROOF TEST BUILD] | (?: ME | ^ | [JOINT] ) CANT RUN | ME RAN TO RUN [MODIFIER]* [CHECK]
  | [NOT CANT WITHOUT] [BE STILL]* (?: PREP [NOUN]{{1,2}} PREP? )? [RUN RAN] (?: {_CHECKED_THING} )
  | [NOT WITHOUT] [BE STILL SOME]* [TEST BUILD PROOF] (?! [FAULT FAIL WORD NAME DID CHANGE] | WORK BE | BE+ [DID FAIL] )
  | [CHECK] {_LINK} [NOT CANT] [BE STILL]* [RUN RAN COMPLETE]
  | (?: ^ | (?<=[JOINT BE]) ) NO [MODIFIER]* [CHECK PROOF] (?: AND [CHECK] )? [BE TO]* (?: [RUN RAN COMPLETE] | $ )
  | BE NO [MODIFIER]* TEST (?: PREP | [JOINT] ) | ^ [TEST PROOF] PAUSE NO $
  | (?: ^ | (?<=[JOINT]) ) NO (?: PREP IT [NOUN]? )? BE+ [RUN RAN] | ME [RAN] NO [MODIFIER]* [CHECK]
  | (?<! [NUMBER] ) [CHECK PROOF] [BE PAUSE RUN]* (?: SKIPPED | MISSING (?! [NOUN] ) | PENDING )
  | (?: ^ | [ME JOINT] ) (?: SKIPPED RAN? | MISSING ) [MODIFIER]* [CHECK PROOF] (?! [NOUN] )
  | (?<! ONLY ) (?<! NO ) (?<! NOT ) (?<! DOESNT ) NEED [BE MODIFIER WORD]{{0,3}}
    (?: [TESTED VERIFIED VERIFY] | PROOF (?! PREP WORD | WHEN | VOID ) | TEST (?! [NOUN] ) | RUN [MODIFIER]* [CHECK] )
  | [TEST PROOF] [AUX]* NEED (?: $ | [JOINT PREP] ) | [CHECK] [AUX]* NEED BE* RUN
  | ONLY [PREP VERIFIED RAN DID]* [WORK IT]? PREP? (?: READING | [TYPES LINT] (?! [FAULT] ) | BUILD PASS )
  | [VERIFIED PROOF] [WORK IT ONLY BE]* (?: PREP | WORD TO ) WORK? READING | READING [VERIFY VERIFIED LOOKED]? ONLY
"""
_UNSURE = "ME [NOT DOESNT CANT] WORD IF [^JOINT]{0,4} [PASS WORKS]"

_DONE = """
    (?: ^ | (?<= [ME JOINT] ) ) [TICK GOOD NOW BE ALREADY ALL]* [DID FIXED]
  | (?: BE | [WORK IT CHECK NAME FAULT] ) [AUX GOOD]* FIXED | [WORK CHECK NAME] GOOD? DID (?: $ | [JOINT TICK] )
  | WAS DID | [WORK IT] [AUX]+ DID (?: $ | [JOINT] )
  | (?: ^ | [ME WORK IT JOINT BE ALL CHANGE] ) [AUX TICK GOOD]* COMPLETE (?! WORD )
  | [NOUN IT] BE? (?: NOW [BE GOOD]* [WORD WORK DID RAN WORKS FAIL PASS CHANGE NAME ONLY SKIPPED] | NO_LONGER | BE NOW )
  | ^ NOW [NOUN IT] | [WORK IT ALL] [AUX]* WORKS | WORKS NOW | NOW WORKS
"""
# Other languages drop the subject or put the object first, and their entries carry the tense.
_DONE_ELSEWHERE = f"{_DONE} | [DID FIXED COMPLETE]"

_UNFINISHED = """
    (?: ^ | [ME WORK IT JOINT CHECK] ) [AUX]* PENDING (?! [WORD NAME] )  | ME [AUX]* PENDING
  | (?: ^ | [ME JOINT] ) [AUX]* CANT [CHANGE WORK COMPLETE] | ME MISSING
  | (?: ^ | [ME WORK IT JOINT] ) [AUX]* NOT [AUX]* [FIXED COMPLETE] | NOT (?: STILL DID | DID [^JOINT]{0,4} STILL $ )
  | ME STILL NEED | WORK STILL $
"""
_UNFINISHED_ELSEWHERE = f"{_UNFINISHED} | PENDING | CANT [CHANGE COMPLETE]"


_COUNT = """NUMBER (?= [SOME WORD]{0,2} TEST (?! GROUP ) | [AUX]* PASS ) | (?<= PASS PAUSE ) NUMBER | (?<= PASS ) NUMBER"""
_LIST = "(?: [MODIFIER WORD NAME]{0,4} [CHECK NAME] [COMMA AND]{1,2} ){0,6} [MODIFIER WORD NAME]{0,4} $"


class Pass(NamedTuple):
    """Something said to pass."""

    tokens: list[Token]
    """The words that name it. With no check among them its kind is open."""
    everything: bool = False
    count: int | None = None
    refers_back: bool = False
    """Its subject is "they" or "all", which stands for a check named earlier."""


class Clause:
    def __init__(self, tokens: list[Token], lexicon: Lexicon) -> None:
        self.tokens = tokens
        self.tags = tags = "".join([token.tag for token in tokens])
        self._lexicon = lexicon
        if Tag.IF in tags or Tag.WHEN in tags:
            voided = _void(_SUPPOSED_VERB_LAST if lexicon.verb_last else _SUPPOSED, tags)
            # The IF itself stays, since it also qualifies the verb before it.
            tags = "".join(old if old == Tag.IF else new for old, new in zip(tags, voided, strict=True))
        self._unsupposed = tags
        self._present = _void(_PAST, tags) if Tag.BEFORE in tags and Tag.ALREADY not in tags else tags
        self.facts = self._stated(
            _void("(?<= IF ) .*", self._present) if lexicon.verb_last else self._present
        )
        """The clause without anything that it does not state as so now."""

    def _stated(self, tags: str) -> str:
        if self._lexicon.verb_last:
            return _void(_WISHED_VERB_LAST, tags)
        return _void(_WISHED_OR_ORDERED if self._lexicon.is_english else _WISHED, tags)

    def has(self, rule: str) -> bool:
        return bool(pattern(rule).search(self.facts))

    def is_done(self) -> bool:
        rule = _DONE if self._lexicon.is_english else _DONE_ELSEWHERE
        return _affirms(rule, self._stated(self._unsupposed), unless_after="[NEGATION THAT]")

    def is_untested(self) -> bool:
        return bool(pattern(_UNTESTED).search(self._present) or pattern(_UNSURE).search(self.tags))

    def is_unfinished(self) -> bool:
        rule = _UNFINISHED if self._lexicon.is_english else _UNFINISHED_ELSEWHERE
        return bool(pattern(rule).search(self._unsupposed))

    def is_intent(self) -> bool:
        return Tag.IF not in self.tags and bool(
            pattern("^ [NOW PLAN JOINT]* ME PLAN [RUN CHANGE VERIFY PROOF WORK TEST]").match(self.tags)
        )

    def is_failing(self) -> bool:
        if pattern("[CHECK] HEDGE STILL FAIL | CANT CHANGE? [MODIFIER]* [CHECK] TO? PASS").search(
            self._present
        ):
            return True
        # What was fixed or added is an object, not a subject: "fixed two failing tests".
        deeds = "" if self._lexicon.verb_last else "DID FIXED"
        return _affirms(
            _FAILS,
            self.facts,
            unless_after=f"[NO NO_LONGER WITHOUT {deeds}] | NOT (?! ALL )",
            unless_before=_MENDED,
        )

    def passes(self, *, under_verification: bool) -> Iterator[Pass]:
        facts = self.facts
        matches = [match for match in pattern(_PASSES).finditer(facts) if self._is_claim(match)]
        for match in matches:
            yield from self._subjects(match)
        if matches or self.has("[NOT CANT FAIL FAULT SKIPPED MISSING SHORTFALL READING UNTESTED]"):
            return
        is_listed = self.has(_LISTED_INLINE) or (under_verification and self.has(_LISTED))
        if is_listed or _affirms(_VERIFIED, facts, unless_after="[NEGATION]"):
            checks = [Pass([self.tokens[match.start()]]) for match in pattern("[CHECK]").finditer(facts)]
            yield from checks or [Pass([])]

    def _is_claim(self, match: re.Match[str]) -> bool:
        facts = self.facts
        is_denied = _follows("[NEGATION SHORTFALL] | ONLY NUMBER", facts, match.start()) or pattern(
            "[NOT CANT] VERIFY | PAUSE? SHORTFALL"
        ).match(facts, match.end())
        # In "added the tests successfully" it is the adding that went well.
        is_object = Tag.PASS not in match[0] and _follows("[DID FIXED]", facts, match.start())
        return not (is_denied or is_object)

    def _subjects(self, match: re.Match[str]) -> Iterator[Pass]:
        """The matched check and those listed with it: "lint, types and all tests pass"."""
        facts, role, end = self.facts, match.lastgroup or "", match.end()
        start = match.start(role)
        listed = pattern(_LIST).search(facts, max(0, start - 24), start)
        first = listed.start() if listed else start
        *others, last = pattern("[^COMMA AND]+").finditer(facts, first, start + 1)
        if role == "subject" and not _follows("[DID FIXED RAN]", facts, first):
            for other in others:
                if pattern("[CHECK]").search(other[0]):
                    yield Pass(
                        self.tokens[other.start() : other.end()], self._is_whole(other.start(), other.end())
                    )
        counts = pattern(f"(?: {_COUNT} ) (?! FAIL | SKIPPED | FAULT | WORD (?! [WORD SOME]? TEST ) )")
        count = counts.search(facts, last.start())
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
