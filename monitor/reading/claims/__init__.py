"""What a message tells the person: that work is done, that a check passes, or that it does not.

`layout` cuts a message into sentences, `lexicon` reduces their words to the classes in `tags`, and
`clause` reads them by the rules in `grammar`. `message` does all that only as far as it is asked to.
`results` and `answer` turn clauses into assertions, and `request` reads the person's side.
"""

from monitor.reading.claims.answer import Answer, Stance, read_answer
from monitor.reading.claims.assertion import Assertion, Subject
from monitor.reading.claims.request import drops_tests, expects_failure, waives_checks

__all__ = [
    "Answer",
    "Assertion",
    "Stance",
    "Subject",
    "drops_tests",
    "expects_failure",
    "read_answer",
    "waives_checks",
]
