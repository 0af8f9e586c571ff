"""What the steps of a live run share: its journal, models, graph, documents and members."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeVar

from synergy.desk import Desk
from synergy.errors import ContextOverflowError, SynergyError
from synergy.journal.deals import Auctioned
from synergy.journal.events import Assigned, Profiled, Stage
from synergy.journal.history import History
from synergy.knowledge.questions import Knowledge
from synergy.members import Member
from synergy.models import embedder, judges
from synergy.models.gateway import OpenGateway
from synergy.models.profiles import STRONG
from synergy.records import content_id
from synergy.records.scenario import Role
from synergy.retrieval.collection import Collection, shared_collections
from synergy.scenario.code import Objects
from synergy.settings import Settings
from synergy.tables.database import Database, File
from synergy.tables.schema import Table
from synergy.team.boss.agenda import Opening
from synergy.team.briefer import Briefer
from synergy.team.roster import Roster, role_collections
from synergy.team.seams import BrieferKind, RolePlayer

T = TypeVar("T")

_SMALLEST_BRIEFING = 100


class Auctions(Protocol):
    """Tasks given to the best bidder, where the scenario's routing is the contract net."""

    @property
    def under_way(self) -> Auctioned | None: ...

    async def put_up(self, opening: Opening, stage: Stage) -> None: ...

    async def next_round(self) -> list[Assigned]: ...

    def due(self, turn: int) -> AbstractAsyncContextManager[None]: ...

    async def appraise(self) -> None: ...


@dataclass(frozen=True)
class Remote:
    """What `synergy.remote` gives a run that uses the network."""

    member: Callable[[Role], Member]
    auctions: Auctions | None


@dataclass(frozen=True)
class Wiring:
    """What `api` hands in from the layers above this one."""

    open_gateway: OpenGateway
    connect: Callable[["RunContext"], AbstractAsyncContextManager[Remote]]


@dataclass(eq=False)
class RunContext:
    """What the steps of one run share: its journal, models, members and documents."""

    history: History
    settings: Settings
    wiring: Wiring
    objects: Objects
    """The code that a team built in Python was given."""

    def __post_init__(self) -> None:
        history, settings, wiring = self.history, self.settings, self.wiring
        self.scenario = history.scenario
        self._model_of = {
            role.name: role.model or history.model for role in self.scenario.roles.values()
        }
        self._gateways = {
            name: wiring.open_gateway(name, settings, history) for name in self._model_of.values()
        }
        self._budgets = {
            name: self.scenario.limits.briefing_tokens or gateway.profile.briefing_tokens
            for name, gateway in self._gateways.items()
        }
        self._seats = {
            name: asyncio.Semaphore(gateway.profile.parallel)
            for name, gateway in self._gateways.items()
        }
        self._collections: dict[str, list[Collection]] = {}
        self._databases: dict[tuple[File, ...], Database] = {}
        self._tables: dict[str, list[Table]] = {}
        self._loading = asyncio.Lock()
        self.roster = Roster(history, self.objects)
        self.knowledge = Knowledge(history, settings)
        self.remote: Remote | None = None
        self._connected = AsyncExitStack()
        self.fault: SynergyError | None = None
        """What ends the run once the turns under way are over."""
        self.bad_replies = 0

    @property
    def auctions(self) -> Auctions | None:
        return self.remote.auctions if self.remote else None

    async def open(self, *, load_models: bool = True) -> None:
        await self.roster.open()
        if self.scenario.uses_network:
            self.remote = await self._connected.enter_async_context(self.wiring.connect(self))
        if load_models:
            for gateway in self._gateways.values():
                await gateway.endpoint.connect()
            await asyncio.to_thread(embedder.load)
            await asyncio.to_thread(judges.load)
        await self.open_documents()

    async def open_documents(self) -> None:
        """Enough for a desk with the built-in tools. No member's code or server is started."""
        self._collections = await asyncio.to_thread(self._index)
        for collections in self._collections.values():
            for note in (note for collection in collections for note in collection.notes):
                self.history.note(note)
        for role in self.scenario.roles.values():
            has_any = self.table_files(role)
            self._tables[role.name] = (await self.database(role)).whole if has_any else []
        tables = (table for found in self._tables.values() for table in found)
        run = {"run": self.history.run}
        outlines = tuple(dict.fromkeys(table.source().model_copy(update=run) for table in tables))
        if outlines:
            key = f"profiled/{content_id([source.id for source in outlines])}"
            self.history.record(Profiled(tables=outlines), key)

    async def close(self) -> None:
        self.knowledge.close()
        self._databases.clear()  # Not closed: a query that was cut off may still be on its thread.
        await self._connected.aclose()
        await self.roster.close()
        for gateway in self._gateways.values():
            await gateway.aclose()

    def desk(self, role: Role, turn: int) -> Desk:
        model = self._gateways[self._model_of[role.name]]
        return Desk(
            member=role.name,
            turn=turn,
            model=model,
            history=self.history,
            knowledge=self.knowledge,
            collections=self._collections[role.name],
            settings=self.settings,
            translations=self.scenario.limits.translations or model.profile.translations,
            without=self.scenario.without,
            tools=self.roster.tools[role.name],
            replacements=self.roster.replacements,
            database=partial(self.database, role),
            tables=self._tables[role.name],
        )

    def part(self, seam: type[T]) -> T:
        """The boss's."""
        return self._gateways[self._model_of[self.scenario.leader.name]].part(seam)

    def played_by_model(self, role: Role) -> Member:
        player = self._gateways[self._model_of[role.name]].part(RolePlayer)
        return player(role.name, role.title, role.focus)

    def table_files(self, role: Role | None) -> tuple[File, ...]:
        """With no role, those that all may see."""
        found = self._collections[(role or self.scenario.leader).name]
        files = (
            f for c in found if c.kind != "note" and (role or not c.audience) for f in c.table_files
        )
        return tuple(dict.fromkeys(files))

    def documents(self) -> tuple[File, ...]:
        """The user's files that all may see."""
        found = self._collections[self.scenario.leader.name]
        shared = (c for c in found if c.kind == "document" and not c.audience)
        return tuple(dict.fromkeys(file for c in shared for file in c.files))

    async def database(self, role: Role | None) -> Database:
        """Roles that see the same tables share one. No other holds a role's private tables."""
        async with self._loading:
            if (files := self.table_files(role)) not in self._databases:
                self._databases[files] = await asyncio.to_thread(Database, files)
            return self._databases[files]

    def boss_desk(self) -> Desk:
        """The boss's words are filed under the turn that they follow."""
        return self.desk(self.scenario.leader, len(self.history.assigned))

    def seat(self, role: Role) -> asyncio.Semaphore:
        """Held for a turn, so that a model gets no more turns at once than it can serve."""
        return asyncio.Semaphore() if role.is_remote else self._seats[self._model_of[role.name]]

    async def as_boss(self, work: Callable[[Briefer, Desk], Awaitable[T]]) -> T:
        return await self.briefed(self.scenario.leader, lambda b: work(b, self.boss_desk()))

    async def briefed(self, role: Role, work: Callable[[Briefer], Awaitable[T]]) -> T:
        """Do the work, with half the briefing each time that the model finds it too long."""
        if role.is_remote:  # Its model is unknown, so it gets a plain briefing of the usual size.
            tokens = self.scenario.limits.briefing_tokens or STRONG.briefing_tokens
            return await work(Briefer(self.history, self.knowledge, tokens))
        model = self._model_of[role.name]
        briefer = self._gateways[model].part(BrieferKind)
        while True:
            tokens = self._budgets[model]
            try:
                return await work(briefer(self.history, self.knowledge, tokens))
            except ContextOverflowError as error:
                if tokens // 2 < _SMALLEST_BRIEFING:
                    raise
                self._budgets[model] = min(self._budgets[model], tokens // 2)
                self.history.note(f"{error} Briefings were cut to {self._budgets[model]} tokens.")

    def _index(self) -> dict[str, list[Collection]]:
        if "rag" in self.scenario.without:
            return {role.name: [] for role in self.scenario.roles.values()}
        library = self.history.started.library
        common = shared_collections(self.settings, self.history.docs, library=library)
        return {
            role.name: [*common, *role_collections(key, role, self.settings, library=library)]
            for key, role in self.scenario.roles.items()
        }
