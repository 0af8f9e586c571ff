"""What a loaded table holds, its columns found by the names that people type, and their SQL."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from synergy.errors import InputError
from synergy.records import Source
from synergy.tables.results import figure

MOST_GROUPS = 12
_LISTED = 30
_SHOWN_VALUES = 6
_YES = frozenset(("yes", "true", "y", "ja", "oui", "sí", "1"))
_NO = frozenset(("no", "false", "n", "nein", "non", "0"))

Role = Literal["id", "measure", "rate", "flag", "date", "currency", "choices", "prose", "label"]


class Ratio(NamedTuple):
    """A column is `scale` times one column divided by another."""

    top: str
    bottom: str
    scale: int


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    """BIGINT, DOUBLE, BOOLEAN, DATE, TIMESTAMP or VARCHAR."""
    position: int
    filled: int
    distinct: int
    values: tuple[Any, ...]
    """The commonest first. Empty if there are many."""
    low: Any
    high: Any
    unit: str = ""
    doubt: str = ""
    """Why it was left as text."""
    separator: str = ""
    own_total: float | None = None
    """The file's total, if it is less than the sum of the rows."""
    role: Role = "label"
    choices: tuple[str, ...] = ()
    """The items that its cells list, the commonest first."""
    ratio: Ratio | None = None
    """Over several rows, it is the ratio of the sums."""
    currency: str = ""
    """The column that gives each amount's currency, if there are several."""
    per: str = ""
    """An id whose rows all have the same value here, as an order's lines have its total."""
    measured_by: str = ""
    """The column that says what each row's number is, such as a cost or a headcount."""
    is_level: bool = False
    """It says how things stood on a date, as a balance does, so two dates do not add up."""
    expression: str = ""
    """Its SQL, if it is worked out from other columns."""

    @property
    def sql(self) -> str:
        return self.expression or identifier(self.name)

    @property
    def is_number(self) -> bool:
        return self.type in ("BIGINT", "DOUBLE")

    @property
    def is_count(self) -> bool:
        return self.type == "BIGINT" and not self.unit and self.low >= 0 and self.role != "id"

    @property
    def is_flag(self) -> bool:
        """It holds yes or no, in any spelling."""
        said = {_plain(value) for value in self.values}
        return bool(said) and not self.unit and said <= _YES | _NO

    @property
    def yes(self) -> Any:
        """For a flag, the value that means yes."""
        usual = {"BOOLEAN": True, "BIGINT": 1}.get(self.type, "yes")
        return next((value for value in self.values if _plain(value) in _YES), usual)

    @property
    def namesake(self) -> Any:
        """Of two values, the one that the column is named after, as Returned is in Return."""
        named = [v for v in self.values if squeezed(v).startswith(squeezed(self.name))]
        return named[0] if len(named) == 1 and self.distinct == 2 else None

    @property
    def is_name(self) -> bool:
        """It names each of many things, such as users, so it makes no groups to compare."""
        if self.role == "id":
            return self.distinct > MOST_GROUPS or self.distinct == self.filled > 4
        return self.type == "VARCHAR" and self.distinct > MOST_GROUPS and not self.doubt

    @property
    def is_measure(self) -> bool:
        return self.is_flag or (self.is_number and self.filled > 0 and self.role != "id")

    @property
    def is_grouping(self) -> bool:
        is_plain = self.type != "DOUBLE" and not self.doubt and not self.choices
        return 2 <= self.distinct <= MOST_GROUPS and is_plain

    def find(self, typed: str) -> Any:
        """The value that is meant, or None."""
        wanted = _plain(typed)
        same = next((said for said in (_YES, _NO) if self.is_flag and wanted in said), {wanted})
        found = [value for value in self.values if _plain(value) in same]
        return (found or [v for v in self.values if squeezed(v) == squeezed(typed)] or [None])[0]

    def value(self, typed: str) -> Any:
        if (found := self.find(typed)) is None:
            known = listed(self.values) or f"one of {self.distinct:,}, too many to compare"
            raise InputError(f"The column {self.name} has no value {typed!r}. It has {known}.")
        return found

    @property
    def held(self) -> str:
        if self.doubt:
            return "unclear, so not computed on"
        if self.type != "VARCHAR" and self.distinct > 2:
            return " to ".join(figure(end, self.unit, 2) for end in (self.low, self.high))
        if len(shown := self.choices or self.values) in range(1, _SHOWN_VALUES + 1):
            return ", ".join(figure(value)[:80] for value in shown)
        return f"{self.distinct:,} different values"

    def outline(self) -> str:
        if self.doubt:
            held = f"left as text. {self.doubt}"
        elif self.choices:
            held = f"a list, split at {self.separator!r}, of {listed(map(literal, self.choices))}"
        elif self.values and self.distinct <= MOST_GROUPS:
            held = ", ".join(literal(value)[:60] for value in self.values)
        elif self.type == "VARCHAR":
            held = f"{self.distinct:,} different values"
        else:
            held = f"{self.low} to {self.high}{self.unit and f' {self.unit}'}"
        return f"{self.sql} {self.type} ({'; '.join([held, *self._cautions()])})"

    def _cautions(self) -> Iterator[str]:
        if self.role == "id" and self.distinct < self.filled:
            yield "an id that repeats"
        elif self.role == "id" and self.is_number:
            yield "an id"
        if self.ratio:
            yield f"{self.ratio.top} over {self.ratio.bottom}, so divide their sums"
        if self.currency:
            yield f"in each row's {self.currency}, so not to be added across them"
        if self.measured_by:
            yield f"a different measure for each {self.measured_by}"
        if self.own_total:
            yield f"no sum, as the rows overlap and the total is {figure(self.own_total)}"
        if self.is_level:
            yield "a level, so not to be added across dates"
        if self.per:
            yield f"one value for each {self.per}"

    @property
    def overlap(self) -> str:
        """Why it has no sum."""
        total = figure(self.own_total)
        return f"{self.name} does not add up, as its rows overlap. The file's own total is {total}."

    def has(self, value: object) -> str:
        """The SQL test that a cell is the value, or lists it."""
        if not self.choices:
            return f"{self.sql} = {literal(value)}"
        return f"coalesce(list_contains({self.items}, {literal(value)}), false)"

    @property
    def items(self) -> str:
        """The SQL for the list in a cell of choices."""
        return f"regexp_split_to_array({self.sql}, {literal(rf' *[{self.separator}] *')})"


@dataclass(frozen=True)
class Table:
    name: str
    """In SQL."""
    locator: str
    """Its file, and its sheet if there are several."""
    digest: str
    rows: int
    columns: tuple[Column, ...]
    audience: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    """The tables that it stacks. Its first column says which of them a row is from."""

    subquery: str = ""
    """If it stands for only some of that table's rows."""
    key: str = ""
    """The id that no two rows share."""
    record: str = ""
    """The id of what runs on over several rows, of which only one has its own details."""
    noun: str = "rows"
    """What the rows are, in the plural."""

    @property
    def repeated_ids(self) -> list[Column]:
        """Those that several rows share, such as the user in a log of events."""
        return [c for c in self.columns if c.role == "id" and 1 < c.distinct < c.filled]

    @property
    def sql(self) -> str:
        return self.subquery or identifier(self.name)

    def find(self, typed: str) -> Column | None:
        exact = [column for column in self.columns if column.name == typed]
        alike = [column for column in self.columns if squeezed(column.name) == squeezed(typed)]
        return exact[0] if exact else alike[0] if len(alike) == 1 else None

    def column(self, typed: str) -> Column:
        if not (found := self.find(typed)):
            known = listed(column.name for column in self.columns)
            raise InputError(f"{self.locator} has no column {typed!r}. It has {known}.")
        return found

    def source(self) -> Source:
        """Its columns, so that a member or a person knows what to ask."""
        columns = "; ".join(f"{column.name} ({column.held})" for column in self.columns)
        text = f"The table {self.locator} has {self.rows:,} {self.noun}. Its columns: {columns}."
        source = Source.of("table", f"{self.locator} › columns", text)
        return source.model_copy(update={"audience": self.audience})

    def outline(self) -> str:
        """For those who write SQL."""
        columns = "; ".join(
            c.outline() + f", blank in {self.rows - c.filled:,}" * (c.filled < self.rows)
            for c in self.columns
        )
        one = f", one for each {self.key}" * bool(self.key)
        return f"{self.sql} ({self.locator}, {self.rows:,} rows{one}): {columns}"


def listed(things: Iterable[object], last: str = "and") -> str:
    said = list(map(str, things))
    if said[_LISTED:]:
        said[_LISTED:] = [f"{len(said) - _LISTED} more"]
    return f" {last} ".join(filter(None, [", ".join(said[:-1]), *said[-1:]]))


def squeezed(value: object) -> str:
    """Without the differences of case and spacing that people make when they type a name."""
    return re.sub(r"[\s_]+", "", str(value).casefold())


def _plain(value: object) -> str:
    return str(value).strip().casefold()


def identifier(text: str) -> str:
    """A name in SQL. It is quoted only if it must be, since people read these queries."""
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text) and text.lower() not in _keywords()
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def literal(value: object) -> str:
    if isinstance(value, bool | int | float):
        return repr(value).lower()
    return "'" + str(value).replace("'", "''") + "'"


@cache
def _keywords() -> frozenset[str]:
    import duckdb

    with duckdb.connect() as connection:
        query = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category != 'unreserved'"
        return frozenset(word for (word,) in connection.execute(query).fetchall())
