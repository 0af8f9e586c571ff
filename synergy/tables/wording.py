"""A query and its result in words. Code writes them, so a sentence says what was computed."""

import calendar
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from synergy.reading.content import Cell
from synergy.records import Computed, Source
from synergy.tables.query import Condition, Group, Query
from synergy.tables.storage import Table

_OPS = {">": "above", ">=": "at least", "<": "below", "<=": "at most"}
_DATE_OPS = {">": "after", ">=": "from", "<": "before", "<=": "up to"}
_MEASURES = {
    "distinct": "number of different",
    "sum": "total",
    "mean": "average",
    "median": "median",
    "nps": "Net Promoter Score from",
    "min": "lowest",
    "max": "highest",
}


def written(cell: Cell, unit: str = "", places: int = 6) -> str:
    if not isinstance(cell, float | int):
        return " ".join(str(cell).split())
    number = Decimal(f"{cell:.15g}")
    if abs(number) < 10**15:
        # A small figure keeps two digits that are not zero.
        places = max(places, 1 - number.adjusted())
        number = number.quantize(Decimal(10) ** -places, ROUND_HALF_UP).normalize()
    is_year = not unit and places >= 6 and 1900 <= number <= 2100
    digits, sign = f"{abs(number):{'f' if is_year else ',f'}}", "-" * (number < 0)
    if unit in ("$", "€", "£", "¥"):
        return f"{sign}{unit}{digits}"
    return f"{sign}{digits}{'' if unit in ('', '%') else ' '}{unit}"


def source(table: Table, query: Query, group: Group) -> Source:
    """One line of a result. Its locator holds the query that gives it."""
    noun, field = table.profile.noun, query.field
    rows = f"{noun} {_whose(group.where)}" if group.where else f"all {noun}"
    name, unit = (field.name, field.unit) if field else (noun, "")
    left_out = f", leaving out {group.blank:,} with a blank" * bool(group.blank)
    figure, what = written(group.value, unit * (query.measure != "distinct"), 2), [name]
    if query.measure == "count":
        figure, what = f"{group.rows:,}", []
        text = f"The number of {rows.removeprefix('all ')} is {figure}."
    elif not group.rows or group.value is None:
        figure, text = "", f"There is no figure for {rows}, as none of them has a value."
    elif query.measure == "share":
        figure, what = written(group.value, "%", 1), [*what * bool(field), *_needed(query.outcome)]
        parts = f"({written(group.part, unit, 2)} of {written(group.whole, unit, 2)}{left_out})"
        (first, *more), outcome = query.outcome, _whose(query.outcome)
        plainly = " and ".join(f"{c.field.name} is {_test(c)}" for c in query.outcome)
        if field:
            text = f"Among {rows}, {figure} of the total {name} is from those {outcome} {parts}."
        elif not more and (first.op, first.values) == ("=", (first.field.yes,)):
            text = f"The {first.field.name} rate is {figure} among {rows} {parts}."
        else:
            text = f"Among {rows}, {plainly} for {figure} {parts}."
    elif group.rows == 1 and query.measure != "distinct" and not group.blank:
        text = f"The {name} is {figure} for the one row {_whose(group.where) or 'that there is'}."
    else:
        what = [_MEASURES[query.measure], name]
        text = f"The {' '.join(what)} is {figure} among {rows} ({group.rows:,} rows{left_out})."
    locator = f"{table.profile.locator} › {described(query, group.where)}"
    computed = Computed(
        figure=figure,
        what=tuple(what),
        among=tuple(_needed(group.where)),
        rows=group.rows * (query.measure in ("mean", "median")),
    )
    return Source.of("table", locator, text).model_copy(
        update={"computed": computed, "audience": table.audience}
    )


def described(query: Query, where: Sequence[Condition]) -> str:
    """Such as: share(Paid = Yes) where Plan = Team and Seats > 5."""
    inside = [query.field.name] if query.field else []
    inside += [" and ".join(map(_symbolic, query.outcome))] if query.outcome else []
    condition = f" where {' and '.join(map(_symbolic, where))}" if where else ""
    return f"{query.measure}({', '.join(inside) or 'rows'}){condition}"


def _symbolic(condition: Condition) -> str:
    op = condition.op if condition.values else f"is {condition.op}"
    return f"{condition.field.name} {op} {_values(condition)}".strip()


def _whose(conditions: Sequence[Condition]) -> str:
    said = []
    for n, condition in enumerate(conditions):
        same = n and conditions[n - 1].field == condition.field
        said.append(f"whose {condition.field.name} is " * (not same) + _test(condition))
    return " and ".join(said)


def _test(condition: Condition) -> str:
    if not condition.values:
        return "blank" if condition.op == "blank" else "not blank"
    ops = _DATE_OPS | {"=": "in", "!=": "not in"} if condition.field.kind == "date" else _OPS
    return f"{({'!=': 'not'} | ops).get(condition.op, '')} {_values(condition)}".strip()


def _values(condition: Condition) -> str:
    field = condition.field
    return " or ".join(
        calendar.month_name[int(str(value)[2:])]
        if field.kind == "date" and str(value).startswith("--")
        else written(value, field.unit).replace(
            ",", "" if field.is_key and field.kind == "number" else ","
        )
        for value in condition.values
    )


def _needed(conditions: Sequence[Condition]) -> list[str]:
    """The words without which a retelling would be about other rows."""
    return [
        c.field.name
        if (c.op, c.values) == ("=", (c.field.yes,))
        else _test(c)
        if c.field.kind != "number" and c.values and c.field.no not in c.values
        else f"{c.field.name} {_test(c)}"
        for c in conditions
    ]
