"""A cross-encoder that judges whether a passage answers a query."""

from collections.abc import Iterable
from functools import lru_cache

from synergy.models import encoder, entailer

_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_WINDOW = 384


def relevance(pairs: Iterable[tuple[str, str]]) -> list[float]:
    """For each query and passage, a logit: about -11 for none, about 10 for a plain answer."""
    return encoder.each(_relevance, pairs)


def load() -> None:
    """With the entailer, so that a download fails before any work is done."""
    encoder.load(_RERANKER, _WINDOW)
    entailer.load()


@lru_cache(maxsize=5000)
def _relevance(pair: tuple[str, str]) -> float:
    return float(encoder.load(_RERANKER, _WINDOW).scores(*pair)[0])
