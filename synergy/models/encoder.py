"""A small encoder from the hub on onnxruntime: sentence vectors, or scores for a pair of texts."""

import json
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from synergy.concurrency import cores
from synergy.errors import InputError
from synergy.libraries import loading
from synergy.models import hub

Vector = NDArray[np.float32]
T = TypeVar("T")
U = TypeVar("U")

_LOADING = threading.Lock()
_HEADS = (("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"))


class Encoder:
    """Texts go one by one: in a batch, quantisation would let neighbours shift the result."""

    def __init__(self, repo: str, window: int) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        self.config = json.loads(hub.download(repo, "config.json").read_bytes())
        if self.config.get("model_type") not in ("bert", "roberta", "xlm-roberta"):
            raise InputError(f"{repo} is not a BERT, RoBERTa or XLM-RoBERTa model.")
        self._tokenizer = Tokenizer.from_file(str(hub.download(repo, "tokenizer.json")))
        self._tokenizer.enable_truncation(window)
        self._tokenizer.no_padding()
        file = hub.download(repo, "model.safetensors")
        weights: Any = safe_open(file, "np")
        self._file, names = weights, list(weights.offset_keys())
        self._names = {n.removeprefix("bert.").removeprefix("roberta."): n for n in names}
        self._words, positions, self._types = (
            self._weight(f"embeddings.{kind}_embeddings.weight")
            for kind in ("word", "position", "token_type")
        )
        # RoBERTa counts positions from after its padding token.
        self._positions = positions[0 if self.config["model_type"] == "bert" else 2 :]
        revision = file.parent.name
        self._session = session(hub.made_from(repo, f"graph-{revision}.onnx", self._graph))

    def tokens(self, text: str) -> int:
        """Up to the window."""
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def states(self, text: str, second: str | None = None) -> Vector:
        """One row for each token."""
        tokens = self._tokenizer.encode(text, second)
        types = np.minimum(tokens.type_ids, len(self._types) - 1)
        embedded = self._words[tokens.ids] + self._positions[: len(tokens)] + self._types[types]
        states: Vector = self._session.run(None, {"embedded": embedded[None]})[0][0]
        return states

    def scores(self, first: str, second: str) -> Vector:
        """The classifier's logit for each label."""
        inner, outer = next(head for head in _HEADS if f"{head[1]}.weight" in self._names)
        return self._dense(np.tanh(self._dense(self.states(first, second)[0], inner)), outer)

    def _dense(self, vector: Vector, name: str) -> Vector:
        # Not `@`: that would wake BLAS threads, which spin and take the cores from the others.
        product: Vector = np.einsum("ij,j", self._weight(f"{name}.weight"), vector)
        return product + self._weight(f"{name}.bias")

    def _graph(self) -> bytes:
        from synergy.models.bert import graph

        return graph(self.config, self._weight)

    def _weight(self, name: str) -> Vector:
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)


def session(graph: Path) -> Any:
    """For an ONNX file."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with loading("onnxruntime"):
        import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1  # `each` spreads texts over the cores, which is faster.
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def load(repo: str, window: int) -> Encoder:
    with _LOADING:
        return _loaded(repo, window)


_loaded = cache(Encoder)


def each(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    with ThreadPoolExecutor(min(cores(), 8)) as pool:
        return list(pool.map(work, items))
