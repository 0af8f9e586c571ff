"""Tables with one row for each user, order or other unit, from a table that repeats them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from uuid import uuid4

from synergy.models.embedder import similarity
from synergy.tables.database import Database
from synergy.tables.meaning import named_by
from synergy.tables.schema import MOST_GROUPS, Column, Table
from synergy.text.words import spaced

_PEOPLE = ("user", "customer", "account", "visitor", "member", "email", "person")
_THINGS = ("product", "order", "page", "session", "store", "ticket", "agent")


def actors(table: Table) -> list[Column]:
    """The ids of many things that each have several rows, those of people first."""
    many = [c for c in table.repeated_ids if MOST_GROUPS < c.distinct < 0.95 * c.filled]
    return sorted(many, key=lambda column: -likeness_to_people(column))


def likeness_to_people(column: Column) -> float:
    """Above 0 if it names people or their accounts."""
    name = spaced(column.name)
    people, things = (max(similarity(name, f"{w} id") for w in said) for said in (_PEOPLE, _THINGS))
    return people - things


def noun_of(unit: Column) -> str:
    return named_by(unit) or ("users" if likeness_to_people(unit) > 0 else "cases")


def owned(table: Table, unit: Column) -> list[Column]:
    """The columns with one value for each of the unit's, as an order has its customer's region."""
    names = {unit.name}
    for _ in table.repeated_ids:
        names |= {column.name for column in table.columns if column.per in names}
    return [c for c in table.columns if c.name in names and c.name != unit.name]


def traits(table: Table, unit: Column, apart: Sequence[Column]) -> list[Column]:
    """What can be said of a unit from its first row."""
    own = [c for c in owned(table, unit) if c.role in ("measure", "rate") and not c.ratio]
    labels = (c for c in table.columns if c.role in ("label", "flag", "choices") and c.values)
    return [c for c in (*labels, *own) if c not in (unit, *apart) and not c.currency]


def outcome(name: str) -> Column:
    """One that we work out. With this role, no rows are grouped by it."""
    return Column(name, "BOOLEAN", 0, 0, 0, (), False, True, role="rate")


def one_each(table: Table, unit: Column, columns: Sequence[Column], select: str) -> Table:
    """The table that a SELECT gives, with one row for each unit. It is not yet profiled."""
    own = tuple(replace(c, per="") if c.per == unit.name else c for c in columns)
    about = {"key": unit.name, "record": "", "noun": noun_of(unit)}
    return replace(table, columns=(unit, *own), subquery=f"({select})", **about)  # type: ignore[arg-type]


def by_owner(table: Table, unit: Column) -> Table:
    columns = owned(table, unit)
    cells = "".join(f", max({c.sql}) AS {c.sql}" for c in columns)
    select = f"SELECT {unit.sql}{cells} FROM {table.sql} WHERE {unit.sql} NOTNULL GROUP BY 1"
    return one_each(table, unit, columns, select)


@contextmanager
def stored(table: Table, db: Database) -> Iterator[Table]:
    """A subquery is worked out once, under a passing name, and profiled."""
    if not table.subquery:
        yield table
        return
    name = f"rows_{uuid4().hex}"
    db.rows(f"CREATE TABLE {name} AS SELECT * FROM {table.sql} ORDER BY ALL")
    try:
        yield db.profiled(replace(table, subquery=name))
    finally:
        db.rows(f"DROP TABLE {name}")
