"""Several pieces of work at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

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
