"""Two cross-encoders: whether a passage answers a query, and whether it entails a claim."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from synergy.models import encoder

_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_ENTAILER = "cross-encoder/nli-MiniLM2-L6-H768"
_WINDOW = 384


def relevance(pairs: Iterable[tuple[str, str]]) -> list[float]:
    """For each query and passage, a logit: about -11 for none, about 10 for a plain answer."""
    return encoder.each(_relevance, pairs)


@lru_cache(maxsize=5000)
def entailment(premise: str, claim: str) -> float:
    """A probability."""
    model = encoder.load(_ENTAILER, _WINDOW)
    odds = np.exp(model.scores(premise, claim))
    return float(odds[model.config["label2id"]["entailment"]] / odds.sum())


def load() -> None:
    for name in (_RERANKER, _ENTAILER):
        encoder.load(name, _WINDOW)


@lru_cache(maxsize=5000)
def _relevance(pair: tuple[str, str]) -> float:
    return float(encoder.load(_RERANKER, _WINDOW).scores(*pair)[0])
