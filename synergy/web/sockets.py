"""A listening socket, and who may come in by it."""

import socket
from collections.abc import Sequence

import uvicorn
from starlette.types import ASGIApp

from synergy.errors import InputError
from synergy.web.guard import Access, address_of

_SHORTEST_TOKEN = 16


class Listener:
    def __init__(
        self,
        host: str,
        port: int,
        allowed_hosts: Sequence[str],
        token: str | None,
        registry_token: str | None = None,
    ) -> None:
        host = host.lower().strip("[]")
        if not token and (allowed_hosts or not address_of(host)[1]):
            raise InputError(
                "Others could reach this server. Set SYNERGY_TOKEN to a secret that they must send."
            )
        for name, value in (("SYNERGY_TOKEN", token), ("SYNERGY_REGISTRY_TOKEN", registry_token)):
            if value and len(value) < _SHORTEST_TOKEN:
                raise InputError(f"{name} needs at least {_SHORTEST_TOKEN} characters.")
        self.socket = _listen(host, port)
        port = self.socket.getsockname()[1]
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
        names = frozenset(name.lower().partition(":")[0] for name in (host, *allowed_hosts))
        self.access = Access(token, names - {""}, port, registry_token)

    def config(self, app: ASGIApp) -> uvicorn.Config:
        return uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listening = socket.create_server((host, port), family=family, backlog=512)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Change --host or --port."
        ) from error
    # asyncio sets this only on sockets of its own. Without it, a reply's body waits 40 ms.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
