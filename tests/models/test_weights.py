"""Choosing and converting model files, on a tiny model made here."""

import json
import subprocess
import sys

import gguf
import numpy as np
import pytest
from safetensors.numpy import save_file

import synergy
from synergy.models import hub, weights
from synergy.models.convert import convert

CONFIG = {
    "model_type": "llama",
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 8,
    "num_key_value_heads": 8,
    "max_position_embeddings": 64,
    "rope_theta": 10000,
    "rms_norm_eps": 1e-5,
    "vocab_size": 3,
    "bos_token_id": 0,
    "eos_token_id": 0,
}
TOKENIZER = {
    "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
    "added_tokens": [{"id": 0, "content": "<end>", "special": True}],
    "model": {"vocab": {"a": 1, "aa": 2}, "merges": ["a a"]},
}


@pytest.fixture
def repo(write, tmp_path, monkeypatch):
    write("repo/config.json", json.dumps(CONFIG))
    write("repo/tokenizer.json", json.dumps(TOKENIZER))
    folder = write("repo/tokenizer_config.json", '{"chat_template": "x"}').parent
    rows = np.repeat(np.arange(32, dtype=np.float32)[:, None], 32, axis=1)
    save_file({"model.layers.0.self_attn.q_proj.weight": rows}, folder / "model.safetensors")
    monkeypatch.setattr(hub, "list_files", lambda repo: [file.name for file in folder.iterdir()])
    monkeypatch.setattr(hub, "download", lambda repo, name: folder / name)
    monkeypatch.setenv("SYNERGY_MODEL_DIR", str(tmp_path / "models"))
    return folder


@pytest.mark.parametrize("quant", ["Q4_0", "Q8_0"])
def test_weights_are_converted_once_with_rows_interleaved(repo, monkeypatch, quant):
    monkeypatch.setenv("SYNERGY_QUANT", quant)
    file = weights.fetch("owner/tiny", synergy.Settings.load())
    (tensor,) = gguf.GGUFReader(file).tensors
    assert (tensor.name, tensor.tensor_type.name) == ("blk.0.attn_q.weight", quant)
    assert gguf.dequantize(tensor.data, tensor.tensor_type)[:8, 0].round().tolist() == [
        0,
        2,
        1,
        3,
        4,
        6,
        5,
        7,
    ]
    monkeypatch.delattr(hub, "list_files")
    assert weights.fetch("owner/tiny", synergy.Settings.load()) == file


def test_an_interrupted_conversion_leaves_no_model(repo, tmp_path, monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    target = tmp_path / "m.gguf"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(gguf.GGUFWriter, "write_tensors_to_file", interrupt)
        convert(repo, target, "Q4_0", lambda done, total: None)
    assert not target.exists()
    convert(repo, target, "Q4_0", lambda done, total: None)
    assert len(gguf.GGUFReader(target).tensors) == 1


def test_a_model_that_would_convert_wrongly_is_refused(repo):
    (repo / "config.json").write_text(json.dumps(CONFIG | {"model_type": "qwen2"}))
    with pytest.raises(synergy.InputError, match="Name a GGUF file"):
        weights.fetch("owner/tiny", synergy.Settings.load())


def test_a_repository_of_gguf_files_is_used_as_it_is(repo):
    for name in ("m-q4_0.gguf", "m-q4_0_8_8.gguf", "m-q5_k.gguf"):
        (repo / name).touch()
    settings = synergy.Settings.load()
    assert weights.fetch("owner/m", settings).name == "m-q4_0.gguf"
    assert weights.fetch("owner/m:Q5_K", settings).name == "m-q5_k.gguf"
    with pytest.raises(synergy.InputError, match=r"m-q5_k\.gguf"):
        weights.fetch("owner/m:Q2", settings)


def test_the_engine_loads_after_the_graph():
    code = "from synergy.knowledge.stores.embedded import Embedded; Embedded(); import xllamacpp"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
