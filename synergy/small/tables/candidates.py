"""The typed queries that one reading of each word allows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from synergy.small.tables.parts import names_the_rows
from synergy.small.tables.query import Condition, Order, Period, Query, yes_and_no
from synergy.small.tables.question import (
    GROUPING,
    ORDERS,
    STATISTICS,
)
from synergy.small.tables.reading import Reading, Stated, stated_in
from synergy.small.tables.statistics import countings, statistics
from synergy.tables.meaning import is_a_year
from synergy.tables.schema import Column, Table

_MOST_CONDITIONS = 5


def queries(reading: Reading) -> Iterator[Query]:
    stated = stated_in(reading)
    if stated is None or len(stated) > _MOST_CONDITIONS:
        return
    columns = [part.column for part in reading.parts if part.column]
    if any(c.doubt or (c.choices and reading.says(["only"])) for c in columns):
        return
    tested = {one.column for one in stated}
    named = dict.fromkeys(part.column for part in reading.of("column") if part.column)
    for measured, by, over in _roles(reading, list(named), tested):
        for grouped, rest in _groupings(reading, stated, by):
            for query in _computing(reading, measured, rest, over):
                yield from _arranged(reading, _grouped(query, grouped, by))


def _roles(
    reading: Reading, named: Sequence[Column], tested: set[Column]
) -> Iterator[tuple[Column | None, Column | None, Column | None]]:
    """Which named column is measured, which groups, and which id's rows count as one."""
    table, periods = reading.table, reading.of("period")
    implied = {part.column for part in periods} | tested | {table.find(table.key), reading.weight}
    flags = (part for part in reading.of("column") if part.column and part.column.is_flag)
    if any(max(part.places) + 1 in reading.rates for part in flags):
        return
    options = [None, *named]
    # "Total revenue" needs no more where revenue is a value, and one column has the figures.
    measures = [column for column in table.columns if column.is_measure]
    is_implied = len(measures) == 1 and measures[0].measured_by in (c.name for c in tested)
    for measured, by, over in product(measures if is_implied else options, options, options):
        used = [column for column in (measured, by, over) if column]
        if len(set(used)) < len(used) or set(named) - set(used) - implied or periods[1:]:
            continue
        if (over and not _can_count(over, reading)) or (by and (periods or by.role == "prose")):
            continue
        # In "an average price over 5", the 5 selects no rows.
        is_twice = sum(part.column == measured for part in reading.of("column")) > 1
        is_unasked = measured in tested and not (
            is_twice or reading.says(["total", "sum", *ORDERS])
        )
        if is_unasked or (by and not _can_group(by, reading)):
            continue
        yield measured, periods[0].column if periods else by, over


def _can_count(column: Column, reading: Reading) -> bool:
    """An id that repeats, or names that are counted, as in "how many owners"."""
    is_a_name = column.role == "label" and yes_and_no(column)[0] is None
    is_a_name &= not (names_the_rows(column, reading.table) or reading.says(["average", "median"]))
    return column in reading.table.repeated_ids or (is_a_name and _is_counted(column, reading))


def _is_counted(column: Column, reading: Reading) -> bool:
    said = (reading.question.word(max(p.places)) for p in reading.parts if p.column == column)
    return reading.follows(column, STATISTICS) and any(word.endswith("s") for word in said)


def _can_group(column: Column, reading: Reading) -> bool:
    if _is_counted(column, reading) and not reading.says(ORDERS):
        return False
    # In "by city and helmet" both make groups, and the second is no condition.
    ends = [max(part.places) + 1 for part in reading.of("column") if part.column == column]
    joined = [end + 1 for end in ends if reading.question.word(end) in ("and", ",")]
    if any(part.at in joined for part in reading.of("condition")):
        return False
    if column.role == "date" or (column.is_number and reading.of("most") and column.role != "id"):
        return False
    is_in_passing = all(p.match == "part" for p in reading.parts if p.column == column)
    if is_in_passing and len(column.name.split()) > 3 and not reading.follows(column, GROUPING):
        return False
    if column.role == "measure" and reading.follows(column, ["per"]):
        return False
    if column.role in ("label", "choices", "currency") and yes_and_no(column)[0] is None:
        return True
    if yes_and_no(column)[0] is not None:
        return reading.follows(column, GROUPING - {"which", "what"})
    return reading.follows(column, GROUPING) or reading.compares or bool(reading.of("most"))


def _groupings(
    reading: Reading, stated: Sequence[Stated], by: Column | None
) -> Iterator[tuple[Stated | None, list[Stated]]]:
    """A test makes the groups where its values are compared, as in "York or Hull: which?"."""
    several = [s for s in stated if s.conditions[0].op == "=" and s.conditions[0].values[1:]]
    several = [s for s in several if s.end - s.start > 1 + 2 * (s.column.role == "date")]
    if not by and (reading.compares or reading.says([*ORDERS, "between", "each"])):
        single = [s for s in stated if reading.compares and s.column.is_grouping]
        for one in several or single:
            yield one, [other for other in stated if other != one]
        if several or single:
            return
    if any(set(s.conditions[0].values) == set(s.column.values) and s in several for s in stated):
        return
    if not (by and any(s.column == by and s not in several and by.role != "date" for s in stated)):
        yield None, list(stated)


def _grouped(query: Query, grouped: Stated | None, by: Column | None) -> Query:
    if not grouped:
        return replace(query, by=by)
    kept = grouped.conditions * (len(grouped.conditions[0].values) > 1)
    period: Period | None = None
    if grouped.column.role == "date":
        period = "year" if len(grouped.conditions[0].values[0]) == 4 else "month"
    return replace(query, by=grouped.column, where=(*query.where, *kept), period=period)


def _computing(
    reading: Reading, measured: Column | None, stated: Sequence[Stated], over: Column | None
) -> Iterator[Query]:
    for statistic in statistics(reading, measured, stated, over):
        for unit, weight in countings(reading, statistic, measured, over):
            query = Query(statistic, measured, over=unit, weight=weight)
            if statistic == "list":
                query = replace(query, column=reading.table.column(reading.table.key))
            if statistic != "share":
                yield replace(query, where=_flat(stated))
            for part in _outcomes(reading, stated) if statistic == "share" else ():
                whole = [one for one in stated if one not in part]
                yield replace(query, where=_flat(whole), outcome=_flat(part))


def _flat(stated: Sequence[Stated]) -> tuple[Condition, ...]:
    return tuple(condition for one in stated for condition in one.conditions)


def _outcomes(reading: Reading, stated: Sequence[Stated]) -> list[Sequence[Stated]]:
    """The tests that may make the part of a share. In "the return rate" it is the one named."""
    if named := [one for one in stated if one.end in reading.rates]:
        return [named[:1]]
    cue = next((n for n, word in reading.cues() if STATISTICS.get(word) == "share"), -1)
    is_ahead = cue not in reading.rates and any(p.at > cue for p in reading.of("condition"))
    later = [one for one in stated if one.start > cue or not is_ahead]
    return [part for size in range(1, len(later) + 1) for part in combinations(later, size)]


def _at_one_time(query: Query, table: Table) -> Query:
    """A level is added up for each date. If the question names none, it means the latest."""
    when = next((c for c in table.columns if c.role == "date" or is_a_year(c)), None)
    if not (
        when and query.column and query.column.is_level and query.statistic in ("sum", "share")
    ):
        return query
    if query.by == when or any(condition.column == when for condition in query.where):
        return query
    latest = str(when.high)[:10] if when.role == "date" else when.high
    return replace(query, where=(*query.where, Condition(when, "=", (latest,))))


def _arranged(reading: Reading, query: Query) -> Iterator[Query]:
    """With its period, ranking and threshold, if all that the question gives find a place."""
    periods, most, limits = (reading.of(kind) for kind in ("period", "most", "threshold"))
    order: Order | None = next((ORDERS[word] for _, word in reading.cues() if word in ORDERS), None)
    query = replace(query, period=periods[0].value) if periods else query
    query = _at_one_time(query, reading.table)
    table, is_extreme = reading.table, query.statistic in ("min", "max")
    if most[1:] or limits[1:] or (limits and (query.by or order)):
        return
    if limits:
        query = replace(query, threshold=limits[0].value)
    if not query.by and reading.says(["each", "every"]):
        return
    if query.by and query.by.name == table.key and query.statistic not in ("sum", "list"):
        return
    asks_who = bool(most) or reading.question.word(0) in ("who", "which", "list")
    if order and asks_who and not query.by and table.key and query.statistic == "sum":
        query = replace(query, by=table.column(table.key))
    if is_extreme:
        yield from [query] * (not (most or (asks_who and (query.by or table.key))))
    elif order and query.by:
        yield replace(query, order=order, most=most[0].value if most else 1)
    elif not (most or order or (query.statistic == "list" and query.by)):
        yield query
