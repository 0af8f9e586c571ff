"""The encoder that judges whether one text says what another does.

`nli-MiniLM2-L6-H768` and `DeBERTa-v3-base-mnli-fever-anli` are not used, as both pass a past fact
put in the present, and a reversed cause. One 8-bit scale for all states would be faster, but
changes the answers.
"""

import json
import math
import threading
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synergy.models import hub
from synergy.models.encoder import Vector, session

NAME = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
_WINDOW = 320
_LOADING = threading.Lock()


@lru_cache(maxsize=20_000)
def entailment(premise: str, claim: str) -> float:
    """Log odds: about 6 if the premise plainly says it, 0 for a toss-up, -6 if it does not."""
    (yes, no), _ = load().run(premise, claim)
    return float(yes - no)


def probability(premise: str, claim: str) -> float:
    """The same, from 0 to 1."""
    return 1 / (1 + math.exp(-entailment(premise, claim)))


def manner(sentence: str) -> Vector:
    """A vector that shows how a sentence speaks, as an order or a guess, more than of what."""
    return load().run(sentence, None)[1]


def load() -> "_Entailer":
    with _LOADING:
        return _loaded()


class _Entailer:
    def __init__(self) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        self._config = json.loads(hub.download(NAME, "config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(hub.download(NAME, "tokenizer.json")))
        self._tokenizer.enable_truncation(_WINDOW)
        self._tokenizer.no_padding()
        file: Any = safe_open(hub.download(NAME, "model.safetensors"), "np")
        self._file = file
        self._words = self._file.get_slice("deberta.embeddings.word_embeddings.weight")
        self._session = session(hub.made_from(NAME, "graph.onnx", self._graph))

    def run(self, first: str, second: str | None) -> tuple[Vector, Vector]:
        ids = self._tokenizer.encode(first, second).ids
        rows = self._distance_rows(len(ids))
        places, shape = rows - rows.min(), (1, self._config["num_attention_heads"], *rows.shape)
        inputs = {
            "embedded": np.stack([self._words[id : id + 1] for id in ids], 1).astype(np.float32),
            "distances": np.arange(rows.min(), rows.max() + 1, dtype=np.int64),
            "ahead": np.broadcast_to(places, shape).copy(),
            "behind": np.broadcast_to(places.T, shape).copy(),
        }
        logits, middle = self._session.run(None, inputs)
        return logits[0], middle

    def _distance_rows(self, tokens: int) -> NDArray[np.int64]:
        """Each near distance has a row of its own, and far ones share theirs."""
        span = self._config["position_buckets"]
        near, farthest = span // 2, self._config["max_position_embeddings"] - 1
        apart = np.arange(tokens)[:, None] - np.arange(tokens)
        steps = np.log(np.maximum(abs(apart), near) / near) / np.log(farthest / near)
        far = np.sign(apart) * (near + np.ceil(steps * (near - 1)))
        return np.where(abs(apart) <= near, apart, far).astype(np.int64) + int(span)

    def _graph(self) -> bytes:
        from synergy.models.deberta import graph

        names = {name.removeprefix("deberta."): name for name in self._file.offset_keys()}
        return graph(self._config, lambda n: self._file.get_tensor(names[n]).astype(np.float32))


_loaded = cache(_Entailer)
