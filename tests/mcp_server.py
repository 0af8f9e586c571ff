"""A small MCP server: `python mcp_server.py [PORT] [--extra]`. With a port, it serves /mcp."""

import asyncio
import os
import sys
from pathlib import Path

from mcp import MCPError
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListToolsResult, ToolAnnotations


class Paged(MCPServer):
    async def _handle_list_tools(self, ctx, params):
        tools, start = await self.list_tools(), int((params and params.cursor) or 0)
        following = str(start + 3) if start + 3 < len(tools) else None
        return ListToolsResult(tools=tools[start : start + 3], next_cursor=following)


server = Paged("warehouse", log_level="WARNING")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def stock(item: str) -> str:
    """Says how many of an item are in the warehouse."""
    return f"The warehouse holds 42 units of {item}."


@server.tool()
async def order(item: str, count: int) -> str:
    """Orders more of an item."""
    with open(os.environ["ORDERS"], "a", encoding="utf-8") as orders:
        orders.write(f"{count} {item}\n")
    while (hold := os.environ.get("HOLD")) and Path(hold).exists():
        await asyncio.sleep(0.02)
    return f"The order for {count} units of {item} was placed."


def pid() -> int:
    return os.getpid()


def surroundings() -> dict[str, str]:
    return {"folder": os.getcwd(), "names": " ".join(os.environ), "token": os.getenv("TOKEN", "")}


def request(ctx: Context) -> str:
    sent = ctx.request_context.request
    return f"{sent.headers['x-key']} {sent.url.query} {sent.headers['authorization']}"


def rows() -> list[dict[str, str | int]]:
    return [{"service": "api", "error_count": 12}, {"service": "db", "error_count": 0}]


def echo(text: str) -> str:
    return text


def picture():
    return ["A chart.", Image(data=b"pixels", format="png")]


def fail(reason: str) -> str:
    raise ToolError(reason)


def refuse() -> str:
    raise MCPError(-32000, "Not today.")


if __name__ == "__main__":
    if "--extra" in sys.argv:
        for tool in (pid, surroundings, request, rows, echo, picture, fail, refuse):
            server.tool()(tool)
    if ports := [word for word in sys.argv[1:] if word.isdecimal()]:
        server.run("streamable-http", host="127.0.0.1", port=int(ports[0]))
    else:
        server.run()
