"""One figure of a result, with what it measures and on whom."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from synergy.analysis import wording as say
from synergy.records import Source
from synergy.records.findings import SHARE, Interval

Statistic = Literal["value", "share", "count", "distinct", "mean", "median", "sum", "min", "max"]
"""`value` where the result does not say which."""
Part = Literal["level", "change", "relative", "ratio", "low", "high", "p", "odds"]
"""`low` and `high` end the 95% interval of a level or a change. `odds` is one over p."""

SPOKEN: dict[Statistic, tuple[str, ...]] = {
    "mean": ("average", "mean", "avg"),
    "median": ("median",),
    "sum": ("total", "sum"),
    "min": ("lowest", "minimum", "min", "smallest"),
    "max": ("highest", "maximum", "max", "largest"),
    "distinct": ("distinct", "different", "unique"),
}
"""What each statistic is called. Code writes the first."""
GAPS = ("change", "relative")
TRIMMED = "without outliers"


class Name(NamedTuple):
    """A column or, with a value, the rows that have it."""

    column: str
    value: str = ""
    flag: bool | None = None
    """For a value that means yes or no, and so goes by its column's name."""

    def __str__(self) -> str:
        if self.flag is not None:
            return f"{'' if self.flag else 'no '}{self.column}"
        is_bare = not any(map(str.isalpha, self.value)) or len(self.value) < 2
        return f"{self.column} {self.value}".strip() if is_bare else self.value


@dataclass(frozen=True)
class Cell:
    source: Source
    value: float
    measure: Name | None
    """None for a count of rows. For a share, the value that counts."""
    statistic: Statistic = "value"
    unit: str = ""
    groups: tuple[Name, ...] = ()
    """Its population. A claim that leaves one out is about other rows."""
    against: Name | None = None
    """In a comparison, what stands in place of the group of the same column."""
    part: Part = "level"
    also: tuple[Name, ...] = ()
    """What else is true of its rows."""
    view: str = ""
    """Another way than the usual to work it out."""
    noun: str = ""
    """What its rows are, in the plural."""
    slack: float = 0
    """How far from it another sound method, or the digits that were not shown, may be."""
    told: str = ""
    """The source's own sentence."""

    @property
    def names(self) -> set[Name]:
        return {*self.groups, *self.also, *filter(None, [self.measure, self.against])}

    @property
    def series(self) -> tuple[object, ...]:
        """The same for one figure on different groups."""
        return self.measure, self.statistic, self.part, self.view, bool(self.against)

    @property
    def subject(self) -> Name | None:
        return next((g for g in self.groups if self.against and is_rival(g, self.against)), None)

    @property
    def written(self) -> str:
        if self.part in ("p", "odds", "ratio"):
            return f"{self.value:.2g}" if self.value < 1 else say.number(self.value)
        if self.part == "relative":
            return say.percent(self.value, "+")
        if self.against and self.statistic == "count":
            return f"{self.value:+,.0f}"
        if self.against:
            return say.change(self.value, self.unit)
        if self.unit == SHARE:
            return f"{100 * self.value:.2f}%" if self.value > 0.001 else f"{100 * self.value:.2g}%"
        digits = f"{self.value:,.2f}" if abs(self.value) >= 10 else f"{self.value:.4f}"
        digits = digits.rstrip("0").rstrip(".") if abs(self.value) > 0.01 else f"{self.value:.3g}"
        if self.unit in ("$", "€", "£", "¥"):
            return self.unit + (f"{self.value:,.2f}".removesuffix(".00"))
        return digits + " " * (self.unit not in ("", "%")) + self.unit


def is_rival(one: Name, other: Name) -> bool:
    return one.column == other.column and one != other and bool(one.value and other.value)


def between(arm: Cell, control: Cell) -> Iterator[Cell]:
    """How two levels of one measure differ, if one group is all that sets them apart."""
    ours, theirs = set(arm.groups) - set(control.groups), set(control.groups) - set(arm.groups)
    if not (len(ours) == len(theirs) == 1 and is_rival(min(ours), min(theirs))):
        return
    if (arm.series, arm.unit) != (control.series, control.unit) or arm.part != "level":
        return
    slack = arm.slack + control.slack
    gap = replace(arm, against=min(theirs), also=(), slack=slack, told="")
    yield replace(gap, part="change", value=arm.value - control.value)
    if control.value > 0:
        ratio, slack = arm.value / control.value, slack / control.value
        yield replace(gap, part="relative", value=ratio - 1, slack=slack)
        yield replace(gap, part="ratio", value=ratio, slack=slack)


def doubts(cell: Cell, interval: Interval | None, p: float | None = None) -> Iterator[Cell]:
    """The interval and the p-value that go with a level or a change."""
    if interval:
        slack = (interval[1] - interval[0]) / 20
        yield replace(cell, part="low", value=interval[0], slack=slack)
        yield replace(cell, part="high", value=interval[1], slack=slack)
    if p is not None:
        yield replace(cell, part="p", value=p, slack=max(p / 4, 0.0001))
    if p:
        yield replace(cell, part="odds", value=1 / p, slack=float("inf"))
