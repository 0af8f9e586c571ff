"""Llama-family safetensors to GGUF, with numpy alone."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from synergy.errors import InputError

Weights = NDArray[np.float32]

# llama.cpp picks its word splitter by name, so only splitters that were compared are converted.
_SMOLLM_SPLITTER = ["Digits", "ByteLevel"]


def check_convertible(folder: Path, name: str) -> None:
    """Refuse a model that this converter would get silently wrong. Needs no weights."""
    config = _read(folder / "config.json")
    splitter = _read(folder / "tokenizer.json").get("pre_tokenizer") or {}
    steps = [step.get("type") for step in splitter.get("pretokenizers", [])]
    if (
        config.get("model_type") != "llama"
        or config.get("rope_scaling")
        or steps != _SMOLLM_SPLITTER
        or "chat_template" not in _read(folder / "tokenizer_config.json")
    ):
        raise InputError(
            f"{name} has no GGUF file, and only SmolLM2 chat models are converted. "
            "Name a GGUF file, or a hub repository that holds one."
        )


def convert(folder: Path, target: Path, quant: str, progress: Callable[[int, int], None]) -> None:
    """Write `target` whole or not at all. The caller holds the lock on it."""
    config = _read(folder / "config.json")
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    _describe(writer, config, quant)
    _add_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for done, total, name, weights in _tensors(folder):
        if name.endswith("q_proj.weight"):
            weights = _interleave(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = _interleave(weights, config["num_key_value_heads"])
        new_name = names.get_name(name, try_suffixes=(".weight",)) or name
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            # The embedding is also the output layer, where four bits cost the most accuracy.
            precise = "embed_tokens" in name or "lm_head" in name
            kind = gguf.GGMLQuantizationType["Q8_0" if precise else quant]
            writer.add_tensor(new_name, gguf.quantize(weights, kind), raw_dtype=kind)
        progress(done, total)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
    partial.replace(target)


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _tensors(folder: Path) -> Iterator[tuple[int, int, str, Weights]]:
    places = []
    for path in sorted(folder.glob("model*.safetensors")):
        with safe_open(path, framework="numpy") as file:
            places += [(path, name) for name in file.keys()]  # noqa: SIM118
    for done, (path, name) in enumerate(places, 1):
        # Reopened for each tensor, so that the mapped pages do not pile up in memory.
        with safe_open(path, framework="numpy") as file:
            yield done, len(places), name, file.get_tensor(name).astype(np.float32)


def _interleave(weights: Weights, heads: int) -> Weights:
    """Transformers rotates the two halves of a head; llama.cpp rotates neighbouring rows."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any], quant: str) -> None:
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quant}"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _read(folder / "tokenizer.json")
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    text = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    text |= {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    numbers = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text.get(n, f"[PAD{n}]") for n in numbers])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in numbers]
    )
    writer.add_token_merges(
        [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read(folder / "tokenizer_config.json")["chat_template"])
