"""Wrapped lines joined again, with or without the hyphen at the end of one."""

import re
from collections.abc import Iterable

from synergy.reading.outline import clean

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
# Halves that nearly always belong to a compound, for when the document itself gives no hint.
_FIRST = frozenset(
    """all cross cost decision e end first follow full half high long low non one open part real
    second self short third three two well world year""".split()
)
_SECOND = frozenset(
    """aware based class driven effective facing free friendly grade level making oriented owned
    party quality related scale specific term wide year""".split()
)
_ENDINGS = frozenset("able age ally ant ate ing ion less ment ness out ship".split())


class Joiner:
    """Goes by how the same document spells the word elsewhere."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        broken = False
        for line in lines:
            words = _WORD.findall(clean(line).lower())
            start, broken = int(broken), line.endswith(("-", "\xad", "‐"))
            self._words.update(words[start : len(words) - broken])

    def join(self, lines: Iterable[str]) -> str:
        pieces: list[str] = []
        for line in lines:
            if pieces:
                pieces[-1] = self._ending(pieces[-1], line)
            pieces.append(line)
        return "".join(pieces)

    def _ending(self, line: str, following: str) -> str:
        if line.endswith("\xad"):
            return line[:-1]
        if not re.search(r"\S[-‐–—]$", line[-2:]):
            return f"{line} "
        before, after = _WORD.findall(line[-60:]), _WORD.match(following)
        if line[-1] in "–—" or not (after and line[-2].isalpha() and before):
            return line
        first, second = clean(before[-1]).lower(), clean(after[0]).lower()
        if f"{first}-{second}" in self._words:
            return line
        if first + second in self._words:
            return line[:-1]
        if second in ("and", "or"):  # As in "pre- and post-launch".
            return f"{line} "
        compound = (
            "-" in first + second
            or after[0][0].isupper() != before[-1].isupper()
            or first in _FIRST
            or second in _SECOND
            or all(len(half) > 3 and half in self._words for half in (first, second))
        )
        return line if compound and second not in _ENDINGS else line[:-1]
