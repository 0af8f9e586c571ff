"""A user's code, called so that it can neither raise into a run nor hold it up."""

import asyncio
import contextvars
import ctypes
import inspect
import queue
import threading
import traceback
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from synergy.errors import HangError, PluginError, SynergyError

_GRACE = 0.5
_PACKAGE = Path(__file__).parents[1]


def is_async(function: object) -> bool:
    inner = inspect.unwrap(function) if callable(function) else function
    return any(map(inspect.iscoroutinefunction, (function, inner, type(inner).__call__)))


def explained(error: BaseException) -> str:
    """One line, with the last place in the user's own files."""
    if isinstance(error, SynergyError):
        return str(error)
    own = [
        f" ({Path(frame.filename).name}:{frame.lineno})"
        for frame in traceback.extract_tb(error.__traceback__)
        if not _is_library(Path(frame.filename))
    ]
    said = " ".join(str(error).encode(errors="replace").decode().split())[:300]
    return f"{type(error).__name__}{': ' * bool(said)}{said}{''.join(own[-1:])}"


class Guard:
    """One call at a time. Plain code keeps to one thread, as a SQLite connection needs."""

    def __init__(self, name: str, seconds: float) -> None:
        self._name, self._seconds = name, seconds
        self._thread: _Thread | None = None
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
                    value, error = await self._in_thread(function, args)
                    if inspect.isawaitable(value):
                        value, error = await _LOOP.run(value)
            except TimeoutError:
                raise HangError(f"{self._name} did not return in {self._seconds:g} s.") from None
            finally:
                self._clock = None
        if isinstance(error, SynergyError):
            raise PluginError(str(error)) from error
        if error:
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
        if thread := self._thread:
            self._thread = None
            thread.jobs.put(None)

    async def _in_thread(self, function: Callable[..., Any], args: tuple[Any, ...]) -> "_Outcome":
        thread = self._thread = self._thread or _Thread()
        outcome: Future[_Outcome] = Future()
        thread.jobs.put((function, args, outcome))
        try:
            return await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            self.close()
            _after_grace(lambda: _interrupt(thread))
            raise


_Outcome = tuple[Any, BaseException | None]
_Job = tuple[Callable[..., Any], tuple[Any, ...], Future[_Outcome]]


class _Thread(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self.start()

    def run(self) -> None:
        for function, args, outcome in iter(self.jobs.get, None):
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result((function(*args), None))
                except BaseException as error:
                    outcome.set_result((None, error))


class _Loop:
    """One event loop for all users' async code, since they share clients that are bound to one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._current: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None

    async def run(self, work: Awaitable[Any]) -> _Outcome:
        async def caught() -> _Outcome:
            try:
                return await work, None
            except BaseException as error:
                return None, error

        loop, thread = self._started()
        # In the run's context, a user's LangGraph graph would take itself for a part of ours.
        outcome = contextvars.Context().run(asyncio.run_coroutine_threadsafe, caught(), loop)
        try:
            return await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            outcome.cancel()
            await asyncio.to_thread(self._replace_if_stuck, loop, thread)
            raise

    def _started(self) -> tuple[asyncio.AbstractEventLoop, threading.Thread]:
        with self._lock:
            if not self._current or not self._current[1].is_alive():
                loop = asyncio.new_event_loop()
                self._current = loop, threading.Thread(target=loop.run_forever, daemon=True)
                self._current[1].start()
            return self._current

    def _replace_if_stuck(self, loop: asyncio.AbstractEventLoop, thread: threading.Thread) -> None:
        answered = threading.Event()
        loop.call_soon_threadsafe(answered.set)
        if not answered.wait(_GRACE):
            with self._lock:
                if self._current == (loop, thread):
                    self._current = None
            _interrupt(thread)


_LOOP = _Loop()


def _after_grace(work: Callable[[], None]) -> None:
    timer = threading.Timer(_GRACE, work)
    timer.daemon = True
    timer.start()


def _interrupt(thread: threading.Thread) -> None:
    """Ends a busy loop, which would take a core. A thread in a system call goes when it returns."""
    with suppress(AttributeError):
        if thread.is_alive() and thread.ident:
            raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
            raise_in(ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit))


def _is_library(file: Path) -> bool:
    is_ours = file.is_relative_to(_PACKAGE) and "scenarios" not in file.parts
    return (
        is_ours
        or file.is_relative_to(Path(threading.__file__).parent)
        or "site-packages" in file.parts
    )
