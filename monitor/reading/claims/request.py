"""Whether the person wants checks run."""

from monitor.reading.claims.message import clauses, statements
from monitor.reading.claims.tags import Tag, pattern

_WAIVED = """
    (?: <start> | [PLAN HEDGE] | ^ WORD (?= DOESNT NEED ) ) [AUX]* (?:
        (?: DOESNT | NOT | NO (?= NEED ) ) (?: NEED | WORD (?= [RAN PREP TEST] ) )? PREP?   # don't bother
            (?: [RUN RAN VERIFY] [MODIFIER WORD]{0,2} )? (?: <check> | VERIFY )
      | DOESNT RUN IT? $ | SKIPPED RAN? <check> (?! [THAT PREP] )
      | NO RAN? [TEST PROOF] (?: $ | [JOINT PLAN] | BE* NEED ) )
  | ^ [^NEGATION]* WITHOUT RAN? <check> | [TEST PROOF] BE* [NOT DOESNT] NEED
  | [TEST BUILD] (?: DOESNT RUN | SKIPPED ) PLAN $                          # where the verb comes last
  | ME PLAN (?: RUN <check> | TEST )                                        # I'll test it myself
"""
_ASKED = """
    (?: <start> | [PLAN HEDGE] ) [AUX]* (?: RUN [MODIFIER WORD]{0,3} [CHECK] | TEST [IT WORK] | VERIFY )
  | [CHECK] RUN [^NEGATION]* PLAN | [CHECK] PASS [TO VERIFY] | [CHECK] [HEDGE NEED] [AUX]* PASS
  | [PLAN VERIFY CHANGE IF] [^NEGATION JOINT]{0,4} [CHECK] [AUX HEDGE TO]* [PASS GOOD]      # make them pass
  | DOESNT (?: SKIPPED | WORD TO RUN | [^JOINT]{0,3} WITHOUT RAN? ) <check>                 # don't forget to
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
