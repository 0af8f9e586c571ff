"""The user's own errands at the registry."""

import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any, TypeVar

from bech32 import bech32_decode

from synergy.api.blocking import finish
from synergy.errors import InputError
from synergy.files import as_typed
from synergy.models.shapes import describe
from synergy.network import ADDRESS
from synergy.network import protocols as p
from synergy.network.keys import key_of
from synergy.network.listings import Listing, Search, Statement
from synergy.network.registry.client import RegistryClient
from synergy.settings import Settings

T = TypeVar("T")


def find(settings: Settings, **fields: Any) -> tuple[Listing, ...]:
    """`protocol` may be the name of one of Synergy's."""
    digests = {protocol.name: protocol.digest for protocol in p.ALL}
    protocol = digests.get(fields["protocol"], fields["protocol"])
    if protocol and not protocol.startswith("proto:"):
        raise InputError(f"A protocol is a digest, proto:…, or one of: {', '.join(digests)}.")
    try:
        wanted = Search.model_validate(fields | {"protocol": protocol})
    except ValueError as error:
        raise InputError(describe(error)) from error
    return _at_registry(settings, lambda registry: registry.search(wanted))


def credits(settings: Settings, add: int | None, to: str | None) -> Statement:
    key = key_of(settings)
    payee = _checked(to or key.address)

    async def work(registry: RegistryClient) -> Statement:
        if add:
            await registry.tell(p.Issue(id=secrets.token_hex(), to=payee, amount=add), key)
        return await registry.send(p.AskStatement(), key, Statement)

    return _at_registry(settings, work)


def statement_of(name: str, settings: Settings) -> Statement:
    key = key_of(settings, name)
    return _at_registry(settings, lambda registry: registry.send(p.AskStatement(), key, Statement))


def send(address: str, text: str, settings: Settings) -> None:
    if not 0 < len(text.strip()) <= 10_000:
        raise InputError("A letter needs some words, and at most 10,000 characters.")
    letter, key, to = p.Letter(text=as_typed(text.strip())), key_of(settings), _checked(address)
    _at_registry(settings, lambda registry: registry.post(letter, key, to))


def collect(name: str, settings: Settings, show: Callable[[str, str], object]) -> None:
    """A letter leaves the mailbox once it has been shown."""

    async def work(registry: RegistryClient) -> None:
        async for letter in registry.letters(key_of(settings, name)):
            if isinstance(said := letter.message, p.Verdict):
                show(letter.sender, f"Your bid {'won' if said.won else 'lost'}: {said.task}")
            elif isinstance(said, p.Letter):
                show(letter.sender, said.text)

    _at_registry(settings, work)


def _checked(address: str) -> str:
    if not re.fullmatch(ADDRESS, address):
        raise InputError(f"{address[:80]!r} is no address. One is agent1 and 59 more characters.")
    if not bech32_decode(address)[0]:  # Credits or letters sent there would be out of all reach.
        raise InputError(f"{address} is mistyped: its checksum is wrong.")
    return address


def _at_registry(settings: Settings, errand: Callable[[RegistryClient], Awaitable[T]]) -> T:
    async def work() -> T:
        async with aclosing(RegistryClient(settings)) as registry:
            return await errand(registry)

    return finish(work())
