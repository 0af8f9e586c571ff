"""The routes, the console's files and the guard, put together."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from synergy.errors import SynergyError
from synergy.web import comparisons, completions, registry, running, scenarios, watching
from synergy.web.failures import explained, failure
from synergy.web.guard import Access, Guard
from synergy.web.service import Service
from synergy.web.uploads import MAX_BODY

_CONSOLE = Path(__file__).parent / "console"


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
    for routes in (scenarios, running, watching, comparisons, completions, registry):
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
    app.add_middleware(Guard, access=access)
    return app
