"""Rules and terms as they apply to particular things, and the reasons for what is known."""

from dataclasses import dataclass
from typing import NamedTuple

from synergy.rulebook.algebra import Sum
from synergy.rulebook.book import Clause
from synergy.rulebook.circuit import YES
from synergy.rulebook.formulas import Formula


class Thing(NamedTuple):
    name: str
    text: str
    depth: int = 0
    """Above 0 for one that nobody has named, and that may not exist."""
    exists: int = YES


Binding = dict[str, Thing]
"""By the variables' letters."""


class Ground(NamedTuple):
    """A term with a thing for each argument."""

    term: str
    mode: str
    things: tuple[Thing, ...]

    @property
    def key(self) -> str:
        return f"{self.mode} {self.term}({', '.join(thing.name for thing in self.things)})".strip()

    @property
    def names(self) -> list[str]:
        return [thing.text for thing in self.things]

    @property
    def depth(self) -> int:
        return max((thing.depth for thing in self.things), default=0)


@dataclass(eq=False)
class Instance:
    """A clause with a thing for each variable. With no clause, it is a step of pure logic."""

    clause: Clause | None
    binding: Binding
    applies: int
    """The node for its condition, with all that overrides it."""
    why: "Why"
    holds: int = 0
    """The node that says that it is obeyed."""


@dataclass(frozen=True, eq=False)
class Seen:
    """A part of a condition that the facts settle."""

    formula: Formula
    binding: Binding
    is_true: bool
    why: "Why"


Why = tuple[Instance | Seen, ...]


class Truth(NamedTuple):
    node: int
    why: Why = ()


class Case(NamedTuple):
    """A value, and when it is the value. In any world exactly one of an amount's cases holds."""

    guard: int
    value: Sum | Thing
    why: Why = ()


def joined(*whys: Why) -> Why:
    return tuple(dict.fromkeys(reason for why in whys for reason in why))
