"""Make text safe to keep or show.

Every pattern starts at a literal and repeats possessively or within a bound, so the work is linear.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from monitor.reading.sieve import Sieve

MASK = "REDACTED"

_ESCAPES = r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|\x1b[ -/]*+[0-~]"
_CONTROLS = r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_INVISIBLE = re.compile(rf"{_ESCAPES}|[{_CONTROLS}\ud800-\udfff\U000e0000-\U000e007f]")
# How far past its limit an excerpt looks, to see the whole of a secret that straddles the cut.
_LOOKAHEAD = 1024

# A quoted value, perhaps cut off or itself inside a JSON string, or else a bare shell word.
_VALUE = r"""(?P<quote>\\?["'])?(?P<secret>(?(quote)(?:(?!(?P=quote))(?:\\.|[^\n]))++
    |(?:[^\s"'`;&|<>(),\\}]|\}(?=\w)|[&,](?=[^\s"'`;&|<>(),\\=]{1,64}+(?!=)))++))"""
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
_REFERENCE = re.compile(r"\$(?:[({]|[A-Z_]{2,}\b|\w*$)|[{<\[]|%[s(]|\*+$|\.\.\.|~?\.{0,2}/[\w.-]+/")
_PLAIN = re.compile(
    r"(?i)(?:none|null|nil|undefined|true|false|yes|no|str|string|bytes|int|bool|boolean|number|any|"
    r"optional|required|await|new|[a-z_]*(?:password|secret|token|key)|[a-z_]+(?:\??\.[a-z_]+)+)[}\]:.!?]*"
)
_PLACEHOLDER = re.compile(r"[A-Z_]{0,24}(?:PASSWORD|SECRET|TOKEN|KEY)\]?|TEXT|STRING|VALUE|string")


def _is_literal(match: re.Match[str]) -> bool:
    return not _REFERENCE.match(match["secret"])


def _looks_random(match: re.Match[str]) -> bool:
    value = match["secret"]
    has_digit = any(map(str.isdigit, value))
    if len(value) < 8 or value.isdigit() or not _is_literal(match):
        return False
    return has_digit or (len(value) >= 20 and sum(map(str.isupper, value)) > 5 and not value.isupper())


def _is_assigned_secret(match: re.Match[str]) -> bool:
    """Tell a setting's value from code or prose that merely mentions a password or token."""
    name, value, sign = match["name"], match["secret"], match["sign"]
    if not _is_literal(match):
        return False
    rest = match.string[match.end() : match.end() + 2]
    after = "" if rest == " #" else rest[:1]
    is_variable = (
        name.isupper() and (sign == "=" or (after == "}" and sign == ":=")) and after not in ("(", ",", ")")
    )
    if not (match["quote"] or is_variable):
        if after == "(" or "[" in value or _PLAIN.fullmatch(value):
            return False
        if value.isidentifier() and (after in (",", ")") or " =" in sign or ":=" in sign):
            return _looks_random(match) or (" =" in sign and not value.isalpha() and "_" not in value)
        if ":" in sign and (after == " " or value.endswith(("Error", "Exception"))):
            return _looks_random(match)
    if name.lower() == "_key":
        return len(value) >= (12 if name.isupper() else 20) and _looks_random(match)
    return (
        name.lower() not in ("token", "auth", "credential", "credentials")
        or name.isupper()
        or _looks_random(match)
    )


def _is_option_value(match: re.Match[str]) -> bool:
    """Help text follows an option with a placeholder, or with a gap and then a description."""
    gap = match.string[max(match.start("secret") - 2, 0) : match.start("secret")]
    is_described = gap == "  " and match["secret"].istitle() and match["secret"].isalpha()
    return _is_literal(match) and not is_described and not _PLACEHOLDER.fullmatch(match["secret"])


class _Shape(NamedTuple):
    cue: str
    """An RE2 pattern, blind to case. Only text that has it is searched."""
    pattern: str
    confirm: Callable[[re.Match[str]], bool] = _is_literal


_SHAPES = (
    _Shape(
        "private key",
        r"""-----BEGIN[A-Z0-9 ]{0,24}PRIVATE\ KEY[A-Z ]{0,6}-----(?:\s|\\[rn])*+
        (?:[A-Z][\w-]{1,12}:\ [^\n\\]{0,80}+(?:\s|\\[rn])*+){0,3}+
        (?P<secret>[A-Za-z0-9+/=]++
        (?:(?:\r?\n[ \t]*+|\\r|\\n|\ (?=[A-Za-z0-9+/=]{40}))++[A-Za-z0-9+/=]++)*+)""",
    ),
    # The rest of a key whose first line was cut off, or whose lines are numbered or quoted.
    _Shape(
        "private key",
        r"""(?<![A-Za-z0-9+/])(?P<secret>(?![0-9a-f]++\b)[A-Za-z0-9+/]{40,}+=*+
        |[A-Za-z0-9+/]{4,}+=*+(?=(?:\\[rn]|[^A-Za-z]){1,16}?----END[A-Z0-9 ]{0,24}PRIVATE))""",
        lambda _: True,
    ),
    _Shape(
        r"gh[pousr]_|github_pat_|glpat-|xox|xapp-|akia|asia|aiza|ya29\.|gocspx-|pypi-age|"
        "whsec_|k_live_|k_test_|shpat_|dop_v1_|dckr_pat_|age-secret-",
        r"""(?P<secret>gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+|(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9+])
        |(?:glpat-|AIza|GOCSPX-|pypi-AgE|dckr_pat_|AGE-SECRET-KEY-)[\w-]{20,}+|ya29\.[\w.-]{20,}+
        |(?:xox[abeoprs]|xapp)-[\w-]{10,}+|(?:whsec|[sr]k_live|[sr]k_test|shpat|dop_v1)_[A-Za-z0-9]{16,}+)""",
    ),
    _Shape(
        r"sk-|xai-|hf_|npm_|gsk_|sg\.|hvs\.",
        _WORD_START
        + r"""(?P<secret>(?:sk-|xai-|hvs\.)[\w-]{20,}+|(?:hf|npm|gsk)_[A-Za-z0-9]{30,}+
        |SG\.[\w-]{16,32}+\.[\w-]{16,}+)""",
        lambda match: _looks_random(match) or match["secret"].startswith(("sk-ant-", "sk-proj-")),
    ),
    _Shape(
        "eyj",
        r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-F]{2})|(?=eyJ[\w-]{8,400}+\.))(?P<secret>eyJ[\w-]{8,}+(?:\.[\w-]*+){0,4}+)",
        lambda match: "." in match["secret"] or len(match["secret"]) > 40,
    ),
    # A URL that was taken for a path and normalised has only one slash left.
    _Shape(
        r":/\S*@",
        r"://?[^\s/:@\"']{0,256}+:(?P<secret>(?:[^\s/@\"']{0,512}+@(?=[^\s/@\"']{0,256}+@)){0,4}+[^\s/@\"']++)@",
    ),
    _Shape(r":/\S*@", r"://?(?P<secret>[\w-]{20,}+)@", _looks_random),
    _Shape(
        "/services/t|/webhooks/",
        r"(?:slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,}+)",
    ),
    _Shape("sig=|signature=|key=", r"(?i)[?&](?:[a-z-]{0,8}signature|sig|key)=(?P<secret>[\w%+/=-]{16,}+)"),
    _Shape(
        "authorization",
        r"""(?i)authorization\\?["']?\]?[ \t]{0,4}[:=,][ \t]{0,4}\\?["']?
        (?:(?:bearer|basic|token|digest|negotiate|apikey|bot)[ \t]++|(?=[\w.~+/=-]{0,64}\d))
        (?P<secret>[\w.~+/=:-]++)""",
    ),
    _Shape(
        "password>|secret>|token>|apikey>",
        r"(?i)<\w{0,16}(?:password|secret|token|apikey)>(?P<secret>[^<\n]++)</",
    ),
    _Shape("bearer ", r"(?i)bearer\ (?P<secret>[\w.~+/=-]++)", _looks_random),
    _Shape(
        "cookie",
        r"""(?i)(?:cookie\\?["']?:[ \t]{0,4}|--cookie[ =])\\?["']?[\w.-]{1,64}+=
        (?P<secret>[^\s"'\\;]++(?:;\ ?[\w.-]{1,64}+=[^\s"'\\;]*+)*+)""",
    ),
    _Shape(
        r"""(?:pass|pwd|secret|token|auth|key|credential)(?:word|wd|phrase|_base|s)?[_\d\\"'\] \t]*[:=]""",
        r"""(?P<name>(?i:pass(?:word|wd|phrase)|_pass|[_;]pwd|secret(?:[_-]?key(?:_base)?)?|token|auth
        |(?:api|access|account|private|signing|encryption|master)[_-]?key|_key|credentials?))(?:_?\d{1,2})?
        (?P<sign>(?:\\?["']\]?)?[ \t]{0,16}+(?::\ ?str(?:ing)?\ =|:=|=>|=(?!=)|:-|:(?![:?+-]))[ \t]{0,16}+)"""
        + _VALUE,
        _is_assigned_secret,
    ),
    _Shape(
        "-pass|secret|token|-key|apikey|passw",
        r"""(?:(?<![\w-])--?(?!no-)(?:[a-z]{1,16}-){0,3}(?:pass(?:word|wd|phrase)?|secret|token|(?:api|access|secret)-?key)
        |_(?:secret_access_key|authToken)|\blogin\ \S{1,64}\ password)
        (?:[ \t]++(?![-=:]|(?:flag|option|is|and|or|to)\ )|=)"""
        + _VALUE,
        _is_option_value,
    ),
    _Shape(
        r"(?:\s-u|-user)[ =]?\S*:",
        r"""\s(?:-u\ ?|--(?:proxy-)?user[ =])["']?(?!\d++:\d)[\w.@$+-]{0,128}+:(?!//)
        (?P<secret>[^\s"';&|)]++)""",
    ),
    _Shape(
        "mysql|mariadb|sshpass|login |redis-cli|mongo",
        r"""(?:(?:mysql|mariadb)[^\n|;&]{0,200}?\ -p|redis-cli[^\n|;&]{0,200}?\ -a\ |sshpass\ -p\ ?
        |(?:\ login|mongo(?:sh|dump|restore)?)(?=\ )[^\n|;&]{0,200}?\ -p\ )"""
        + _VALUE,
    ),
)


_BY_CUE = Sieve((shape, f"(?i){shape.cue}") for shape in _SHAPES)


@cache
def _masker(shape: _Shape) -> Callable[[str], str]:
    pattern = re.compile(shape.pattern, re.VERBOSE | re.ASCII)

    def mask(text: str) -> str:
        kept, copied, position = [], 0, 0
        while match := pattern.search(text, position):
            start, end = match.span("secret")
            if shape.confirm(match):
                kept += [text[copied:start], MASK]
                copied = position = end
            else:
                # An innocent value may itself hold a secret, as in `auth="user=a password=b"`.
                position = max(start, match.start() + 1, end - 256)
        return "".join([*kept, text[copied:]])

    return mask


def redact(text: str) -> str:
    """Replace secrets with a word that leaves a shell command's structure as it was."""
    if "\x1b" in text:
        # Colour codes can split a secret, so coloured text that holds one loses its colour.
        plain = _INVISIBLE.sub("", text)
        masked = redact(plain)
        if masked != plain:
            return masked
    for shape in _BY_CUE.sift(text):
        text = _masker(shape)(text)
    return text


def excerpt(text: str, limit: int = 200) -> str:
    """One redacted line of at most `limit` characters, with no control characters."""
    text = text.lstrip()
    if not text:
        return ""
    window = text[: 2 * limit + _LOOKAHEAD]
    is_cut = len(window) < len(text)
    if is_cut and not window[-1].isspace():
        # The last word may be the start of a secret, too short to recognise.
        window = window[: -min(len(window.rsplit(None, 1)[-1]), _LOOKAHEAD // 2)]
    if not window.replace("\n", " ").isprintable():
        window = _INVISIBLE.sub("", window)
    line = " ".join(redact(window).split())
    if is_cut or len(line) > limit:
        return line[: limit - 1].rstrip() + "…" if limit > 0 else ""
    return line
