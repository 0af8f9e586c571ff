"""Sentence vectors: MiniLM for closeness in meaning, and SYNERGY_EMBEDDER for documents."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Protocol

import numpy as np

from synergy.errors import InputError, ModelError
from synergy.models import encoder, hub
from synergy.models.encoder import Encoder, Vector
from synergy.records import content_id
from synergy.settings import OPENAI, Settings, is_loopback
from synergy.text.words import estimate_tokens, spaced

NAME = "sentence-transformers/all-MiniLM-L6-v2"
WINDOW = 256
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BATCH = 64


def load() -> Encoder:
    return encoder.load(NAME, WINDOW)


def embed(text: str) -> Vector:
    return _vector(NAME, WINDOW, text)


@lru_cache(maxsize=20_000)
def _vector(model: str, window: int, text: str) -> Vector:
    return unit(encoder.load(model, window).states(text).mean(axis=0))


def unit(vector: Vector) -> Vector:
    return vector / (np.linalg.norm(vector) or np.float32(1))


def similarity(first: str, second: str) -> float:
    return float(embed(first) @ embed(second))


def nearest(query: str, texts: Sequence[str]) -> list[str]:
    """The texts, closest in meaning first."""
    return sorted(texts, key=lambda text: -similarity(query, text))


def is_nearer(name: str, these: Sequence[str], those: Sequence[str], by: float = 0) -> bool:
    """Whether a column's name means something more like one of these than like any of those."""
    near, far = (max(similarity(spaced(name), text) for text in said) for said in (these, those))
    return near > far + by


class Embeddings(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def window(self) -> int: ...

    def tokens(self, text: str) -> int: ...

    def embed(self, texts: Sequence[str]) -> list[Vector]: ...

    def embed_shipped(self, texts: Sequence[str]) -> list[Vector]:
        """Texts that come with Synergy, whose vectors may be kept outside the workspace."""


def chosen_embedder(settings: Settings) -> Embeddings:
    """Nothing is loaded or sent yet."""
    kind, _, name = settings.embedder.partition(":")
    if settings.embedder == "local":
        return _Local(NAME, WINDOW)
    if settings.embedder == "multilingual":
        return _Local(_MULTILINGUAL, 128)
    if kind != "openai" or not name:
        raise InputError(
            "SYNERGY_EMBEDDER must be local, multilingual or openai:NAME, "
            f"not {settings.embedder!r}."
        )
    if not settings.openai_base_url and not settings.openai_api_key:
        raise InputError(
            f"{settings.embedder} needs OPENAI_API_KEY, or OPENAI_BASE_URL for another server."
        )
    return _Hosted(name, settings)


@dataclass(frozen=True)
class _Local:
    name: str
    window: int

    def tokens(self, text: str) -> int:
        return encoder.load(self.name, self.window).tokens(text)

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        return encoder.each(partial(_vector, self.name, self.window), texts)

    def embed_shipped(self, texts: Sequence[str]) -> list[Vector]:
        def made() -> bytes:
            np.save(file := io.BytesIO(), self.embed(texts))
            return file.getvalue()

        name = f"vectors-{content_id(self.window, *texts)}.npy"
        return list(np.load(hub.made_from(self.name, name, made)))


class _Hosted:
    window = 256

    def __init__(self, model: str, settings: Settings) -> None:
        self._model, self._settings = model, settings
        self._url = (settings.openai_base_url or OPENAI).rstrip("/")
        self.name = f"{model} at {self._url.split('://')[-1].rpartition('@')[2]}"

    def tokens(self, text: str) -> int:
        return estimate_tokens(text)

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        import openai

        key, vectors = self._settings.openai_api_key or "none", []
        try:
            with openai.OpenAI(
                base_url=self._url,
                api_key=key,
                timeout=self._settings.timeout or 300,
                http_client=openai.DefaultHttpxClient(trust_env=not is_loopback(self._url)),
            ) as client:
                for start in range(0, len(texts), _BATCH):
                    batch = list(texts[start : start + _BATCH])
                    reply = client.embeddings.create(
                        model=self._model, input=batch, encoding_format="float"
                    )
                    # Gemini leaves out an index of 0.
                    by_index = {item.index or 0: item.embedding for item in reply.data}
                    vectors += [np.array(by_index[n], np.float32) for n in range(len(batch))]
            if vectors and not np.isfinite(np.stack(vectors) @ vectors[0]).all():
                raise ValueError("its vectors are not numbers")
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            said = " ".join(str(error).replace(key, "***").split())[:160]
            raise ModelError(f"The embedder {self.name} failed ({said}).") from error
        return list(map(unit, vectors))

    embed_shipped = embed
