"""An A2A agent and an A2A client that know nothing of Synergy."""

import asyncio
import socket
import threading

import httpx
import uvicorn
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from a2a.helpers import get_message_text, new_message, new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, Part, Role, SendMessageRequest
from starlette.applications import Starlette


class PlainAgent(AgentExecutor):
    """It says `reply` as a "message", as a completed "task", or as a "failed" one."""

    def __init__(self, reply, way="message", delay=0, points_to=None):
        self.reply, self.way, self.delay = reply, way, delay
        self.heard, self.headers = [], []
        listening = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        way = AgentInterface(
            url=points_to or self.url, protocol_binding="JSONRPC", protocol_version="1.0"
        )
        card = AgentCard(name="Tides", supported_interfaces=[way], capabilities=AgentCapabilities())
        handler = DefaultRequestHandler(self, InMemoryTaskStore(), card)
        routes = [*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")]
        options = {"log_level": "critical", "ws": "none", "timeout_graceful_shutdown": 0}
        self._server = uvicorn.Server(uvicorn.Config(Starlette(routes=routes), **options))
        self._thread = threading.Thread(target=self._server.run, args=([listening],), daemon=True)
        self._thread.start()

    def close(self):
        self._server.should_exit = True
        self._thread.join(30)

    async def execute(self, context, event_queue):
        self.heard.append(get_message_text(context.message))
        self.headers.append(context.call_context.state["headers"])
        await asyncio.sleep(self.delay)
        parts = [Part(text=self.reply)]
        if self.way == "message":
            return await event_queue.enqueue_event(new_message(parts))
        await event_queue.enqueue_event(task := new_task_from_user_message(context.message))
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        if self.way == "failed":
            return await updater.failed(updater.new_agent_message(parts))
        await updater.add_artifact(parts)
        return await updater.complete()

    async def cancel(self, context, event_queue):
        raise NotImplementedError


def send(url, part, headers=None):
    """The agent's message in reply to one part."""

    async def work():
        async with httpx.AsyncClient(timeout=120, trust_env=False, headers=headers) as http:
            card = await A2ACardResolver(http, url).get_agent_card()
            client = ClientFactory(ClientConfig(streaming=False, httpx_client=http)).create(card)
            request = SendMessageRequest(message=new_message([part], role=Role.ROLE_USER))
            (reply,) = [response async for response in client.send_message(request)]
            return reply.message

    return asyncio.run(work())


def ask(url, text, headers=None):
    return get_message_text(send(url, Part(text=text), headers))
