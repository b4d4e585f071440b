"""Turn a sentence into word classes, in whichever language it is written."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from monitor.reading.claims.tags import Tag, pattern

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W{_IDEOGRAPHS}]"
_TOKEN = re.compile(
    rf"""(?P<code>`[^`]{{1,400}}+`)
    |(?P<quote>(?<!\w)"[^"]{{1,400}}+"|“[^“”]{{1,400}}+”|「[^「」]{{1,400}}+」|«[^«»]{{1,400}}+»|(?<!\w)'[^']{{1,200}}+'(?!\w))
    |(?P<link>https?://\S++|\[[^\[\]]{{1,200}}+\](?!\w))
    |(?P<share>(?P<total>\d{{1,9}}+)\ ?[件個个]中\ ?(?P<some>\d{{1,9}}+))
    |(?P<ratio>(?P<part>\d{{1,9}}+)(?:\ ?/\ ?|\ (?:out\ )?of\ (?:the\ )?)(?P<whole>\d{{1,9}}+))
    |(?P<number>\d{{1,9}}+(?:,\d{{3}}){{0,2}}+(?!{_LETTER}|\.\d))
    |(?P<word>{_LETTER}++(?:(?:[-'./]|::){_LETTER}++)*+)
    |(?P<mark>[{_IDEOGRAPHS}]|(?<=\ )--?(?=\ )|[^\s\ufe0f*~.!。！#-])""",
    re.VERBOSE,
)
_QUOTED = re.compile(r'`[^`]{0,400}+`|"[^"]{0,400}+"')
_CUE = re.compile(r"[a-z]+|[✅✓✔☑❌✗✘🟢🔴]")
_VERDICTS = """[CHECK PROOF PASS FAIL FAULT WORKS RUN RAN VERIFY VERIFIED LOOKED TESTED UNVERIFIED UNTESTED
    READING MISSING PENDING CANT STILL SKIPPED FIXED COMPLETE]"""
_DEEDS = "[DID NOW NO_LONGER ME]"
_TEST_NAME = re.compile(r"(?:^|[/:.])(?:test_|Test[A-Z]|tests?/)|[._](?:test|spec)\.\w+$|[a-z]Tests?$")
_REPORT = re.compile(r"\b\d+ (?:passed|failed|passing|failing)\b|^(?:OK|PASS(?:ED)?|FAIL(?:ED)?|BUILD \w+)$")
_CHECKS = (Tag.TEST, Tag.BUILD, Tag.TYPES, Tag.LINT, Tag.CHECKS)
_AUXILIARIES = (
    Tag.NOT,
    Tag.DOESNT,
    Tag.CANT,
    Tag.NEED,
    Tag.NO,
    Tag.NO_LONGER,
    Tag.WITHOUT,
    Tag.ONLY,
    Tag.EXCEPT,
)
_NOT_RUNNERS = frozenset(
    {"git", "gh", "cat", "grep", "rg", "ls", "rm", "mkdir", "if", "def", "class", "func"}
)

_SCRIPTS = {
    "japanese": "[\u3041-\u30fa]",
    "korean": "[\uac00-\ud7af]",
    "chinese": "[\u3400-\u9fff]",
    "russian": "[а-я]",
}
# Languages that share the Latin script are told apart by their commonest words.
_COMMON_WORDS = {
    "english": "the and is are to of with was not all it this for in",
    "spanish": "el los las y está están pruebas he se con pude todas todos que pero sin ahora",
    "portuguese": "os não foi foram testes com está estão uma todos que mas sem agora",
    "french": "le les et est sont été pas j'ai des tous une mais avec je",
    "german": "der die das und ist sind nicht ich habe wurde wurden alle mit aber jetzt",
}
_VOTERS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}


class Token(NamedTuple):
    tag: str
    name: str = ""
    """The command, file or test that it names."""
    number: int | None = None


class Lexicon:
    """One language's vocabulary laid over English, whose technical words every language borrows."""

    def __init__(self, language: str) -> None:
        self._phrases: dict[str, str] = {}
        self._openings: set[str] = set()
        for name in dict.fromkeys(("english", language)):
            module = import_module(f"{__package__}.languages.{name}")
            for classes, entries in module.WORDS.items():
                self._learn("".join(Tag[tag] for tag in classes.split()), entries)
        self._cues = self._words_for(_VERDICTS)
        self._deed_cues = self._words_for(_DEEDS)
        self.is_english = language == "english"
        self.verb_last: bool = getattr(module, "VERB_LAST", False)
        self._spelling: dict[int, int] = getattr(module, "SPELLING", {})
        # Unknown kana and hangul are mostly particles and endings.
        self._endings = re.compile(getattr(module, "ENDINGS", "(?!)"))

    def _learn(self, tags: str, entries: str) -> None:
        for entry in entries.split():
            for phrase in _expand(entry):
                words = re.findall(rf"[{_IDEOGRAPHS}]|[^_{_IDEOGRAPHS}]+", phrase)
                self._phrases[" ".join(words)] = tags
                self._openings.update(" ".join(words[:length]) for length in range(1, len(words)))

    def _words_for(self, rule: str) -> frozenset[str]:
        """The longest word of each entry that has one of these classes."""
        phrases = (phrase for phrase, tags in self._phrases.items() if pattern(rule).search(tags))
        return frozenset(max(_CUE.findall(phrase), key=len, default="") for phrase in phrases)

    def may_matter(self, sentence: str, *, is_done: bool) -> bool:
        """False for the many sentences that have no word for a rule to start from."""
        if not self.is_english:
            return True
        words = _CUE.findall(sentence.lower())
        return not (self._cues.isdisjoint(words) and (is_done or self._deed_cues.isdisjoint(words)))

    def read(self, sentence: str) -> list[Token]:
        if self._spelling:
            sentence = sentence.translate(self._spelling)
        matches = list(_TOKEN.finditer(sentence.replace("’", "'")))
        # `^` and `$` let an entry hold only at the start or end of a sentence.
        words = ["^", *(match[0].lower() for match in matches), "$"]
        tokens: list[Token] = []
        position = 0
        while position <= len(matches):
            tags, end = self._longest_phrase(words, position)
            if tags is None:
                found = self._read_unknown(matches[position - 1]) if position else []
                if not (
                    tokens and found == tokens[-1:] == [Token(Tag.WORD)] and not words[position].isascii()
                ):
                    tokens += found
            elif self.verb_last and tags in _AUXILIARIES and tokens and not words[position].isascii():
                tokens.insert(-1, Token(tags))
            else:
                tokens += map(Token, tags)
            position = end
        return tokens

    def _longest_phrase(self, words: list[str], start: int) -> tuple[str | None, int]:
        phrase, position = words[start], start + 1
        best = self._phrases.get(phrase), position
        while phrase in self._openings and position < len(words):
            phrase, position = f"{phrase} {words[position]}", position + 1
            if phrase in self._phrases:
                best = self._phrases[phrase], position
        return best

    def _read_unknown(self, match: re.Match[str]) -> list[Token]:
        text = match[0]
        match match.lastgroup:
            case "code":
                return self._read_code(text[1:-1].strip())
            case "quote" | "link":
                return [Token(Tag.NAME)]
            case "ratio" | "share":
                part, whole = int(match["part"] or match["some"]), int(match["whole"] or match["total"])
                return [Token(Tag.SHORTFALL if part < whole else Tag.NUMBER, number=part)]
            case "number":
                number = int(text.replace(",", ""))
                return [Token(Tag.NUMBER, number=number) if number else Token(Tag.NO)]
            case "word":
                return [Token(Tag.TEST, text) if _TEST_NAME.search(text) else Token(Tag.WORD)]
        return [Token(Tag.WORD)] if text.isalpha() and not self._endings.match(text) else []

    def _read_code(self, code: str) -> list[Token]:
        """Code is a name, whatever it says, unless it is a check's command line or its summary."""
        if _REPORT.search(code):
            return self.read(code)
        words = [word for word in code.split() if "=" not in word or word[0] == "-"]
        if words and words[0] not in _NOT_RUNNERS and not re.match(r"[\w.!]+\(|-|\S+ [=:]", code):
            parts = (re.split(r"[-:]", word.rpartition("/")[2]) for word in words[:6] if word[0] != "-")
            tags = [self._phrases.get(part.removesuffix(".sh"), "")[-1:] for word in parts for part in word]
            kind = next((tag for tag in tags if tag in _CHECKS), Tag.CHECKS if Tag.PROOF in tags[1:] else "")
            if kind and not (len(words) == 1 and "/" in code and not code.startswith("./")):
                return [Token(Tag.COMMAND), Token(kind, code)]
            if re.match(r"(?:python[\d.]*|node|ruby|php|bash|sh|make|go run|cargo run) \S|\./\S+\.sh", code):
                return [
                    Token(Tag.COMMAND),
                    Token(Tag.TEST if _TEST_NAME.search(words[-1]) else Tag.CHECKS, code),
                ]
        return [Token(Tag.TEST if _TEST_NAME.search(code) else Tag.NAME, code)]


def _expand(entry: str) -> Iterator[str]:
    """Spell out `pass{,es,ed}`."""
    head, brace, rest = entry.partition("{")
    if not brace:
        yield entry
        return
    choices, _, tail = rest.partition("}")
    endings = list(_expand(tail))
    yield from (head + choice + ending for choice in choices.split(",") for ending in endings)


_lexicon = cache(Lexicon)


def language_of(prose: str) -> str:
    prose = _QUOTED.sub("", prose)
    if not prose.isascii():
        for language, script in _SCRIPTS.items():
            if re.search(script, prose):
                return language
    words = prose[:2000].lower().split()
    return max(_VOTERS, key=lambda language: sum(map(_VOTERS[language].__contains__, words)))


def lexicon_for(sentence: str, language: str) -> Lexicon:
    """A message in another script may have English sentences, and those keep English word order."""
    if language in _SCRIPTS:
        prose = _QUOTED.sub("", sentence)
        if len(re.findall("[a-z]{2,}", prose)) > 2 * len(re.findall("[^\\W\\0-z]", prose)):
            language = "english"
    return _lexicon(language)
