"""Two statements that cannot both be true, found by their meaning."""

from collections.abc import Iterable

from synergy.citations.lines import lines_of
from synergy.citations.statements import contradiction
from synergy.models.embedder import similarity
from synergy.records import ASSUMED, Claim, Source
from synergy.text.words import terms

# Cosine similarity under MiniLM.
_SAME_POINT = 0.6
_MOST_READ = 4


def conflicting(sentence: str, claims: Iterable[Claim]) -> list[Claim]:
    """Each must contradict the other: a wrong match costs more than a missed one."""
    by_text: dict[str, list[Claim]] = {}
    for claim in claims:
        by_text.setdefault(claim.text.replace(ASSUMED, ""), []).append(claim)
    near = {text: similarity(sentence, text) for text in by_text if text != sentence}
    return [
        claim
        for text in sorted(near, key=near.__getitem__, reverse=True)[:_MOST_READ]
        if near[text] >= _SAME_POINT and contradicts(text, sentence) and contradicts(sentence, text)
        for claim in by_text[text]
    ]


def corrected(sentence: str, claims: Iterable[Claim]) -> list[Claim]:
    """Those that it contradicts in their own words. They are withdrawn with no hearing."""
    said = terms(sentence)
    return conflicting(sentence, (c for c in claims if terms(c.text.replace(ASSUMED, "")) <= said))


def contradicts(said: str, claim: str) -> bool:
    return contradiction(claim, lines_of(Source.of("quote", "", said)), "fact") is not None
