"""The typed logic. `notation` reads what `str` writes."""

import json
import re
import typing
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from string import ascii_uppercase
from typing import Self

from synergy.logic.names import is_variable, key, predicate_key

Joint = typing.Literal["&", "|", "^"]
"""All, at least one, exactly one."""
Relation = tuple[str, int]
"""A predicate's key and its number of arguments."""

OUTRANKS, RANKED, OPPOSITE, GROUP = "outranks", "ranked", "opposite_scales", "group_of"
SEQUENCE = "order"
"""The scale of "before" and "first" where no verb names another."""
OPPOSITE_OPS = {"=": "!=", "!=": "=", ">": "<=", ">=": "<", "<": ">=", "<=": ">"}
BARE_NAME = r"""[^\s(),&|^;"<>=\x00-\x1f\x7f]+"""


@dataclass(frozen=True)
class Comparison:
    op: str
    number: Decimal
    unit: str = ""

    @property
    def quantity(self) -> str:
        return f"{self.number:f}{' ' * self.unit.isalpha()}{self.unit}"


@dataclass(frozen=True)
class Literal:
    predicate: str
    args: tuple[str, ...]
    negated: bool = False
    comparison: Comparison | None = None

    def __str__(self) -> str:
        args = f"({', '.join(map(_written, self.args))})" if self.args else ""
        text = f"{'not ' * self.negated}{self.predicate}{args}"
        return (
            f"{text} {self.comparison.op} {self.comparison.quantity}" if self.comparison else text
        )

    @property
    def variables(self) -> set[str]:
        return set(filter(is_variable, self.args))

    @property
    def relation(self) -> Relation:
        return predicate_key(self.predicate, len(self.args)), len(self.args)

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(map(key, self.args))

    @property
    def is_order(self) -> bool:
        shapes = ((OUTRANKS, 3), (RANKED, 3), (OPPOSITE, 2), (GROUP, len(self.args)))
        return (self.predicate, len(self.args)) in shapes

    @property
    def things(self) -> tuple[str, ...]:
        """The arguments, without an order's scale and place."""
        count = {OUTRANKS: 2, RANKED: 1, OPPOSITE: 0}.get(self.predicate) if self.is_order else None
        return self.args[:count]

    def opposite(self) -> Self:
        if compared := self.comparison:
            return replace(self, comparison=replace(compared, op=OPPOSITE_OPS[compared.op]))
        return replace(self, negated=not self.negated)

    def bound(self, names: Mapping[str, str]) -> Self:
        return replace(self, args=tuple(names.get(arg, arg) for arg in self.args))


@dataclass(frozen=True)
class Statement:
    """Facts if there are no conditions, a constraint if there are no conclusions, else a rule."""

    conclusions: tuple[Literal, ...]
    conditions: tuple[Literal, ...] = ()
    joint: Joint = "&"
    unless: tuple[tuple[tuple[str, str], ...], ...] = ()
    """The names for its variables under which a supposition overrules it. It is never written."""

    def __str__(self) -> str:
        result = f" {self.joint} ".join(map(str, self.conclusions)) or "false"
        return " -> ".join(filter(None, (" & ".join(map(str, self.conditions)), result)))

    @property
    def literals(self) -> tuple[Literal, ...]:
        return self.conditions + self.conclusions

    @property
    def is_fact(self) -> bool:
        return not self.conditions and self.joint == "&"


@dataclass(frozen=True)
class Query:
    """Whether the literals hold or, with a variable, for whom."""

    literals: tuple[Literal, ...]
    joint: Joint = "&"
    wants: typing.Literal["", "count", "value"] = ""

    def __str__(self) -> str:
        text = f" {self.joint} ".join(map(str, self.literals))
        return f"{self.wants}: {text}" if self.wants else text

    @property
    def variables(self) -> set[str]:
        return {name for literal in self.literals for name in literal.variables}


@dataclass(frozen=True)
class AspRule:
    """One statement of a .lp file, as the solver's process read it."""

    text: str
    line: int
    traced: str
    """The statement with rules that record its steps. `asp.ORIGIN` marks its claim's position."""
    signatures: tuple[tuple[str, int], ...]
    constants: tuple[str, ...]
    outline: Statement | None
    """The same rule in the typed logic, if it is that simple."""

    @property
    def patterns(self) -> list[Literal]:
        """What it may read or conclude. A last argument can be a measure's value."""
        shapes = [*self.signatures, *((name, 1) for name, n in self.signatures if n == 2)]
        shapes += [(name, 1) for name in self.constants if ("amount", 4) in self.signatures]
        return [Literal(name, tuple(ascii_uppercase[:n])) for name, n in shapes]


Reading = tuple[Statement, ...]
"""One way to put a sentence into logic."""
Premise = tuple[Statement | AspRule, ...]
"""What one claim says."""


def _written(name: str) -> str:
    plain = is_variable(name) or (re.fullmatch(BARE_NAME, name) and name == name.lower())
    return name if plain else json.dumps(name, ensure_ascii=False)
