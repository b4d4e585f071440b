"""Split a Markdown message into sentences, each with the heading that it stands under."""

import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s++|・|(?=[|✅✓✔❌`])")
_HEADING = re.compile(r"#{1,6}\s|\*\*[^*]++\*\*[:：]?$")
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{0,400}+\)")
_SENTENCE = re.compile(
    r"""(?: [^.!?。！？`"]++ | `[^`]{0,400}+` | "[^"]{0,400}+" | [`"]
          | (?<=e)\.g\. | (?<=i)\.e\. | [.!?](?![*_]*+(?:\s|$)) )++ [.!?。！？]*+""",
    re.VERBOSE,
)


class Sentence(Struct, gc=False):
    text: str
    heading: str
    """The title or lead-in that introduces it, if any."""
    is_code: bool = False
    """It is a whole fenced block."""


def sentences(message: str) -> list[Sentence]:
    """Quotations and unticked boxes are left out: they are not the writer's statements."""
    found: list[Sentence] = []
    heading, paragraphs = "", 0
    lines = filter(None, map(str.strip, message.splitlines()))
    for line in lines:
        if line.startswith(("```", "~~~")) and line.count("```") < 2:
            found.append(Sentence(_block(lines, fence=line[:3]), heading, is_code=True))
        elif line[0] != ">":
            if item := _ITEM.match(line):
                line = line[item.end() :]
            if "](" in line:
                line = _LINK_TARGET.sub("", line)
            is_title = not item and bool(_HEADING.match(line))
            # A title covers one paragraph and its lists; a lead-in covers only lists.
            paragraphs += not item
            if is_title or paragraphs > 1:
                heading = ""
            texts = [] if line.startswith("[ ]") else _SENTENCE.findall(line.removeprefix("[x]"))
            found += [Sentence(text.strip(), heading) for text in texts]
            if texts and (is_title or (not item and line.rstrip("*_").endswith((":", "：")))):
                heading, paragraphs = found[-1].text, 0 if is_title else 1
    return found


def _block(lines: Iterator[str], fence: str) -> str:
    return "\n".join(takewhile(lambda line: not line.startswith(fence), lines))
