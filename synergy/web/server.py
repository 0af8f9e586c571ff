"""The service on a socket."""

import asyncio
import gc
import socket
from collections.abc import Sequence
from pathlib import Path

import uvicorn

from synergy.models.endpoint import checked_name
from synergy.settings import Settings
from synergy.web.app import create_app
from synergy.web.service import Service
from synergy.web.sockets import Door


class Server(uvicorn.Server):
    """It listens once it is made, and `serve_forever` answers."""

    def __init__(
        self,
        settings: Settings,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        allowed_hosts: Sequence[str] = (),
        scenarios: Sequence[str | Path] = (),
    ) -> None:
        checked_name(settings.model or "local", settings)
        self.service = Service(settings, scenarios)
        door = Door(host, port, allowed_hosts, settings.token, settings.registry_token)
        self._socket, self.url = door.socket, door.url
        super().__init__(door.config(create_app(self.service, door.access)))

    def serve_forever(self) -> None:
        # A long run is millions of objects that stay. Each full collection would hold up viewers.
        gc.freeze()
        gc.set_threshold(50_000, 20, 50)
        self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.to_thread(self.service.background.close)
        self.service.broadcast.is_closing = True
        await super().shutdown(sockets)
