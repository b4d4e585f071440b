"""What a message tells the person: that work is done, that a check passes, or that it does not.

`layout` cuts a message into sentences, `lexicon` reduces their words to the classes in `tags`, and
`clause` reads them by the rules in `grammar`. `statements` does all that only as far as it is asked to.
"""

from monitor.reading.claims.message import Claims, read_claims
from monitor.reading.claims.request import drops_tests, expects_failure, waives_checks
from monitor.reading.claims.results import ClaimedKind, PassClaim

__all__ = [
    "ClaimedKind",
    "Claims",
    "PassClaim",
    "drops_tests",
    "expects_failure",
    "read_claims",
    "waives_checks",
]
