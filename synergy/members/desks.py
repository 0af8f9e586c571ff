"""The desk that a user's member is given: one for async code, and one for plain code."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import Any, Concatenate, ParamSpec, TypeVar

from synergy.members import requests
from synergy.members.link import Link

P = ParamSpec("P")
T = TypeVar("T")


class _Desk:
    def __init__(self, link: Link) -> None:
        self._link = link
        desk = link.desk
        known = desk.history.known_to(desk.member)
        self.facts = tuple(source.text for source in known if source.kind != "hypothesis")
        """The sentences of the problem, and the facts that this member was given."""
        self.tools = {name: tool.description for name, tool in desk.tools.items()}


def _blocking(
    request: Callable[Concatenate[Link, P], Awaitable[T]],
) -> Callable[Concatenate["SyncDesk", P], T]:
    @functools.wraps(request)
    def method(self: "SyncDesk", /, *args: P.args, **options: P.kwargs) -> T:
        return _submitted(self._link, request, *args, **options).result()

    return method


def _awaited(
    request: Callable[Concatenate[Link, P], Awaitable[T]],
) -> Callable[Concatenate["AsyncDesk", P], Coroutine[Any, Any, T]]:
    @functools.wraps(request)
    async def method(self: "AsyncDesk", /, *args: P.args, **options: P.kwargs) -> T:
        return await asyncio.wrap_future(_submitted(self._link, request, *args, **options))

    return method


def _submitted(
    link: Link,
    request: Callable[Concatenate[Link, P], Awaitable[T]],
    /,
    *args: P.args,
    **options: P.kwargs,
) -> Future[T]:
    return link.submit(lambda: request(link, *args, **options))


class SyncDesk(_Desk):
    """What a member in plain code uses in its turn: evidence, logic, its model and its tools."""

    ask = _blocking(requests.ask)
    search = _blocking(requests.search)
    check = _blocking(requests.check)
    solve = _blocking(requests.solve)
    write = _blocking(requests.write)
    choose = _blocking(requests.choose)
    fill = _blocking(requests.fill)
    call = _blocking(requests.call)


class AsyncDesk(_Desk):
    """The desk of a member in async code. It has the methods of `SyncDesk`, to be awaited."""

    ask = _awaited(requests.ask)
    search = _awaited(requests.search)
    check = _awaited(requests.check)
    solve = _awaited(requests.solve)
    write = _awaited(requests.write)
    choose = _awaited(requests.choose)
    fill = _awaited(requests.fill)
    call = _awaited(requests.call)
