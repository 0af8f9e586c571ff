"""Several pieces of work at once."""

import asyncio
import math
import os
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


@cache
def cores() -> int:
    """Those that this process can really use. A thread too many slows a model many times over."""
    import psutil

    physical = psutil.cpu_count(logical=False) or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else physical
    return max(1, int(min(physical, allowed, _quota(Path("/")))))


def _quota(root: Path) -> float:
    """A container's share of the CPU, by its control group or any above it."""
    groups, own, found = root / "sys/fs/cgroup", Path(), [math.inf]
    with suppress(OSError, IndexError):
        own = Path((root / "proc/self/cgroup").read_text().split("0::/")[1].partition("\n")[0])
    files = [[groups / group / "cpu.max"] for group in (own, *own.parents)]
    files.append([groups / "cpu" / f"cpu.cfs_{name}_us" for name in ("quota", "period")])
    for pair in files:
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(file.read_text() for file in pair).split())
            found += [quota / period] * (quota > 0)
    return min(found)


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
