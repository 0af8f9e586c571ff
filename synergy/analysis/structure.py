"""What one row of an experiment's table is, told from its values and not from its names."""

import math
from collections.abc import Sequence
from dataclasses import replace

from synergy.analysis.metrics import Metric, of_column
from synergy.errors import InputError
from synergy.models.embedder import is_nearer
from synergy.records.findings import Design
from synergy.tables.database import Database
from synergy.tables.schema import MOST_GROUPS, Column, Table, listed

_NESTED = 0.9
_MOST_DAYS = 60
_MOST_GROUPINGS = 12
_FREQUENCIES = ("frequency", "count", "number of people", "users, applicants or cases", "weight")
_AMOUNTS = (
    "revenue or sales",
    "price or cost",
    "amount of money",
    "score",
    "duration",
    "units sold",
)


def unit_column(table: Table, by: Column, db: Database) -> Column | None:
    """What was assigned to an arm. Its rows stay in one arm, as no measure's values would."""
    many = [
        c
        for c in table.columns
        if c != by and c.type in ("BIGINT", "VARCHAR") and c.distinct > MOST_GROUPS and not c.doubt
    ]
    repeated = (c for c in many if c.distinct < c.filled and (c.is_name or c.position <= 1))
    if nested := [c for c in repeated if _stays_in_one_arm(c, by, table, db)]:
        return min(nested, key=lambda column: column.distinct)
    ids = [c for c in table.columns if c != by and c.is_name and c.distinct >= 0.3 * table.rows]
    # A day's name, or a row's number on its sheet, comes once in each arm.
    ids = [c for c in ids if not _is_once_in_each_arm(c, by, table, db)]
    return min(ids, key=lambda column: column.position, default=None)


def _stays_in_one_arm(column: Column, by: Column, table: Table, db: Database) -> bool:
    ((values, share, each),) = db.rows(
        f"SELECT count(*), avg((arms = 1)::INT), avg(times) FROM (SELECT count(*) times, "
        f"count(DISTINCT {by.sql}) arms FROM {table.sql} WHERE {column.sql} NOTNULL "
        f"GROUP BY {column.sql} HAVING times > 1)"
    )
    ((largest,),) = db.rows(
        f"SELECT max(n) / sum(n) FROM (SELECT count(*) n FROM {table.sql} GROUP BY {by.sql})"
    )
    # With a very uneven split, any value's few rows are all in the large arm by chance.
    is_telling = column.is_name or (values > MOST_GROUPS and largest**each < 0.6)
    return bool(is_telling and share >= _NESTED)


def _is_once_in_each_arm(column: Column, by: Column, table: Table, db: Database) -> bool:
    ((pairs,),) = db.rows(f"SELECT count(DISTINCT ({column.sql}, {by.sql})) FROM {table.sql}")
    is_crossed = pairs == table.rows >= 0.9 * column.distinct * by.distinct
    return is_crossed and (bool(table.parts) or table.rows <= 1000)


def count_column(table: Table, db: Database) -> Column | None:
    """Of a table that lists each combination of its labels once, with how often it came."""
    labels = [c for c in table.columns if c.is_grouping and (c.is_flag or not c.is_number)]
    numbers = [c for c in table.columns if c.is_measure and c not in labels]
    is_crossed = len(labels) > 1 and math.prod(c.distinct for c in labels) == table.rows
    has_outcome = sum(c.distinct == 2 for c in labels) > 1 or any(c.is_flag for c in labels)
    if is_crossed and has_outcome and len(numbers) == 1 and numbers[0].is_count:
        is_an_amount = is_nearer(numbers[0].name, _AMOUNTS, _FREQUENCIES)
        return numbers[0] if not is_an_amount and _are_keys(labels, table, db) else None
    return None


def rows_are_totals(table: Table, by: Column, db: Database) -> bool:
    """Each row is the only one for its arm, day or segment, so it cannot be one unit."""
    return _are_keys([by, *row_keys(table, by)], table, db)


def row_keys(table: Table, by: Column) -> list[Column]:
    """The labels and periods that tell one arm's rows apart."""
    labels = [c for c in table.columns if c != by and not c.is_measure and c.distinct < c.filled]
    periods = [
        c
        for c in table.columns
        if c.type == "BIGINT" and c.distinct * by.distinct == table.rows == c.filled
        if c.high - c.low + 1 == c.distinct
    ]
    return [*labels, *periods]


def _are_keys(columns: Sequence[Column], table: Table, db: Database) -> bool:
    cells = ", ".join(column.sql for column in columns)
    ((found,),) = db.rows(f"SELECT count(*) FROM (SELECT DISTINCT {cells} FROM {table.sql})")
    return bool(found == table.rows)


def as_rates(
    metrics: Sequence[Metric], table: Table, by: Column, db: Database, design: Design
) -> tuple[list[Metric], bool]:
    """Each out of a count, if the rows hold counts of units. Else as they were."""
    numbering = [c for c in row_keys(table, by) if c.is_count and c.low <= 1]
    counts = [c for c in table.columns if c.is_count and c not in numbering]
    query = f"SELECT bool_and({{}} <= {{}}) FROM {table.sql}"
    bounds = {
        part: [c for c in counts if c != part and db.rows(query.format(part.sql, c.sql))[0][0]]
        for part in counts
    }
    widest = [c for c in counts if not bounds[c] and any(c in found for found in bounds.values())]
    has_rows, found = table.rows > by.distinct, []
    for m in metrics:
        wholes = bounds.get(m.column, [])
        if not m.per and wholes[1:]:
            raise _ambiguous(metrics, bounds, table)
        per = m.per or next(iter(wholes or widest * (len(widest) == 1)), None)
        if per and per != m.column and not m.statistic and (per in wholes or has_rows):
            found += [replace(m, event=None, per=per, is_rate=per in wholes)] * per.is_count
    named = [m for m in metrics if design.metrics or m.role != "primary"]
    if found and {m.column for m in named} <= {m.column for m in found}:
        return found, True
    if design.totals or not has_rows:
        raise InputError(
            f"The rows of {table.locator} are totals, so each measure must be a count out of "
            "a larger count, as in --metric buyers/visitors. For a mean, give a row per unit."
        )
    return list(metrics), False


def _ambiguous(
    metrics: Sequence[Metric], bounds: dict[Column, list[Column]], table: Table
) -> InputError:
    rates = (f"{m.column.name}/{c.name}" for m in metrics for c in bounds.get(m.column, []))
    return InputError(
        f"The rows of {table.locator} are totals. Say what to divide by what: --metric "
        f"{listed(rates, 'or')}. If each row is one unit, pass --no-totals."
    )


def lone_outcome(table: Table, taken: set[Column | None]) -> list[Metric]:
    """Where nothing is a number, the one column that has two values."""
    pairs = [c for c in table.columns if c.distinct == 2 and c not in taken]
    return [of_column(pairs[0])] if len(pairs) == 1 else []


def groupings(table: Table, taken: set[Column | None]) -> list[Column]:
    """The columns within whose groups a result is checked."""
    return [
        c
        for c in table.columns
        if c not in taken and (c.is_grouping or (c.type == "DATE" and 1 < c.distinct <= _MOST_DAYS))
    ][:_MOST_GROUPINGS]
