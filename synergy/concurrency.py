"""Several pieces of work at once."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


async def together(work: Iterable[Awaitable[T]], most: int) -> list[T]:
    """The results in order. The first error stops the rest, and is raised as it is."""
    waiting, results = enumerate(work), dict[int, T]()

    async def worker() -> None:
        for place, part in waiting:
            results[place] = await part

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(most):
                group.create_task(worker())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [results[place] for place in sorted(results)]


async def until(is_due: Callable[[], bool], work: Coroutine[Any, Any, None]) -> None:
    """The work, cancelled and left to tidy up once `is_due`."""
    task = asyncio.create_task(work)
    try:
        while not (await asyncio.wait([task], timeout=0.2))[0]:
            if is_due():
                break
    finally:
        if task.cancel():
            await asyncio.wait([task])
    if not task.cancelled():
        task.result()
