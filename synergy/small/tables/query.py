"""A typed query on one table, its SQL, and what it gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from synergy.analysis.questions import Threshold
from synergy.tables.database import Database
from synergy.tables.links import links
from synergy.tables.meaning import is_a_year
from synergy.tables.results import plain
from synergy.tables.schema import MOST_GROUPS, Column, Table, literal

Op = Literal["=", "!=", ">", ">=", "<", "<=", "blank", "filled", "mentions", "omits"]
Statistic = Literal[
    "count", "list", "share", "distinct", "sum", "mean", "median", "min", "max", "nps"
]
Order = Literal["highest", "lowest"]
Period = Literal["day", "week", "month", "quarter", "year"]

MOST_LINES = 40
_OPPOSITE: dict[Op, Op] = {"=": "!=", ">": "<=", "<": ">=", "blank": "filled", "mentions": "omits"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_FORMATS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
_AGGREGATES = {
    "distinct": "count(DISTINCT {})",
    "sum": "sum({})",
    "mean": "avg({})",
    "median": "median({})",
    "min": "min({})",
    "max": "max({})",
    "nps": "100 * avg(({0} >= 9)::INT - ({0} <= 6)::INT)",
}


@dataclass(frozen=True)
class Condition:
    column: Column
    op: Op
    values: tuple[Any, ...] = ()
    """Any of them. A date is a year, a month or a day in ISO form, or --MM for any year's."""

    def negated(self) -> "Condition":
        """Where a column has Yes, No and more, the opposite of Yes is No."""
        pair = yes_and_no(self.column)
        if self.op == "=" and None not in pair and self.values in (pair[:1], pair[1:]):
            return replace(self, values=tuple(v for v in pair if v not in self.values))
        return replace(self, op=_OPPOSITE[self.op])

    @property
    def sql(self) -> str:
        cell, values, column = self.column.sql, self.values, self.column
        if self.op in ("blank", "filled"):
            return f"{cell} IS {'NOT ' * (self.op == 'filled')}NULL"
        if self.op in ("mentions", "omits"):
            return f"{'NOT ' * (self.op == 'omits')}contains(lower({cell}), {literal(values[0])})"
        if column.choices:
            return f"{'NOT ' * (self.op == '!=')}({' OR '.join(map(column.has, values))})"
        if column.role == "date":
            form = "--%m" if values[0][0] == "-" else "%Y-%m-%d"[: 2 + 3 * values[0].count("-")]
            cell = f"strftime({cell}, '{form}')"
        if values[1:]:
            return f"{cell} {'NOT ' * (self.op == '!=')}IN ({', '.join(map(literal, values))})"
        return f"{cell} {self.op} {literal(values[0])}"


def yes_and_no(column: Column) -> tuple[Any, Any]:
    """The values that say that a row has, or lacks, what the column is named after."""
    if column.distinct > 5 or (column.is_number and not column.is_flag):
        return None, None
    flag = replace(column, values=tuple(v for v in column.values if _is_yes_or_no(v, column)))
    return flag.find("yes"), flag.find("no") if flag.values else column.find("none")


def _is_yes_or_no(value: Any, column: Column) -> bool:
    return replace(column, values=(value,)).is_flag


@dataclass(frozen=True)
class Query:
    statistic: Statistic
    column: Column | None = None
    """What is measured. Without one, it is the rows."""
    where: tuple[Condition, ...] = ()
    outcome: tuple[Condition, ...] = ()
    """The part, for a share."""
    by: Column | None = None
    period: Period | None = None
    order: Order | None = None
    most: int | None = None
    over: Column | None = None
    """An id whose rows together count as one, as a user's events do."""
    weight: Column | None = None
    """How many cases each row stands for."""
    threshold: Threshold | None = None


class Group(NamedTuple):
    """One line of a result."""

    where: tuple[Condition, ...]
    """The query's conditions, and those that make the group."""
    value: Any
    """A share is in percent. None if no row has a value."""
    n: float
    """The rows, or with `over` or `weight` the things, that went into the value."""
    rows: int
    """With those that were left out for a blank."""


class Result(NamedTuple):
    query: Query
    sql: str
    groups: tuple[Group, ...]

    @property
    def figures(self) -> tuple[Any, ...]:
        return tuple(round(g.value, 6) if type(g.value) is float else g.value for g in self.groups)


class _Key(NamedTuple):
    column: Column
    sql: str
    conditions: Callable[[Any], Sequence[Condition]]


def compute(query: Query, table: Table, db: Database) -> Result:
    """Labels and rankings come in the order of their figures, and other groups in their own."""
    keys = list(_keys(query, table, db))
    table = _with_the_absent(query.over, table, db) if query.over else table
    sql = _sql(query, keys, table)
    groups = []
    for *labels, value, n, rows in db.rows(sql):
        pairs = list(zip(keys, labels, strict=True))
        own = [c for key, label in pairs for c in key.conditions(label)]
        common = [c for c in query.where if not any(_says_more(o, c) for o in own)]
        groups.append(Group((*common, *own), plain(value), float(n or 0), rows))
    return Result(query, sql, tuple(groups))


def _with_the_absent(over: Column, table: Table, db: Database) -> Table:
    """A customer with no ticket is still one of the customers. Each such gets an empty row."""
    for link in links(db):
        is_own = link.many.locator in table.locator and link.column.name == over.name
        if is_own and not link.repeated and link.one.audience in ((), table.audience):
            mine, theirs = link.sides("m", "o")
            held = [
                c.sql for c in link.one.columns if c != link.key and _is_from(c, link.one, table)
            ]
            cells = ", ".join(
                [f"o.{link.key.sql}::{over.type} AS {over.sql}", *(f"o.{c}" for c in held)]
            )
            absent = f"{link.one.sql} AS o ANTI JOIN {link.many.sql} AS m ON {mine} = {theirs}"
            rows = f"(FROM {table.sql} UNION ALL BY NAME SELECT {cells} FROM {absent})"
            return replace(table, subquery=rows)
    return table


def _is_from(column: Column, one: Table, joined: Table) -> bool:
    own = joined.find(column.name)
    return bool(own and own.per and one.locator in joined.locator)


def _says_more(own: Condition, common: Condition) -> bool:
    is_same = own.column == common.column and own.op == common.op == "="
    return is_same and any(str(own.values[0]).startswith(str(value)) for value in common.values)


def _keys(query: Query, table: Table, db: Database) -> Iterator[_Key]:
    """What was asked for, and what may not be added up: currencies, and a file's own tables."""
    columns = [query.by] if query.by else []
    if query.column and query.column.currency and query.statistic != "distinct":
        columns.append(table.column(query.column.currency))
    if query.column and query.column.measured_by:
        columns.append(table.column(query.column.measured_by))
    is_level = query.column and query.column.is_level and query.statistic == "sum"
    columns += [c for c in table.columns if is_level and (c.role == "date" or is_a_year(c))][:1]
    named = {condition.column for condition in (*query.where, *query.outcome)}
    if table.parts and query.statistic == "sum" and table.columns[0] not in named:
        columns.append(table.columns[0])
    for column in dict.fromkeys(columns):
        if column.role in ("measure", "rate") and column.distinct > MOST_GROUPS:
            yield _quartiles(column, table, db)
            continue
        sql = "choice" if column.choices else column.sql
        if column.role == "date" and is_level:
            sql = f"strftime({sql}, '{_FORMATS['day']}')"
        elif column.role == "date" and query.period == "quarter":
            sql = f"year({sql}) || '-Q' || quarter({sql})"
        elif column.role == "date":
            sql = f"strftime({sql}, '{_FORMATS[query.period or 'month']}')"
        yield _Key(column, sql, lambda label, c=column: [_is(c, label)])  # type: ignore[misc]


def _is(column: Column, label: Any) -> Condition:
    return Condition(column, "blank") if label is None else Condition(column, "=", (label,))


def _quartiles(column: Column, table: Table, db: Database) -> _Key:
    """Cut at round numbers."""
    ((found,),) = db.rows(f"SELECT quantile_disc({column.sql}, [.25, .5, .75]) FROM {table.sql}")
    cuts = sorted({float(f"{cut:.2g}") for cut in found})
    above = [[], *([Condition(column, ">", (cut,))] for cut in cuts)]
    up_to = [*([Condition(column, "<=", (cut,))] for cut in cuts), []]
    return _Key(
        column,
        " + ".join(f"({column.sql} > {cut:g})::INT" for cut in cuts),
        lambda band: [_is(column, None)] if band is None else above[band] + up_to[band],
    )


def _sql(query: Query, keys: Sequence[_Key], table: Table) -> str:
    where = _all(query.where, query, table)
    rows = table.sql
    if query.by and query.by.choices:
        rows += f", unnest({query.by.items}) AS chosen(choice)"
    rows += f" WHERE {where}" * bool(where)
    labels, cell = [key.sql for key in keys], query.column.sql if query.column else ""
    if query.over and query.statistic in _AGGREGATES:
        is_its_own = query.column and query.column.per == query.over.name
        fullest = max(
            (c for c in table.columns if not c.per and c != query.over),
            key=lambda c: c.filled,
            default=query.over,
        )
        each = f"coalesce(sum({cell}), 0)" if cell else f"count({fullest.sql})"
        each = f"any_value({cell})" if is_its_own else each
        inner = [query.over.sql, *(f"{sql} AS key{n}" for n, sql in enumerate(labels))]
        rows = f"(SELECT {', '.join(inner)}, {each} AS amount FROM {rows} GROUP BY ALL)"
        labels, cell = [f"key{n}" for n in range(len(keys))], "amount"
    value, n = _figure(query, cell, table)
    sql = f"SELECT {', '.join([*labels, f'{value} AS figure', f'{n} AS n', 'count(*) AS n_rows'])}"
    sql += f" FROM {rows}" + _grouping(query, keys)
    return sql


def _grouping(query: Query, keys: Sequence[_Key]) -> str:
    if not keys:
        return ""
    places = ", ".join(str(n + 1) for n in range(len(keys)))
    ranked = f"{len(keys) + 1} {'ASC' if query.order == 'lowest' else 'DESC'} NULLS LAST"
    by_figure = query.order or (query.by and query.by.type == "VARCHAR" and not keys[1:])
    sql = f" GROUP BY {places}"
    if query.most:
        apart = f"PARTITION BY {', '.join(key.sql for key in keys[1:])} " * bool(keys[1:])
        way = ranked.partition(" ")[2]
        sql += f" QUALIFY rank() OVER ({apart}ORDER BY figure {way}) <= {query.most}"
    return f"{sql} ORDER BY {f'{ranked}, ' * bool(by_figure)}{places} LIMIT {MOST_LINES + 1}"


def _figure(query: Query, cell: str, table: Table) -> tuple[str, str]:
    """The SQL for the figure, and for how many it rests on."""
    column, over, weight = query.column, query.over, query.weight
    count = (
        f"count(DISTINCT {over.sql})" if over else f"sum({weight.sql})" if weight else "count(*)"
    )
    if query.statistic == "count":
        return count, count
    if query.statistic == "list":
        return f"array_to_string(list(DISTINCT {cell} ORDER BY {cell})[:20], ', ')", count
    if query.statistic == "share":
        # No choice at all is an answer too. Any other blank is not known.
        asked = (c.column for c in query.outcome if c.values and not c.column.choices)
        known = [f"{c.sql} IS NOT NULL" for c in dict.fromkeys(asked) if c.filled < table.rows]
        amount = f"sum({cell})" if column else count
        whole = amount + f" FILTER ({' AND '.join(known)})" * bool(known and not over)
        tests = " AND ".join([_all(query.outcome, query, table), *known[: len(known) * 2 - 2]])
        return f"100 * coalesce({amount} FILTER ({tests}), 0) / nullif({whole}, 0)", whole
    assert column or over
    if column and column.ratio and query.statistic == "mean" and weight:
        top, bottom = (table.column(name).sql for name in column.ratio[:2])
        both = f" FILTER ({top} + {bottom} IS NOT NULL)" * (column.filled < table.rows)
        scale = f"{column.ratio.scale} * " * (column.ratio.scale != 1)
        return f"{scale}sum({top}){both} / nullif(sum({bottom}){both}, 0)", f"count({cell})"
    if weight and query.statistic == "mean":
        return f"weighted_avg({cell}, {weight.sql})", f"count({cell})"
    return _AGGREGATES[query.statistic].format(cell), f"count({cell})"


def _all(conditions: Sequence[Condition], query: Query, table: Table) -> str:
    """Of a user's several rows, one may have each value asked for, and none may have one denied."""
    tests, over = [], query.over
    others = [condition.column for condition in (*query.where, *query.outcome)]
    for condition in conditions:
        column = condition.column
        varies = over and column.per != over.name and column.role not in ("date", "measure")
        if over and varies and (condition.op == "!=" or others.count(column) > 1):
            test = replace(condition, op="=").sql if condition.op == "!=" else condition.sql
            having = f"SELECT {over.sql} FROM {table.sql} WHERE {test} AND {over.sql} NOTNULL"
            tests.append(f"{over.sql} {'NOT ' * (condition.op == '!=')}IN ({having})")
        else:
            tests.append(condition.sql)
    return " AND ".join(tests)
