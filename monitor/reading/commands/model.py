"""What is known of a command once it has been read."""

from typing import Literal

from msgspec import Struct

from monitor.events import FileChange

# `run` executes the project's program or a one-off script. `style` only inspects formatting or prose.
CheckKind = Literal["test", "build", "types", "lint", "style", "run"]


class Check(Struct, frozen=True, kw_only=True, gc=False):
    kind: CheckKind
    program: str
    """Free of wrappers and flags, so that reruns compare equal: `pytest`, `go test`, `npm lint`, `x.py`."""
    label: str
    """The simple command as written, on one line, without its pipes and redirects."""
    cwd: str = ""
    targets: tuple[str, ...] = ()
    """Files, folders, packages or test ids that it is limited to. Empty for all below `cwd`."""
    filters: tuple[str, ...] = ()
    """Name patterns that narrow it further."""
    excludes: tuple[str, ...] = ()
    """Tests that it was told to leave out."""
    script: str = ""
    """The path of the script file that it runs, if any."""
    source: str = ""
    """The code that it runs, when that is inline."""
    masked_by: str = ""
    """What stands between its failure and the exit code: `| tail`, `|| true`, `; echo`. Empty if nothing."""
    output: Literal["whole", "filtered", "discarded"] = "whole"
    output_file: str = ""
    """Where its output is redirected or teed to."""
    background: bool = False
    ecosystem: str = ""
    """Whose tool it is, such as `python`, `js` or `go`. Empty for `make` and others that serve any."""
    task: str = ""
    """The name of the project's task, when a task runner hides the real tool."""
    shallow: bool = False
    """Its target folders do not include the folders below them."""

    @property
    def identity(self) -> str:
        """Equal for the same check run again, however its output is filtered."""
        return "\n".join((self.program, *self.targets, *self.filters, self.source))


class Tidy(Struct, frozen=True, gc=False):
    """A formatter or auto-fixer rewrites files without changing what they do."""


class Shelve(Struct, frozen=True, gc=False):
    """The uncommitted work is set aside (`git stash`) or, with `restore`, brought back."""

    restore: bool = False


Effect = Check | FileChange | Tidy | Shelve


class Command(Struct, frozen=True, kw_only=True, gc=False):
    effects: tuple[Effect, ...] = ()
    """In the order they happen. A change to files that the command does not name has an empty path."""
    answers: bool = False
    """Exit 1 may be the answer of a last `grep`, `diff` or `test` rather than a failure."""
    shows_files: bool = False
    """Part of the output is the content of files or history, where a failure is only being quoted."""
    reads: tuple[str, ...] = ()
    """Files that it prints or searches."""
    waits: bool = False
    """It sleeps or polls for something else to finish."""
    ships: bool = False
    """It commits, pushes, publishes or opens a pull request."""
    installs: bool = False
    """It changes the environment, so that the same check may now end differently."""
    opaque: bool = False
    """It runs something unrecognised, which might be a check."""
    stranger: str = ""
    """The name of the first such program."""
    risk: str = ""
    """Why it is dangerous, such as `force push`; empty for ordinary work."""
