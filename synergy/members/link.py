"""The line between a user's code, on its own thread, and the run that it works for."""

import asyncio
import contextvars
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from synergy.desk import Desk
from synergy.errors import (
    BadReplyError,
    BadRequestError,
    ContextOverflowError,
    LogicError,
    PluginError,
    SynergyError,
    ToolError,
)
from synergy.journal.events import Event
from synergy.plugins.guard import Guard
from synergy.records import content_id

T = TypeVar("T")

_MOST_REQUESTS = 1000
_ITS_OWN = (BadReplyError, BadRequestError, ContextOverflowError, LogicError, ToolError)


class _TurnOver(BaseException):
    """Not an Exception, so that the member's own handlers let it through."""


class Link:
    """What ends the run, such as a limit or a wait for approval, never passes through the code."""

    def __init__(self, desk: Desk, guard: Guard) -> None:
        self.desk, self._guard = desk, guard
        self._loop, self._context = asyncio.get_running_loop(), contextvars.copy_context()
        self._end: asyncio.Future[Exception] = self._loop.create_future()
        self._requests: set[asyncio.Task[None]] = set()
        self._seen: Counter[str] = Counter()
        self._count = 0
        self._is_over = False

    async def run(self, function: Callable[..., Any], *args: Any) -> Any:
        call = asyncio.create_task(self._guard.call(function, *args))
        try:
            await asyncio.wait([call, self._end], return_when=asyncio.FIRST_COMPLETED)
            self._is_over = True
            if self._requests:  # A tool that is at work beside the end is not cut off.
                await asyncio.wait(self._requests)
            if self._end.done():
                raise self._end.result()
            return call.result()
        finally:
            self._is_over = True
            for task in (tasks := [call, *self._requests]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def submit(self, work: Callable[[], Awaitable[T]]) -> Future[T]:
        """From any thread. The work is done on the run's."""
        outcome: Future[T] = Future()
        outcome.set_running_or_notify_cancel()
        if not self._is_over:
            with suppress(RuntimeError):  # The run's loop has closed.
                self._loop.call_soon_threadsafe(self._start, work, outcome, context=self._context)
                return outcome
        raise _TurnOver

    def record(self, event: Event) -> None:
        """From any thread."""
        if not self._is_over:
            self._loop.call_soon_threadsafe(self.desk.history.record, event)

    def nth(self, *request: object) -> int:
        """How often the same has been asked in this turn."""
        self._seen[key := content_id(*request)] += 1
        return self._seen[key] - 1

    def _start(self, work: Callable[[], Awaitable[T]], outcome: Future[T]) -> None:
        self._count += 1
        if self._count > _MOST_REQUESTS:
            self._stop(PluginError(f"It used its desk over {_MOST_REQUESTS:,} times in one turn."))
        if self._is_over or self._end.done():
            outcome.set_exception(_TurnOver())
            return
        self._requests.add(task := asyncio.create_task(self._serve(work, outcome)))
        task.add_done_callback(partial(self._served, outcome))

    def _served(self, outcome: Future[T], task: asyncio.Task[None]) -> None:
        self._requests.discard(task)
        if not outcome.done():
            outcome.set_exception(_TurnOver())

    async def _serve(self, work: Callable[[], Awaitable[T]], outcome: Future[T]) -> None:
        try:
            with self._guard.paused():
                outcome.set_result(await work())
        except Exception as error:
            if isinstance(error, SynergyError | OSError) and not isinstance(error, _ITS_OWN):
                self._stop(error)
            else:
                outcome.set_exception(error)

    def _stop(self, error: Exception) -> None:
        if not self._end.done():
            self._end.set_result(error)
