"""So many rows at once, and a halt when whatever is tried fails."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Iterable
from typing import Any

DOUBT = 3
"""After so many failures in a row, the rows under way are awaited, and then two others tried."""
_TRIALS = 2


async def work_through(
    places: Iterable[int], work: Callable[[int], Coroutine[Any, Any, bool | None]], most: int
) -> bool:
    """`work` says if its row went well, or None if that shows nothing. False if it was halted.

    Bad rows often stand together, so the trials are the last row and the middle one.
    """
    waiting, running = deque(places), set[asyncio.Task[bool | None]]()
    failures = trials = 0
    try:
        while waiting or running:
            while waiting and failures < DOUBT and len(running) < most:
                running.add(asyncio.create_task(work(waiting.popleft())))
            if not running:
                if trials == _TRIALS:
                    return False
                trials += 1
                place = waiting[(len(waiting) - 1) // trials]
                waiting.remove(place)
                running.add(asyncio.create_task(work(place)))
            done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            outcomes = [task.result() for task in done]
            failures += outcomes.count(False)
            if True in outcomes:
                failures = trials = 0
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
    return True
