"""A user's code, called so that it can neither raise into a run nor hold it up."""

import asyncio
import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from synergy.errors import HangError, PluginError, SynergyError
from synergy.plugins.threads import Outcome, PluginThread, shared_loop

_PACKAGE = Path(__file__).parents[1]


def is_async(function: object) -> bool:
    inner = inspect.unwrap(function) if callable(function) else function
    return any(map(inspect.iscoroutinefunction, (function, inner, type(inner).__call__)))


def explained(error: BaseException) -> str:
    """One line, with the last place in the user's own files."""
    said = ""
    with suppress(Exception):
        said = " ".join(str(error).encode(errors="replace").decode().split())[:600]
    if isinstance(error, SynergyError):
        return said
    own = [
        f" ({Path(frame.filename).name}:{frame.lineno})"
        for frame in traceback.extract_tb(error.__traceback__)
        if not _is_library(Path(frame.filename))
    ]
    return f"{type(error).__name__}{': ' * bool(said)}{said}{''.join(own[-1:])}"


class Guard:
    """One call at a time. Plain code keeps to one thread, as a SQLite connection needs."""

    def __init__(self, name: str, seconds: float) -> None:
        self._name, self._seconds = name, seconds
        self.interrupts = True
        """Code that is given up on is stopped where it is, and not left to finish."""
        self._worker: PluginThread | None = None
        self._turn = asyncio.Lock()
        self._clock: asyncio.Timeout | None = None
        self._pauses = 0
        self._left = 0.0

    async def call(self, function: Callable[..., Any], *args: Any) -> Any:
        """What it returns, awaited if need be. Raises PluginError."""
        async with self._turn:
            self._pauses = 0
            try:
                async with asyncio.timeout(self._seconds) as self._clock:
                    value, error = await self._in_thread(partial(function, *args))
                    if inspect.isawaitable(value):
                        value, error = await shared_loop().do(value, interrupt=self.interrupts)
            except TimeoutError:
                raise HangError(f"{self._name} did not return in {self._seconds:g} s.") from None
            finally:
                self._clock = None
        if isinstance(error, SynergyError):
            raise PluginError(explained(error)) from error
        if error is not None:
            raise PluginError(f"{self._name} raised {explained(error)}.") from error
        return value

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Time that the code spends waiting for the run is not its own."""
        clock, now = self._clock, asyncio.get_running_loop().time
        if not clock or clock.expired():
            yield
            return
        if not self._pauses:
            self._left = (clock.when() or 0) - now()
            clock.reschedule(None)
        self._pauses += 1
        try:
            yield
        finally:
            if clock is self._clock:
                self._pauses -= 1
                if not self._pauses:
                    clock.reschedule(now() + self._left)

    def close(self) -> None:
        if self._worker:
            self._worker.retire()
            self._worker = None

    async def _in_thread(self, job: Callable[[], Any]) -> Outcome:
        worker = self._worker = self._worker or PluginThread()
        try:
            return await worker.do(job)
        except asyncio.CancelledError:
            self._worker = None
            worker.retire(interrupt=self.interrupts)
            raise


def _is_library(file: Path) -> bool:
    is_ours = file.is_relative_to(_PACKAGE) and "scenarios" not in file.parts
    return (
        is_ours
        or file.is_relative_to(Path(inspect.__file__).parent)
        or "site-packages" in file.parts
    )
