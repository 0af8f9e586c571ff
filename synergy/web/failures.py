"""Errors as HTTP responses: one line, in the shape that the route's clients read."""

import re
from pathlib import Path

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from synergy import files
from synergy.errors import ConflictError, InputError, ModelError, NotFoundError, SynergyError
from synergy.files import as_typed
from synergy.web.uploads import TOO_LARGE

_STATUS = {NotFoundError: 404, ConflictError: 409, InputError: 400, ModelError: 502}


def failure(path: str, status: int, message: str) -> JSONResponse:
    headers = {"www-authenticate": "Bearer"} if status == 401 else {}
    if not path.startswith("/v1/"):
        return JSONResponse({"error": message}, status, headers)
    # OpenAI's client would try again, and each try would be another run.
    return JSONResponse(
        openai_error(status, message), status, headers | {"x-should-retry": "false"}
    )


def openai_error(status: int, message: str) -> dict[str, object]:
    kind = "invalid_request_error" if status < 500 else "server_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def explained(error: Exception, home: Path) -> tuple[int, str]:
    if isinstance(error, RequestValidationError):
        return 400, as_typed(_first_problem(error))[:500]
    if isinstance(error, HTTPException):
        return error.status_code, TOO_LARGE if error.status_code == 413 else f"{error.detail}."
    if not isinstance(error, SynergyError | OSError):
        return 500, f"Unexpected {type(error).__name__}. The server's log shows where."
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 500)
    text = files.explained(error)
    for folder in (str(home.resolve()), str(home)):
        text = re.sub(rf"{re.escape(folder)}.runs.[\w.-]+.uploads.upload \d+.", "", text)
        text = text.replace(folder, "the workspace")
    return status, as_typed(" ".join(text.splitlines()))


def _first_problem(error: RequestValidationError) -> str:
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    place = ".".join(map(str, first["loc"][1:]))
    if first["type"] == "json_invalid" or not place:
        return "The body must be a JSON object, sent as application/json."
    said = "unknown field" if first["type"] == "extra_forbidden" else first["msg"]
    return f"{place}: {said.removeprefix('Value error, ').rstrip('.')}."
