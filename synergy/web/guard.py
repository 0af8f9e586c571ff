"""Who may use the service: the checks on Host, Origin and the token."""

import hashlib
import hmac
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from synergy.web.failures import failure
from synergy.web.uploads import MAX_BODY, TOO_LARGE

_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
}


def address_of(host: str) -> tuple[bool, bool]:
    """Whether no DNS record can change its meaning, and whether it is this machine."""
    try:
        return True, ip_address(host).is_loopback
    except ValueError:
        return host == "localhost", host == "localhost"


@dataclass(frozen=True)
class Access:
    token: str | None
    names: frozenset[str]
    """Host names that the user allowed."""
    port: int
    registry_token: str | None = None
    """Lets others' agents into the registry, and nowhere else."""

    def knows(self, host: str) -> bool:
        is_fixed, is_loopback = address_of(host)
        return is_loopback or (is_fixed and bool(self.token)) or host in self.names

    def admits(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_registry = request.scope["path"].split("/")[1:2] == ["registry"]
        tokens = filter(None, [self.token, self.registry_token if is_registry else None])
        is_bearer = scheme.lower() == "bearer"
        if not self.token or (is_bearer and any(_same(given.strip(), t) for t in tokens)):
            return True
        return _same(request.cookies.get(self._cookie, ""), self._signed)

    def sign_in(self, request: Request, response: Response) -> None:
        """A browser cannot put a header on a link or an event stream."""
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            self._cookie, self._signed, httponly=True, samesite="strict", secure=is_secure
        )

    @property
    def _cookie(self) -> str:
        return f"synergy_{self.port}"

    @property
    def _signed(self) -> str:
        return hmac.new((self.token or "").encode(), b"console", hashlib.sha256).hexdigest()


class AccessGuard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        app = failure(scope["path"], *refusal) if refusal else self._app
        await app(scope, receive, with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "").lower()
        if not self._access.knows(_name(host)):
            return 403, "This host name is not allowed. Start the server with --allow-host NAME."
        if headers.get("origin", f"http://{host}").lower() not in (
            f"http://{host}",
            f"https://{host}",
        ):
            return 403, "Requests from other sites are refused."
        # The console's own files hold no data, and they are what asks for the token.
        if request.method in ("GET", "HEAD") and (path == "/" or path.startswith("/console/")):
            return None
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return 403, "Requests from other sites are refused."
        if not self._access.admits(request):
            return 401, "Send the server's token, as `Authorization: Bearer TOKEN`."
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return 413, TOO_LARGE
        return None


def _name(host: str) -> str:
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return ""
    return parts.hostname or "" if parts.netloc == host and "@" not in host else ""


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode())
