"""The shell's grammar, by tree-sitter.

The grammar hangs a redirect on all of `a && b > f`, and puts the rest of a line inside its heredoc.
`stages` undoes both, so that commands come in written order, each with its own redirects.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_CHAINS = frozenset({"list", "pipeline", "redirected_statement"})
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|"}
_HEREDOC_PARTS = frozenset({"<<", "<<-", "heredoc_start", "heredoc_end", "comment"})
_HEREDOC_ESCAPE = re.compile(r"\\([$`\\])")
WORDS = frozenset(
    {"word", "number", "string", "raw_string", "concatenation", "simple_expansion", "expansion"}
    | {"command_substitution", "process_substitution", "ansi_c_string"}
)


class Stage(Struct, gc=False):
    node: Node
    operator: str
    """What joins it to the stage before: `&&`, `||`, `|`, or nothing."""
    redirects: tuple[Node, ...] = ()
    heredoc: str | None = None


@cache
def _parser() -> Parser:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def parse(script: str) -> Node:
    return _parser().parse(script.encode(errors="replace")).root_node


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def stages(statement: Node) -> list[Stage]:
    if statement.type not in _CHAINS:
        return [Stage(statement, "")]
    found: list[Stage] = []
    operator = ""
    pending = statement.children[::-1]
    while pending:
        node = pending.pop()
        kind = node.type
        if kind in _OPERATORS:
            operator = _OPERATORS[kind]
        elif kind in _CHAINS:
            pending += node.children[::-1]
        elif kind == "heredoc_redirect" and found:
            pending += _open_heredoc(node, found[-1])[::-1]
        elif kind in ("file_redirect", "herestring_redirect") and found:
            found[-1].redirects += (node,)
        elif kind not in ("comment", "ERROR"):
            found.append(Stage(node, operator))
    return found


def _open_heredoc(heredoc: Node, owner: Stage) -> list[Node]:
    """Gives the body to its command, and returns what followed the marker on its line."""
    rest = []
    literal = False
    for part in heredoc.children:
        kind = part.type
        if kind == "heredoc_start":
            literal = text_of(part)[:1] in "'\"\\"
        elif kind == "heredoc_body":
            owner.heredoc = text_of(part) if literal else _HEREDOC_ESCAPE.sub(r"\1", text_of(part))
        elif kind not in _HEREDOC_PARTS and kind not in WORDS:
            rest.append(part)
    return rest
