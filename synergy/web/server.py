"""The service on a socket."""

import asyncio
import gc
import socket
from collections.abc import Sequence
from pathlib import Path

import uvicorn

from synergy.errors import InputError
from synergy.models.endpoint import checked_name
from synergy.settings import Settings
from synergy.web.app import create_app
from synergy.web.guard import Access, address_of
from synergy.web.service import Service

_SHORTEST_TOKEN = 16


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
        host = host.lower().strip("[]")
        _check_token(settings.token, host, allowed_hosts)
        checked_name(settings.model or "local", settings)
        self.service = Service(settings, scenarios)
        self._socket = _listen(host, port)
        port = self._socket.getsockname()[1]
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
        names = frozenset(name.lower().partition(":")[0] for name in (host, *allowed_hosts))
        app = create_app(self.service, Access(settings.token, names - {""}, port))
        super().__init__(
            uvicorn.Config(
                app,
                log_level="warning",
                ws="none",
                lifespan="off",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=3,
            )
        )

    def serve_forever(self) -> None:
        # A long run is millions of objects that stay. Each full collection would hold up viewers.
        gc.freeze()
        gc.set_threshold(50_000, 20, 50)
        self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.to_thread(self.service.background.close)
        self.service.broadcast.is_closing = True
        await super().shutdown(sockets)


def _check_token(token: str | None, host: str, allowed_hosts: Sequence[str]) -> None:
    if not token and (allowed_hosts or not address_of(host)[1]):
        raise InputError(
            "Others could reach this server. Set SYNERGY_TOKEN to a secret that they must send."
        )
    if token and len(token) < _SHORTEST_TOKEN:
        raise InputError(f"SYNERGY_TOKEN needs at least {_SHORTEST_TOKEN} characters.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=512)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Change --host or --port."
        ) from error
