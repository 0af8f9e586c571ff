"""HTTP to strangers: no redirect is followed, and no reply is read past a size."""

from collections.abc import AsyncIterator
from functools import cache
from ssl import SSLContext

import httpx

from synergy.errors import PluginError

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
