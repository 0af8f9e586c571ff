"""The parts of which a reading of a question is made, and the columns that they may name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, Literal

from synergy.models.embedder import is_nearer
from synergy.small.tables.query import Condition, yes_and_no
from synergy.small.tables.question import (
    BLANK,
    NEGATING,
    Question,
)
from synergy.tables.database import Database
from synergy.tables.schema import Column, Table

Match = Literal["whole", "part", "meaning"]

PERIODS = ("day", "week", "month", "quarter", "year")
_MOST_DATES = 4
_SHORT_NAME = 3


@dataclass(frozen=True)
class Part:
    """One reading of some words."""

    kind: Literal["column", "condition", "period", "most", "threshold", "noun"]
    places: frozenset[int]
    match: Match
    column: Column | None = None
    value: Any = None
    """The conditions, the period, how many, the threshold or the noun."""
    shared: frozenset[int] = frozenset()
    """Words that it reads too, and that other parts may read."""
    unit: str = ""
    """Of its figure."""

    @property
    def at(self) -> int:
        return min(self.places)


def with_durations(table: Table, db: Database) -> list[Column]:
    """Its columns, and the days between any two dates of which one comes first."""
    dates, found = [c for c in table.columns if c.role == "date"][:_MOST_DATES], []
    for start, end in permutations(dates, 2):
        days = f"(epoch({end.sql}::TIMESTAMP - {start.sql}::TIMESTAMP) / 86400)"
        about = f"avg(({days} >= 0)::INT), count({days}), count(DISTINCT {days})"
        ((ordered, filled, distinct, low, high),) = db.rows(
            f"SELECT {about}, min({days}), max({days}) FROM {table.sql}"
        )
        if filled and ordered > 0.7 and high > 0:
            name = f"days from {start.name} to {end.name}"
            column = Column(name, "DOUBLE", -1, filled, distinct, (), low, high, role="measure")
            found.append(replace(column, expression=days))
    return [*table.columns, *found]


def names_the_rows(column: Column, table: Table) -> bool:
    is_a_log = bool(table.repeated_ids) and not table.key and column.role == "label"
    return is_a_log and is_nearer(
        column.name, ["event or action"], ["place, plan, item or person"], 0.2
    )


def readings_of(
    question: Question, column: Column, places: frozenset[int], match: Match
) -> Iterator[Part]:
    """The column itself, and what its name says of a row, as in "with a helmet"."""
    yield Part("column", places, match, column)
    (yes, no), start = yes_and_no(column), min(places)
    before = {question.word(n) for n in range(start - 4, start)}
    has_figure = any(word.value is not None for word in question.words[start:])
    had = []
    if question.before(start) in ("by", "per", "each"):
        return
    if yes is not None:
        had = [Condition(column, "=", (yes,))]
        had += [had[0].negated()] * (match == "meaning")
    elif no is not None:
        had = [Condition(column, "!=", (no,))]
    elif match == "part" and len(column.name.split()) > _SHORT_NAME:
        had = []  # One word of a survey's question says nothing of its being answered.
    elif before & NEGATING or (question.word(start - 1) in ("a", "an", "any") and not has_figure):
        if column.role == "measure" and column.low == 0:
            had = [Condition(column, ">", (0,))]
        elif column.role != "measure" or column.low > 0:
            had = [Condition(column, "filled")]
    yield from (Part("condition", places, match, column, (condition,)) for condition in had)
    for n in range(start - 2, max(places) + 3):
        if question.word(n) in BLANK:
            yield Part("condition", places | {n}, match, column, (Condition(column, "blank"),))
