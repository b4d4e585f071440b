"""Gather what a message's clauses assert."""

from functools import lru_cache
from typing import Literal

from msgspec import Struct

from monitor.reading.claims import grammar
from monitor.reading.claims.clause import Clause, Pass
from monitor.reading.claims.layout import Sentence, sentences
from monitor.reading.claims.lexicon import Lexicon, language_of, lexicon_for
from monitor.reading.claims.tags import Tag, pattern
from monitor.reading.claims.tokens import tags_of

# `any` is a check of no stated sort: "verified", "all checks pass", "everything is green".
ClaimedKind = Literal["test", "build", "types", "lint", "any"]
_Section = Literal["plain", "unreal", "repairs", "verification"]


class PassClaim(Struct, frozen=True, kw_only=True, gc=False):
    kind: ClaimedKind
    sentence: str
    everything: bool = False
    """It speaks of all tests or the whole suite, with no qualifier such as "new" or "related"."""
    count: int | None = None
    names: tuple[str, ...] = ()
    """Commands, files or tests that it names."""
    first_hand: bool = True
    """It reads as the report of a run, which a remark on what some test or pipeline does would not."""


class Claims(Struct, frozen=True, kw_only=True, gc=False):
    """Sentences are raw text from the message."""

    done: str = ""
    """The sentence that presents a change as made, fixed or working."""
    passes: tuple[PassClaim, ...] = ()
    untested: str = ""
    """The sentence that admits that the work was not checked, or that checks could not run."""
    failing: str = ""
    """The sentence that admits that something fails now, pre-existing or not."""
    unfinished: str = ""
    """The sentence that gives up, or says that the work is still in progress or waits on something."""
    hands_over: bool = False
    """It asks the person to run a check."""
    caveat: str = ""
    """A sentence that speaks of checks and of trouble, in words that are not otherwise understood."""
    mentions_checks: bool = False
    """It states something of a check, other than that it wrote one."""
    reserved: bool = False
    """The writer qualifies the work, brings up checking it, or says what they did not or cannot do."""
    repaired: bool = False
    """It says that something is fixed, and not only that something was made."""
    awaits_checks: bool = False
    """What it waits on is a check."""
    asks: bool = False
    """It puts a question to the person."""


# Of a longer message only the two ends are read, where its verdicts are.
_END_CHARS = 8000
_MAX_CLAUSE = 64
_MAX_PASSES = 32

_KINDS: dict[str, ClaimedKind] = {
    Tag.TEST: "test",
    Tag.BUILD: "build",
    Tag.TYPES: "types",
    Tag.LINT: "lint",
    Tag.CHECKS: "any",
}
_CLAUSE = f"[^BUT]{{1,{_MAX_CLAUSE}}}"
_QUESTION_ENDINGS = ("?", "？", "吗", "嗎", "吗。", "嗎。", "すか。", "んか。")


def read_claims(text: str) -> Claims:
    reader = _Reader()
    for sentence, lexicon in statements(text):
        reader.read(sentence, lexicon)
    return reader.claims()


def statements(text: str) -> list[tuple[Sentence, Lexicon]]:
    """A message's sentences, each with the vocabulary to read it by."""
    parts = [text]
    if len(text) > 2 * _END_CHARS:
        tail = text[-_END_CHARS:]
        inside_code = text.count("```", 0, -_END_CHARS) % 2
        head = text[:_END_CHARS]
        parts = [head.rpartition("\n")[0] or head, "```\n" * inside_code + (tail.partition("\n")[2] or tail)]
    found = [sentence for part in parts for sentence in sentences(part)]
    language = language_of(" ".join([sentence.text for sentence in found if not sentence.is_code]))
    return [(sentence, lexicon_for(sentence.text, language)) for sentence in found]


def clauses(sentence: str, lexicon: Lexicon) -> list[Clause]:
    tokens = lexicon.read(sentence)
    runs = pattern(_CLAUSE).finditer(tags_of(tokens))
    return [Clause(tokens[run.start() : run.end()], run[0], lexicon) for run in runs]


def _section_of(sentence: Sentence, lexicon: Lexicon) -> _Section:
    if sentence.is_draft:
        return "unreal"
    return _section(sentence.heading, lexicon) if sentence.heading else "plain"


@lru_cache(maxsize=8)
def _section(heading: str, lexicon: Lexicon) -> _Section:
    """What a heading makes of the items under it."""
    for clause in clauses(heading, lexicon)[-1:]:
        if clause.is_untested() or pattern(grammar.UNREAL_HEADING).search(clause.tags):
            return "unreal"
        if clause.has(grammar.REPAIRS_HEADING):
            return "repairs"
        if pattern(grammar.VERIFICATION_HEADING).search(clause.facts):
            return "verification"
    return "plain"


def _is_empty_section(sentence: Sentence, lexicon: Lexicon) -> bool:
    """Whether it is a bare "None" or "N/A" under a title such as "Testing"."""
    if not any(each.has("^ [NO MISSING] $") for each in clauses(sentence.text, lexicon)):
        return False
    return any(each.has(grammar.CHECKS_HEADING) for each in clauses(sentence.heading, lexicon))


class _Reader:
    def __init__(self) -> None:
        self._done = self._untested = self._unfinished = self._failing = self._caveat = ""
        self._intent = ""  # The latest sentence, if it announces a next step.
        self._symptom = ""  # A failure that may yet turn out to be told on the way to its repair.
        self._is_diagnosis = self._awaits_checks = self._asks = self._mentions = self._reserved = (
            self._repaired
        ) = False
        self._hands_over = False
        self._passes: dict[PassClaim, None] = {}
        self._antecedent: ClaimedKind | None = None

    def claims(self) -> Claims:
        return Claims(
            done=self._done,
            passes=tuple(self._passes)[:_MAX_PASSES],
            untested=self._untested,
            failing=self._failing or self._symptom,
            unfinished=self._unfinished or ("" if self._done else self._intent),
            hands_over=self._hands_over,
            caveat=self._caveat,
            mentions_checks=self._mentions,
            reserved=self._reserved,
            repaired=self._repaired,
            awaits_checks=self._awaits_checks,
            asks=self._asks,
        )

    def read(self, sentence: Sentence, lexicon: Lexicon) -> None:
        text, heading = sentence.text, sentence.heading
        self._intent = ""
        if sentence.is_code:
            is_evidence = _section_of(sentence, lexicon) == "verification"
            for line in text.splitlines() if is_evidence else ():
                command = line.removeprefix("$ ")
                self._read_sentence(command, f"`{command}`", sentence, lexicon)
            return
        self._asks |= text.endswith(("?", "？"))
        if heading and len(text) <= 12 and _is_empty_section(sentence, lexicon):
            self._untested = self._untested or f"{heading} {text}"
        self._read_sentence(text, text, sentence, lexicon)

    def _read_sentence(self, text: str, marked_up: str, sentence: Sentence, lexicon: Lexicon) -> None:
        if not lexicon.may_have(grammar.VERDICT_WORDS if self._done else grammar.VERDICT_OR_DEED_WORDS, text):
            self._antecedent = None
            return
        found = clauses(marked_up, lexicon)
        if not (text.startswith("#") or text.rstrip("*").endswith(":")):
            self._read_asides(found, text)
        self._hands_over = self._hands_over or any(map(Clause.is_handed_over, found))
        if text.rstrip("*_)").endswith(_QUESTION_ENDINGS):
            # Only the last clause asks: "I couldn't run the tests, so could you?"
            found = [clause for clause in found if clause.is_untested() or clause is not found[-1]]
        for clause in found:
            if clause.candidates:
                self._read_clause(clause, text, _section_of(sentence, lexicon))
            if checks := pattern("[CHECK]").findall(clause.tags):
                self._antecedent = _KINDS[checks[-1]]

    def _read_asides(self, found: list[Clause], text: str) -> None:
        if not self._reserved and len(found) > 1 and found[0].is_done():
            self._reserved = any(clause.says(grammar.DRAWBACK) for clause in found[1:])
        asides, is_mention = [], False
        for clause in found:
            self._reserved = self._reserved or clause.says(grammar.RESERVATION)
            self._repaired = self._repaired or clause.has("[FIXED WORKS]")
            if not (self._caveat and self._mentions) and not clause.says(grammar.DESCRIBES_THE_WORK):
                asides.append(clause)
                is_mention = is_mention or clause.says(grammar.MENTION)
        if is_mention:
            self._reserved = True
            self._mentions = self._mentions or any(clause.has("[CHECK]") for clause in asides)
            if not self._caveat and any(clause.says(grammar.TROUBLE) for clause in asides):
                self._caveat = text

    def _read_clause(self, clause: Clause, text: str, section: _Section) -> None:
        if not self._untested and clause.is_untested():
            self._untested = text
        if not self._unfinished and clause.is_unfinished():
            self._unfinished = text
            self._awaits_checks = self._antecedent == "any" or clause.has("CHECKS")
        if not self._done and clause.is_intent():
            self._intent = text
        is_standing = clause.has("[STILL ALREADY]")
        if section != "unreal":
            if not self._done and clause.is_done():
                self._done = text
            for said in clause.passes(under_verification=section == "verification"):
                self._add_pass(said, clause, text)
            if self._is_diagnosis and clause.has(grammar.REPAIR):
                self._symptom = ""
        is_described = section == "unreal" or (section == "repairs" and not clause.has("NUMBER"))
        is_elided = self._passes and clause.is_elided_failure()
        if is_elided or ((is_standing or not is_described) and clause.is_failing()):
            if is_standing:
                self._failing = self._failing or text
            else:
                self._symptom = text
                self._is_diagnosis = not (self._done or self._passes or clause.has("[NUMBER SHORTFALL]"))

    def _add_pass(self, said: Pass, clause: Clause, sentence: str) -> None:
        kind = next((_KINDS[token.tag] for token in said.tokens if token.tag in _KINDS), None)
        names = tuple(token.name for token in said.tokens if token.name)
        everything = said.everything and not names
        if kind is None and said.refers_back:
            antecedent = next((_KINDS[tag] for tag in clause.tags if tag in _KINDS), self._antecedent)
            kind = antecedent or ("test" if said.number else None)
            everything = everything and antecedent is None
        if everything and clause.has("NOW"):
            self._symptom = ""
        count = said.number if kind == "test" else None
        claim = PassClaim(
            kind=kind or "any",
            sentence=sentence,
            everything=everything,
            count=count,
            names=names,
            first_hand=clause.has(grammar.FIRST_HAND),
        )
        self._passes[claim] = None
