"""Calls to other hosts: which URLs are allowed, and a client that limits what they send back."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from ssl import SSLContext
from urllib.parse import urlsplit

import httpx

from synergy.errors import InputError, PluginError

LARGEST_REPLY = 1_000_000


def client(headers: dict[str, str], most: int = LARGEST_REPLY) -> httpx.AsyncClient:
    """The caller limits the time, since a timeout on reads lets a trickle go on for ever."""
    return httpx.AsyncClient(
        transport=_Limited(most),
        headers={**headers, "accept-encoding": "identity"},
        timeout=httpx.Timeout(None, connect=10),
    )


@cache
def _tls() -> SSLContext:
    return httpx.create_ssl_context()


class _Limited(httpx.AsyncHTTPTransport):
    def __init__(self, most: int) -> None:
        # Servers close idle connections after 5 s, and a request that meets that is lost.
        super().__init__(verify=_tls(), limits=httpx.Limits(keepalive_expiry=2))
        self._most = most

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = await super().handle_async_request(request)
        assert isinstance(response.stream, httpx.AsyncByteStream)
        if response.headers.get("content-encoding", "identity") != "identity":
            await response.aclose()
            raise PluginError("Its reply is compressed, which was not asked for.")
        response.stream = _Counted(response.stream, self._most)
        return response


class _Counted(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream, most: int) -> None:
        self._stream, self._most = stream, most

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > self._most:
                raise PluginError(f"Its reply is larger than {self._most // 10**6} MB.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


_PORTS = {"http": 80, "https": 443}


def place_of(url: str) -> tuple[str, int]:
    """Its host and port. Loopback goes by one name, since agents' cards mix them."""
    with suppress(ValueError, KeyError):
        parts = urlsplit(url)
        # What two parsers could read in two ways is not taken.
        is_plain = url.isascii() and url.isprintable() and not set(url) & set("\\ #?")
        if parts.hostname and is_plain and "@" not in parts.netloc:
            usual = _PORTS[parts.scheme]
            return _named(parts.hostname), parts.port or usual
    # It is not shown, since a login or a query may hold a key.
    raise InputError("An agent's URL starts with http:// or https://, and has no login or query.")


def is_allowed(url: str, patterns: Iterable[str]) -> bool:
    """A pattern is HOST, *.DOMAIN or *, with or without :PORT."""
    try:
        host, port = place_of(url)
    except InputError:
        return False
    return any(_matches(pattern, host, port) for pattern in patterns)


def pattern_for(url: str) -> str:
    host, port = place_of(url)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _matches(pattern: str, host: str, port: int) -> bool:
    with suppress(ValueError):
        parts = urlsplit(pattern if "://" in pattern else f"//{pattern}")
        name = _named(parts.hostname or "")
        is_below = name.startswith("*.") and host.endswith(name[1:])
        return (name in (host, "*") or is_below) and parts.port in (None, port)
    return False


def _named(host: str) -> str:
    with suppress(ValueError):
        return "localhost" if str(ip_address(host)) in ("127.0.0.1", "::1") else host
    return host
