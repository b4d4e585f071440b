"""The value of a word: quotes removed, and variables replaced where the command itself set them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from monitor.reading.commands.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_LONGEST_VALUE = 4096
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r'\\(?:([$`"\\])|\n)')
_VARIABLE = re.compile(r"\$\{?(\w+)(?::?-([^}]*))?\}?")
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_EXPANSIONS = _SUBSTITUTIONS | {"simple_expansion", "expansion"}
_CONTROLS = {"n": "\n", "t": "\t"}


def unescape(text: str) -> str:
    """Backslash escapes as `printf` and `sed` read them."""
    return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), text)


def expand(node: Node, variables: dict[str, str], substitute: Callable[[Node], str]) -> str:
    """What is unknown stays as it was written. `substitute` gives the value of a `$(...)`."""
    kind, text = node.type, text_of(node)
    if kind == "word":
        return _ESCAPE.sub(r"\1", text) if "\\" in text else text
    if kind == "raw_string":
        return text[1:-1]
    if kind == "string":
        if "$" in text or "`" in text:
            return _interpolate(node, variables, substitute)
        return _unquote(text[1:-1])
    if kind in ("concatenation", "command_name"):
        return "".join([expand(part, variables, substitute) for part in node.children])
    if kind in _SUBSTITUTIONS:
        return substitute(node)
    if kind in _EXPANSIONS and (found := _VARIABLE.fullmatch(text)):
        return variables.get(found[1], found[2] or text)[:_LONGEST_VALUE]
    return unescape(text[2:-1]) if kind == "ansi_c_string" else text


def _unquote(text: str) -> str:
    return _QUOTED_ESCAPE.sub(r"\1", text) if "\\" in text else text


def _interpolate(string: Node, variables: dict[str, str], substitute: Callable[[Node], str]) -> str:
    raw, start = string.text or b"", string.start_byte
    parts, done = [], 1
    for part in string.named_children:
        if part.type in _EXPANSIONS:
            parts.append(_unquote(raw[done : part.start_byte - start].decode(errors="replace")))
            parts.append(expand(part, variables, substitute))
            done = part.end_byte - start
    return "".join(parts) + _unquote(raw[done:-1].decode(errors="replace"))
