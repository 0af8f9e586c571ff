"""What an encoder gives for a text is worked out once, for all the tests and their commands.

conftest.py puts this folder on PYTHONPATH, so that each command starts with it. The encoders
still load. Their results are kept in the hub's cache, under a name that changes with their code.
"""

import hashlib
import os
import pickle
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path

FOLDER = Path(os.environ["TEST_ENCODED"])


def kept(work, *key):
    file = FOLDER / hashlib.sha256(ascii(key).encode()).hexdigest()[:32]
    with suppress(FileNotFoundError):
        return pickle.loads(file.read_bytes())
    result = work()
    with suppress(OSError):  # Some tests fill the disk.
        partial = file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
        partial.write_bytes(pickle.dumps(result))
        partial.replace(file)
    return result


def keep_vectors(module):
    vector = module._vector
    module._vector = lru_cache(20_000)(lambda *key: kept(lambda: vector(*key), "vector", *key))


def keep_relevance(module):
    score = module._relevance
    module._relevance = lru_cache(5000)(lambda pair: kept(lambda: score(pair), "relevance", pair))


def keep_entailment(module):
    run = module._Entailer.run
    module._Entailer.run = lambda self, *pair: kept(lambda: run(self, *pair), "entailment", pair)


PATCHES = {
    "synergy.models.embedder": keep_vectors,
    "synergy.models.judges": keep_relevance,
    "synergy.models.entailer": keep_entailment,
}


class Patcher:
    """Patches each module as it is imported, since most commands import none of them."""

    @staticmethod
    def find_spec(name, path, target=None):
        if name not in PATCHES:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), PATCHES[name](module))
        return spec


for name in PATCHES.keys() & sys.modules.keys():
    PATCHES[name](sys.modules[name])
sys.meta_path.insert(0, Patcher)
