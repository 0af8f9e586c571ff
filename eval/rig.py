"""What the benchmarks with processes share: the tests' stand-in model, and a clean workspace."""

import os
import runpy
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from typing import Any

TESTS = Path(__file__).resolve().parents[1] / "tests"
SYNERGY = [sys.executable, "-m", "synergy"]


def from_tests(module: str) -> dict[str, Any]:
    return runpy.run_path(str(TESTS / f"{module}.py"))


@contextmanager
def stand_in_workspace() -> Iterator[Any]:
    """This process and its children use a new folder, and no service but the stand-in."""
    for name in list(os.environ):
        if name.startswith(("SYNERGY_", "OPENAI_", "TAVILY_", "NEO4J_", "OTEL_EXPORTER")):
            del os.environ[name]
    model = from_tests("standin")["StandIn"]()
    os.environ.update(OPENAI_BASE_URL=f"{model.url}/v1", SYNERGY_MODEL="openai:stand-in")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), closing(model):
        yield model
