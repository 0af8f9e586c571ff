"""A run's updates for any number of viewers, who share one reading of the journal."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from synergy.api.following import Follower, Update

T = TypeVar("T")

_PAUSE = 0.04
_PAUSE_AT_REST = 0.12


class Broadcast:
    def __init__(self) -> None:
        self.is_closing = False
        self._tasks: dict[Hashable, asyncio.Future[Any]] = {}

    async def updates(
        self, follower: Follower, after: int, patience: float
    ) -> AsyncGenerator[tuple[Update, str] | None, None]:
        """Each with its JSON, starting at once. None after `patience` seconds of silence."""
        seen, due = None, 0.0
        while not self.is_closing:
            if follower.standing is not seen:
                key = follower, after, id(follower.standing)
                update, text = await self._shared(key, partial(_encoded, follower, after))
                seen, after, due = update.run, update.position, time.monotonic() + patience
                yield update, text
            elif time.monotonic() > due:
                due = time.monotonic() + patience
                yield None
            else:
                await self._shared(follower, partial(_look, follower))

    async def _shared(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        def forget(task: asyncio.Future[T]) -> None:
            del self._tasks[key]
            if not task.cancelled():
                task.exception()  # Its viewers may all have left.

        if key not in self._tasks:
            self._tasks[key] = asyncio.ensure_future(work())
            self._tasks[key].add_done_callback(forget)
        result: T = await asyncio.shield(self._tasks[key])
        return result


async def _look(follower: Follower) -> None:
    await asyncio.sleep(_PAUSE if follower.standing.status == "running" else _PAUSE_AT_REST)
    await asyncio.to_thread(follower.catch_up)


async def _encoded(follower: Follower, after: int) -> tuple[Update, str]:
    update = await asyncio.to_thread(follower.update, after)
    return update, update.model_dump_json()
