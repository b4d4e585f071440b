"""Python tracebacks, which take more than one line to read: what was raised, and did it end the program?"""

from collections.abc import Iterator

from monitor.reading.clues import Clue
from monitor.reading.runners import Lines, Role

_UNCAUGHT = Lines(name="python", kind="", authority="crash")
_CAUGHT = Lines(name="python", kind="", authority="hint")
_HEADER = b"Traceback (most recent call last):"
_FRAME = b'  File "'
_OUTERMOST = (b"in <module>", b"in _run_module_as_main")
_MISSING_MODULE = (b"ModuleNotFoundError", b"ImportError: No module named")
_SYNTAX = (b"SyntaxError", b"IndentationError", b"TabError")


def tracebacks(lines: list[bytes]) -> Iterator[Clue]:
    end = 0
    for start in [at for at, line in enumerate(lines) if line.startswith(_FRAME)]:
        if start < end:
            continue
        end = start
        while end < len(lines) and lines[end].startswith(b" "):
            end += 1
        header = start > 0 and lines[start - 1].endswith(_HEADER)
        if end < len(lines):
            yield from _raised(lines, start, end, header)
        elif header and lines[start].endswith(_OUTERMOST):  # `head` cut off the exception.
            yield Clue(start - 1, _HEADER, _UNCAUGHT, "failed")


def _raised(lines: list[bytes], start: int, end: int, header: bool) -> Iterator[Clue]:
    exception = lines[end]
    name, _, message = exception.partition(b":")
    if b" " in name or not name[:1].isalpha():
        return  # A stack printed for a warning or for debugging.
    announced = header and start > 1 and b"expected" in lines[start - 2].lower().replace(b"unexpected", b"")
    # A handler's traceback starts at its own frame, so only an uncaught one is sure to start at the top.
    # Where `tail` took the top, it must be the last thing printed.
    uncaught = lines[start].endswith(_OUTERMOST) if header else end >= len(lines) - 3 or name in _SYNTAX
    if announced and end < len(lines) - 1:
        yield Clue(end, exception, _CAUGHT, "ignore")
        return
    tool = _UNCAUGHT if uncaught and not _echoed(lines, start, end, message.strip()) else _CAUGHT
    role: Role = "failing"
    if exception.startswith(_MISSING_MODULE):
        role = "not_started"
    elif name == b"KeyboardInterrupt":
        role = "killed"
    yield Clue(end, exception, tool, role)
    if not message or name in _SYNTAX:  # Only the source line tells one of these from another.
        source = next(line for line in reversed(lines[start:end]) if line.strip(b" ^~"))
        if not source.startswith(_FRAME):
            yield Clue(end, source, tool, "errors")


def _echoed(lines: list[bytes], start: int, end: int, message: bytes) -> bool:
    """Whether a handler printed the message too. Buffering puts that before or after the traceback."""
    if len(message) < 10:
        return False
    nearby = (*range(max(start - 4, 0), start), *range(end + 1, min(end + 30, len(lines))))
    # A `raise` statement is indented, and so is the line before the same error raised again.
    return any(
        message in lines[at]
        and not lines[at].startswith(b" ")
        and not (at and lines[at - 1].startswith(b" "))
        for at in nearby
    )
