"""How close two sentences are in meaning, by MiniLM."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from synergy.models import encoder
from synergy.models.encoder import Encoder, Vector

NAME = "sentence-transformers/all-MiniLM-L6-v2"
WINDOW = 256


def load() -> Encoder:
    return encoder.load(NAME, WINDOW)


@lru_cache(maxsize=20_000)
def embed(text: str) -> Vector:
    return unit(load().states(text).mean(axis=0))


def unit(vector: Vector) -> Vector:
    return vector / (np.linalg.norm(vector) or np.float32(1))


def similarity(first: str, second: str) -> float:
    return float(embed(first) @ embed(second))


def nearest(query: str, texts: Sequence[str]) -> list[str]:
    """The texts, closest in meaning first."""
    return sorted(texts, key=lambda text: -similarity(query, text))
