"""Async work behind a blocking call. It runs on a thread of its own, so notebooks can use it."""

import asyncio
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")


@contextmanager
def in_background(work: Coroutine[Any, Any, T]) -> Iterator[Future[T]]:
    """Leaving the block early, as on Ctrl-C, cancels the work and lets it tidy up."""
    outcome: Future[T] = Future()
    running: Future[asyncio.Task[T]] = Future()

    async def supervise() -> None:
        task = asyncio.create_task(work)
        await asyncio.sleep(0)
        running.set_result(task)
        try:
            outcome.set_result(await task)
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=asyncio.run, args=(supervise(),), daemon=True).start()
    try:
        yield outcome
    finally:
        if not outcome.done():
            task = running.result()
            with suppress(RuntimeError):  # It ended just now, and its loop is closed.
                task.get_loop().call_soon_threadsafe(task.cancel)
            wait([outcome])


def finish(work: Coroutine[Any, Any, T]) -> T:
    with in_background(work) as outcome:
        return outcome.result()
