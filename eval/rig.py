"""What the benchmarks with processes share: the tests' stand-in model, and a clean workspace."""

import os
import runpy
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

TESTS = Path(__file__).resolve().parents[1] / "tests"
SYNERGY = [sys.executable, "-m", "synergy"]


@cache
def from_tests(module: str) -> dict[str, Any]:
    """Run once, since the stand-in knows a `Raw` by its class."""
    return runpy.run_path(str(TESTS / f"{module}.py"))


@contextmanager
def stand_in_workspace() -> Iterator[Any]:
    """This process and its children use a new folder, and no service but the stand-in."""
    for name in list(os.environ):
        if name.startswith(("SYNERGY_", "OPENAI_", "TAVILY_", "NEO4J_", "OTEL_", "PYTHONDONT")):
            del os.environ[name]
    model = from_tests("standin")["StandIn"]()
    os.environ.update(OPENAI_BASE_URL=f"{model.url}/v1", SYNERGY_MODEL="openai:stand-in")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), closing(model):
        yield model


class Workers:
    """Each has a folder of its own, with its workspace and its log."""

    def __init__(self, count: int, limit: int, env: Callable[[], dict[str, str]] = dict) -> None:
        """`env` gives each new worker's own variables."""
        self._limit, self._env, self._kind = limit, env, from_tests("hosts")["InProcess"]
        self.all = [self._started() for _ in range(count)]

    def replace(self, place: int) -> None:
        """After kill -9, the new worker finds the old one's workspace as that left it."""
        self.all[place].close()
        self.all[place] = self._started(self.all[place].folder)

    def close(self) -> None:
        for worker in self.all:
            worker.close()

    def _started(self, folder: Path | None = None) -> Any:
        folder = folder or Path(tempfile.mkdtemp(dir="."))
        command, env = ("worker", "--concurrency", self._limit), os.environ | self._env()
        with (folder / "log").open("a") as log:
            worker = self._kind(*command, cwd=folder, env=env, stderr=log)
        worker.folder, worker.env = folder, env
        return worker
