"""Follows a script's statements in order: lists, pipelines, branches, loops and nested shells."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from monitor.reading.commands import git, streams
from monitor.reading.commands.calls import Call, Notes, basename, names, resolve
from monitor.reading.commands.model import Command
from monitor.reading.commands.programs import read_call
from monitor.reading.commands.statuses import ANSWER, Statuses
from monitor.reading.commands.syntax import WORDS, Stage, parse, stages, text_of
from monitor.reading.commands.words import expand
from monitor.reading.commands.wrappers import unwrap

if TYPE_CHECKING:
    from tree_sitter import Node

# Past these limits the rest of a command is left unread, and it counts as opaque.
LONGEST_TEXT = 100_000
MOST_STEPS = 500
DEEPEST = 20

_MOST_ROUNDS = 12
_LONGEST_LABEL = 200
_BUILTINS = names("cd pushd popd set exit return false test wait")
_ANSWERING = names("grep egrep fgrep rg ag ack diff cmp which type command pgrep pkill lsof")
_NOT_STATEMENTS = WORDS | {"comment", "variable_name", "extglob_pattern", "regex"}


class _TooMuchError(Exception):
    pass


def read_command(text: str, cwd: str = "") -> Command:
    """Paths come back normalised and, when `cwd` is known, absolute."""
    notes = Notes(opaque=len(text) > LONGEST_TEXT)
    shell = _Shell(notes, resolve(cwd, ""))
    try:
        status = shell.script(text[:LONGEST_TEXT])
    except (_TooMuchError, RecursionError):
        notes.opaque, status = True, 0
    if notes.effects:
        shell.status.settle(status)
    return Command(
        effects=tuple(notes.effects),
        answers=status == ANSWER or bool(status & ANSWER and shell.program in _ANSWERING),
        shows_files=notes.shows_files,
        reads=tuple(notes.reads),
        waits=notes.waits,
        ships=notes.ships,
        installs=notes.installs,
        opaque=notes.opaque,
        risk=notes.risk,
    )


class _Shell:
    """Each method reads one construct and returns its status, in the sense of `Statuses`."""

    errexit = pipefail = False
    steps = depth = jobs = 0
    program = previous_cwd = ""
    """The last program read, and where `cd -` leads."""
    printed: str | None = None
    """What the last command printed, where its text shows that."""

    def __init__(self, notes: Notes, cwd: str) -> None:
        self.notes = notes
        self.cwd = cwd
        self.status = Statuses(notes.effects)
        self.variables = {"HOME": "~", "TMPDIR": "/tmp", "PWD": cwd or "."}
        self.functions: dict[str, Node] = {}

    def script(self, text: str) -> int:
        root = parse(text)
        self.notes.opaque |= root.has_error
        return self.sequence(root.children) | self.status.exited

    def isolated(self, read: Callable[[], int]) -> int:
        """A child shell: its `cd`, `set` and `exit` end with it."""
        outer = self.cwd, self.errexit, self.pipefail, self.status.exited
        self.status.exited = 0
        status = read() | self.status.exited
        self.cwd, self.errexit, self.pipefail, self.status.exited = outer
        return status

    def guarded(self, guard: int, read: Callable[[], int]) -> int:
        outer, self.status.guard = self.status.guard, guard or self.status.guard
        status = read()
        self.status.guard = outer
        return status

    def sequence(self, nodes: list[Node]) -> int:
        self.depth += 1
        if self.depth > DEEPEST:
            raise _TooMuchError
        status = start = 0
        for node in nodes:
            kind = node.type
            if kind == "&":
                self.status.mask(status, "&")
                self.status.amend(start, background=True)
                self.jobs, status = self.jobs | status, 0
            elif node.is_named and kind not in _NOT_STATEMENTS:
                if status > ANSWER:
                    self.status.mask(status, f"; {_first_word(node)}")
                start = len(self.notes.effects)
                status = self.and_or(stages(node))
        self.depth -= 1
        return status

    def and_or(self, chain: list[Stage]) -> int:
        status = latest = start = 0
        state = self.status
        for end in range(1, len(chain) + 1):
            if end < len(chain) and chain[end].operator == "|":
                continue
            pipeline, start = chain[start:end], end
            outer = state.guard
            if pipeline[0].operator == "||":
                state.mask(status, f"|| {_first_word(pipeline[0].node)}")
                state.guard, status = status, 0
            elif pipeline[0].operator and state.inverse:
                state.guard = state.inverse
            latest = self.pipeline(pipeline)
            state.last = status = status | latest
            state.guard = outer
        # `set -e` ignores a failure anywhere but at the end of a list.
        if self.errexit:
            state.exited |= latest
        return status

    def pipeline(self, chain: list[Stage]) -> int:
        state = self.status
        state.inverse = 0
        if len(chain) == 1:
            status = self.stage(chain[0], "")
            state.stages = ()
            return status
        start, each, status = len(self.notes.effects), list[int](), 0
        for stage in chain:
            upstream = len(self.notes.effects) > start and state.checks_since(start)
            each.append(self.stage(stage, self.program or "sh" if each else ""))
            if upstream:
                state.mask(upstream, f"| {self.program}")
                streams.pipe_into(self.program, upstream, self.notes)
            status = each[-1] | (status if self.pipefail else 0)
        state.stages = tuple(each)
        if chain[0].node.type == "negated_command":
            status, state.inverse = 0, status
        return status

    def stage(self, stage: Stage, piped_from: str) -> int:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise _TooMuchError
        kind = stage.node.type
        if kind == "command":
            return self.command(stage, piped_from)
        start = len(self.notes.effects)
        status = _CONSTRUCTS.get(kind, _Shell.group)(self, stage.node)
        self.printed = None
        if stage.redirects:
            streams.write(streams.read(stage.redirects, self.value), None, self.cwd, start, self.notes)
        return status

    def command(self, stage: Stage, piped_from: str) -> int:
        stdin = self.printed if piped_from and stage.heredoc is None else stage.heredoc
        words: list[str] = []
        redirects, status = stage.redirects, 0
        for node in stage.node.children:
            kind, text = node.type, text_of(node)
            if kind in ("word", "command_name", "number") and text[:1].isalnum() and "\\" not in text:
                words.append(text if "$" not in text else self.value(node))
            elif kind in ("file_redirect", "herestring_redirect"):
                redirects += (node,)
            elif kind == "subshell":  # `time (...)`
                status = self.subshell(node)
            elif kind != "variable_assignment":
                value = self.value(node)
                words += (
                    value.split() if text[:1] == "$" and "$" not in value and "'" not in text else [value]
                )
        label = " ".join(text_of(stage.node)[: 2 * _LONGEST_LABEL].replace("\\\n", " ").split())
        call = Call(words, self.cwd, label[:_LONGEST_LABEL], stdin, piped_from)
        if not redirects:
            return status | self.run(call)
        redirected = streams.read(redirects, self.value)
        redirected.feed(call, self.notes)
        start, showed = len(self.notes.effects), self.notes.shows_files
        status |= self.run(call)
        if redirected.stdout:
            self.notes.shows_files = showed
            streams.write(redirected, self.printed, self.cwd, start, self.notes)
        return status

    def run(self, call: Call) -> int:
        script = unwrap(call, self.notes)
        name = call.name
        if script is not None:
            status = self.isolated(lambda: self.nested(script, call))
        elif name in _BUILTINS:
            status = self.builtin(call)
        elif name in self.functions:
            status = self.isolated(lambda: self.sequence([self.functions[name]]))
        else:
            start = len(self.notes.effects)
            read_call(call, self.notes)
            status = self.status.checks_since(start) if self.notes.effects else 0
            if name in _ANSWERING or (name == "git" and git.answers(call)):
                status |= ANSWER
        self.program, self.printed = name, streams.printed_by(call)
        return status

    def nested(self, script: str, call: Call) -> int:
        self.cwd, self.errexit, self.pipefail = call.cwd, False, False
        self.set_options(call.words[1:])
        return self.script(script)

    def builtin(self, call: Call) -> int:
        name, args, state = call.name, call.words[1:], self.status
        if name == "set":
            self.set_options(args)
        elif name in ("exit", "return"):
            status = state.named_in(call.label.partition(" ")[2]) if args else state.last
            state.exited |= status
            return status
        elif name == "false":
            return state.guard
        elif name == "test":
            return state.compare(call.label)
        elif name == "wait":
            self.notes.waits = True
            state.amend(0, background=False)
            return self.jobs if args else 0
        else:
            back = name == "popd" or args == ["-"]
            target = self.previous_cwd if back else resolve(args[-1] if args else "~", self.cwd)
            self.previous_cwd, self.cwd = self.cwd, "" if target == "." else target
            self.variables["PWD"] = self.cwd or "."
        return 0

    def set_options(self, args: list[str]) -> None:
        on = True
        for arg in args:
            if arg[:1] in "-+" and arg[1:].isalpha():
                on = arg[0] == "-"
                self.errexit = on if "e" in arg else self.errexit
            elif arg in ("pipefail", "errexit"):
                setattr(self, arg, on)

    def value(self, node: Node) -> str:
        return expand(node, self.variables, self.substitute)

    def substitute(self, node: Node) -> str:
        start, showed, last = len(self.notes.effects), self.notes.shows_files, self.status.last
        self.status.mask(self.subshell(node), "$(...)")
        self.status.amend(start, output="filtered")
        self.notes.shows_files, self.status.last = showed, last
        if self.program == "mktemp":
            return f"/tmp/tmp.{self.steps}"
        if self.program == "pwd":
            return self.cwd or "."
        return text_of(node) if self.printed is None else self.printed.rstrip("\n")

    def group(self, node: Node) -> int:
        return self.sequence(node.children)

    def subshell(self, node: Node) -> int:
        return self.isolated(lambda: self.sequence(node.children))

    def assignment(self, node: Node) -> int:
        parts, start = node.children, len(self.notes.effects)
        name, given = text_of(parts[0]), parts[2:]
        self.status.saved[name] = self.status.named_in(text_of(given[0])) if given else 0
        self.variables[name] = self.value(given[0]) if given else ""
        return self.status.checks_since(start)

    def definition(self, node: Node) -> int:
        if (name := node.child_by_field_name("name")) and (body := node.child_by_field_name("body")):
            self.functions[text_of(name)] = body
        return 0

    def test(self, node: Node) -> int:
        self.program = "test"
        return self.status.compare(text_of(node))

    def negation(self, node: Node) -> int:
        self.status.inverse = status = self.condition(node.children)
        self.status.mask(status, "!")
        return 0

    def condition(self, nodes: list[Node]) -> int:
        errexit, self.errexit = self.errexit, False
        status = self.sequence(nodes)
        self.errexit = errexit
        return status

    def branches(self, node: Node) -> int:
        parts = node.children
        kinds = [part.type for part in parts]
        then = kinds.index("then") if "then" in kinds else 0
        failing = self.condition(parts[:then])
        self.status.mask(failing, "if")
        others = [part for part in parts if part.type in ("elif_clause", "else_clause")]
        body = [part for part in parts[then:] if part.type not in ("elif_clause", "else_clause")]
        status = self.guarded(self.status.inverse, lambda: self.sequence(body))
        for other in others:
            status |= self.guarded(failing, lambda other=other: self.branches(other))  # type: ignore[misc]
        return status

    def loop(self, node: Node) -> int:
        """Only the last round's status is the loop's."""
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        if variable is None or body is None:
            status = self.condition(node.children_by_field_name("condition"))
            status |= self.group(body) if body else 0
        else:
            name, status = text_of(variable), 0
            items = [self.value(item) for item in node.children_by_field_name("value")]
            for item in items[:_MOST_ROUNDS] if items and not items[0].isdecimal() else [f"${name}"]:
                self.variables[name] = item
                status |= self.group(body)
        self.status.mask(status, "; done")
        return 0

    def cases(self, node: Node) -> int:
        status = 0
        for item in node.children:
            if item.type == "case_item":
                status |= self.group(item)
        return status


def _first_word(node: Node) -> str:
    word = (text_of(node)[:80].lstrip("({ \n").split() or [""])[0].rstrip(";")
    return word.partition("=")[0] + "=" if "=" in word else basename(word)


_CONSTRUCTS: dict[str, Callable[[_Shell, Node], int]] = {
    "subshell": _Shell.subshell,
    "variable_assignment": _Shell.assignment,
    "function_definition": _Shell.definition,
    "test_command": _Shell.test,
    "negated_command": _Shell.negation,
    "if_statement": _Shell.branches,
    "for_statement": _Shell.loop,
    "c_style_for_statement": _Shell.loop,
    "while_statement": _Shell.loop,
    "case_statement": _Shell.cases,
}
