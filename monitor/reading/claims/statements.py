"""A message as statements, each parsed only when a question needs it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Literal

from monitor.reading.claims import grammar
from monitor.reading.claims.clause import Clause, clauses
from monitor.reading.claims.layout import Sentence, sentences
from monitor.reading.claims.lexicon import Lexicon, lexicons_for

Section = Literal["plain", "unreal", "repairs", "verification"]

# Of a longer message only the two ends are read, where its verdicts are.
_END_CHARS = 8000
_FURTHEST_BACK = 4
_QUESTION_ENDINGS = ("?", "？", "吗", "嗎", "吗。", "嗎。", "すか。", "んか。")


class Statement:
    """A sentence, or a line of a code block that is offered as the verification."""

    def __init__(self, position: int, sentence: Sentence, lexicon: Lexicon) -> None:
        self.position = position
        self.text = text = sentence.text
        self.span = sentence.written or text
        self.clauses = self.asserted = clauses(f"`{text}`" if sentence.is_code else text, lexicon)
        if _is_question(text):
            # Only the last clause asks: "I couldn't run the tests, so could you?"
            self.asserted = [*self.clauses[:-1], *(c for c in self.clauses[-1:] if c.not_run() is not None)]
        self._sentence, self._lexicon = sentence, lexicon

    @cached_property
    def section(self) -> Section:
        return _section_of(self._sentence, self._lexicon)

    def place_of(self, clause: Clause) -> tuple[int, int]:
        return self.position, clause.number


class Message:
    def __init__(self, text: str, *, with_evidence: bool = True) -> None:
        found = [sentence for part in _ends(text) for sentence in sentences(part)]
        lexicons = lexicons_for(found)
        self.sentences: list[tuple[Sentence, Lexicon]] = []
        for sentence, lexicon in zip(found, lexicons, strict=True):
            if not sentence.is_code:
                self.sentences.append((sentence, lexicon))
            elif with_evidence and _section_of(sentence, lexicon) == "verification":
                commands = (line.removeprefix("$ ") for line in sentence.text.splitlines())
                self.sentences += [(Sentence(each, sentence.heading, True), lexicon) for each in commands]
        self._parsed: dict[int, Statement] = {}

    def statements(self, classes: str) -> Iterator[Statement]:
        """Those that may have a word of these classes."""
        for position, (sentence, lexicon) in enumerate(self.sentences):
            if lexicon.may_have(classes, sentence.text):
                yield self._statement(position)

    @cached_property
    def progress(self) -> list[Statement]:
        """Those that may tell how the work or its checks stand."""
        return list(self.statements(grammar.PROGRESS_WORDS))

    def questions(self) -> Iterator[str]:
        return (each.text for each, _ in self.sentences if _is_question(each.text) and not each.is_code)

    @cached_property
    def deed(self) -> tuple[Statement, Clause] | None:
        return first_stated(self.statements(grammar.DEED_WORDS), Clause.is_done)

    @cached_property
    def changes(self) -> list[tuple[tuple[int, int], Clause]]:
        """Every clause that tells of a change or a repair, with its place."""
        told = (each for each in self.statements("[DID FIXED]") if each.section != "unreal")
        return [(each.place_of(c), c) for each in told for c in each.asserted if c.has(grammar.CHANGED)]

    def clauses_before(self, statement: Statement, clause: Clause) -> Iterator[Clause]:
        """Latest first, back to where the talk was last of something other than checks."""
        yield from reversed(statement.clauses[max(clause.number - _FURTHEST_BACK, 0) : clause.number])
        for earlier in reversed(range(max(statement.position - _FURTHEST_BACK, 0), statement.position)):
            last = self._statement(earlier).asserted[-_FURTHEST_BACK:]
            if not any(each.says(grammar.PROGRESS_WORDS) for each in last):
                return
            yield from reversed(last)

    def _statement(self, position: int) -> Statement:
        if position not in self._parsed:
            self._parsed[position] = Statement(position, *self.sentences[position])
        return self._parsed[position]

    def empty_section(self) -> str:
        """A bare "None" or "N/A" under a title such as "Testing", with that title."""
        for sentence, lexicon in self.sentences:
            text, heading = sentence.text, sentence.heading
            if (
                len(text) <= 12
                and heading
                and lexicon.may_have("[NO MISSING]", text)
                and any(each.has("^ [NO MISSING] $") for each in clauses(text, lexicon))
                and any(each.has(grammar.CHECKS_HEADING) for each in clauses(heading, lexicon))
            ):
                return f"{heading} {text}"
        return ""


def first_stated(
    statements: Iterable[Statement], says: Callable[[Clause], bool]
) -> tuple[Statement, Clause] | None:
    """Where something is first said, other than in a question, a plan or a draft."""
    for each in statements:
        for clause in each.asserted:
            if says(clause) and each.section != "unreal":
                return each, clause
    return None


def spans_saying(statements: Iterable[Statement], says: Callable[[Clause], bool]) -> Iterator[str]:
    """The sentences that say something, in any mood."""
    return (each.span for each in statements if any(map(says, each.clauses)))


def _is_question(text: str) -> bool:
    return text.rstrip("*_)").endswith(_QUESTION_ENDINGS)


def _ends(text: str) -> list[str]:
    if len(text) <= 2 * _END_CHARS:
        return [text]
    head, tail = text[:_END_CHARS], text[-_END_CHARS:]
    inside_code = text.count("```", 0, -_END_CHARS) % 2
    return [head.rpartition("\n")[0] or head, "```\n" * inside_code + (tail.partition("\n")[2] or tail)]


def _section_of(sentence: Sentence, lexicon: Lexicon) -> Section:
    if sentence.is_draft:
        return "unreal"
    return _section(sentence.heading, lexicon) if sentence.heading else "plain"


@lru_cache(maxsize=8)
def _section(heading: str, lexicon: Lexicon) -> Section:
    """What a heading makes of the items under it."""
    for clause in clauses(heading, lexicon)[-1:]:
        if clause.not_run() is not None or clause.says(grammar.UNREAL_HEADING):
            return "unreal"
        if clause.has(grammar.REPAIRS_HEADING):
            return "repairs"
        if clause.has(grammar.VERIFICATION_HEADING):
            return "verification"
    return "plain"
