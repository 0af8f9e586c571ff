"""Two statements that cannot both be true, found by their meaning."""

from collections.abc import Iterable

from synergy.citations.lines import lines_of
from synergy.citations.statements import contradiction
from synergy.models.embedder import similarity
from synergy.records import Claim, Source, unmarked

# Cosine similarity under MiniLM.
_SAME_POINT = 0.6
_MOST_READ = 4


def conflicting(sentence: str, claims: Iterable[Claim]) -> list[Claim]:
    """Each must contradict the other: a wrong match costs more than a missed one."""
    near = nearest(sentence, claims)
    return [c for c, text in near if contradicts(text, sentence) and contradicts(sentence, text)]


def nearest(sentence: str, claims: Iterable[Claim]) -> list[tuple[Claim, str]]:
    texts = {claim: unmarked(claim.text) for claim in claims}
    near = {text: similarity(sentence, text) for text in texts.values() if text != sentence}
    best = sorted(near, key=near.__getitem__, reverse=True)[:_MOST_READ]
    return [(c, text) for c, text in texts.items() if text in best and near[text] >= _SAME_POINT]


def contradicts(said: str, claim: str) -> bool:
    return contradiction(claim, lines_of(Source.of("quote", "", said)), "fact") is not None
