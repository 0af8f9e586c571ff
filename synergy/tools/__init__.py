"""What a member can call: Python functions, and the tools of MCP servers."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    """The JSON Schema of its arguments."""
    side_effects: bool
    run: Callable[[dict[str, Any]], Awaitable[str]]
    """Raises ToolError if it failed, and HangError if it was cut off and may have acted."""
