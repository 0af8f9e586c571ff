"""The protocol, over stdio."""

import asyncio
import logging
import sys
from collections.abc import Sequence
from contextlib import closing, redirect_stdout
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from synergy.errors import SynergyError, ToolError
from synergy.files import explained
from synergy.mcp.folders import Folders
from synergy.mcp.tools import Offer
from synergy.settings import Settings
from synergy.tools import Tool


def serve(folders: Sequence[str], scenarios: Sequence[str | Path], settings: Settings) -> None:
    """Until the client leaves. Runs still at work are then stopped, and can be resumed."""
    with redirect_stdout(sys.stderr):  # A user's code may print.
        offer = Offer(Folders(folders, settings), scenarios)
    with closing(offer.background):
        asyncio.run(_over_stdio(server_for(offer)))


def server_for(offer: Offer) -> Server[Any]:
    tools = offer.tools()

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, tools.values())))

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if params.name not in tools:
                raise ToolError(f"There is no such tool. The tools: {', '.join(tools)}.")
            return _result(await tools[params.name].run(params.arguments or {}))
        except (SynergyError, OSError) as error:
            return _result(explained(error), is_error=True)
        except Exception as error:
            logging.getLogger(__name__).exception("%s broke off.", params.name)
            return _result(f"Unexpected {type(error).__name__}: {error}", is_error=True)

    instructions = (
        f"Checks documents, analyses tables and runs teams of agents, on the files in "
        f"{offer.folders.listed}. A relative path starts at one of these folders. "
        f"The scenarios for `run`: {', '.join(offer.scenarios)}."
    )
    return Server(
        "synergy",
        version=version("synergy-mas"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def _over_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        with redirect_stdout(sys.stderr):
            await server.run(incoming, outgoing, server.create_initialization_options())


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=not tool.side_effects)
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints
    )


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
