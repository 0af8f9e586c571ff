"""Sentence vectors from MiniLM on onnxruntime."""

import os
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from synergy.models import hub

if TYPE_CHECKING:
    from tokenizers import Tokenizer

NAME = "Xenova/all-MiniLM-L6-v2"
_WINDOW = 256

Vector = NDArray[np.float32]


@cache
def load() -> tuple["Tokenizer", Any]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(hub.download(NAME, "tokenizer.json")))
    tokenizer.enable_truncation(_WINDOW)  # The file would cut at 128.
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Idle threads that spin would take the cores from the chat model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    weights = hub.download(NAME, "onnx/model_quantized.onnx")
    return tokenizer, onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])


@lru_cache(maxsize=20_000)
def embed(text: str) -> Vector:
    """A unit vector. Texts go one by one: in a batch, quantisation lets neighbours shift it."""
    tokenizer, session = load()
    ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
    feed = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    vector: Vector = session.run(None, feed)[0][0].mean(axis=0)
    return vector / np.linalg.norm(vector)


def similarity(first: str, second: str) -> float:
    return float(embed(first) @ embed(second))


def nearest(query: str, texts: Sequence[str]) -> list[str]:
    """The texts, closest in meaning first."""
    return sorted(texts, key=lambda text: -similarity(query, text))
