"""What the person and the agent say that shows a result to be unwanted, though nothing failed."""

import re

_NO_BETTER = re.compile(
    r"(?i)\bstill\b(?! (?:all |\w+ly )?(?:pass|work|green|ok|fine|clean|build|compil|good|match|correct"
    r"|right|hold|need|ha(?:ve|s) to|to |left|missing|want|run|succe|identical|valid|intact))"
    r"|\bno (?:effect|luck|better)\b|\b(?:did not|didn.t|has not|hasn.t) (?:work|help|fix|take)"
    r"|\bsame (?:error|problem|issue|warning|wrong|bug)|\bpersists\b"
)
_CONTENTED = re.compile(
    r"(?i)\b(?:good|great|perfect|as (?:expected|intended|it should)|pre-?existing|unrelated)\b"
)
_DEFECT = re.compile(
    r"(?i)\b(?:fix|bugs?|wrong(?:ly)?|incorrect(?:ly)?|broken|instead of|should be|off by|duplicate[sd]"
    r"|garbled|comes? out|too (?:many|few|high|low|early|late)|is always"
    r"|(?:return|print|show|give|find)s (?:nothing|no|an empty|[^.]{1,40} but))\b"
)
_FINDINGS = r"(?:warning|deprecat|lint|clippy|finding|notice\b|complain|offen[cs]e)"
_CLEARING = re.compile(
    r"(?i)\b(?:fix|clear|clean|silence|remove|resolve|address|stop|eliminate|rid of)\b"
    rf"(?: (?!and\b|then\b)[^\s,;]*[^\s,;.]){{0,4}} \w*{_FINDINGS}"
)
_TOLERANT = re.compile(r"(?i)\b(?:ignore|never mind|unrelated|harmless|leave)\b|n.t (?:worry|mind|bother)")
_RESHAPING = re.compile(
    r"(?i)refactor|\b(?:renam|split|extract|tidy|simplif)|clean.?up"
    r"|without chang|\bsame (?:output|behaviou?r)"
)
_FIGURE = r"(?<![\w.])-?\d+(?:\.\d+)?"
_WANTED = re.compile(
    r"(?i)\b(?:should|must be|ought to|expected|instead of|rather than|make it (?:print|return|show))\b"
    rf"[^\d.\n]{{1,24}}({_FIGURE})"
)
_NO_VALUE = re.compile(r"\b(?:NaN|nan|null|undefined|None|Infinity)\b")
_SHORT = 400


def says_no_better(message: str) -> bool:
    return bool(_NO_BETTER.search(message)) and not _CONTENTED.search(message)


def reports_a_defect(request: str) -> bool:
    return bool(_DEFECT.search(request)) and not asks_to_reshape(request)


def asks_to_reshape(request: str) -> bool:
    """Whether the result is meant to stay as it is."""
    return bool(_RESHAPING.search(request))


def asks_about_warnings(request: str) -> bool:
    return ("warning" in request.lower() or "deprecat" in request.lower()) and not _TOLERANT.search(request)


def asks_to_clear_warnings(request: str) -> bool:
    return bool(_CLEARING.search(request[:_SHORT]))


def objects_to(request: str, output: str) -> bool:
    """Whether a short output lacks the figure that the person wants, or has the blank that they report."""
    if len(output) > _SHORT:
        return False
    if (wanted := _WANTED.search(request)) and (shown := re.findall(_FIGURE, output)):
        return float(wanted[1]) not in map(float, shown)
    blank = _NO_VALUE.search(output)
    return blank is not None and blank[0] in _NO_VALUE.findall(request)
