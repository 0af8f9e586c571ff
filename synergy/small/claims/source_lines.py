"""A source's sentences, and those that a claim draws on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from synergy.records import Source
from synergy.small.claims.measures import Measure, measures
from synergy.small.passages import refers_back
from synergy.text.sentences import quote_key, sentences
from synergy.text.words import terms

_MOST = 4


@dataclass(frozen=True, eq=False)
class Line:
    source: Source
    text: str
    wording: str
    terms: frozenset[str]
    figures: list[Measure]
    heading: str
    before: str
    """The sentence that it refers back to, if it does."""


@lru_cache(maxsize=2000)
def lines_of(source: Source) -> list[Line]:
    said = sentences(source.text)
    headings = source.source.split(" › ")[1:] if source.kind in ("document", "note") else []
    return [
        Line(
            source,
            text,
            quote_key(text),
            terms(text),
            measures(text),
            ". ".join(headings),
            before * refers_back(text),
        )
        for before, text in zip(["", *said], said, strict=False)
    ]


def covering(sentence: str, lines: Iterable[Line], first: Sequence[Line] = ()) -> list[Line]:
    """After `first`, the fewest lines that account for the sentence's words."""
    wanted, chosen = terms(sentence), list(dict.fromkeys(first))
    near = [line for line in lines if line.terms & wanted]
    left = wanted.difference(*(line.terms for line in chosen))
    while near and len(chosen) < _MOST:
        sources = {line.source.id for line in chosen}
        best = max(
            near,
            key=lambda line: (len(line.terms & left), line.source.id in sources, -len(line.terms)),
        )
        if len(best.terms & left) < min(2, len(wanted)):
            break
        chosen.append(best)
        left -= best.terms
    return chosen
