"""A typed query on one table, and what it gives."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from synergy.reading.content import Cell
from synergy.tables.profile import Field

Op = Literal["=", "!=", ">", ">=", "<", "<=", "blank", "filled"]
Measure = Literal["count", "share", "distinct", "sum", "mean", "median", "min", "max", "nps"]
Order = Literal["highest", "lowest"]

DATE = re.compile(r"(19|20)\d\d(-\d\d){0,2}")
"""A year, a month or a day, as a condition has it."""
_OPPOSITE: dict[Op, Op] = {"=": "!=", ">": "<=", "<": ">=", "blank": "filled"}


class UnclearError(ValueError):
    """The question cannot be made into a query without guessing. The message says why."""


@dataclass(frozen=True)
class Condition:
    field: Field
    op: Op
    values: tuple[float | str, ...] = ()
    """Any of them, for = and !=. A date may be a year, a year and month, or --MM."""

    def negated(self) -> "Condition":
        """Where a column has Yes, No and more, the opposite of Yes is No."""
        yes, no = self.field.yes, self.field.no
        if self.op == "=" and yes is not None and no is not None and self.values in ((yes,), (no,)):
            return replace(self, values=(no if self.values == (yes,) else yes,))
        return replace(self, op=(_OPPOSITE | {b: a for a, b in _OPPOSITE.items()})[self.op])


@dataclass(frozen=True)
class Query:
    measure: Measure
    field: Field | None = None
    """What is measured. Without one, a share is a share of rows."""
    where: tuple[Condition, ...] = ()
    outcome: tuple[Condition, ...] = ()
    """The part, for a share."""
    by: Field | None = None
    yearly: bool = False
    """Dates are grouped by year, not by month."""
    order: Order | None = None
    most: int | None = None

    def __post_init__(self) -> None:
        compared = [c.field for c in (*self.where, *self.outcome) if c.op[0] in "<>"]
        computed = [self.field] if self.field and self.measure != "distinct" else []
        for field in (*compared, *computed):
            in_order = field in compared or self.measure in ("min", "max")
            if field.kind == "text" or (field.kind == "date" and not in_order):
                raise UnclearError(
                    f"{field.name} is not a column of numbers. {field.doubt}".strip()
                )
        if self.measure not in ("count", "share") and not self.field:
            raise UnclearError("It does not say which column to measure.")
        if (self.measure == "share") != bool(self.outcome):
            raise UnclearError("It does not say which rows to give the share of.")


@dataclass(frozen=True)
class Group:
    """One line of a result."""

    where: tuple[Condition, ...]
    """The query's conditions, and those that make the group."""
    value: Cell
    """A share is in percent. None if no row has a value."""
    rows: int
    """How many went into the value."""
    blank: int = 0
    """How many more were left out, as the cell that is measured is blank."""
    part: float = 0
    whole: float = 0
