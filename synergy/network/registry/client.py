"""The registry at SYNERGY_REGISTRY, or else this workspace's own, which needs no server."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import httpx
from uagents_core.identity import Identity
from uagents_core.models import Model

from synergy.errors import InputError, PluginError, RefusedError, StoreError
from synergy.journal.deals import Reputation
from synergy.network import envelopes, outbound
from synergy.network.cards import one_line
from synergy.network.listings import Listing, Listings, Mail, Reputations, Search
from synergy.network.protocols import CONTRACT_NET, MAIL, Collect, Post
from synergy.network.registry.service import Registry
from synergy.records import Record
from synergy.settings import Settings

R = TypeVar("R", bound=Record)

PAUSES = (0.2, 0.5, 1, 2, 3, 4)
"""Seconds between tries, which outlast a restart."""
_SECONDS = 30


class _Identity(Record):
    address: str


class RegistryClient:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._url = settings, (settings.registry or "").rstrip("/")
        token = settings.registry_token
        headers = {"authorization": f"Bearer {token}"} if token else {}
        self._http = outbound.client(headers, most=10 * outbound.LARGEST_REPLY)
        self._address = ""

    async def aclose(self) -> None:
        await self._http.aclose()
        if "_own" in vars(self):
            self._own.close()

    async def address(self) -> str:
        if not self._address:
            found = await self._call(_Identity, "") if self._url else self._own
            self._address = found.address
        return self._address

    async def search(self, wanted: Search) -> tuple[Listing, ...]:
        if not self._url:
            return (await asyncio.to_thread(self._own.search, wanted)).agents
        given = wanted.model_dump(exclude_defaults=True)
        return (await self._call(Listings, "/agents", params=given)).agents

    async def reputations(self, addresses: Sequence[str]) -> dict[str, Reputation]:
        if not self._url:
            return (await asyncio.to_thread(self._own.reputations, addresses)).reputations
        found: dict[str, Reputation] = {}
        for start in range(0, len(addresses), 50):  # Proxies limit a URL's length.
            some = {"address": list(addresses[start : start + 50])}
            found |= (await self._call(Reputations, "/reputations", params=some)).reputations
        return found

    async def send(self, message: Model, key: Identity, answer: type[R]) -> R:
        """A repeat changes nothing, so one whose answer was lost is sent again."""
        to = await self.address()
        if self._url:
            return await self._call(answer, "", lambda: envelopes.seal(message, key, to))
        found = await asyncio.to_thread(self._own.receive, envelopes.seal(message, key, to))
        return answer.model_validate(dict(found))

    async def tell(self, message: Model, key: Identity) -> None:
        await self.send(message, key, Record)

    async def post(self, message: Model, key: Identity, to: str) -> None:
        letter = envelopes.seal(message, key, to, life=envelopes.LIFE_OF_MAIL)
        await self.tell(Post(envelope=letter), key)

    async def letters(self, key: Identity) -> AsyncIterator[envelopes.Opened]:
        """Each leaves the mailbox only after the caller has dealt with it."""
        received: list[str] = []
        while letters := (await self.send(Collect(received=received), key, Mail)).letters:
            for letter in letters.values():
                try:
                    spoken, life = [MAIL, CONTRACT_NET], envelopes.LIFE_OF_MAIL
                    yield envelopes.opened(letter, key.address, spoken, lambda _: True, life=life)
                except RefusedError as error:
                    envelopes.log_refusal(error)
            received = list(letters)

    @cached_property
    def _own(self) -> Registry:
        return Registry(self._settings)

    async def _call(
        self, answer: type[R], path: str, body: Callable[[], str] | None = None, **options: Any
    ) -> R:
        name, url = f"The registry at {self._url}", f"{self._url}/registry{path}"
        for pause in (*PAUSES, None):
            try:
                async with asyncio.timeout(_SECONDS):
                    method, content = ("POST", body()) if body else ("GET", None)
                    response = await self._http.request(method, url, content=content, **options)
                break
            except (httpx.TransportError, httpx.InvalidURL, TimeoutError, PluginError) as error:
                if pause is None or not isinstance(error, httpx.TransportError):
                    raise StoreError(f"{name} cannot be reached. Is it running?") from error
                await asyncio.sleep(pause)
        try:
            if response.is_success:
                return answer.model_validate_json(response.content)
            said = one_line(response.json()["error"])
        except (ValueError, KeyError, TypeError):
            raise StoreError(f"{name} answers as no Synergy registry does.") from None
        if response.status_code == 401:
            said = "Set SYNERGY_REGISTRY_TOKEN to its token."
        raise (InputError if response.is_client_error else StoreError)(f"{name} refused. {said}")
