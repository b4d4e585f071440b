"""The terms that a text is made of, reduced so that another wording of it shares them."""

import re
from functools import lru_cache

from monitor.reading.edits import language_of

_TOKEN = re.compile(
    r"[a-zA-Z0-9_](?:[a-zA-Z0-9_./-]{0,200}[a-zA-Z0-9])?|[ァ-ヶー]+|[一-鿿]+|[^\W\x00-\x7f぀-鿿]+"
)
_PART = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|\d+")
_ENDING = re.compile(r"(?<=\w\w)(?:ing|ed|es|e|(?<!s)s)$")
_NOT_LATIN = re.compile(r"[Ѐ-ӿ぀-鿿가-힯]")
_STEM = 6

# Any failure, or any talk of one, could use these.
_STOCK = """
    a actual again all also an and any are as assert assertion at be been but by can check checked did do does
    e error errors expect expected expects fail failed failing fails failure failures for found from got has
    have if in into is it its must no not now of on or received should so still test tested tests that the
    their there this to unchecked unknown untested unverified verified was were when whether which will with
    would yet テスト エラー 失敗 確認 未確 実行 必要
"""
_STOCK_WORDS = frozenset(_STOCK.split())


def terms(text: str) -> set[str]:
    """Stems of words, and names as they stand. A name gives its parts too, unless it is a file's."""
    return set().union(*map(_terms_of, set(_TOKEN.findall(text))))


def names(text: str) -> set[str]:
    """The terms that a translation leaves as they are: identifiers, acronyms and figures."""
    tokens = (token for token in _TOKEN.findall(text) if token.isascii())
    return {token.lower() for token in tokens if not (token.isalpha() and token[1:].islower())}


def is_latin(text: str) -> bool:
    return text.isascii() or _NOT_LATIN.search(text) is None


@lru_cache(maxsize=4096)
def _terms_of(token: str) -> frozenset[str]:
    if "一" <= token[0] <= "鿿":  # No spaces mark its words, most of which are two characters long.
        return frozenset(token[at : at + 2] for at in range(len(token) - 1)) - _STOCK_WORDS
    name = token.rpartition("/")[2].lower()
    if "." in name and language_of(name):
        return frozenset({name})
    parts = [part.lower() for part in _PART.findall(token) or [token]]
    stems = {_stem(part) for part in parts if part not in _STOCK_WORDS}
    return frozenset(stems | {token.lower()} if len(parts) > 1 and stems else stems)


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM]
