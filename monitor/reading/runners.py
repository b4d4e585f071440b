"""How each test runner, compiler and linter reports, as data that config can extend."""

from msgspec import Struct


class Runner(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
