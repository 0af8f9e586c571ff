"""clingo in a child process, because grounding cannot be interrupted and can crash."""

import contextlib
import json
import queue
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from synergy.errors import LogicError
from synergy.libraries import check_in_child


class Sandbox:
    """A long-lived child with limits on time and memory, restarted when it dies."""

    def __init__(self, seconds: float = 8, megabytes: int = 1024) -> None:
        self._seconds = seconds
        self._megabytes = megabytes
        self._child: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()

    def request(self, task: str, program: str) -> dict[str, Any]:
        """`child.py` has the tasks."""
        with self._lock:
            if self._child is None or self._child.poll() is not None:
                self.close()
                self._child = self._start()
            child = self._child
            assert child.stdin and child.stdout
            timer = threading.Timer(self._seconds, child.kill)
            timer.start()
            try:
                print(json.dumps([task, program]), file=child.stdin, flush=True)
                reply = json.loads(child.stdout.readline())
            except (OSError, ValueError):
                self.close()
                check_in_child("clingo")
                raise LogicError(
                    f"The solver crashed or passed its limit of {self._seconds:g} s and "
                    f"{self._megabytes} MB. Look for a rule that makes ever new terms."
                ) from None
            finally:
                timer.cancel()
        if "error" in reply:
            raise LogicError(f"The solver refused the program: {reply['error']}")
        return dict(reply)

    def close(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            with contextlib.suppress(OSError), child:
                child.kill()

    def _start(self) -> subprocess.Popen[str]:
        limits = [str(self._seconds), str(self._megabytes)]
        return subprocess.Popen(
            [sys.executable, "-m", "synergy.logic.child", *limits],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )


class Pool(Sandbox):
    """A few children for all the runs of a process. They end when it does."""

    def __init__(self, size: int = 4) -> None:
        super().__init__()
        self._idle = queue.LifoQueue[Sandbox]()
        for _ in range(size):
            self._idle.put(Sandbox())

    def request(self, task: str, program: str) -> dict[str, Any]:
        sandbox = self._idle.get()
        try:
            return sandbox.request(task, program)
        finally:
            self._idle.put(sandbox)


POOL = Pool()
