"""A hosted member on a socket, as an A2A agent."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Sequence

import uvicorn
from a2a.helpers import get_message_text, new_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import Part
from a2a.utils.errors import InternalError, InvalidParamsError, UnsupportedOperationError
from starlette.applications import Starlette

from synergy.api.hosting import Host
from synergy.errors import InputError, SynergyError
from synergy.network import cards
from synergy.network.launching import LAUNCHED
from synergy.network.outbound import place_of
from synergy.web.guard import AccessGuard
from synergy.web.sockets import Listener

_LARGEST = 1_000_000


class AgentServer(uvicorn.Server):
    """It listens once it is made, and `serve_forever` answers."""

    def __init__(
        self,
        agent: Host,
        token: str | None,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        url: str | None = None,
        tags: Sequence[str] = (),
    ) -> None:
        if not url and host.strip("[]") in ("0.0.0.0", "::"):
            raise InputError("On all addresses, the agent needs --url: where others reach it.")
        name = place_of(url)[0] if url else "localhost"
        self._agent = agent
        self._listener = Listener(host, port, [name] * (name != "localhost"), token)
        self.url = url or self._listener.url
        card = cards.card_of(agent.agent(self.url), agent.description, tags)
        handler = DefaultRequestHandler(_Executor(agent), InMemoryTaskStore(), card)
        routes = create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True)
        app = Starlette(routes=[*create_agent_card_routes(card), *routes], max_body_size=_LARGEST)
        super().__init__(self._listener.config(AccessGuard(app, self._listener.access)))

    def serve_forever(self, ready: Callable[[], object] = lambda: None) -> None:
        is_launched = bool(os.environ.get(LAUNCHED))
        if is_launched:
            threading.Thread(target=self._stop_with_input, daemon=True).start()

        async def serve() -> None:
            # Another run may have launched the same agent, and still need its registration.
            with self.capture_signals():
                async with self._agent.open(self.url, withdraws=not is_launched):
                    ready()
                    await self._serve([self._listener.socket])

        with self._listener.socket:
            asyncio.run(serve())

    def _stop_with_input(self) -> None:
        while os.read(sys.stdin.fileno(), 1024):
            pass
        self.should_exit = True


class _Executor(AgentExecutor):
    """It answers with a message and makes no task, so no caller can list another's work."""

    def __init__(self, agent: Host) -> None:
        self._agent = agent

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        try:
            if envelope := cards.envelope_in(context.message):
                part = cards.envelope_part(await self._agent.answer(envelope))
            else:
                part = Part(text=await self._agent.answer_text(get_message_text(context.message)))
        except InputError as error:
            raise InvalidParamsError(str(error)) from None
        except SynergyError as error:
            raise InternalError(str(error)) from None
        await event_queue.enqueue_event(new_message([part], context.context_id))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise UnsupportedOperationError
