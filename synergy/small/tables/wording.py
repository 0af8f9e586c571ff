"""A query in words: as a question, to set beside the one asked, and with its result."""

import calendar
from collections.abc import Mapping, Sequence

from synergy.records import Computed, Source
from synergy.small.tables.query import Condition, Group, Query, Result, yes_and_no
from synergy.tables.meaning import named_by
from synergy.tables.results import figure
from synergy.tables.schema import Column, Table
from synergy.text.words import spaced

_OPS = {"!=": "not", ">": "above", ">=": "at least", "<": "below", "<=": "at most"}
_DATE_OPS = {"=": "in", "!=": "not in", ">": "after", ">=": "from", "<": "before", "<=": "up to"}
_STATISTICS = {
    "distinct": "number of different",
    "sum": "total",
    "mean": "average",
    "median": "median",
    "nps": "Net Promoter Score from",
    "min": "lowest",
    "max": "highest",
}


def spoken(column: Column) -> str:
    return " ".join(spaced(column.name.partition("(")[0] or column.name).lower().split())


def noun_of(query: Query, table: Table) -> str:
    """What is counted."""
    if query.over:
        return named_by(query.over) or f"different {query.over.name}"
    return "cases" if query.weight and not query.column else table.noun


def as_question(
    query: Query, noun: str, names: Mapping[Column | Condition, str], *, compares: bool
) -> str:
    """Such as: What is the average price of orders with region North?"""
    tests, column = having(query.where, names), spoken(query.column) if query.column else ""
    rows = f"{noun} with {tests}" if tests else noun
    if query.statistic == "share":
        whole = f"the {column} of {rows} is from those that" if column else rows
        what = f"share of {whole} have {having(query.outcome, names)}"
    elif query.statistic in ("count", "list"):
        what = f"number of {rows}"
    elif query.statistic == "distinct":
        what = f"number of different {column} among {rows}"
    else:
        what = f"{_STATISTICS[query.statistic]} {column or 'number'} of {rows}"
        if query.over and not (query.column and query.column.per):
            what += f" per {spoken(query.over).removesuffix(' id')}"
    by = query.period or (spoken(query.by).removesuffix("id").strip() if query.by else "")
    if query.by and query.period:
        by += f" of {spoken(query.by)}"
    if query.threshold:
        return f"Is the {what} {_OPS[query.threshold.op]} {query.threshold.value:g}?"
    if query.order and query.most != 1:
        return f"Which are the {query.most} {by}s with the {query.order} {what}?"
    if query.order:
        return f"Which {by} has the {query.order} {what}?"
    if compares and query.by and query.by.role == "measure":
        return f"Does the {what} go up or down as {by} increases?"
    if compares and by and all(condition.column != query.by for condition in query.where):
        return f"Which {by} has a higher or lower {what}?"
    each = f", for each {by}" * bool(by)
    if query.statistic == "share":
        return f"What {what}{each}?"
    if query.statistic in ("count", "list"):
        opening = "How many" if query.statistic == "count" else "Which"
        return f"{opening} {noun} {f'have {tests}' if tests else 'are there'}{each}?"
    return f"What is the {what}{each}?"


def having(conditions: Sequence[Condition], names: Mapping[Column | Condition, str]) -> str:
    def one(condition: Condition) -> str:
        name = names.get(condition.column) or spoken(condition.column)
        yes, no = yes_and_no(condition.column)
        if condition.op == "blank" or (condition.op, condition.values) == ("=", (no,)):
            return f"no {name}"
        if (condition.op, condition.values) in (("=", (yes,)), ("!=", (no,)), ("filled", ())):
            return name
        if condition.op in ("mentions", "omits"):
            return f"a {name} that {condition.op} {condition.values[0]}"
        return names.get(condition) or f"{name} {spaced(_test(condition))}"

    return " and ".join(map(one, conditions))


def source(result: Result, group: Group, table: Table) -> Source:
    """One line of a result, with the query that gives it."""
    query, column = result.query, result.query.column
    noun, whose = noun_of(query, table), _whose(group.where)
    if query.over and any(c.op == "!=" and not c.column.per for c in group.where):
        whose = whose.replace(" is not ", " is never ")
    rows = f"{noun} {whose}" if whose else f"all {noun}"
    name, unit = (column.name, column.unit) if column else (noun, "")
    is_of_rows = not (query.over or query.weight or (column and query.statistic == "share"))
    blank = round(group.rows - group.n) if is_of_rows else 0
    left_out = f", leaving out {blank:,} with a blank" * bool(blank)
    said, what = figure(group.value, unit * (query.statistic != "distinct"), 2), [name]
    spread = "" if is_of_rows else f", over {group.rows:,} rows"
    spread += f", each counted by its {query.weight.name}" if query.weight and not column else ""
    if query.statistic == "count":
        said, what = f"{group.n:,.0f}", []
        text = f"The number of {rows.removeprefix('all ')} is {said}{spread}."
    elif not group.n or group.value is None:
        said, text = "", f"There is no figure for {rows}, as none of them has a value."
    elif query.statistic == "list":
        more = " The first are" if group.n > 20 else " They are"
        said, what = f"{group.n:,.0f}", []
        text = f"The number of {rows.removeprefix('all ')} is {said}.{more} {group.value}."
    elif query.statistic == "share":
        said, what = figure(group.value, "%", 1), [*what * bool(column), *_needed(query.outcome)]
        part, whole = (figure(n, unit, 2) for n in (group.value * group.n / 100, group.n))
        text = _share(query, rows, said, f"({part} of {whole}{left_out}{spread})")
    elif group.rows == 1 and query.statistic != "distinct" and not query.over:
        text = f"The {name} is {said} for the one row {whose or 'that there is'}."
    else:
        what = [_STATISTICS[query.statistic], name if column else "number of rows"]
        counted = f"{group.n:,.0f} {noun if query.over else 'rows'}"
        text = f"The {' '.join(what)}{_how(query)} is {said} among {rows} ({counted}{left_out})."
    computed = Computed(
        figure=said,
        what=tuple(what),
        among=tuple(_needed(group.where)),
        rows=round(group.n) * (query.statistic in ("mean", "median")),
    )
    changes = {"computed": computed, "audience": table.audience, "query": result.sql}
    locator = f"{table.locator} › {_symbolic(query, group.where)}"
    return Source.of("table", locator, text).model_copy(update=changes)


def _how(query: Query) -> str:
    if query.over:
        is_its_own = query.column and query.column.per == query.over.name
        return f", {'counted once for' if is_its_own else 'added up for'} each {query.over.name},"
    return f", weighted by {query.weight.name}," if query.weight else ""


def _share(query: Query, rows: str, said: str, parts: str) -> str:
    first, *more = query.outcome
    if query.column:
        whole, outcome = f"the total {query.column.name}", _whose(query.outcome)
        return f"Among {rows}, {said} of {whole} is from those {outcome} {parts}."
    if not more and (first.op, first.values) == ("=", yes_and_no(first.column)[:1]):
        return f"The {first.column.name} rate is {said} among {rows} {parts}."
    plainly = " and ".join(f"{c.column.name} {_verb(c)}{_test(c)}" for c in query.outcome)
    return f"Among {rows}, {plainly} for {said} {parts}."


def _symbolic(query: Query, where: Sequence[Condition]) -> str:
    """Such as: share(Paid = Yes) where Plan = Team and Seats > 5."""

    def joined(conditions: Sequence[Condition]) -> str:
        return " and ".join(
            f"{c.column.name} {c.op if c.values else f'is {c.op}'} {_values(c)}".strip()
            for c in conditions
        )

    inside = [column.name for column in (query.column, query.over) if column]
    inside += [joined(query.outcome)] * bool(query.outcome)
    return f"{query.statistic}({', '.join(inside) or 'rows'})" + f" where {joined(where)}" * bool(
        where
    )


def _whose(conditions: Sequence[Condition]) -> str:
    said = []
    for n, condition in enumerate(conditions):
        same = n and conditions[n - 1].column == condition.column
        said.append(
            f"whose {condition.column.name} {_verb(condition)}" * (not same) + _test(condition)
        )
    return " and ".join(said)


def _verb(condition: Condition) -> str:
    if condition.op in ("mentions", "omits"):
        return f"{condition.op} "
    return "has " if condition.column.choices and condition.values else "is "


def _test(condition: Condition) -> str:
    if not condition.values:
        return "blank" if condition.op == "blank" else "not blank"
    ops = _DATE_OPS if condition.column.role == "date" else _OPS
    if condition.op == "=" and str(condition.values[0]).lstrip("-").count("-") == 2:
        ops = {}
    return f"{ops.get(condition.op, '')} {_values(condition)}".strip()


def _values(condition: Condition) -> str:
    column = condition.column
    return " or ".join(
        calendar.month_name[int(value[2:])]
        if column.role == "date" and value.startswith("--")
        else str(value)
        if column.role == "id"
        else figure(value, column.unit)
        for value in condition.values
    )


def _needed(conditions: Sequence[Condition]) -> list[str]:
    """The words without which a retelling would be about other rows."""
    said = []
    for c in conditions:
        yes, no = yes_and_no(c.column)
        if (c.op, c.values) == ("=", (yes,)):
            said.append(c.column.name)
        else:
            is_telling = not c.column.is_number and c.values and no not in c.values
            said.append(_test(c) if is_telling else f"{c.column.name} {_test(c)}")
    return said
