"""The tools of an MCP server, over stdio or streamable HTTP."""

import asyncio
import json
import logging
import math
import os
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TextIO

from synergy.errors import HangError, InputError, SynergyError, ToolError
from synergy.settings import is_loopback
from synergy.tools import Tool
from synergy.tools.address import Address
from synergy.tools.results import as_text, clean, one_line

if TYPE_CHECKING:
    import httpx2
    from mcp import ClientSession, types

_LARGEST_EVENT = 64 * 2**20

# With no handler, the SDK's tracebacks and what they quote would be printed on the terminal.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


def check_installed() -> None:
    if not find_spec("mcp"):
        raise InputError("MCP servers need an extra: pip install 'synergy-mas[mcp]'")


@asynccontextmanager
async def server_tools(
    *,
    command: Sequence[str] = (),
    url: str = "",
    folder: str,
    env: Mapping[str, str],
    headers: Mapping[str, str],
    seconds: float,
) -> AsyncIterator[list[Tool]]:
    """`seconds` limits the start, and then each call."""
    check_installed()
    server = _Server(lambda: Address(command, url, folder, env, headers), seconds)
    try:
        link = await server.link()
        yield [
            Tool(
                name=tool.name,
                description=link.address.hide(clean(tool.description or tool.title or "")).strip(),
                schema=tool.input_schema,
                side_effects=not (tool.annotations and tool.annotations.read_only_hint),
                run=partial(server.call, tool.name),
            )
            for tool in link.tools.values()
        ]
    finally:
        await server.close()


class _Server:
    def __init__(self, address: Callable[[], Address], seconds: float) -> None:
        self._address, self._seconds = address, seconds
        self._link: _Link | None = None
        self._is_closed = False

    async def link(self) -> "_Link":
        while (old := self._link) and old.is_spent:
            # Two processes of one server could fight over its files.
            await old.retire()
            if self._link is old:
                self._link = None
        if self._is_closed:
            raise ToolError("The MCP server has been closed.")
        link = self._link = self._link or _Link(self._address(), self._seconds)
        await link.ready()
        return link

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        try:
            json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
            link = await self.link()
        except InputError as error:
            raise ToolError(str(error)) from None
        except (TypeError, ValueError):
            raise ToolError(f"The arguments for {name} must be plain JSON values.") from None
        return await link.call(name, arguments)

    async def close(self) -> None:
        self._is_closed = True
        if self._link:
            await self._link.close()


class _Link:
    """One connection. A task of its own holds it, as anyio's scopes must end where they began."""

    def __init__(self, address: Address, seconds: float) -> None:
        import anyio

        self.address, self._seconds = address, seconds
        self.tools: dict[str, types.Tool] = {}
        self._session: ClientSession | None = None
        self._has_exited: Callable[[], bool] = lambda: False
        self._is_retired = False
        self._calls = self._status = 0
        self._problem = ""
        self._settled = asyncio.Event()
        # The SDK ends its child under this kind of cancellation, but Task.cancel() can cut it off.
        self._scope = anyio.CancelScope()
        self._owner = asyncio.create_task(self._own())
        self._owner.add_done_callback(lambda _: self._settled.set())

    @property
    def is_spent(self) -> bool:
        has_ended = self._owner.done() or self._scope.cancel_called or self._has_exited()
        return self._is_retired or has_ended

    async def ready(self) -> None:
        await self._settled.wait()
        if not self._session:
            failed = "could not be reached" if self.address.url else "did not start"
            raise ToolError(
                f"The {self.address.name} {failed}: {self._problem or 'it was closed'}."
            )

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        from mcp import types

        assert self._session
        self._calls += 1
        try:
            async with asyncio.timeout(self._seconds):
                # Client.call_tool would send some calls a second time.
                result = await self._session.call_tool(name, arguments, allow_input_required=True)
        except Exception as error:
            raise self._failure(name, error) from None
        finally:
            self._calls -= 1
            self._end_if_idle()
        if not isinstance(result, types.CallToolResult):
            raise ToolError(f"{name} asked for more input, which a run cannot give.")
        text = as_text(_value(result), self.address.hide)
        if result.is_error:
            raise ToolError(f"{name} failed: {one_line(text)}.")
        return text

    async def retire(self) -> None:
        """Ends it once the calls that are under way have returned."""
        self._is_retired = True
        self._end_if_idle()
        await asyncio.wait([self._owner])

    async def close(self) -> None:
        self._scope.cancel()
        cancelled = None
        while not self._owner.done():  # Each step of the SDK's shutdown has a time limit.
            try:
                await asyncio.wait([self._owner])
            except asyncio.CancelledError as error:
                cancelled = error
        if cancelled:
            raise cancelled

    def _end_if_idle(self) -> None:
        if self._is_retired and not self._calls:
            self._scope.cancel()

    def _failure(self, name: str, error: Exception) -> SynergyError:
        import httpx2
        from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

        said, reason = str(error), self._reason(error)
        # The SDK reports some breaks in the transport as if they were the server's own replies.
        is_cut_off = (
            isinstance(error, ConnectionClosedError)
            or said.startswith(("Connection closed", "SSE stream", "Failed to parse JSON response"))
            or (said == "Server returned an error response" and self._status >= 500)
        )
        if isinstance(error, MCPError) and not is_cut_off:
            self._is_retired |= isinstance(error, SessionNotFoundError)
            return ToolError(f"{name} failed: {reason}.")
        self._is_retired = True
        if isinstance(error, TimeoutError):
            return HangError(f"{name} did not return in {self._seconds:g} s.")
        if isinstance(error.__cause__, httpx2.ConnectError) and said.startswith("HTTP request"):
            return ToolError(f"The {self.address.name} could not be reached: {reason}.")
        return HangError(f"The {self.address.name} was lost during {name}: {reason}.")

    def _reason(self, error: BaseException) -> str:
        from mcp.shared.exceptions import ConnectionClosedError

        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, ConnectionClosedError):
            error = error.__cause__ or error
        said = self.address.quote(str(error)) or type(error).__name__
        is_vague = said in ("Server returned an error response", "Not Found")
        return f"it answered HTTP {self._status}" if is_vague and self._status else said

    async def _own(self) -> None:
        import anyio

        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                self._scope.deadline = deadline = anyio.current_time() + self._seconds
                with self._scope:
                    async with AsyncExitStack() as stack:
                        self._session = await self._connect(stack, log)
                        self._scope.deadline = math.inf
                        self._settled.set()
                        await anyio.sleep_forever()
                if anyio.current_time() >= deadline:
                    self._problem = f"no answer in {self._seconds:g} s"
            except Exception as error:
                self._problem = self._reason(error)
            log.seek(max(0, log.seek(0, os.SEEK_END) - 2**16))
            if lines := self.address.hide(log.read()).strip().splitlines():
                self._problem += f". Its last line was: {one_line(lines[-1])}"

    async def _connect(self, stack: AsyncExitStack, log: TextIO) -> "ClientSession":
        from mcp import Client

        streams = await (self._over_http(stack) if self.address.url else self._spawn(stack, log))
        # A result that strays from its declared schema is still the result of a call that acted.
        client = Client(nullcontext(streams), cache=None, validate_tool_results=False)
        await stack.enter_async_context(client)
        cursor, seen = None, set[str | None]()
        while cursor not in seen:
            seen.add(cursor)
            page = await client.list_tools(cursor=cursor)
            self.tools |= {tool.name: tool for tool in page.tools}
            cursor = page.next_cursor or None
        return client.session

    async def _spawn(self, stack: AsyncExitStack, log: TextIO) -> Any:
        from anyio.streams.memory import MemoryObjectReceiveStream
        from mcp import StdioServerParameters, stdio_client

        program, *words = self.address.command
        child = StdioServerParameters(
            command=program, args=words, env=self.address.env, cwd=self.address.folder
        )
        output, _ = streams = await stack.enter_async_context(stdio_client(child, log))
        if isinstance(output, MemoryObjectReceiveStream):
            # A server that died between calls is restarted, and no call is left in doubt.
            self._has_exited = lambda: not output.statistics().open_send_streams
        return streams

    async def _over_http(self, stack: AsyncExitStack) -> Any:
        import httpx2
        from mcp.client.streamable_http import streamable_http_client

        http = httpx2.AsyncClient(
            headers=self.address.headers,
            timeout=None,
            trust_env=not is_loopback(self.address.url),
            event_hooks={"response": [self._note_status]},
        )
        transport = streamable_http_client(
            self.address.url,
            http_client=await stack.enter_async_context(http),
            max_sse_event_size=_LARGEST_EVENT,
            keep_open_on_network_error=True,
        )
        return await stack.enter_async_context(transport)

    async def _note_status(self, response: "httpx2.Response") -> None:
        if response.is_error and response.request.method == "POST":
            self._status = response.status_code


def _value(result: "types.CallToolResult") -> object:
    texts, others = [], []
    for block in result.content:
        part = getattr(block, "resource", block)
        if (text := getattr(part, "text", None)) is not None:
            texts.append(text)
        else:
            about = [block.type.replace("_", " "), getattr(part, "uri", None)]
            named = " ".join(map(str, filter(None, [*about, getattr(part, "mime_type", None)])))
            others.append(f"[Not shown: {named[:200]}]")
    value = result.structured_content
    if isinstance(value, dict) and len(value) == 1:
        ((key, inner),) = value.items()
        if key == "result" or [inner] == texts:
            value = None if texts else inner
    if value is None or (texts and not value) or (texts and result.is_error):
        value = _parsed(texts[0]) if len(texts) == 1 else list(map(_parsed, texts))
    if others:
        return [*(value if isinstance(value, list) else [value]), *others]
    return value


def _parsed(text: str) -> object:
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text, parse_float=str)  # 12.50 is quoted as it was written.
    return text
