"""A scenario's own grader and web search. Either raises PluginError when it fails."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Replacements:
    grade: Callable[[str, str], Awaitable[object]] | None = None
    web: Callable[[str], Awaitable[object]] | None = None


NONE = Replacements()
