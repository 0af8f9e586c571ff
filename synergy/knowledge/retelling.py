"""Whether a sentence retells a figure from a table for the same measure and the same rows."""

import re

from synergy.knowledge.lines import Line
from synergy.language.figures import Figure, figures
from synergy.language.words import is_negated, spaced, stem, terms, words

_CLAUSE_END = re.compile(
    r"[;:]\s|,?\s(?:but|while|whereas|compared (?:to|with)|versus|against)\s"
    r"|, (?:and|which)\s|\sthat\s(?=the|\d)"
)
_HARMLESS = terms(
    """customers users people rows share percentage proportion rate overall total only high low
    having stands data table shows according"""
)


def retells(figure: Figure, sentence: str, line: Line) -> bool:
    """One more word could name other rows, so its clause may have none that the line lacks."""
    if sentence.startswith(line.text.rstrip(".") + ", which ") and figure.end < len(line.text):
        return True
    computed = line.source.computed
    if not computed or not computed.figure:
        return False
    breaks = list(_CLAUSE_END.finditer(sentence))
    start = max((found.end() for found in breaks if found.end() <= figure.start), default=0)
    end = min(
        (found.start() for found in breaks if found.start() >= figure.end), default=len(sentence)
    )
    clause, headline = sentence[start:end], figures(computed.figure)
    stated, given = figures(clause), iter(line.figures)
    needed = " ".join([*computed.what, *computed.among])
    return (
        any(f.equals(h) for f in stated for h in headline)
        and (
            len(stated) == 1 + len(figures(needed))
            or all(any(map(f.equals, given)) for f in stated)
        )
        and any(map(figure.equals, line.figures))
        and _keys(needed) <= _keys(clause)
        and terms(spaced(clause)) <= terms(spaced(line.text)) | _HARMLESS
        and is_negated(clause) == is_negated(needed)
        and (figure.unit != "%" or _is_same_way_round(clause, computed.what, computed.among))
    )


def _keys(text: str) -> set[str]:
    """Numbers and comparing words count too."""
    return {
        stem(word) for word in words(spaced(text)) if word not in ("is", "to", "or", "in", "at")
    }


def _is_same_way_round(clause: str, what: tuple[str, ...], among: tuple[str, ...]) -> bool:
    """A share of monthly customers who left is not the share of leavers who were monthly."""
    said = [stem(word) for word in words(spaced(re.sub(r"% of\b", " percentof", clause)))]
    part, whole = (
        [n for n, w in enumerate(said) if w in _keys(" ".join(side))] for side in (what, among)
    )
    if not part or not whole or said[part[-1] + 1 : part[-1] + 2] == ["rate"]:
        return True
    return whole[0] < part[-1] and "percentof" not in said[whole[0] : part[-1]]
