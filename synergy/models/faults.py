"""What a failed call says, read alike from the errors of every provider's library."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

_LONGEST_WAIT = 90
_NO_CONNECTION = re.compile("Connect|Transport|Network|Protocol|Disconnect|Payload|IncompleteRead")
_UNREADABLE = ("builtins", "json", "pydantic_core")


@dataclass(frozen=True)
class Fault:
    status: int | None
    """HTTP's. It is 200 for an error inside a reply, and None if nothing was answered."""
    said: str
    details: str = ""
    """The whole body, in which to look for codes."""
    wait: float = 0
    kinds: str = ""
    """The classes of the error and of its causes."""
    is_unreadable: bool = False

    @property
    def timed_out(self) -> bool:
        return "Timeout" in self.kinds

    @property
    def is_unreachable(self) -> bool:
        return bool(_NO_CONNECTION.search(self.kinds))


def read_fault(error: BaseException) -> Fault:
    chain = list(_causes(error))
    for cause in chain:
        status, body, headers = _answer(cause)
        if body is None and status is None:
            continue
        details, inner = json.dumps(body, default=str), _innermost(body)
        code = inner.get("code") if isinstance(inner, dict) else None
        if status in (None, 200):
            status = int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else 200
        return Fault(status, _said(inner) or str(cause), details, _wait(headers, details))
    return Fault(
        None,
        str(error),
        kinds=" ".join(kind.__name__ for cause in chain for kind in type(cause).__mro__),
        # LangChain raises a builtin error of almost any kind on a body that it cannot read.
        is_unreadable=type(error).__module__.partition(".")[0] in _UNREADABLE,
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(6):
        if error is not None:
            yield error
            error = error.__cause__


def _answer(error: Any) -> tuple[int | None, object, Any]:
    """The status, the body and the headers, as far as the error has them."""
    response = getattr(error, "response", None)
    if isinstance(response, dict):  # botocore
        about = response.get("ResponseMetadata", {})
        return about.get("HTTPStatusCode"), response.get("Error"), about.get("HTTPHeaders", {})
    statuses = (getattr(error, name, None) for name in ("status_code", "code"))
    status = next((s if s > 0 else 200 for s in statuses if isinstance(s, int)), None)
    bodies = (getattr(error, name, None) for name in ("body", "details", "error"))
    body = next((body for body in bodies if isinstance(body, str | dict | list)), None)
    if type(error) is ValueError and error.args and isinstance(error.args[0], dict):
        body = error.args[0]  # An error in a reply of status 200.
    return status, body, getattr(response, "headers", None) or {}


def _innermost(body: object) -> object:
    if isinstance(body, list) and body:
        return _innermost(body[0])
    return _innermost(body["error"]) if isinstance(body, dict) and body.get("error") else body


def _said(inner: object) -> str:
    if not isinstance(inner, dict):
        return str(inner or "")
    said = str(inner.get("message") or inner.get("Message") or inner.get("detail") or inner)
    more = inner.get("metadata")  # OpenRouter's has the provider's own words.
    reasons = (more.get("reasons") or more.get("raw")) if isinstance(more, dict) else None
    listed = ", ".join(map(str, reasons)) if isinstance(reasons, list) else reasons
    return f"{said} ({listed})" if listed else said


def _wait(headers: Any, details: str) -> float:
    found = re.search(r'(?:"retryDelay": "|(?:retry|try again) in )([\d.]+) ?s', details, re.I)
    for given in (headers.get("retry-after"), found and found[1]):
        with suppress(ValueError):
            if (seconds := float(str(given))) >= 0:
                return min(seconds, _LONGEST_WAIT)
    return 0
