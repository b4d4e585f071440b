"""Turn a sentence into word classes, in whichever language it is written."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from itertools import accumulate, chain, compress, count, pairwise, product
from string import ascii_letters

from monitor.reading.claims.tags import Tag, pattern
from monitor.reading.claims.tokens import (
    IDEOGRAPHS,
    WORD,
    Token,
    Tokens,
    is_summary,
    may_name_a_check,
    read_code,
    read_unknown,
    split_words,
    tags_of,
)

_QUOTED = re.compile(r'`[^`]{0,400}+`|"[^"]{0,400}+"')
_ENTRY_WORD = re.compile(rf"[{IDEOGRAPHS}]|[^_{IDEOGRAPHS}]+")
_AUXILIARIES = pattern("[NEGATION NEED ONLY EXCEPT]")
_LETTERS_ONLY = bytes(byte if chr(byte) in ascii_letters else 32 for byte in range(256)).lower()

_SCRIPTS = {
    "japanese": "\u3041-\u30fa",
    "korean": "\uac00-\ud7af",
    "chinese": "\u3400-\u9fff",
    "russian": "а-я",
}
_ANY_SCRIPT = re.compile(f"[{''.join(_SCRIPTS.values())}]")
# Languages that share the Latin script are told apart by their commonest words.
_COMMON_WORDS = {
    "english": "the and is are to of with was not all it this for in",
    "spanish": "el los las y está están pruebas he se con pude todas todos que pero sin ahora",
    "portuguese": "os não foi foram testes com está estão uma todos que mas sem agora",
    "french": "le les et est sont été pas j'ai des tous une mais avec je",
    "german": "der die das und ist sind nicht ich habe wurde wurden alle mit aber jetzt",
}
_VOTERS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_ANY_VOTER = frozenset[str]().union(*_VOTERS.values())


class Lexicon:
    """One language's vocabulary laid over English, whose technical words every language borrows."""

    def __init__(self, language: str) -> None:
        self._phrases: dict[str, Tokens] = {}
        self._openings: set[str] = set()
        self._first_pairs: set[tuple[str, ...]] = set()
        for name in dict.fromkeys(("english", language)):
            module = import_module(f"{__package__}.languages.{name}")
            for classes, entries in module.WORDS.items():
                self._learn(tuple(Token(Tag[tag].value) for tag in classes.split()), entries)
        self.is_english = language == "english"
        self.verb_last: bool = getattr(module, "VERB_LAST", False)
        self._spelling: dict[int, int] = getattr(module, "SPELLING", {})
        # Unknown kana and hangul are mostly particles and endings.
        self._endings = re.compile(getattr(module, "ENDINGS", "(?!)"))
        self._cues = cache(self._find_cues)

    def _learn(self, tokens: Tokens, entries: str) -> None:
        listed = entries.split()
        listed += [entry.replace("n't", "nt") for entry in listed if "n't" in entry]
        for phrase in chain.from_iterable(map(_expand, listed)):
            words = phrase.split("_") if phrase.isascii() else _ENTRY_WORD.findall(phrase)
            *openings, whole = accumulate(words, "{} {}".format)
            self._phrases[whole] = tokens
            if openings:
                self._openings.update(openings)
                self._first_pairs.add(tuple(words[:2]))

    def may_have(self, classes: str, sentence: str) -> bool:
        """False for the many sentences that, at a glance, have no word of these classes and name no check."""
        if not self.is_english or may_name_a_check(sentence):
            return True
        words, signs = self._cues(classes)
        return not words.isdisjoint(_letters(sentence)) or not (
            sentence.isascii() or signs.isdisjoint(sentence)
        )

    def _find_cues(self, classes: str) -> tuple[set[bytes], set[str]]:
        """A word of each entry that has one of these classes, or a sign of an entry with no letters."""
        wanted = {
            tokens for tokens in set(self._phrases.values()) if pattern(classes).search(tags_of(tokens))
        }
        words: set[bytes] = set()
        signs: set[str] = set()
        for phrase in sorted((each for each, tokens in self._phrases.items() if tokens in wanted), key=len):
            letters = _letters(phrase)
            if not letters:
                signs.add(phrase[0])
            elif words.isdisjoint(letters):
                words.add(max(letters, key=lambda word: (word.decode() not in _VOTERS["english"], len(word))))
        return words, signs

    def read(self, sentence: str) -> list[Token]:
        if self._spelling:
            sentence = sentence.translate(self._spelling)
        texts = split_words(sentence)
        # `^` and `$` let an entry hold only at the start or end of a sentence.
        words = ["^", *map(str.lower, texts), "$"]
        known = list(map(self._phrases.get, words))
        known[0] = known[-1] = ()
        end = 0
        for start in compress(count(), map(self._first_pairs.__contains__, pairwise(words))):
            if start >= end:
                end = self._join_phrase(words, known, start)
        tokens: list[Token] = []
        for found, text in zip(known, ("", *texts, ""), strict=True):
            if not (self.is_english or text.isascii()):
                self._add_foreign(tokens, found, text)
            elif found is not None:
                tokens += found
            else:
                tokens += WORD if text.islower() and text.isalpha() else self._read_unknown(text)
        return tokens

    def _join_phrase(self, words: list[str], known: list[Tokens | None], start: int) -> int:
        """Give the longest phrase's classes to its first word and none to the rest. Returns its end."""
        phrase, position, end = words[start], start + 1, start + 1
        while phrase in self._openings and position < len(words):
            phrase, position = f"{phrase} {words[position]}", position + 1
            if phrase in self._phrases:
                end = position
                known[start:end] = self._phrases[phrase], *[()] * (end - start - 1)
        return end

    def _add_foreign(self, tokens: list[Token], found: Tokens | None, text: str) -> None:
        if found is None:
            found = () if self._endings.match(text) else self._read_unknown(text)
            # A script without spaces does not show where one unknown word ends and the next begins.
            if not found == tuple(tokens[-1:]) == WORD:
                tokens += found
        elif self.verb_last and tokens and _AUXILIARIES.fullmatch(tags_of(found)):
            tokens.insert(-1, found[0])
        else:
            tokens += found

    def _read_unknown(self, text: str) -> Tokens:
        if text[0] != "`" or len(text) == 1:
            return read_unknown(text)
        code = text[1:-1].strip()
        return tuple(self.read(code)) if is_summary(code) else read_code(code, self._phrases)


def _letters(text: str) -> list[bytes]:
    """Its runs of ASCII letters, in lower case."""
    return text.encode("ascii", "replace").translate(_LETTERS_ONLY).split()


def _expand(entry: str) -> Iterable[str]:
    """Spell out `pass{,es,ed}`."""
    if "{" not in entry:
        return (entry,)
    parts = entry.replace("}", "{").split("{")
    return map("".join, product(*(part.split(",") if at % 2 else (part,) for at, part in enumerate(parts))))


_lexicon = cache(Lexicon)


def language_of(prose: str) -> str:
    if not prose.isascii() and _ANY_SCRIPT.search(prose):
        unquoted = _QUOTED.sub("", prose)
        for language, script in _SCRIPTS.items():
            if re.search(f"[{script}]", unquoted):
                return language
    votes = list(filter(_ANY_VOTER.__contains__, _QUOTED.sub("", prose[:2000]).lower().split()))
    if _VOTERS["english"].issuperset(votes):
        return "english"
    return max(_VOTERS, key=lambda language: sum(map(_VOTERS[language].__contains__, votes)))


def lexicon_for(sentence: str, language: str) -> Lexicon:
    """A message in another script may have English sentences, and those keep English word order."""
    if language in _SCRIPTS:
        prose = _QUOTED.sub("", sentence)
        if len(re.findall("[a-z]{2,}", prose)) > 2 * len(re.findall("[^\\W\\0-z]", prose)):
            language = "english"
    return _lexicon(language)
