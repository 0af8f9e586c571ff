"""The sentence splitter."""

import re
from collections.abc import Iterable

from synergy.text.words import _WORD

_LINE_MARK = re.compile(r"^\s*(?:[-*+•>]|#{1,6}|\d{1,2}[.)])\s+")

_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|Mr|Mrs|Ms|Dr|Inc|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|U\.S|U\.K))\.$"
)


def sentences(text: str) -> list[str]:
    """Each sentence as it stands in the text, without list marks. A line break ends one."""
    found: list[str] = []
    for line in text.splitlines():
        start = len(found)
        for piece in re.split(
            r"(?:(?<=[.!?])|(?<=[.!?][\"”)])(?!\s+[a-z]))\s+", _LINE_MARK.sub("", line).strip()
        ):
            if len(found) > start and _ABBREVIATION.search(found[-1]):
                found[-1] += f" {piece}"
            elif _WORD.search(piece):
                found.append(piece)
    return found


def paragraph(said: Iterable[str]) -> str:
    """Sentences joined so that they split the same way again."""
    return "".join(s + (" " if s[-1] in ".!?" else "\n") for s in said).strip()
