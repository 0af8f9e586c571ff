"""What each role brings to a live run: its code, its tools and its documents."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from synergy.errors import InputError
from synergy.journal.views import TurnLog
from synergy.members import Member
from synergy.members.minds import MindMember, described, is_mind
from synergy.members.python import PythonMember
from synergy.plugins.guard import Guard
from synergy.records.scenario import Role, ToolEntry
from synergy.records.turns import Candidate
from synergy.retrieval.collection import Collection
from synergy.retrieval.corrective import Replacements
from synergy.retrieval.library import read_library
from synergy.retrieval.private import guarded
from synergy.scenario.code import POLICIES, CodeFinder, Objects, address
from synergy.scenario.fields import suggest
from synergy.settings import Settings
from synergy.tools import Tool
from synergy.tools.functions import function_tool
from synergy.tools.servers import server_tools

_POLICY_SECONDS = 60


class Roster:
    def __init__(self, history: TurnLog, objects: Objects) -> None:
        self._scenario = scenario = history.scenario
        self._history = history
        self._finder = CodeFinder(Path(scenario.folder), objects)
        self._open = AsyncExitStack()
        self._goals: dict[tuple[str, int], tuple[str, ...]] = {}
        self.members: dict[str, Member] = {}
        self.tools: dict[str, dict[str, Tool]] = {role.name: {} for role in scenario.roles.values()}
        self.replacements = Replacements(
            grade=self._policy(scenario.grader, "grader", "The grader"),
            web=self._policy(scenario.web_search, "web_search", "The search"),
        )
        own = None if scenario.routing in POLICIES else scenario.routing
        self.route = self._policy(own, "routing", "The routing policy")

    async def open(self) -> None:
        roles = self._scenario.roles
        code = {k: self._finder.find(r.member, "members") for k, r in roles.items() if r.member}
        minds = {key: found for key, found in code.items() if is_mind(found)}
        for key, found in code.items():
            guard = self._guard(roles[key].name, roles[key].timeout)
            self.members[roles[key].name] = (
                MindMember(key, minds, guard)
                if key in minds
                else PythonMember(found, roles[key].options, guard)
            )
        for role in roles.values():
            for tool in [tool for entry in role.tools for tool in await self._tools(entry)]:
                if self.tools[role.name].setdefault(tool.name, tool) is not tool:
                    raise InputError(f"{role.name} has two tools called {tool.name}. Use 'only'.")

    async def close(self) -> None:
        await self._open.aclose()

    def state(self, name: str) -> Any:
        return self._history.state_of(name) if name in self.members else None

    def candidates(self, roles: Iterable[Role]) -> list[Candidate]:
        spoken = [turn.member for _, turn in self._history.turns()]
        return [self._candidate(role, spoken.count(role.name)) for role in roles]

    def _candidate(self, role: Role, turns: int) -> Candidate:
        member, key = self.members.get(role.name), (role.name, turns)
        if isinstance(member, MindMember) and key not in self._goals:
            self._goals[key] = tuple(map(described, member.goals(self.state(role.name))))
        goals = self._goals.get(key, ())
        return Candidate(
            name=role.name, title=role.title, focus=role.focus, goals=goals, turns=turns
        )

    def _policy(
        self, reference: str | None, group: str, name: str
    ) -> Callable[..., Awaitable[object]] | None:
        if not reference:
            return None
        return partial(self._guard(name, _POLICY_SECONDS).call, self._finder.find(reference, group))

    def _guard(self, name: str, seconds: float) -> Guard:
        self._open.callback((guard := Guard(name, seconds)).close)
        return guard

    async def _tools(self, entry: ToolEntry) -> list[Tool]:
        marked = entry.side_effects
        if entry.function:
            function = self._finder.find(entry.function, "tools")
            guard, acts = self._guard("It", entry.timeout), None if marked is None else bool(marked)
            own = function_tool(function, guard, side_effects=acts)
            guard.interrupts = not own.side_effects  # Half a side effect is worse than a late one.
            return [own]
        command, url = address(entry)
        tools = await self._open.enter_async_context(
            server_tools(
                command=command,
                url=url,
                folder=self._scenario.folder,
                env=entry.env,
                headers=entry.headers,
                seconds=entry.timeout,
            )
        )
        names = [tool.name for tool in tools]
        listed = marked if isinstance(marked, tuple) else ()
        for name in (name for name in (*entry.only, *listed) if name not in names):
            raise InputError(f"The MCP server has no tool {name!r}. {suggest(name, names)}")
        return [
            tool
            if marked is None
            else replace(tool, side_effects=marked is True or tool.name in listed)
            for tool in tools
            if tool.name in (entry.only or names)
        ]


def role_collections(
    key: str, role: Role, settings: Settings, *, library: bool
) -> list[Collection]:
    """Its documents, those ingested for it, and its notes on method."""
    known = read_library(settings._library or settings.home)
    own = [known.shelf_for_docs(path, key) for path in role.documents]
    shelves = [guarded(s, settings, key) for s in (*own, *(known.shelves(key) if library else ()))]
    return [
        *([Collection(settings, shelves, "document", role.name)] if shelves else []),
        *([Collection(settings, role.notes, "note", role.name)] if role.notes else []),
    ]
