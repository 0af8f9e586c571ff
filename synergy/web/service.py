"""What the routes share: the scenarios on offer, runs at work, followers and chats."""

import asyncio
import secrets
import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from weakref import WeakValueDictionary

from fastapi import Depends, Request

from synergy import network
from synergy.api.analysing import HeldAnalysis
from synergy.api.background import Background
from synergy.api.chat import Chat, open_chat
from synergy.api.following import Follower, Overview, Update
from synergy.api.run import Run, open_run
from synergy.api.team import Team, load_team
from synergy.errors import InputError, NotFoundError
from synergy.scenario.fields import suggest
from synergy.scenario.loading import built_in, find_scenario
from synergy.settings import Settings

if TYPE_CHECKING:
    from synergy.network.registry.service import Registry

T = TypeVar("T")

_FOLLOWED = 8
_CHATS = 1000
_PAUSE = 0.04
_PAUSE_AT_REST = 0.12


class Broadcast:
    """A run's updates for any number of viewers, who share one reading of the journal."""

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


class Service:
    def __init__(self, settings: Settings, scenarios: Sequence[str | Path]) -> None:
        self.settings = settings
        self.background = Background()
        self.broadcast = Broadcast()
        self.overview = Overview(settings, self.follower)
        self.scenarios = _on_offer(scenarios, settings)
        self.was_given_teams = bool(scenarios)
        self._followers: WeakValueDictionary[str, Follower] = WeakValueDictionary()
        self._recent: deque[Follower] = deque(maxlen=_FOLLOWED)
        self._chats: dict[tuple[str, str], Chat] = {}
        self.analyses: dict[str, HeldAnalysis] = {}
        self._registry: Registry | None = None
        self._lock = threading.Lock()

    @property
    def registry(self) -> "Registry":
        network.check_installed()
        from synergy.network.registry.service import Registry

        with self._lock:
            self._registry = self._registry or Registry(self.settings)
            return self._registry

    def team(self, name: str) -> Team:
        """The name is only ever a key, so a request cannot reach a file of its choice."""
        if name not in self.scenarios:
            hint = suggest(name[:80], self.scenarios)
            raise NotFoundError(f"There is no scenario {name[:80]!r}. {hint}")
        return load_team(self.scenarios[name], self.settings)

    def follower(self, id: str) -> Follower:
        """Up to date, and shared by all who watch that run."""
        try:
            if found := self._followers.get(id):
                found.catch_up()
        except NotFoundError:  # The id may belong to a new run by now.
            found = None
        found = found or Follower(id, self.settings)
        with self._lock:
            self._followers[id] = found
            if found not in self._recent:
                self._recent.append(found)
        return found

    def forget(self, id: str) -> None:
        """A run that later has its id must not get its chats."""
        Run(id, self.settings).forget()
        with self._lock:
            self._chats = {key: chat for key, chat in self._chats.items() if key[0] != id}

    def chat(self, run: str, id: str | None) -> tuple[str, Chat]:
        """A new one, if the id is unknown. A chat holds only its last reply, in memory."""
        with self._lock:
            chat = self._chats.pop((run, id or ""), None)
        if not (chat and id):
            id, chat = secrets.token_hex(6), open_chat(open_run(run, self.settings))
        with self._lock:
            self._chats[run, id] = chat
            if len(self._chats) > _CHATS:
                del self._chats[next(iter(self._chats))]
        return id, chat


def _on_offer(scenarios: Sequence[str | Path], settings: Settings) -> dict[str, Path]:
    """The user's own come first, and take the place of a built-in one of their name."""
    own: dict[str, Path] = {}
    for file in (find_scenario(given).absolute() for given in scenarios):
        names = (name for name, shipped in built_in().items() if shipped == file)
        name = next(names, None) or load_team(file, settings).scenario.name
        if own.setdefault(name, file) != file:
            raise InputError(f"Two scenarios are called {name}. Give one another `name:`.")
    shipped = sorted(built_in().items())
    return own | {name: file for name, file in shipped if name not in own}


async def _of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_of)]
