"""A run's policies, and the rulebooks that they became."""

from typing import Literal

from synergy.records import Record


class Policy(Record):
    """A file of rules and facts in words, or a scenario's own rules."""

    name: str
    text: str
    """As Markdown, or else the YAML of a rulebook."""
    sources: tuple[str, ...] = ()
    """The ids of the given facts that it was cut into."""
    is_rulebook: bool = False
    has_lines: bool = True
    """Its lines are those of a file."""


class Compiled(Record):
    """The run keeps its own copy, so that a later edit of the rulebook does not change it."""

    type: Literal["compiled"] = "compiled"
    name: str
    sources: tuple[str, ...]
    rulebook: str
