"""llama.cpp's server inside this process, shared with other commands while it is up.

Each setting was the fastest tried on two cores. One slot with saved prompts reuses more of a prompt
than two slots, and a second call at once gains little for 0.8 GB. Batches of 128 read faster than
512, and repacked weights faster than plain. Q8_0 was no more accurate on the logic sets than Q4_0.
"""

import json
import os
import secrets
import threading
import urllib.request
from importlib import import_module
from pathlib import Path
from types import ModuleType

import psutil
from filelock import FileLock

from synergy.concurrency import cores
from synergy.errors import ModelError
from synergy.libraries import loading
from synergy.records import content_id

_CONTEXT = 4096
# Calls of different kinds take turns, and each finds its prefix here. A token takes 200 kB.
_SAVED_PROMPTS_MIB = 800

_servers: list[object] = []
_starting = threading.Lock()


def library() -> ModuleType:
    """llama.cpp's bindings. The error says what to install if they do not load."""
    with loading("xllamacpp"):
        return import_module("xllamacpp")


def serve(model: Path, folder: Path) -> tuple[str, str]:
    """The base URL and key of a server for this model, started here unless one is up."""
    card = folder / "engines" / f"{content_id(model)}.json"
    with _starting, FileLock(card.with_suffix(".lock")):
        if address := _running(card):
            return address
        # Without a key, any web page could use the model through the loopback port.
        key = secrets.token_urlsafe()
        url = _start(model, key)
        card.unlink(missing_ok=True)
        card.touch(mode=0o600)
        born = psutil.Process().create_time()
        card.write_text(json.dumps({"url": url, "key": key, "pid": os.getpid(), "born": born}))
        return url, key


def _running(card: Path) -> tuple[str, str] | None:
    try:
        known = json.loads(card.read_text())
        # The port of a process that has ended may belong to anything by now.
        if abs(psutil.Process(known["pid"]).create_time() - known["born"]) > 2:
            return None
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(f"{known['url']}/health", timeout=10).close()
    except (OSError, ValueError, KeyError, psutil.Error):
        return None
    return known["url"], known["key"]


def _start(model: Path, key: str) -> str:
    xllamacpp = library()
    params = xllamacpp.CommonParams()
    params.model.path = str(model)
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [key]
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = -1
    params.enable_reasoning = 0  # Thinking would use up the short replies.
    params.n_parallel, params.n_ctx = 1, _CONTEXT
    params.cache_ram_mib = _SAVED_PROMPTS_MIB
    params.n_ubatch = 128
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = cores()
    # A mapped file would stay in memory beside its repacked copy.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    if not any(device["name"] != "CPU" for device in xllamacpp.get_device_info()):
        # On a CPU, flash attention slows generation by a third.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    try:
        server = xllamacpp.Server(params)
    except RuntimeError as error:
        raise ModelError(
            f"llama.cpp could not load {model}. The file may be damaged or too large for memory."
        ) from error
    _servers.append(server)
    return f"{server.listening_address}/v1"
