"""Calls to one A2A agent. Whatever it does wrong is a PluginError."""

import asyncio
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from uuid import uuid4

import httpx
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.helpers import new_message
from a2a.types import (
    AgentCard,
    GetTaskRequest,
    Message,
    Part,
    Role,
    SendMessageRequest,
    Task,
    TaskState,
)
from google.protobuf.json_format import MessageToDict
from uagents_core.identity import Identity
from uagents_core.models import Model

from synergy.errors import PluginError, RefusedError
from synergy.journal.deals import Agent
from synergy.network import cards, envelopes, outbound
from synergy.network.outbound import is_allowed, pattern_for
from synergy.network.protocols import protocol_of

_AT_WORK = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_ANSWERED = (TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_INPUT_REQUIRED)
_CARD = "/.well-known/agent-card.json"

# With no handler, the SDK's tracebacks would be printed on the terminal.
logging.getLogger("a2a").addHandler(logging.NullHandler())


class Peer:
    def __init__(self, url: str, headers: dict[str, str], allowed: Sequence[str]) -> None:
        self._url = url.removesuffix(_CARD)
        self._allowed = (*allowed, pattern_for(url))
        self._http = outbound.client(headers)
        self._secrets = [word for value in headers.values() for word in value.split()[-1:]]

    async def close(self) -> None:
        await self._http.aclose()

    async def introduce(self) -> Agent:
        return cards.agent_on(await self._card(), self._url)

    async def exchange(self, message: Model, key: Identity, agent: Agent) -> envelopes.Opened:
        """Its signed reply. Raises RefusedError for one that cannot be trusted."""
        protocol, session = protocol_of(message), uuid4()
        if protocol.digest not in agent.protocols:
            raise PluginError(envelopes.mismatch(protocol))
        client = self._client(cards.card_of(agent.model_copy(update={"url": self._url})))
        sealed = envelopes.seal(message, key, agent.address, session=session)
        reply = await self._send(client, cards.envelope_part(sealed))
        if not (found := cards.envelope_in(reply) if isinstance(reply, Message) else None):
            raise RefusedError("It is not signed.")
        opened = envelopes.opened(found, key.address, [protocol], lambda e: e.session == session)
        if opened.sender != agent.address:
            raise RefusedError(f"It is signed by another agent, {opened.sender}.")
        if type(opened.message) not in protocol.replies[type(message)]:
            raise RefusedError("It is no answer to the request.")
        return opened

    async def ask(self, text: str) -> str:
        """A foreign agent's answer, as a message or as the outcome of a task."""
        client, pause = self._client(await self._card()), 0.05
        reply = await self._send(client, Part(text=text))
        while isinstance(reply, Task) and reply.status.state in _AT_WORK:
            await asyncio.sleep(pause := min(2 * pause, 2))
            with self._explained():
                reply = await client.get_task(GetTaskRequest(id=reply.id))
        if isinstance(reply, Message):
            return _text(reply.parts)
        said = _text(reply.status.message.parts)
        if reply.status.state not in _ANSWERED:
            state = TaskState.Name(reply.status.state).removeprefix("TASK_STATE_").lower()
            raise PluginError(f"Its task ended as {state}. {cards.one_line(said)}".strip())
        made = "\n".join(_text(artifact.parts) for artifact in reply.artifacts).strip()
        own = [_text(m.parts) for m in reply.history if m.role == Role.ROLE_AGENT]
        return made or said or "".join(own[-1:])

    async def _card(self) -> AgentCard:
        with self._explained():
            return await A2ACardResolver(self._http, self._url).get_agent_card()

    def _client(self, card: AgentCard) -> Client:
        offered = list(card.supported_interfaces)
        usable = [way for way in offered if is_allowed(way.url, self._allowed)]
        if offered and not usable:
            raise PluginError(
                f"Its card points to {cards.one_line(offered[0].url, 80)}, on another host. "
                "To allow that, add the host to SYNERGY_AGENT_HOSTS."
            )
        del card.supported_interfaces[:]
        card.supported_interfaces.extend(usable)
        config = ClientConfig(
            streaming=False,
            httpx_client=self._http,
            supported_protocol_bindings=["JSONRPC", "HTTP+JSON"],
        )
        with self._explained():
            return ClientFactory(config).create(card)

    async def _send(self, client: Client, part: Part) -> Message | Task:
        request = SendMessageRequest(message=new_message([part], role=Role.ROLE_USER))
        with self._explained():
            (reply,) = [response async for response in client.send_message(request)]
        return reply.task if reply.HasField("task") else reply.message

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except PluginError:
            raise
        except Exception as error:  # The SDK lets its parsers' errors through.
            cause, said = error.__cause__, str(error) or type(error).__name__
            if isinstance(cause, httpx.HTTPStatusError):
                said = f"HTTP status {cause.response.status_code}."
            elif isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout):
                said = "it cannot be reached."
            elif isinstance(cause, httpx.TransportError):
                said = "the connection broke off."
            for secret in self._secrets:
                said = said.replace(secret, "***")
            raise PluginError(f"The agent at {self._url} failed: {cards.one_line(said)}") from error


def _text(parts: Iterable[Part]) -> str:
    """Files are left where they are."""
    said = (
        json.dumps(MessageToDict(p.data), ensure_ascii=False) if p.HasField("data") else p.text
        for p in parts
    )
    return "\n".join(filter(None, said)).strip()
