"""The routes, the console's files and the guard, put together and served on a socket."""

import asyncio
import gc
import mimetypes
import socket
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from synergy.errors import SynergyError
from synergy.models.providers import checked_name
from synergy.settings import Settings
from synergy.web import (
    analyses,
    audits,
    comparisons,
    completions,
    downloads,
    registry,
    reviews,
    run_control,
    run_views,
    scenarios,
)
from synergy.web.failures import explained, failure
from synergy.web.guard import Access, AccessGuard
from synergy.web.service import Service
from synergy.web.sockets import Listener
from synergy.web.uploads import MAX_BODY

_CONSOLE = Path(__file__).parent / "console"
_ROUTES = (
    scenarios,
    run_control,
    run_views,
    downloads,
    analyses,
    audits,
    reviews,
    comparisons,
    completions,
    registry,
)


def create_app(service: Service, access: Access) -> FastAPI:
    app = FastAPI(
        title="Synergy",
        version=version("synergy-mas"),
        docs_url=None,  # Both pages load their code from a CDN.
        redoc_url=None,
        max_body_size=MAX_BODY,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    for routes in _ROUTES:
        app.include_router(routes.router)

    @app.post("/api/sign-in", status_code=204, include_in_schema=False)
    def sign_in(request: Request, response: Response) -> None:
        access.sign_in(request, response)

    @app.get("/", include_in_schema=False)
    def console() -> Response:
        return FileResponse(_CONSOLE / "index.html")

    def handle(request: Request, error: Exception) -> Response:
        return failure(request.scope["path"], *explained(error, service.settings.home))

    for kind in (SynergyError, OSError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, handle)
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it as plain text.
    app.mount("/console", StaticFiles(directory=_CONSOLE))
    app.add_middleware(AccessGuard, access=access)
    return app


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
        listener = Listener(host, port, allowed_hosts, settings.token, settings.registry_token)
        self._socket, self.url = listener.socket, listener.url
        super().__init__(listener.config(create_app(self.service, listener.access)))

    def serve_forever(self) -> None:
        # A long run is millions of objects that stay. Each full collection would hold up viewers.
        gc.freeze()
        gc.set_threshold(50_000, 20, 50)
        self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.to_thread(self.service.background.close)
        self.service.broadcast.is_closing = True
        await super().shutdown(sockets)
