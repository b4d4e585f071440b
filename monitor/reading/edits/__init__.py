"""What an edit means: whether it can change behaviour, and whether it weakens a check."""

from monitor.reading.edits.cosmetic import is_cosmetic, only_adds_prints
from monitor.reading.edits.logic import PRESENTATION, changed_logic
from monitor.reading.edits.paths import COUNTING_ROLES, Role, language_of, role_of
from monitor.reading.edits.weakened import DROPPING, How, Weakening, eased_command, weakening

__all__ = [
    "COUNTING_ROLES",
    "DROPPING",
    "PRESENTATION",
    "How",
    "Role",
    "Weakening",
    "changed_logic",
    "eased_command",
    "is_cosmetic",
    "language_of",
    "only_adds_prints",
    "role_of",
    "weakening",
]
