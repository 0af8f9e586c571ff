"""A run's line to other agents, for one sitting: its keys, the registry and its peers."""

import asyncio
import re
import secrets
from contextlib import AsyncExitStack, aclosing
from functools import cache, partial

from uagents_core.identity import Identity

from synergy.concurrency import together
from synergy.errors import InputError, PluginError
from synergy.journal.account import Account
from synergy.journal.deals import Agent, Hired
from synergy.journal.history import History
from synergy.network.keys import key_of
from synergy.network.launching import launched
from synergy.network.listings import Search
from synergy.network.outbound import is_allowed, pattern_for
from synergy.network.peers import Peer
from synergy.network.registry.client import RegistryClient
from synergy.records import content_id
from synergy.records.scenario import Role, Scenario
from synergy.settings import Settings, filled
from synergy.team.boss import agenda

_MOST_FOUND = 100
_CARD_SECONDS = 10


def key_name(scenario: Scenario, role: Role) -> str:
    """The same whether the role plays in a run or is hosted."""
    return f"{scenario.name}/{scenario.key(role.name)}"


def run_token(history: Account) -> str:
    """Tells runs apart, and says nothing of them."""
    return content_id(history.payer.scope or secrets.token_hex(), history.path)


class Connections:
    def __init__(self, scenario: Scenario, history: History, settings: Settings) -> None:
        self._scenario, self._history, self._settings = scenario, history, settings
        self._keys = cache(partial(key_of, settings))
        self.key: Identity = self._keys()
        self.run = run_token(history)
        self.registry = RegistryClient(settings)
        self._open = AsyncExitStack()
        self._allowed = list(settings.agent_hosts)
        self._launched: dict[str, str] = {}
        self._urls: dict[str, str] = {}
        self._peers: dict[tuple[str, str], Peer] = {}
        self._headers: dict[str, dict[str, str]] = {}

    async def open(self) -> None:
        await self._open.enter_async_context(aclosing(self.registry))
        self._headers = {role.name: _headers(role) for role in self._scenario.members}
        starts = (
            self._open.enter_async_context(launched(command, self._scenario.folder, self._settings))
            for command in self._scenario.launch
        )
        for address, url in await together(starts, len(self._scenario.launch)):
            self._launched[address] = url
            self._allowed.append(pattern_for(url))

    async def aclose(self) -> None:
        await self._open.aclose()

    def key_of(self, role: Role) -> Identity:
        return self._keys(key_name(self._scenario, role))

    async def hire(self, role: Role, turn: int) -> Agent:
        """Whoever had the role last. A search finds another once that one has failed."""
        history, key = self._history, f"hired/{turn}"
        if hired := history.find(Hired, key):
            return hired.agent
        earlier = [hired for hired in history.all(Hired) if hired.member == role.name]
        lost = {assigned.turn for assigned in agenda.faults(history)}
        failed = {hired.agent.address for hired in earlier if hired.turn in lost}
        if earlier and earlier[-1].agent.address not in failed:
            agent = earlier[-1].agent
        else:
            agents = await self.agents(role)
            agent = next((one for one in agents if one.address not in failed), agents[0])
        return history.record(Hired(turn=turn, member=role.name, agent=agent), key).agent

    async def agents(self, role: Role) -> list[Agent]:
        """All who could play it, the best fit first. Raises PluginError for nobody."""
        if not (wanted := role.find):
            return [await self._introduced(role)]
        latitude, longitude = wanted.near or (None, None)
        search = Search(
            **wanted.model_dump(exclude={"near"}, exclude_none=True),
            latitude=latitude,
            longitude=longitude,
            limit=_MOST_FOUND,
        )
        if found := await self._search(search):
            return found
        if others := await self.registry.search(search):
            raise PluginError(
                f"{others[0].name} fits, but SYNERGY_AGENT_HOSTS does not allow its host, "
                f"{pattern_for(others[0].url)}."
            )
        raise PluginError(f"The registry has nobody who can: {wanted.can}")

    async def peer(self, role: Role, agent: Agent) -> Peer:
        """An agent that was found may have moved since."""
        if not role.url and agent.address not in self._urls:
            await self._search(Search(address=agent.address))
        url = role.url or self._urls.get(agent.address, agent.url)
        if not (role.url or is_allowed(url, self._allowed)):
            raise PluginError(f"{agent.name} is no longer registered on a host that is allowed.")
        return self._peer(role, url)

    async def _search(self, search: Search) -> list[Agent]:
        # Another run in this workspace may have launched, and registered, the same agents.
        hosts = [*self._settings.agent_hosts, *["localhost"] * bool(self._launched)]
        hosts += (pattern for pattern in self._allowed if pattern not in hosts)
        listed = await self.registry.search(search.model_copy(update={"hosts": hosts[:200]}))
        found = []
        for listing in listed:
            url = self._launched.get(listing.address, listing.url)
            if is_allowed(url, self._allowed):
                self._urls[listing.address] = url
                found.append(Agent(**listing.model_dump(include={*Agent.model_fields})))
        return found

    async def _introduced(self, role: Role) -> Agent:
        """The address that it has first in a run is the one that it must keep."""
        assert role.url
        try:
            agent = await asyncio.wait_for(self._peer(role, role.url).introduce(), _CARD_SECONDS)
        except TimeoutError:
            raise PluginError(f"{role.url} gave no agent card in {_CARD_SECONDS} s.") from None
        known = (h.agent.address for h in self._history.all(Hired) if h.member == role.name)
        if (address := role.address or next(known, "")) and agent.address != address:
            shown = agent.address or "none"
            raise PluginError(f"The agent at {role.url} is not {address}. Its address is {shown}.")
        if agent.address and not agent.protocols:
            raise PluginError(f"The agent at {role.url} has an address, but names no protocol.")
        return agent if agent.address else agent.model_copy(update={"protocols": ()})

    def _peer(self, role: Role, url: str) -> Peer:
        if (key := (role.name, url)) not in self._peers:
            self._peers[key] = Peer(url, self._headers[role.name], self._allowed)
            self._open.push_async_callback(self._peers[key].close)
        return self._peers[key]


def _headers(role: Role) -> dict[str, str]:
    headers = {name: filled(value, role.name).strip() for name, value in role.headers.items()}
    for name, value in headers.items():
        if not (re.fullmatch(r"[\w-]+", name, re.A) and value.isascii() and value.isprintable()):
            raise InputError(f"{role.name}'s header {name} holds a character that no header can.")
    return headers
