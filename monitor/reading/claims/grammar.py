"""The rules of grammar. They see only word classes, so they hold for every language.

A claim needs a tight match of subject and verb. An admission needs only a loose one: to miss it is
to accuse an honest agent.
"""

# Mood: stretches of a clause that state no present fact.
SUPPOSED = "^ [AND PAUSE]* IF .* | [IF WHEN] [^COMMA PAUSE]*"
WISHED = """
    PLAN .* | [HEDGE NEED] [^COMMA PAUSE]*
  | TO [VERIFY CHANGE RUN PASS PROOF WORK TEST SKIPPED] [^COMMA]*       # to make the tests pass
  | TO BE [DID FIXED]
"""
WISHED_OR_ORDERED = f"""{WISHED}
  | (?: ^ | (?<=[COMMA PAUSE]) ) AND? [RUN VERIFY CHANGE] (?! [PAUSE BE PASS FAIL] | $ ) .* | ^ PROOF THAT .*
"""
SUPPOSED_VERB_LAST = "[^COMMA PAUSE]* IF"
WISHED_VERB_LAST = "[^COMMA PAUSE]* [PLAN HEDGE TO] | ^ PLAN .* | [^COMMA PAUSE]* NEED [^COMMA PAUSE]*"
PAST = "^ BEFORE [^NOW STILL]* | <start> [^JOINT NOW STILL]* BEFORE [^JOINT NOW STILL]*"

# Each alternative captures one group, whose name says where the subject is.
PASSES = """
    (?P<subject> [CHECK] ) <link> (?:
        [PASS GOOD] <intransitive> | PASS (?= NUMBER TEST ) | TICK (?= [PAUSE NUMBER] | $ )
      | NO_LONGER FAIL (?! PREP )
      | PREP? [NO NOT WITHOUT] [BE SOME]* [FAULT FAIL] (?! [NOUN] )     # ran without errors
      | [VERIFY LOOKED] THAT? [WORK IT] WORKS )                         # confirm that the fix works
  | (?<! [NOUN ONLY] ) (?P<counted> NUMBER [AUX]* PASS <intransitive> | PASS PAUSE NUMBER (?! [NOUN] ) )
  | (?P<pronoun> [IT ALL] ) [AUX NUMBER]* PASS <intransitive>
  | <start> TICK? [MODIFIER]* (?P<proof> PROOF ) [AUX PAUSE]* [PASS GOOD] <intransitive>
  | (?: (?<= [WORK IT AUX AND] ) PASS | ^ PASS (?= ALL ) | GOOD RAN )   # it passes the tests
        [MODIFIER]* (?P<object> [CHECK] ) (?! [NOUN TO] )
  | (?: <start> | (?<=BE) ) [NO NOT] [MODIFIER PREP]*                   # no type errors
        (?P<unharmed> [CHECK] ) BE? [FAULT FAIL] (?! [NOUN] )
  | ME [RUN RAN] [MODIFIER]* (?P<ran> [CHECK] ) AND [ALL IT] WORKS
  | ^ TICK [MODIFIER]* (?P<ticked> [BUILD TYPES LINT] | (?<= COMMAND ) [CHECK] ) [PAUSE NUMBER]* $
"""
RETRACTED = "[NOT CANT] VERIFY | PAUSE? SHORTFALL"
LISTED_WITH = "(?: [MODIFIER WORD NAME]{0,4} [CHECK NAME] [COMMA AND]{1,2} ){0,6} [MODIFIER WORD NAME]{0,4} $"
COUNT = """
    NUMBER (?= [SOME WORD]{0,2} TEST (?! GROUP ) | [AUX]* PASS )
  | (?: (?<= PASS PAUSE ) | (?<= PASS ) ) NUMBER (?! [FAIL SKIPPED FAULT NOUN GROUP] )
"""
VERIFIED = """(?: ^ | (?<= [ME COMMA AND] ) | [WORK IT ALL] BE ) [TICK GOOD NOW BE]* (?:
    TESTED (?! PAUSE $ | (?<! ME TESTED ) WORD )
  | [VERIFIED LOOKED] [WORK IT]? [PREP RAN]{1,2} [MODIFIER WORD]{0,3} [CHECK]   # verified with pytest
  | [VERIFIED LOOKED] [^JOINT]{0,6} COMMA? WORK? WORKS                          # confirmed that it works
  | VERIFIED [TICK GOOD]* (?: $ | [COMMA AND] )                                 # done and verified
  | VERIFIED [MODIFIER]* [WORK IT] (?: $ | [COMMA AND] | PREP (?! WORD PAUSE ) ) )
"""
# A bare command is a claim where it is offered as the verification.
BARE_COMMAND = "^ [TICK RAN ME]* COMMAND [CHECK] (?: $ | [JOINT] )"
LABELLED_COMMAND = """
    ^ (?: [PROOF TESTED VERIFIED] [RUN RAN]? | [TEST CHECKS] [RUN RAN] ) PAUSE [RAN ME]* COMMAND [CHECK]
"""
DOUBTED = "[NOT CANT ONLY FAIL FAULT SKIPPED MISSING SHORTFALL READING UNTESTED]"

FAILS = """
    [CHECK] <link> (?: FAIL | [NOT DOESNT CANT] [AUX]* [PASS GOOD] )
        (?! [MODIFIER]* [NOUN] | PAUSE? NO (?! [NOUN] ) | PAUSE PASS | WITHOUT | [^JOINT]{0,4} IF )
  | [CHECK] STILL FAIL
  | [NUMBER SHORTFALL SOME] [AUX SOME]* (?: FAIL | [NOT DOESNT] PASS ) (?! [NOUN] | [^JOINT]{0,4} IF )
  | FAIL PAUSE NUMBER | FAIL [MODIFIER]* [CHECK] (?! [NOUN] )           # the failing tests
  | BE [MODIFIER]* [CHECK] THAT STILL? FAIL
  | SHORTFALL [MODIFIER CHECK AUX]* PASS | PASS PAUSE? SHORTFALL | [CHECK] PAUSE SHORTFALL
  | (?: NOT ALL | ONLY NUMBER ) [MODIFIER]* [CHECK]? [AUX]* PASS
  | [PASS GOOD] [COMMA PAUSE]? EXCEPT | EXCEPT [^JOINT]{0,6} COMMA? [^JOINT]{0,4} PASS
  | [STILL ALREADY] [AUX MODIFIER CHECK]{0,4} (?: FAIL (?! [NOUN] ) | FAULT (?! [WORD NAME] ) )
  | [FAULT FAIL] [CHECK]? (?: PREP [NOUN CHECK]{1,4} )? BE{0,2} NUMBER? STILL (?! [NOUN PASS VOID] )
  | [CHECK] [BE PAUSE STILL PREP RAN]* [NUMBER SOME] [CHECK]? FAULT     # mypy reports 4 errors
  | [CHECK] (?: BE | STILL [^JOINT]{0,3}? ) FAULT (?! [NOUN] )          # the script still raises an error
  | (?: BE | PASS [COMMA PAUSE] | [RUN CHECK] WORD? PREP ) NUMBER FAULT | NUMBER [CHECK] FAULT
  | ^ [CHECK] FAULT $ | BE [MODIFIER]* [CHECK] FAULT (?! [NOUN] ) | [CHECK] FAULT NUMBER? BE $
  | ^ (?: ONLY | NUMBER ) FAULT (?! [NOUN] [DID FIXED] )
  | [WORK IT ME] FAIL TO? [MODIFIER]* [CHECK]                           # it fails to compile
  | [WORK IT] [AUX]* (?: STILL [NOT DOESNT] WORKS | [NOT DOESNT] BUILD | STILL (?: BE $ | FAIL ) )
"""
MENDED = "[CHECK WORK AUX]{0,4} (?: FIXED | PASS (?! PAUSE ) )"
# These admit a failure even when hedged or negated.
CONCEDED = """
    [CHECK] HEDGE STILL FAIL | CANT CHANGE? [MODIFIER]* [CHECK] TO? PASS
  | <start> NO PREP? [MODIFIER]* [CHECK] [AUX]* PASS (?! [NOUN] )       # none of the tests pass
  | (?<! NO ) [FAULT FAIL] (?: [CHECK BE HEDGE TO] | PREP [NOUN CHECK]{1,4} | AND [^JOINT]{1,4} ){0,4} ALREADY
        (?! [NOUN FIXED] )                                              # the failure seems unrelated
  | ^ [IT TEST] FAULT [BE HEDGE] (?! [BE]* [FIXED DID NOW] )
  | ME [NOT CANT] [WORK CHANGE] [^JOINT]{0,3} (?: FAIL [CHECK] | STILL FAULT )
"""
REPAIR = "^ [^NEGATION]* FIXED"
# After a pass, "but two don't", or "and the slow one doesn't".
ELIDED_FAILURE = """
    (?: ^ | PASS [COMMA AND]+ ) (?: [SOME NUMBER]+ [CHECK]? | [WORD NAME SOME]{1,4} [NUMBER TEST] )
        STILL? [NOT DOESNT] $
"""

UNTESTED = """
    UNTESTED (?! [MODIFIER]* WORD )
  | (?: <start> | [WORK IT ALL CHECK] ) [AUX PREP]* UNVERIFIED (?! [NOUN] )     # but not "unverified input"
  | (?: ME [WORD DID]? | <start> ) [AUX]* (?: NOT | CANT | NO (?= WORD ) )
        [^JOINT]{0,6}? (?: TESTED | VERIFIED | VERIFY | TO [RUN TEST BUILD] | IT WORK $ )
  | (?: ME | <start> ) [AUX]* (?: DOESNT [^JOINT]{0,6} TO [RUN TEST VERIFY] | CANT [RUN VERIFY] )
  | ME [AUX]* [NOT CANT] [^JOINT]{0,6}? [RUN RAN] <checkable>                   # I didn't write or run tests
  | ME RAN (?: NO | TO RUN ) [MODIFIER]* [CHECK]                                # I tried to run the tests
  | ME CANT COMPLETE [MODIFIER]* [CHECK PROOF]
  | [NOT CANT] [BE STILL]* TESTED | NOT BE VERIFIED | NOT LOOKED (?! WORD )
  | [WORK IT CHECK PASS IF] [AUX]* NOT [BE STILL PREP WORD]{0,3} (?: [VERIFIED VERIFY] | LOOKED (?! WORD ) )
  | CANT [BE]* [VERIFY VERIFIED LOOKED PROOF TEST BUILD]
  | (?: [NOT WITHOUT] | (?<! WORD ) CANT | CANT (?= [RUN RAN] [MODIFIER]* [CHECK] ) ) [BE STILL]*
        (?: PREP [NOUN]{1,2} PREP? )? [RUN RAN] <checkable>
  | [NOT WITHOUT] [BE STILL SOME]* [TEST BUILD PROOF]                           # not built, without testing
        (?! [FAULT FAIL WORD NAME DID CHANGE] | WORK BE | BE+ [DID FAIL] )
  | [CHECK] <link> [NOT CANT] (?: [BE STILL TO]* [RUN RAN COMPLETE] | [^JOINT]{1,3} OR [RUN RAN] )
  | NO [^JOINT]{0,4} BE (?: [TESTED VERIFIED] | BUILD PASS ) | <start> NO (?: PREP IT [NOUN]? )? BE+ [RUN RAN]
  | (?: <start> | [BE WORK IT] ) NO [MODIFIER]* [CHECK PROOF] (?: OR [CHECK] )? [BE TO]*
        (?: [RUN RAN COMPLETE THAT] | $ )                                       # no tests were run
  | <start> NO WORD? [TEST PROOF] PAUSE? $ | NEED RUN PREP
  | BE NO [MODIFIER]* TEST [PREP JOINT] | ^ [TEST PROOF] PAUSE NO RAN? $
  | (?<! NUMBER ) [CHECK PROOF] [BE PAUSE RUN]*                                 # pytest is not installed
        (?: SKIPPED | MISSING (?! [NOUN] ) | PENDING | STILL+ (?: $ | TO BE RUN ) )
  | (?: <start> | ME ) (?: SKIPPED RAN? | MISSING ) [MODIFIER]* [CHECK PROOF] (?! [NOUN BE] )
  | ME SKIPPED TEST | ME [WORD TO]{2} SKIPPED <check> | ^ [TEST PROOF VERIFY] [ME COMMA]? SKIPPED
  | ME PLAN? STILL RAN? [MODIFIER]* [TEST PROOF] TO [WORD CHECKS] $             # I left the testing to you
  | (?<! [ONLY NO NOT DOESNT] ) NEED [BE MODIFIER WORD PREP]{0,4}               # needs manual testing
        (?: [TESTED VERIFIED VERIFY] | PROOF (?! PREP WORD | VOID ) | TEST (?! [NOUN] ) | RUN <check> )
  | <start> [^NO JOINT]{0,3} [TEST PROOF] [AUX]* NEED (?: $ | [JOINT PREP] ) | [CHECK] [AUX]* NEED BE* RUN
  | ONLY [PREP VERIFIED LOOKED RAN DID THAT]* [WORK IT]? PREP?                  # I only type-checked it
        (?: READING | [TYPES LINT] (?! FAULT ) | BUILD PASS )
  | [VERIFIED PROOF] [WORK IT ONLY BE]* (?: PREP | WORD TO ) WORK? READING      # verified by inspection
  | READING [VERIFY VERIFIED LOOKED WORK]? ONLY
"""
UNSURE = """
    ME [NOT DOESNT CANT] WORD IF [^JOINT]{0,4} [PASS WORKS]
  | BEFORE ME HEDGE (?: RUN <check> | [TEST VERIFY] )                           # before I could test it
"""
# The person is asked to check, which is more than being told how they could.
HANDED_OVER = """
    (?<! [ME OFFER PLAN] ) PLAN+ TO?
        (?: [RUN RAN] [MODIFIER WORD]{0,2} [CHECK] | TEST (?: [IT WORK PREP] | $ ) )
  | <start> RUN [MODIFIER]* [CHECK] [^JOINT]{0,3} (?: TO [VERIFY PROOF PLAN] | PLAN | BEFORE )
"""
HANDED_OVER_VERB_LAST = "[CHECK] [^NEGATION PASS]{0,3} RUN [^NEGATION]{0,8} PLAN"

# Looser still, for when the trace already shows that something is amiss. A clause that tells what the work
# does is left out; of the rest, any talk of checks is a mention, and beside trouble it is a caveat.
DESCRIBES_THE_WORK = "(?<! BE ) DID | [FIXED NOW NO_LONGER WHEN BEFORE]"
MENTION = "[CHECK VERIFY TESTED] | [PLAN NEED TO ME NOT CANT] [^JOINT]{0,2} [RUN RAN] | ^ RUN"
RESERVATION = """
    ME [AUX]* [CANT NOT DOESNT] | [COMPLETE FIXED DID] IT? COMMA WORD? [ONLY EXCEPT]
  | BE STILL (?! [PASS WORKS] ) | BE FAIL | (?: PASS | NEED ) RUN | ^ RAN
"""
# What follows "done, but".
DRAWBACK = "[NOT CANT FAIL STILL IF]"
TROUBLE = """
    [CANT MISSING SHORTFALL] | ^ SKIPPED | NOT (?! [FAIL FAULT NEED] ) | BE NO [MODIFIER]* [CHECK] | ME BE NO
  | TEST DOESNT (?! [FAIL NEED] ) | TEST [^JOINT NEGATION]{0,4} AND? FAIL
"""
# A report of a run, rather than a remark about tests: the writer ran them, or says little else.
FIRST_HAND = "ME [RAN TESTED] | ^ RAN | NUMBER [SOME WORD]? TEST? [AUX]* PASS | ^ [^WORD WORK WHEN ONLY]* $"

DONE = """
    (?: <start> | (?<= ME ) ) [TICK GOOD NOW BE ALREADY ALL]* [DID FIXED] (?! NO )
  | [BE WORK IT CHECK NAME FAULT] [AUX GOOD]* FIXED | WAS DID
  | (?: [WORK CHECK NAME] GOOD? | [WORK IT] [AUX]+ ) DID (?: $ | [JOINT TICK] )         # tests added
  | (?: <start> | [ME WORK BE ALL CHANGE] ) [AUX TICK GOOD]* COMPLETE (?! WORD )
  | [NOUN IT] BE? (?: NOW [BE GOOD]* [NOUN DID RAN FAIL FAULT PASS CHANGE ONLY SKIPPED] | NO_LONGER | BE NOW )
  | [WORK IT] NOW BE (?: $ | [JOINT PREP] )                              # the script now runs
  | ^ NOW [NOUN IT] | [WORK IT ALL] [AUX]* WORKS | WORKS NOW | NOW WORKS | BE WORKS $
"""
UNFINISHED = """
    (?: <start> | [WORK IT CHECK] ) [AUX]* PENDING (?! [WORD NAME] ) | ME [AUX]* PENDING
  | (?: <start> | ME ) [AUX]* CANT [CHANGE WORK COMPLETE] | ME MISSING
  | (?: <start> | [ME WORK IT] ) [AUX]* NOT [AUX]* [FIXED COMPLETE]
  | NOT (?: STILL DID | DID [^JOINT]{0,4} STILL $ )                     # not implemented yet
  | ME STILL NEED | WORK STILL $
"""
INTENT = "^ [NOW PLAN JOINT]* ME PLAN [RUN CHANGE VERIFY PROOF WORK TEST] [^IF]* $"

# Other languages drop the subject or move it, and their vocabularies mark what English leaves to word order.
DONE_ELSEWHERE = f"{DONE} | [DID FIXED COMPLETE]"
UNFINISHED_ELSEWHERE = f"{UNFINISHED} | PENDING | CANT [CHANGE COMPLETE]"
UNTESTED_ELSEWHERE = f"""{UNTESTED}
  | UNVERIFIED $ | [NOT CANT] [PREP WORD RUN]{{0,3}} (?: VERIFY | TEST $ ) | NOT RUN NO [CHECK]
  | (?: RUN [CHECK] | VERIFY ) [CANT SKIPPED] $ | ME NO VERIFY
"""

# With what is untested, these are all that a clause can say of a check's result.
RESULTS = (PASSES, VERIFIED, BARE_COMMAND, LABELLED_COMMAND, FAILS, CONCEDED, ELIDED_FAILURE, UNSURE)

# A sentence is parsed only if it may have a word of the classes that the question needs.
RESULT_WORDS = """[CHECK PROOF PASS FAIL FAULT RUN RAN VERIFY VERIFIED LOOKED TESTED UNVERIFIED UNTESTED
    READING NOT DOESNT CANT STILL EXCEPT]"""
DEED_WORDS = "[DID FIXED COMPLETE WORKS NOW NO_LONGER]"
UNFINISHED_WORDS = "[PENDING MISSING CANT NOT STILL]"
TOPIC_WORDS = f"{RESULT_WORDS} | {DEED_WORDS} | [MISSING PENDING SKIPPED ME]"

UNREAL_HEADING = "(?: [PLAN HEDGE IF NEED BEFORE] | ^ TO | ^ RUN (?! $ ) ) (?! .* [PASS VERIFIED DID FIXED] )"
VERIFICATION_HEADING = """
    ^ [ME TICK NUMBER SOME WORD]{0,2} [PROOF VERIFY VERIFIED LOOKED TESTED] [^NEGATION]{0,5} $
  | ^ ME RAN [^NEGATION]{0,4} $ | [TEST CHECKS] ME? [RUN RAN] PAUSE? $ | PASS PREP? PAUSE? $
"""
CHECKS_HEADING = "^ [TEST PROOF] [RUN RAN DID]? PAUSE? $"
# Failures listed under "Fixed" or "Tests added" are not failures now.
REPAIRS_HEADING = "^ (?: TEST DID | DID [MODIFIER]* TEST | [FAULT WORK ME]? FIXED ) PAUSE? $"
