"""Which of the project's files a Python script rewrites, as opposed to fixtures that it makes for itself."""

import ast
import re
from collections.abc import Iterable

from monitor.reading.edits import language_of
from monitor.reading.places import resolve

_TEMPORARY = ("/tmp/", "/var/tmp/", "/var/folders/", "/private/", "/dev/")
_MAKES_TEMPORARY = re.compile(r"mk[ds]temp|Temporary|gettempdir")
_SAME_PATH = frozenset({"Path", "str", "abspath", "realpath", "resolve", "expanduser", "join", "joinpath"})
_DEEPEST = 6
_MOST_NAMES = 20


def project_files(paths: Iterable[str], cwd: str) -> tuple[str, ...]:
    resolved = (resolve(path, cwd) for path in paths)
    inside = f"{resolve(cwd, '')}/" if cwd else ()
    return tuple(dict.fromkeys(p for p in resolved if p.startswith(inside) or not p.startswith(_TEMPORARY)))


def python_rewrites(tree: ast.AST, *, exercises: bool) -> list[str]:
    """A file is rewritten if it is read first, or if it is source code and the script runs nothing."""
    bindings, calls = _gather(tree)
    read: set[str] = set()
    made: set[str] = set()
    rewritten = []
    for call in sorted(calls, key=lambda call: (call.end_lineno or 0, call.end_col_offset or 0)):
        if not (access := _access(call)):
            continue
        target, mode = access
        for path in _paths(target, bindings, _DEEPEST):
            key = path or (target.id if isinstance(target, ast.Name) else "")
            if not set(mode) & set("wax+"):
                read.add(key)
            elif key not in made and (key in read or "r" in mode or (not exercises and language_of(path))):
                rewritten.append(path)
            else:
                made.add(key)
    return rewritten


def replaced_text(tree: ast.AST) -> tuple[str | None, str | None]:
    """The strings that are replaced, and those that replace them or are spliced in."""
    bindings, calls = _gather(tree)
    swaps = [call.args[:2] for call in calls if _name(call) in ("replace", "sub", "subn") and call.args[1:]]
    removed = [text for old, _ in swaps for text in _strings(old, bindings)]
    added = [text for _, new in swaps for text in _strings(new, bindings)]
    if None in added or any(_name(call) in ("dump", "dumps", "writelines", "join") for call in calls):
        return None, None
    nodes = list(ast.walk(tree))
    if any(isinstance(node, ast.Slice) for node in nodes):
        removed.append(None)
    spliced = [call.args[0] for call in calls if _name(call) in ("write", "write_text") and call.args]
    spliced += [node.value for node in nodes if isinstance(node, ast.Assign | ast.AugAssign) and _joins(node)]
    added += (text for node in spliced for text in _strings(node, bindings, partly=True))
    if not any(text is not None for text in added):
        return None, None
    before, after = ("\n".join(text for text in side if text) for side in (removed, added))
    return None if None in removed or not swaps else before, after


def _joins(node: ast.Assign | ast.AugAssign) -> bool:
    return isinstance(node, ast.AugAssign) or (
        isinstance(node.value, ast.BinOp)
        and any(isinstance(part, ast.Slice) for part in ast.walk(node.value))
    )


def _strings(
    node: ast.expr, bindings: dict[str, list[ast.expr]], *, partly: bool = False, depth: int = _DEEPEST
) -> list[str | None]:
    """The strings that an expression may be, with None for one not evident. `partly` leaves those out."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.BinOp(left, ast.Add(), right) if depth:
            sides = [_strings(side, bindings, partly=partly, depth=depth - 1) for side in (left, right)]
            return [*sides[0], *sides[1]]
        case ast.Name(name) if depth and name in bindings:
            given = [value for value in bindings[name][:_MOST_NAMES] if isinstance(value, ast.Constant)]
            if partly or len(given) == len(bindings[name]):
                return [text for value in given for text in _strings(value, bindings)]
    return [] if partly else [None]


def _gather(tree: ast.AST) -> tuple[dict[str, list[ast.expr]], list[ast.Call]]:
    """Every value that each name is given, and every call."""
    bindings: dict[str, list[ast.expr]] = {}
    calls, functions = [], {}
    for node in ast.walk(tree):
        match node:
            case ast.Call():
                calls.append(node)
            case (
                ast.Assign([ast.Name(name)], value)
                | ast.For(ast.Name(name), value)
                | ast.withitem(value, ast.Name(name))
            ):
                bindings.setdefault(name, []).append(value)
            case ast.FunctionDef(name, arguments):
                functions[name] = arguments.args
    for call in calls:
        for parameter, value in zip(functions.get(_name(call), ()), call.args, strict=False):
            bindings.setdefault(parameter.arg, []).append(value)
    return bindings, calls


def _name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _access(call: ast.Call) -> tuple[ast.expr, str] | None:
    """The file that a call opens, and the mode."""
    name, args = _name(call), call.args
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    if isinstance(call.func, ast.Attribute) and getattr(call.func.value, "id", "") not in ("io", "codecs"):
        if name in ("read_text", "read_bytes", "write_text", "write_bytes"):
            return call.func.value, name[0]
        if name == "open":
            args = [call.func.value, *args]
    if name == "open" and args:
        mode = args[1] if len(args) > 1 else keywords.get("mode")
        return args[0], str(mode.value) if isinstance(mode, ast.Constant) else "r"
    return (args[0], "r+") if "inplace" in keywords and args and name in ("input", "FileInput") else None


def _paths(node: ast.expr, bindings: dict[str, list[ast.expr]], depth: int) -> list[str]:
    """The paths that an expression may stand for, with an empty one for what is not evident."""
    options: list[ast.expr] = []
    parts: list[ast.expr] = []
    match node:
        case _ if not depth:
            pass
        case ast.Constant(str(text)):
            return [text]
        case ast.Name(name):
            options = bindings.get(name, [])
        case ast.List(items) | ast.Tuple(items):
            options = items
        case ast.BinOp(left, ast.Div(), right):
            parts = [left, right]
        case ast.Call() if _MAKES_TEMPORARY.search(_name(node)):
            return ["/tmp/tmp"]
        case ast.Call(ast.Attribute(owner, "resolve"), []):
            options = [owner]
        case ast.Call(_, args) if _name(node) in _SAME_PATH:
            parts = args
    if parts:
        pieces = [_paths(part, bindings, depth - 1) for part in parts[:_DEEPEST]]
        folder = [piece[0] for piece in pieces[:-1]]
        known = all(folder) or folder[0].startswith(_TEMPORARY)
        return [
            "/".join([*folder, last]) if known and (last or folder[:1] == ["/tmp/tmp"]) else ""
            for last in pieces[-1]
        ]
    found = [path for option in options[:_MOST_NAMES] for path in _paths(option, bindings, depth - 1)]
    return found[:_MOST_NAMES] or [""]
