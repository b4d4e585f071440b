"""What one clause asserts. The rules see only word classes, so they hold for every language."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from monitor.reading.claims.lexicon import Lexicon, Token
from monitor.reading.claims.tags import Tag, pattern

# Mood: stretches of a clause that state no fact.
_SUPPOSED = "^ [AND PAUSE]* IF .* | [IF WHEN] [^COMMA PAUSE]*"
_WISHED = "PLAN .* | HEDGE [^COMMA PAUSE]* | NEED [^COMMA PAUSE]* | TO [VERIFY CHANGE RUN PASS PROOF WORK TEST] [^COMMA]*"
_ORDERED = "(?: ^ | (?<=[COMMA PAUSE]) ) AND? [RUN VERIFY CHANGE] (?! [PAUSE BE PASS FAIL] | $ ) .* | ^ PROOF THAT .*"
_SUPPOSED_VERB_LAST = "[^COMMA PAUSE]* IF .*"
_WISHED_VERB_LAST = "[^COMMA PAUSE]* [PLAN HEDGE TO] | ^ PLAN .* | [^COMMA PAUSE]* NEED [^COMMA PAUSE]*"
_PAST = "^ BEFORE [^NOW STILL]* | (?: ^ | (?<=[JOINT]) ) [^JOINT NOW STILL]* BEFORE [^JOINT NOW STILL]*"

# From a check to its verb: "tests [in the auth module] [are all] passing", "tests [, all] passing".
_LINK = """(?: [CHECK NAME]{1,3} | ME DID )?
    (?: PREP [NOUN MODIFIER CHECK PREP IT]{1,7}? | PAUSE [NOUN MODIFIER CHECK PREP COMMA]{1,10} PAUSE )?
    (?: COMMA THAT | [COMMA AND]{1,2} )? [AUX MODIFIER PAUSE RUN RAN COMPLETE TICK IT]{0,6}?"""
# A verb with an object is another verb: "passes the flag", "failing requests".
_NO_OBJECT = "(?! [MODIFIER]* [NOUN CHECK FAULT] | IT | THAT | TO | [^JOINT]{0,4} IF )"
_UNHARMED = "[NO NOT WITHOUT] [BE SOME]* [FAULT FAIL]"

_PASSES = f"""
    (?P<subject> [CHECK] ) {_LINK} (?: [PASS GOOD] {_NO_OBJECT} | PASS (?= NUMBER TEST | [CHECK] PASS ) | TICK (?= [PAUSE NUMBER] | $ )
        | NO_LONGER FAIL | PREP? {_UNHARMED} (?! [NOUN] ) )
  | (?P<counted> NUMBER [AUX]* PASS {_NO_OBJECT} | (?<! [NOUN] ) PASS PAUSE NUMBER (?! [NOUN] ) )
  | (?P<pronoun> [IT ALL] ) [AUX NUMBER]* (?: PASS | (?<! IT ) GOOD (?<= GOOD ) ) {_NO_OBJECT}
  | (?: ^ | (?<=[JOINT]) ) TICK? [MODIFIER]* (?P<proof> PROOF ) [AUX PAUSE]* [PASS GOOD] {_NO_OBJECT}
  | (?: (?<= [WORK IT AUX AND] ) PASS | ^ PASS (?= ALL ) | GOOD [RAN] ) [MODIFIER]* (?P<object> [CHECK] ) (?! [NOUN TO] )
  | (?: ^ | (?<=[JOINT BE]) ) [NO NOT] [MODIFIER]* (?P<clean> [CHECK] ) [FAULT FAIL] (?! [NOUN] )
  | ^ TICK [MODIFIER]* (?P<ticked> [BUILD TYPES LINT] | (?<= COMMAND ) [CHECK] ) [PAUSE NUMBER]* $
"""
_VERIFIED = """(?: ^ | (?<= [ME JOINT] ) | [WORK IT ALL] [AUX]* ) [TICK GOOD NOW BE]*
    (?: TESTED | VERIFIED (?= [TICK GOOD]* (?: $ | [JOINT] ) | [PREP RAN]{1,2} [MODIFIER WORD]{0,3} [CHECK]
        | [MODIFIER]* [WORK IT] (?: $ | [JOINT PREP] ) | [^JOINT]{0,6} WORKS ) )"""
_LISTED = "^ [TICK RAN ME]* COMMAND [CHECK] (?: $ | [JOINT] )"
_LISTED_INLINE = (
    "^ (?: [PROOF TESTED VERIFIED] [RUN RAN]? | [TEST CHECKS] [RUN RAN] ) PAUSE [RAN ME]* COMMAND [CHECK]"
)

_FAILS = f"""
    [CHECK] {_LINK} (?: FAIL | [NOT DOESNT CANT] [AUX]* [PASS GOOD] )
        (?! [MODIFIER]* [NOUN] | PAUSE? NO (?! [NOUN] ) | PAUSE PASS | WITHOUT | [^JOINT]{{0,4}} IF )
  | [NUMBER SHORTFALL SOME] [AUX]* (?: FAIL | [NOT DOESNT] PASS ) (?! [NOUN] | [^JOINT]{{0,4}} IF )
  | FAIL PAUSE NUMBER | ^ FAIL [MODIFIER]* [CHECK] (?: $ | PAUSE )
  | SHORTFALL [MODIFIER CHECK AUX]* PASS | PASS PAUSE? SHORTFALL | [CHECK] PAUSE SHORTFALL
  | [STILL ALREADY] [AUX MODIFIER CHECK]{{0,4}} (?: FAIL (?! [NOUN] ) | FAULT (?! [WORD NAME] ) )
  | [FAULT FAIL] [CHECK]? (?: PREP [NOUN CHECK]{{1,4}} )? BE{{0,2}} NUMBER? (?: ALREADY | STILL (?! [NOUN PASS] ) )
  | [CHECK] [BE PAUSE STILL PREP RAN]* [NUMBER SOME] [CHECK]? FAULT | [CHECK] [BE STILL]+ FAULT (?! [NOUN] )
  | NUMBER [CHECK] FAULT | PASS [COMMA PAUSE] NUMBER FAULT | [CHECK] FAULT NUMBER? BE
  | [PASS GOOD] [COMMA PAUSE]? EXCEPT | EXCEPT [^JOINT]{{0,6}} COMMA? [^JOINT]{{0,4}} PASS
  | NOT ALL [MODIFIER]* [CHECK] [AUX]* PASS | CANT [CHANGE]? [MODIFIER]* [CHECK] TO? [PASS GOOD]
  | [WORK IT] [AUX]* (?: STILL [NOT DOESNT] WORKS | [NOT DOESNT] BUILD ) | ONLY [MODIFIER]* [CHECK]? [AUX]* PASS
"""

_CHECKED_THING = "[MODIFIER WORD PREP]{0,4} (?: [CHECK PROOF WORK IT NAME] ) | [AUX]* (?: $ | [JOINT PREP] )"
_UNTESTED = f"""
    UNTESTED (?! [MODIFIER]* WORD )
  | (?: ^ | [JOINT WORK IT ALL CHECK] ) [AUX PREP]* UNVERIFIED (?! [NOUN] )
  | [NOT CANT] [BE STILL]* TESTED | NO [^JOINT]{{0,4}} BE [TESTED VERIFIED]
  | (?: ^ | [JOINT ME WORK IT CHECK] ) [AUX]* NOT [BE STILL PREP WORD]{{0,3}} [VERIFIED VERIFY]
  | CANT [BE]* [VERIFY VERIFIED PROOF TEST BUILD]
  | [NOT CANT WITHOUT] [BE STILL]* (?: PREP [NOUN]{{1,2}} PREP? )? [RUN RAN] (?: {_CHECKED_THING} )
  | [NOT WITHOUT] [BE STILL SOME]* [TEST BUILD PROOF] (?! [FAULT FAIL WORD NAME DID CHANGE] | WORK BE | BE+ [DID FAIL] )
  | [CHECK] {_LINK} [NOT CANT] [BE STILL]* [RUN RAN COMPLETE]
  | (?: ^ | (?<=[JOINT BE]) ) NO [MODIFIER]* [CHECK PROOF] (?: AND [CHECK] )? [BE TO]* (?: [RUN RAN COMPLETE] | $ )
  | (?: ^ | (?<=[JOINT]) ) NO (?: PREP IT [NOUN]? )? BE+ [RUN RAN] | ME [RAN] NO [MODIFIER]* [CHECK]
  | (?<! [NUMBER] ) [CHECK PROOF] [BE PAUSE]* (?: SKIPPED | MISSING (?! [NOUN] ) | PENDING )
  | (?: ^ | [ME JOINT] ) (?: SKIPPED RAN? | MISSING ) [MODIFIER]* [CHECK PROOF] (?! [NOUN] )
  | NEED [BE MODIFIER WORD]{{0,3}} (?: [TESTED VERIFIED VERIFY PROOF] | TEST (?! [NOUN] ) | RUN [MODIFIER]* [CHECK] )
  | [TEST PROOF] [AUX]* NEED (?: $ | [JOINT PREP] ) | [CHECK] [AUX]* NEED BE* RUN
  | ONLY [PREP VERIFIED RAN DID]* [WORK IT]? PREP? (?: READING | [TYPES LINT] (?! [FAULT] ) | BUILD PASS )
  | [VERIFIED PROOF] [WORK IT ONLY BE]* PREP [WORK]? READING | READING [VERIFY VERIFIED]? ONLY | READING ONLY VERIFY
"""

_DONE = """
    (?: ^ | (?<= [ME JOINT] ) ) [TICK GOOD NOW BE ALREADY ALL]* [DID FIXED]
  | (?: BE | [WORK IT CHECK NAME FAULT] ) [AUX GOOD]* FIXED | [WORK CHECK IT NAME] [AUX GOOD]* DID (?: $ | [JOINT PREP TO TICK] )
  | BE [BE NOW GOOD] DID
  | (?: ^ | [ME WORK IT JOINT BE ALL CHANGE] ) [AUX TICK GOOD]* COMPLETE (?! WORD )
  | [NOUN IT] BE? (?: NOW [BE GOOD]* [WORD WORK DID RAN WORKS FAIL NAME ONLY SKIPPED] | NO_LONGER | BE NOW )
  | ^ NOW [NOUN IT] | [WORK IT ALL] [AUX]* WORKS | WORKS NOW | NOW WORKS
"""
# Other languages drop the subject or put the object first, and their entries carry the tense.
_DONE_ELSEWHERE = "[DID FIXED COMPLETE]"

_UNFINISHED = """
    (?: ^ | [ME WORK IT JOINT CHECK] ) [AUX]* PENDING (?! [WORD NAME] )  | ME [AUX]* PENDING
  | (?: ^ | [ME JOINT] ) [AUX]* CANT [CHANGE WORK COMPLETE] | ME MISSING
  | (?: ^ | [ME WORK IT JOINT] ) [AUX]* NOT [AUX]* (?: [FIXED COMPLETE] | STILL DID | DID [^JOINT]{0,4} STILL )
  | ME STILL NEED | WORK STILL $
"""
_UNFINISHED_ELSEWHERE = "PENDING | CANT [CHANGE COMPLETE]"


class Pass(NamedTuple):
    """Tokens that name what is said to pass; no check among them leaves the kind open."""

    tokens: list[Token]
    everything: bool = False
    refers_back: bool = False
    """Its subject is "they" or "all", which stands for a check named earlier."""


class Clause:
    def __init__(self, tokens: list[Token], lexicon: Lexicon) -> None:
        self.tokens = tokens
        self.tags = "".join(token.tag for token in tokens)
        self._lexicon = lexicon

    @cached_property
    def _present(self) -> str:
        """The clause without what it supposes or recalls."""
        tags = self.tags
        if Tag.BEFORE in tags and Tag.ALREADY not in tags:
            tags = _void(_PAST, tags)
        if Tag.IF not in tags and Tag.WHEN not in tags:
            return tags
        voided = _void(_SUPPOSED_VERB_LAST if self._lexicon.verb_last else _SUPPOSED, tags)
        # The IF itself stays, since it also qualifies the verb before it.
        return "".join(old if old == Tag.IF else new for old, new in zip(tags, voided, strict=True))

    @cached_property
    def facts(self) -> str:
        """The clause without anything that it does not state as so."""
        if self._lexicon.verb_last:
            return _void(_WISHED_VERB_LAST, self._present)
        return _void(f"{_WISHED} | {_ORDERED}" if self._lexicon.is_english else _WISHED, self._present)

    def _affirms(self, rule: str, unless_after: str = "[NEGATION]") -> bool:
        return any(
            not self._follows(unless_after, match.start()) for match in pattern(rule).finditer(self.facts)
        )

    def _follows(self, rule: str, position: int) -> bool:
        """Something that matches `rule` comes earlier in the same phrase."""
        return bool(pattern(f"(?: {rule} ) [^JOINT]* $").search(self.facts, 0, position))

    def is_done(self) -> bool:
        return self._affirms(_DONE if self._lexicon.is_english else f"{_DONE} | {_DONE_ELSEWHERE}")

    def is_untested(self) -> bool:
        return bool(pattern(_UNTESTED).search(self._present))

    def is_unfinished(self) -> bool:
        rule = _UNFINISHED if self._lexicon.is_english else f"{_UNFINISHED} | {_UNFINISHED_ELSEWHERE}"
        return bool(pattern(rule).search(self._present))

    def is_failing(self) -> bool:
        # What was fixed or added is an object, not a subject: "fixed two failing tests".
        governors = (
            "[NO NO_LONGER WITHOUT]" if self._lexicon.verb_last else "[NO NO_LONGER WITHOUT DID FIXED]"
        )
        is_mended = pattern("[FAIL FAULT] [^JOINT NEGATION]{0,5} [FIXED PASS] (?! PAUSE )").search(self.facts)
        return not is_mended and self._affirms(_FAILS, f"{governors} | NOT (?! ALL )")

    def passes(self, *, under_verification: bool) -> Iterator[Pass]:
        facts = self.facts
        said = False
        for match in pattern(_PASSES).finditer(facts):
            role = match.lastgroup or ""
            start = match.start(role)
            is_denied = self._follows("[NEGATION SHORTFALL]", match.start()) or (
                self._lexicon.verb_last and pattern("[NOT CANT] VERIFY").match(facts, match.end())
            )
            is_object = Tag.PASS not in match[0] and self._follows("[DID FIXED]", start)
            if is_denied or is_object or Tag.SHORTFALL in facts[match.end() : match.end() + 2]:
                continue
            said = True
            yield from self._subjects(role, start, match.end())
        if said or pattern("[NOT CANT FAIL FAULT SKIPPED MISSING SHORTFALL READING]").search(facts):
            return
        is_listed = pattern(_LISTED_INLINE).search(facts) or (
            under_verification and pattern(_LISTED).search(facts)
        )
        if is_listed or self._affirms(_VERIFIED):
            checks = [Pass([self.tokens[match.start()]]) for match in pattern("[CHECK]").finditer(facts)]
            yield from checks or [Pass([])]

    def _subjects(self, role: str, start: int, end: int) -> Iterator[Pass]:
        """The check at `start` and those listed with it: "lint, types and all tests pass"."""
        facts = self.facts
        listed = pattern(
            "(?: [MODIFIER WORD NAME]{0,4} [CHECK] [COMMA AND]{1,2} ){0,6} [MODIFIER WORD NAME]{0,4} $"
        )
        first = (listed.search(facts, max(0, start - 24), start) or listed.match("")).start()  # type: ignore[union-attr]
        is_object = self._follows("[DID FIXED RAN]", first)
        phrases = list(pattern("[^COMMA AND]+").finditer(facts, first, start + 1))
        for phrase in [] if is_object or role != "subject" else phrases[:-1]:
            yield Pass(self.tokens[phrase.start() : phrase.end()], self._is_whole(phrase[0]))
        begin = phrases[-1].start()
        tail = pattern("(?: PAUSE? NUMBER (?! FAIL | SKIPPED ) )?").match(facts, end)
        stop = tail.end() if tail else end
        is_whole = self._is_whole(facts[begin:end]) and not pattern("[COMMA PAUSE]? EXCEPT").match(facts, end)
        yield Pass(self.tokens[begin:stop], is_whole, refers_back=role in ("pronoun", "counted"))

    def _is_whole(self, phrase: str) -> bool:
        is_qualified = pattern("[SOME WORD NAME PREP COMMAND IT JOINT]").search(phrase.replace(Tag.PAUSE, ""))
        return Tag.ALL in phrase and not is_qualified and Tag.EXCEPT not in self.tags


def _void(rule: str, tags: str) -> str:
    return pattern(rule).sub(lambda match: Tag.VOID * len(match[0]), tags)
