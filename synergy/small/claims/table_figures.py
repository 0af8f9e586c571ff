"""Whether a sentence retells a figure from a table for the same measure and the same rows."""

import re

from synergy.records import Computed
from synergy.small.claims.source_lines import Line
from synergy.text.figures import Figure, figures
from synergy.text.words import NEGATIONS, spaced, stem, terms, words

_CLAUSE_END = re.compile(
    r";\s|,?\s(?:but|while|whereas|compared (?:to|with)|versus|against)\s|, (?:and|which)\s"
)
_HARMLESS = terms(
    """customers users people rows share percentage proportion rate overall only high low having
    stands data table evidence shows suggests indicates according however"""
)
_UNSAID = ("is", "are", "of", "to", "or", "in", "at", "a")
_OF_THE_WHOLE = {"among", "for", "% of"}


def is_table_figure(figure: Figure, sentence: str, line: Line) -> bool:
    """One more word could name other rows, so its clause may have none that the line lacks."""
    if sentence.startswith(line.text.rstrip(".") + ", which ") and figure.end < len(line.text):
        return True
    computed = line.source.computed
    if not computed or not computed.figure:
        return False
    clause, needed = _clause(figure, sentence), [*computed.what, *computed.among]
    stated, given, said = figures(clause), iter(line.figures), f" {' '.join(_keys(clause))} "
    is_bare = len(stated) == 1 + len(figures("; ".join(needed)))
    return (
        any(f.equals(headline) for f in stated for headline in figures(computed.figure))
        and (is_bare or all(any(map(f.equals, given)) for f in stated))
        and any(map(figure.equals, line.figures))
        and all(f" {' '.join(_keys(phrase))} " in said for phrase in needed)
        and terms(spaced(clause)) <= terms(spaced(line.text)) | _HARMLESS
        and _denials(clause) == _denials(" ".join(needed))
        and (figure.unit != "%" or _is_same_way_round(clause, computed))
    )


def _clause(figure: Figure, sentence: str) -> str:
    """With whatever leads up to it and has no figure of its own."""
    start = 0
    for found in _CLAUSE_END.finditer(sentence):
        if found.start() >= figure.end:
            return sentence[start : found.start()]
        start = found.end() if figures(sentence[start : found.start()]) else start
    return sentence[start:]


def _keys(text: str) -> list[str]:
    """Numbers and comparing words count too."""
    return [stem(word) for word in words(spaced(text)) if word not in _UNSAID]


def _denials(text: str) -> int:
    return sum(word in NEGATIONS for word in words(text))


def _is_same_way_round(clause: str, computed: Computed) -> bool:
    """A share of monthly customers who left is not the share of leavers who were monthly."""
    said = [stem(word) for word in re.findall(r"% of|[^\W_]+", spaced(clause).lower())]
    part, whole = (
        [n for n, word in enumerate(said) if word in _keys(" ".join(side))]
        for side in (computed.what, computed.among)
    )
    if not part or not whole or said[part[-1] + 1 : part[-1] + 2] in (["rate"], ["is"], ["was"]):
        return (
            not part
            or not _OF_THE_WHOLE.intersection(said[: part[-1]])
            or min(whole, default=0) < part[0]
        )
    return whole[0] < part[-1] and not {*_OF_THE_WHOLE, "of"}.intersection(
        said[whole[-1] : part[0]]
    )
