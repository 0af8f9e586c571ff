"""The threads that users' code runs on, so that a run can leave it behind.

Code that is stuck in a system call cannot be ended. Code that holds the GIL, such as a runaway
regular expression, holds up the run all the same.
"""

import asyncio
import ctypes
import queue
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import Context, ContextVar
from typing import Any
from weakref import WeakKeyDictionary

Outcome = tuple[Any, BaseException | None]

_GRACE = 0.5
_OWNER: ContextVar[object] = ContextVar("owner", default=None)


class PluginThread(threading.Thread):
    """For plain code."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Outcome]] | None]
        self._jobs = queue.SimpleQueue()
        self.start()

    async def do(self, job: Callable[[], Any]) -> Outcome:
        outcome: Future[Outcome] = Future()
        self._jobs.put((job, outcome))
        return await asyncio.wrap_future(outcome)

    def retire(self, *, interrupt: bool = False) -> None:
        self._jobs.put(None)
        if interrupt:
            timer = threading.Timer(_GRACE, _interrupt, [self])
            timer.daemon = True
            timer.start()

    def run(self) -> None:
        for job, outcome in iter(self._jobs.get, None):
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result((job(), None))
                except BaseException as error:
                    outcome.set_result((None, error))


class _Loop(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.is_abandoned = False
        self._loop = asyncio.new_event_loop()
        self._loop.set_task_factory(self._owned_task)
        self._owners: WeakKeyDictionary[asyncio.Task[Any], object] = WeakKeyDictionary()
        self.start()

    def run(self) -> None:
        self._loop.run_forever()

    async def do(self, work: Awaitable[Any], *, interrupt: bool) -> Outcome:
        async def caught() -> Outcome:
            try:
                return await work, None
            except BaseException as error:
                return None, error

        # In the run's context, a user's LangGraph graph would take itself for a part of ours.
        context = Context()
        context.run(_OWNER.set, owner := object())
        outcome = context.run(asyncio.run_coroutine_threadsafe, caught(), self._loop)
        try:
            return await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            outcome.cancel()
            if await asyncio.to_thread(self._is_blocked_by, owner):
                self.is_abandoned = True
                if interrupt:
                    _interrupt(self)
            raise

    def _is_blocked_by(self, owner: object) -> bool:
        answered = threading.Event()
        self._loop.call_soon_threadsafe(answered.set)
        task = None if answered.wait(_GRACE) else asyncio.current_task(self._loop)
        return task is not None and self._owners.get(task) is owner

    def _owned_task(self, loop: asyncio.AbstractEventLoop, work: Any, **options: Any) -> Any:
        task = asyncio.Task(work, loop=loop, **options)
        self._owners[task] = _OWNER.get()
        return task


_loops: list[_Loop] = []
_starting = threading.Lock()


def shared_loop() -> _Loop:
    """One event loop for all users' async code, since they share clients that are bound to one."""
    with _starting:
        _loops[:] = [loop for loop in _loops if loop.is_alive() and not loop.is_abandoned]
        if not _loops:
            _loops.append(_Loop())
        return _loops[0]


def _interrupt(thread: threading.Thread) -> None:
    """Ends a busy loop, which would take a core. A thread in a system call goes when it returns."""
    with suppress(AttributeError):
        if thread.is_alive() and thread.ident:
            raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
            raise_in(ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit))
