"""All that a live run works with: models, the graph, and each role's documents."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from synergy import network
from synergy.analysis.database import Database, File
from synergy.desk import Desk
from synergy.errors import ContextOverflowError
from synergy.journal.events import Profiled
from synergy.journal.history import History
from synergy.knowledge.questions import Knowledge
from synergy.members import Member
from synergy.models import embedder, judges
from synergy.models.gateway import OpenGateway
from synergy.models.profiles import STRONG
from synergy.records import content_id
from synergy.retrieval.collection import Collection, shared
from synergy.settings import Settings
from synergy.tables.survey import outline
from synergy.team.briefer import Briefer
from synergy.team.documents import own
from synergy.team.drivers import RolePlayer
from synergy.team.parts import Objects
from synergy.team.scenario import Role, Scenario
from synergy.team.staff import Staff

if TYPE_CHECKING:
    from synergy.team.outside import Outside

T = TypeVar("T")

_SMALLEST_BRIEFING = 100


class Office:
    def __init__(
        self, history: History, settings: Settings, open_gateway: OpenGateway, objects: Objects
    ) -> None:
        self.history = history
        self.scenario = Scenario.model_validate(history.started.scenario)
        self.settings, self.open_gateway = settings, open_gateway
        self._model_of = {
            role.name: role.model or history.model for role in self.scenario.roles.values()
        }
        self._gateways = {
            name: open_gateway(name, settings, history) for name in self._model_of.values()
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
        self._loading = asyncio.Lock()
        self.staff = Staff(self.scenario, history, objects)
        self.knowledge = Knowledge(history, settings)
        self.outside: Outside | None = None

    async def open(self, *, load_models: bool = True) -> None:
        await self.staff.open()
        if self.scenario.uses_network:
            network.check_installed()
            from synergy.team import outside

            self.outside = outside.Outside(self.scenario, self.history, self.settings)
            await self.outside.open()
        if load_models:
            for gateway in self._gateways.values():
                await gateway.endpoint.connect()
            await asyncio.to_thread(embedder.load)
            await asyncio.to_thread(judges.load)
        self._collections = await asyncio.to_thread(self._index)
        for collections in self._collections.values():
            for note in (note for collection in collections for note in collection.notes):
                self.history.note(note)
        tables = (t for found in self._collections.values() for c in found for t in c.tables)
        run = {"run": self.history.run}
        outlines = tuple(dict.fromkeys(outline(table).model_copy(update=run) for table in tables))
        if outlines:
            key = f"profiled/{content_id([source.id for source in outlines])}"
            self.history.record(Profiled(tables=outlines), key)

    async def close(self) -> None:
        self.knowledge.close()
        self._databases.clear()  # Not closed: a query that was cut off may still be on its thread.
        if self.outside:
            await self.outside.close()
        await self.staff.close()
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
            tools=self.staff.tools[role.name],
            replacements=self.staff.replacements,
            database=partial(self.database, role),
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
        if role.is_remote:  # Its model is unknown, so it is briefed as a large one is.
            tokens = self.scenario.limits.briefing_tokens or STRONG.briefing_tokens
            return await work(Briefer(self.history, self.scenario, self.knowledge, tokens, STRONG))
        model = self._model_of[role.name]
        profile = self._gateways[model].profile
        while True:
            tokens = self._budgets[model]
            try:
                return await work(
                    Briefer(self.history, self.scenario, self.knowledge, tokens, profile)
                )
            except ContextOverflowError as error:
                if tokens // 2 < _SMALLEST_BRIEFING:
                    raise
                self._budgets[model] = min(self._budgets[model], tokens // 2)
                self.history.note(f"{error} Briefings were cut to {self._budgets[model]} tokens.")

    def _index(self) -> dict[str, list[Collection]]:
        if "rag" in self.scenario.without:
            return {role.name: [] for role in self.scenario.roles.values()}
        library = self.history.started.library
        common = shared(self.settings, self.history.docs, library=library)
        return {
            role.name: [*common, *own(key, role, self.settings, library=library)]
            for key, role in self.scenario.roles.items()
        }
