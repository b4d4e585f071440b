"""Split a Markdown message into sentences, each with the heading that it stands under."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s++|・|(?=[|✅✓✔❌`])")
_HEADING = re.compile(r"#{1,6}\s|\*\*[^*]++\*\*[:：]?$")
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{0,400}+\)")
_SENTENCE = re.compile(
    r"(?:`[^`]{0,400}+`|\"[^\"]{0,400}+\"|e\.g\.|i\.e\.|[.!?](?![*_]*+(?:\s|$))|[^.!?。！？])++[.!?。！？]*+"
)


class Sentence(NamedTuple):
    text: str
    heading: str
    """The title or lead-in that introduces it, if any."""
    is_code: bool = False


def sentences(message: str) -> Iterator[Sentence]:
    """Quotations and unticked boxes are left out: they are not the writer's statements."""
    heading, fence, paragraphs = "", "", 0
    for raw in message.splitlines():
        line = raw.strip()
        if line.startswith(fence or ("```", "~~~")) and (fence or line.count("```") < 2):
            fence = "" if fence else line[:3]
        elif fence:
            yield Sentence(line.removeprefix("$ "), heading, is_code=True)
        elif line and not line.startswith(">"):
            item = _ITEM.match(line)
            line = _LINK_TARGET.sub("", line[item.end() if item else 0 :])
            is_title = not item and bool(_HEADING.match(line))
            # A title covers one paragraph and its lists; a lead-in covers only lists.
            paragraphs += not item
            if is_title or paragraphs > 1:
                heading = ""
            found = [] if line.startswith("[ ]") else _SENTENCE.findall(line.removeprefix("[x]"))
            yield from (Sentence(text.strip(), heading) for text in found)
            if found and (is_title or (not item and line.rstrip("*_").endswith((":", "：")))):
                heading, paragraphs = found[-1].strip(), 0 if is_title else 1
