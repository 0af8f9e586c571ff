"""A hosted member's dealings: what it answers, and what it does unasked."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import partial

from uagents_core.models import Model

from synergy.api.profiles import WIRING
from synergy.errors import InputError, PluginError, RefusedError, SynergyError
from synergy.journal.deals import Agent
from synergy.network import cards, envelopes
from synergy.network import protocols as p
from synergy.network.database import SeenRequests
from synergy.network.keys import key_of
from synergy.network.listings import Binding
from synergy.network.registry import domains
from synergy.network.registry.client import RegistryClient
from synergy.records.scenario import Scenario
from synergy.remote.bidding import as_answer, offer
from synergy.remote.hosting import HostedMember
from synergy.settings import Settings
from synergy.text.sentences import sentences

REGISTERED_FOR = 90
"""Seconds. It is renewed after a third of that."""
_MAIL_EVERY = 10
_BIND_EVERY = 600
_LONGEST = 50_000
_PLAIN = "a plain client"

_log = logging.getLogger("synergy.network")


@dataclass(frozen=True)
class Notice:
    """What a registration says beyond the role's name and focus."""

    tags: tuple[str, ...] = ()
    location: tuple[float, float] | None = None
    domain: str | None = None


class Host:
    def __init__(
        self, scenario: Scenario, role: str | None, notice: Notice, settings: Settings
    ) -> None:
        self._hosted, self._notice = HostedMember(scenario, role, settings, WIRING), notice
        self._settings, self._sequence = settings, 0
        self.key = key_of(settings, self._hosted.key_name)
        own = self._hosted.role
        self.description = (own.focus or own.title)[:2000]
        self._registry, self._seen = RegistryClient(settings), SeenRequests(settings.home)
        if notice.domain:
            domains.checked(notice.domain)
        try:
            self._registration("", 0)
        except ValueError:
            raise InputError("An agent has at most 20 tags, of 100 characters each.") from None

    def agent(self, url: str) -> Agent:
        spoken = tuple(protocol.digest for protocol in cards.SPOKEN)
        name = self._hosted.role.name
        return Agent(name=name, url=url, address=self.key.address, protocols=spoken)

    @asynccontextmanager
    async def open(self, url: str, *, withdraws: bool) -> AsyncIterator[None]:
        hosted = self._hosted
        async with AsyncExitStack() as stack:
            stack.enter_context(closing(self._seen))
            await stack.enter_async_context(aclosing(self._registry))
            await hosted.open()
            stack.push_async_callback(_logged, hosted.close)
            await _logged(lambda: self._register(url, REGISTERED_FOR))
            if withdraws:
                stack.push_async_callback(self._withdraw, url)
            chores = [_every(REGISTERED_FOR / 3, lambda: self._register(url, REGISTERED_FOR))]
            if domain := self._notice.domain:
                chores.append(_every(_BIND_EVERY, partial(self._bind, domain), at_once=True))
            if (code := hosted.code) and (code.has("on_mail") or code.has("on_verdict")):
                chores.append(_every(_MAIL_EVERY, self._collect, at_once=True))
            if code and hosted.interval:
                chores.append(_every(hosted.interval, lambda: code.call("on_interval")))
            for chore in chores:
                stack.callback(asyncio.create_task(chore).cancel)
            yield

    async def answer(self, envelope: bytes) -> str:
        """Raises RefusedError. What goes wrong after that is told in a signed reply."""
        try:
            opened = envelopes.opened(envelope, self.key.address, cards.SPOKEN, self._seen.is_new)
            if not isinstance(opened.message, p.Task | p.CallForBids | p.Verdict):
                raise RefusedError("It is no request.")
        except RefusedError as error:
            raise envelopes.log_refusal(error) from None
        reply = await self._reply(opened.message, opened.sender)
        return envelopes.seal(reply, self.key, opened.sender, session=opened.session)

    async def answer_text(self, text: str) -> str:
        """For a plain client, whose text is both the problem and the task. Raises PluginError."""
        if not (said := sentences(text[:_LONGEST])) or len(text) > _LONGEST:
            raise InputError(f"Send some text, of at most {_LONGEST:,} characters.")
        lists = "facts private settled withdrawn heard disputed options messages".split()
        task = p.Task(
            **{name: [] for name in lists},
            id="plain",
            run=secrets.token_hex(),
            member=self._hosted.role.name,
            phase="hosted",
            kind="task",
            task=text,
            question=next((s for s in reversed(said) if s.endswith("?")), text),
            problem=[s for s in said if not s.endswith("?")] or said,
            planning=False,
        )
        reply = await self._reply(task, _PLAIN)
        if not isinstance(reply, p.Reply):
            raise PluginError(reply.dict()["reason"])
        return "\n".join([reply.response, *(f"Source: {quote.source}" for quote in reply.quotes)])

    async def _reply(self, asked: Model, sender: str) -> Model:
        hosted, role = self._hosted, self._hosted.role
        try:
            if isinstance(asked, p.Task):
                _log.info("A turn for %s: %s", sender, cards.one_line(asked.task, 80))
                if sender == _PLAIN:
                    return await hosted.answer_once(asked)
                return await hosted.take_turn(sender, asked)
            if isinstance(asked, p.CallForBids):
                made = await offer(hosted.code, asked.task, role.price, role.timeout)
                return as_answer(made, asked)
        except Exception as error:
            _log.warning("%s failed. %s", role.name, cards.one_line(str(error), 600))
            # Any other error may name this machine's files or services.
            reason = str(error)[:2000] if isinstance(error, PluginError) else "Its log says why."
            return (p.Failure if isinstance(asked, p.Task) else p.Decline)(reason=reason)
        await _logged(lambda: self._hear(asked, sender))
        return p.Received()

    async def _hear(self, said: Model, sender: str) -> None:
        if (code := self._hosted.code) and isinstance(said, p.Verdict):
            await code.call("on_verdict", said.task, said.won)
        elif code and isinstance(said, p.Letter) and code.has("on_mail"):
            await code.call("on_mail", sender, said.text)
        elif isinstance(said, p.Letter):  # It came out of the mailbox with the verdicts.
            _log.warning("No on_mail takes this letter from %s: %s", sender, said.text)

    async def _collect(self) -> None:
        async for letter in self._registry.letters(self.key):
            await _logged(partial(self._hear, letter.message, letter.sender))

    def _registration(self, url: str, seconds: int) -> p.Registration:
        # The clock keeps the sequence rising across restarts.
        self._sequence = max(self._sequence + 1, time.time_ns() // 1000)
        latitude, longitude = self._notice.location or (None, None)
        return p.Registration(
            **self.agent(url).model_dump(include={"name", "url", "protocols"}),
            sequence=self._sequence,
            seconds=seconds,
            description=self.description,
            tags=list(self._notice.tags),
            latitude=latitude,
            longitude=longitude,
        )

    async def _register(self, url: str, seconds: int) -> None:
        await self._registry.tell(self._registration(url, seconds), self.key)

    async def _withdraw(self, url: str) -> None:
        with suppress(SynergyError, TimeoutError):
            await asyncio.wait_for(self._register(url, 0), 2)

    async def _bind(self, domain: str) -> None:
        found = await self._registry.send(p.Bind(domain=domain), self.key, Binding)
        if not found.is_bound:
            how = "To bind %s, give %s a TXT record with: %s"
            _log.warning(how, found.domain, found.record, found.value)


async def _every(
    seconds: float, work: Callable[[], Awaitable[object]], *, at_once: bool = False
) -> None:
    await asyncio.sleep(0 if at_once else seconds)
    while True:
        await _logged(work)
        await asyncio.sleep(seconds)


async def _logged(work: Callable[[], Awaitable[object]]) -> None:
    """A registry that is down, or a hook that fails, does not take the agent down."""
    try:
        await work()
    except SynergyError as error:
        _log.warning("%s", error)
