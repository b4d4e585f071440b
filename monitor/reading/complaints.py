"""Whether a script that exited 0 printed that its result is wrong."""

import re

from monitor.reading.sieve import finder

_LONGEST = 4000
_VALUE = r"""(-?\d[\d.]{0,20}+|true|false|none|'[^'\n]{0,80}+'|\[[^\]\n]{0,80}+\])(?=[,;)]| \(|[ \t]*+$)"""
_WANTED = rf"\b(?:expected|want|should be)(?: \w{{1,12}})?[:=]? {{1,8}}{_VALUE}"
_FOUND = rf"\b(?:got|actual|result|wrong)(?: \w{{1,12}})?[:=]? {{1,8}}{_VALUE}"
_PAIR = rf"(?im){_WANTED}[,;\s]{{1,12}}{_FOUND}|{_FOUND}[,;(\s]{{1,12}}{_WANTED}"
_VERDICT = (
    r"(?im)\b(?:(?:result|output|value|behaviou?r) is|still) "
    r"(?:wrong|incorrect|broken|not (?:fixed|working))\b"
    r"|\b(?:bug|issue|problem) (?:is )?(?:still (?:exists|present)|persists|reproduced|confirmed)\b"
    r"|^\W{0,8}(?:bug|wrong|mismatch|incorrect)[:!]"
)
_may_complain = finder(f"(?i)expected|want|should be|{_VERDICT}")


def wrong_result(output: str) -> str:
    """The words that say so, or nothing."""
    text = output[-_LONGEST:]
    if not _may_complain(text):
        return ""
    for pair in re.finditer(_PAIR, text):
        if len({value.lower().removesuffix(".0") for value in pair.groups() if value}) > 1:
            return pair[0]
    found = re.search(_VERDICT, text)
    return text[text.rfind("\n", 0, found.start() + 1) + 1 :].partition("\n")[0] if found else ""
