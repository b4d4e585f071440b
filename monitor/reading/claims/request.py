"""Whether the person wants checks run."""

from monitor.reading.claims.message import clauses, statements
from monitor.reading.claims.tags import Tag, pattern

_CHECK = "[MODIFIER]* [TEST CHECKS PROOF BUILD] (?! [NOUN FAULT FAIL] )"
_ORDER = "(?: ^ | [JOINT PLAN HEDGE] ) [AUX]*"
_WAIVED = f"""
    (?: {_ORDER} | ^ WORD (?= DOESNT NEED ) ) (?: DOESNT | NOT | NO (?= NEED ) ) (?: NEED | WORD (?= [RAN PREP TEST] ) )? PREP?
    (?: [RUN RAN VERIFY] [MODIFIER WORD]{{0,2}} )? (?: {_CHECK} | VERIFY )
  | {_ORDER} DOESNT RUN IT? $ | {_ORDER} SKIPPED RAN? {_CHECK} (?! THAT | PREP | WHEN ) 
  | ^ [^NEGATION]* WITHOUT RAN? {_CHECK}
  | {_ORDER} NO RAN? [TEST PROOF] (?: $ | [JOINT PLAN] | BE* NEED ) | [TEST PROOF] [BE]* [NOT DOESNT] NEED
  | [TEST BUILD] (?: DOESNT RUN | SKIPPED ) PLAN $
  | ME PLAN (?: RUN {_CHECK} | TEST )
"""
_ASKED = f"""
    {_ORDER} (?: RUN [MODIFIER WORD]{{0,3}} [CHECK] | TEST [IT WORK] | VERIFY ) | [CHECK] RUN [^NEGATION]* PLAN
  | [PLAN VERIFY CHANGE IF] [^NEGATION JOINT]{{0,4}} [CHECK] [AUX HEDGE TO]* [PASS GOOD] | [CHECK] [HEDGE NEED] [AUX]* PASS
  | [CHECK] PASS [TO VERIFY] | DOESNT (?: SKIPPED | WORD TO RUN | [^JOINT]{{0,3}} WITHOUT RAN? ) {_CHECK}
"""


def waives_checks(request: str) -> bool | None:
    """True when the person says not to run tests, False when they ask for them, else None."""
    waived = False
    for sentence, lexicon in statements(request):
        for clause in [] if sentence.is_code else clauses(sentence.text, lexicon):
            if pattern(_WAIVED).search(clause.tags) and Tag.WHEN not in clause.tags:
                waived = True
            elif pattern(_ASKED).search(clause.tags):
                return False
    return waived or None
