"""What one row of a table is, and what each column holds, worked out from the values."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations
from pathlib import PurePath
from typing import Any

import numpy as np

from synergy.models.embedder import is_nearer
from synergy.tables.schema import MOST_GROUPS, Column, Ratio, Role, Table
from synergy.text.words import spaced, words

Select = Callable[[str], list[tuple[Any, ...]]]

_SAMPLE = 400
_MOST_CHOICES = 60
_MOST_NUMBERS = 24
_MOST_IDS = 4
_LONGEST_SUMMARY = 100_000
_PROSE_WORDS = 4
_SEPARATORS = (";", "|", ",")
_CLEARLY = 0.1
# For the few columns whose values cannot tell, as a postcode's and a price's look alike, the
# encoder says which of two meanings the name is nearer to.
_CODE = (
    "customer number", "user identifier", "postal code", "product code", "year",
    "order, invoice or ticket number", "account or booking reference",
    "patient, driver or employee",
)  # fmt: skip
_AMOUNT = ("amount of money", "price or cost", "number of visitors", "size, score or duration")
_RATES = ("rate", "ratio, share or percentage")
_MONEY = ("amount of money", "price, fee or tax", "revenue, net total or refund")
_COUNT = ("quantity or number of items", "score, age or duration in days")
_LEVEL = (
    "monthly recurring revenue (MRR, ARR)", "balance", "active users or subscribers", "headcount",
    "inventory in stock",
)  # fmt: skip
_FLOW = ("revenue or sales", "new signups or users", "visits", "cost", "churned or lost", "added")
_NAMES_A_MEASURE = ("metric", "measure or indicator", "line item")
_MEASURES = ("revenue", "cost", "profit", "number of visitors", "headcount", "conversion rate")
_THINGS = ("city or region", "product", "team or department", "person's name", "channel")


def understood(table: Table, select: Select) -> Table:
    """With each column's role, and what ties it to the others."""
    step = max(table.rows // _SAMPLE, 1)
    cells = ", ".join(column.sql for column in table.columns) or "1"
    spread = f"QUALIFY (row_number() OVER () - 1) % {step} < 1" * (step > 1)
    sample = select(f"SELECT {cells} FROM {table.sql} {spread}")
    held = {c.name: [row[n] for row in sample] for n, c in enumerate(table.columns)}
    columns = [_with_role(c, [v for v in held[c.name] if v is not None]) for c in table.columns]
    columns = [_with_choices(column, table, select) for column in columns]
    columns = [_with_ratio(column, columns, held) for column in columns]
    columns = [_with_currency(column, columns) for column in columns]
    table = _with_rows(replace(table, columns=tuple(columns)), select)
    return replace(table, columns=tuple(_as_summary(c, table, select) for c in table.columns))


def _with_role(column: Column, values: Sequence[Any]) -> Column:
    role: Role
    if column.type in ("DATE", "TIMESTAMP"):
        role = "date"
    elif column.is_flag:
        role = "flag"
    elif column.doubt:
        role = "label"
    elif _is_id(column, values):
        role = "id"
    elif column.is_number:
        is_a_fraction = (
            column.type == "DOUBLE" and not column.unit and 0 <= column.low <= column.high <= 1
        )
        is_a_rate = is_a_fraction and is_nearer(column.name, _RATES, _AMOUNT)
        role = "rate" if column.unit == "%" or is_a_rate else "measure"
    elif _are_currencies(column):
        role = "currency"
    else:
        is_wordy = np.mean([len(str(value).split()) for value in values] or 0) >= _PROSE_WORDS
        role = "prose" if is_wordy and column.distinct > min(0.5 * column.filled, 20) else "label"
    return replace(column, role=role)


def _is_id(column: Column, values: Sequence[Any]) -> bool:
    if column.type not in ("BIGINT", "VARCHAR") or column.unit or not values:
        return False
    said = words(spaced(column.name))
    if said[1:2] == ["of"] and column.type == "BIGINT":  # As in "Count of Loan ID".
        return False
    if said[-1:] == ["id"]:
        return True
    is_varied = column.distinct > MOST_GROUPS or column.distinct >= max(3, column.filled / 4)
    if column.type == "VARCHAR":
        codes = [" " not in v and ("@" in v or any(map(str.isdigit, v))) for v in values]
        return is_varied and np.mean(codes).item() > 0.8
    is_rising = list(values) == sorted(values)
    is_serial = column.high - column.low + 1 == column.distinct > 0.9 * column.filled
    if is_serial and (column.distinct > MOST_GROUPS or (is_rising and column.position == 0)):
        return column.distinct > 2 and not is_nearer(column.name, _AMOUNT, _CODE, _CLEARLY)
    is_long = column.low >= 1000 and len(str(column.low)) == len(str(column.high))
    is_first = column.position == 0 and is_varied and column.low >= 0
    if is_first and is_rising and column.distinct > max(MOST_GROUPS, 0.5 * column.filled):
        return not is_nearer(column.name, _AMOUNT, _CODE, _CLEARLY)
    is_numbered = is_rising and column.high - column.low + 1 == column.distinct > 2
    if not (is_long or is_first or is_numbered) or any(word.endswith("s") for word in said):
        return False
    is_an_amount = is_nearer(said[-1], (*_AMOUNT, "total", "value"), _CODE, _CLEARLY)
    return is_nearer(column.name, _CODE, _AMOUNT, _CLEARLY) and not is_an_amount


def _are_currencies(column: Column) -> bool:
    """One code that is not in the standard, or names in place of codes, must not hide the rest."""
    said = [str(value) for value in column.values]
    codes = [v for v in said if v in "$€£¥" or (len(v) == 3 and v.upper() in _currency_codes())]
    is_named = "currency" in words(spaced(column.name))
    return bool(said) and (is_named or len(codes) >= 0.6 * len(said))


@cache
def _currency_codes() -> frozenset[str]:
    import iso4217

    return frozenset(filter(None, iso4217.raw_table))


def _with_choices(column: Column, table: Table, select: Select) -> Column:
    """Cells that list a few items from one small set. "Paris, France" always has its two parts."""
    if column.type != "VARCHAR" or column.doubt or column.role == "currency":
        return column
    if not column.separator and column.distinct > 100 * _MOST_CHOICES:
        return column
    query = f"SELECT DISTINCT {column.sql} FROM {table.sql} WHERE {column.sql} NOTNULL ORDER BY 1"
    cells = [cell for (cell,) in select(query)]
    for mark in [column.separator.strip()] if column.separator else _SEPARATORS:
        lists = [[part.strip() for part in cell.split(mark) if part.strip()] for cell in cells]
        items = Counter(item for parts in lists for item in parts)
        shared = sum(times for times in items.values() if times > 1)
        is_list = (
            len(set(map(len, lists))) > 1
            and len(items) <= min(_MOST_CHOICES, len(cells) + 2)
            and shared >= 0.7 * items.total()
        )
        if is_list or column.separator:
            choices = tuple(item for item, _ in items.most_common())
            return replace(column, role="choices", separator=mark, choices=choices)
    return column


def _with_ratio(column: Column, columns: Sequence[Column], held: dict[str, list[Any]]) -> Column:
    """A column that is one other divided by a count, to within its rounding."""
    if column.role not in ("measure", "rate") or column.distinct < 2:
        return column
    others = [c for c in columns if c.role == "measure" and c is not column][:_MOST_NUMBERS]
    numbers = {c.name: np.array(held[c.name], float) for c in (column, *others)}
    own = numbers[column.name]
    places = next((n for n in range(7) if np.allclose(own, own.round(n), 0, 1e-9, True)), 7)
    is_plain = column.type == "BIGINT" and column.unit != "%"
    for top, bottom in permutations(others, 2):
        with np.errstate(all="ignore"):
            ratio = numbers[top.name] / numbers[bottom.name]
        known = np.isfinite(ratio) & np.isfinite(own)
        if bottom.type != "BIGINT" or bottom.unit or bottom.distinct < 2 or known.sum() < 2:
            continue
        is_share = bool((ratio[known] <= 1).all()) and not top.unit
        for scale in (100,) * is_share + (1,) * (not is_plain and column.unit != "%"):
            if (abs(scale * ratio - own)[known] <= 0.51 * 10.0**-places).all():
                role: Role = "rate" if is_share else "measure"
                return replace(column, role=role, ratio=Ratio(top.name, bottom.name, scale))
    return column


def _with_currency(column: Column, columns: Sequence[Column]) -> Column:
    """Money is in the currency of the column that is most like it in name, or else nearest."""
    currencies = [c for c in columns if c.role == "currency"]
    own = set(words(spaced(column.name)))
    if column.role != "measure" or column.unit or all(c.distinct < 2 for c in currencies):
        return column
    said = {str(value).lower() for currency in currencies for value in currency.values}
    if own & said or is_nearer(column.name, _COUNT, _MONEY, _CLEARLY):
        return column

    def distance(currency: Column) -> tuple[int, float]:
        unshared = own ^ set(words(spaced(currency.name)))
        return len(unshared), abs(currency.position - column.position - 0.1)

    nearest = min(currencies, key=distance)
    return replace(column, currency=nearest.name) if nearest.distinct > 1 else column


def _as_summary(column: Column, table: Table, select: Select) -> Column:
    """In a table of figures by period, and not of records, some figures do not add up."""
    periods = [c for c in table.columns if c.distinct > 1 and (c.role == "date" or is_a_year(c))]
    if column.role != "measure" or table.key or not periods:
        return column
    if sum(c.is_measure for c in table.columns) == 1 and table.rows <= _LONGEST_SUMMARY:
        labels = (c for c in table.columns if c.role == "label" and c.is_grouping)
        if by := next(filter(_names_measures, labels), None):
            return replace(column, measured_by=by.name)
    is_a_flow = any(is_nearer(w, _FLOW, _LEVEL, 2 * _CLEARLY) for w in words(spaced(column.name)))
    is_level = is_nearer(column.name, _LEVEL, _FLOW, _CLEARLY) and not is_a_flow
    return replace(column, is_level=is_level or _is_a_running_total(column, table, select))


def _is_a_running_total(column: Column, table: Table, select: Select) -> bool:
    """From one row to the next, it grows by another column."""
    others = [c for c in table.columns if c.role == "measure" and c != column][:_MOST_NUMBERS]
    if not others or table.rows < 4:
        return False
    steps = ", ".join(
        f"abs({column.sql} - lag({column.sql}) OVER () - {c.sql}) < 1e-6 AS _{n}"
        for n, c in enumerate(others)
    )
    first = f"(SELECT * FROM {table.sql} LIMIT {_SAMPLE})"
    (shares,) = select(f"SELECT avg(COLUMNS(*)::INT) FROM (SELECT {steps} FROM {first})")
    return any(share and share > 0.9 for share in shares)


def is_a_year(column: Column) -> bool:
    return (
        column.type == "BIGINT" and column.role == "id" and 1900 < column.low <= column.high < 2200
    )


def _names_measures(column: Column) -> bool:
    like = [is_nearer(str(value), _MEASURES, _THINGS, 2 * _CLEARLY) for value in column.values]
    return sum(like) >= max(2, len(like) / 2) or is_nearer(
        column.name, _NAMES_A_MEASURE, _THINGS, 0.4
    )


def _with_rows(table: Table, select: Select) -> Table:
    ids = [column for column in table.columns if column.role == "id"]
    key = next((c for c in ids if c.distinct == table.rows), None)
    owners = sorted((c for c in ids if 1 < c.distinct < c.filled), key=lambda c: -c.distinct)
    columns, record = {column.name: column for column in table.columns}, None
    for owner in owners[:_MOST_IDS]:
        for column, is_given_once in _owned(owner, table, select):
            columns[column.name] = replace(column, per=owner.name)
            record = record or (owner if is_given_once and not key else None)
    return replace(
        table,
        columns=tuple(columns.values()),
        key=key.name if key else "",
        record=record.name if record else "",
        noun=_noun(table, key, record),
    )


def _owned(owner: Column, table: Table, select: Select) -> Iterator[tuple[Column, bool]]:
    """The columns with one value for each of the owner's, and whether it is on one row only."""
    others = [c for c in table.columns if c is not owner and 1 < c.distinct <= owner.distinct]
    if not others:
        return
    each = ", ".join(
        f"min({c.sql}) = max({c.sql}) AS same{n}, count({c.sql}) = 1 AS once{n}"
        for n, c in enumerate(others)
    )
    (found,) = select(
        f"SELECT bool_and(COLUMNS(*)) FROM (SELECT {each} FROM {table.sql} "
        f"WHERE {owner.sql} NOTNULL GROUP BY {owner.sql} HAVING count(*) > 1)"
    )
    pairs = zip(others, found[::2], found[1::2], strict=True)
    yield from ((column, bool(is_once)) for column, is_same, is_once in pairs if is_same)


def named_by(column: Column) -> str:
    """What an id's values stand for, in the plural: customers for customerID. Or else nothing."""
    said = words(spaced(column.name))
    if len(said) == 1 and len(said[0]) > 4:
        said = [said[0].removesuffix("id")]
    elif len(said) == 2:
        said = said[:1]
    if len(said) != 1 or len(said[0]) < 4 or said[0] in ("name", "number", "code", "uuid"):
        return ""
    noun = said[0]
    if noun.endswith("s") and not noun.endswith("ss"):
        return ""
    if noun.endswith("y") and noun[-2] not in "aeiou":
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("ss", "x", "ch", "sh")) else f"{noun}s"


def _noun(table: Table, key: Column | None, record: Column | None) -> str:
    """From the id of a row, or else from a name such as invoices.csv."""
    if key and (noun := named_by(key)):
        return noun
    named = plural_in_name(table)
    others = {named_by(column) for column in table.columns if column.role == "id"}
    return named if named and key and not record and named not in others else "rows"


def is_a_summary(table: Table) -> bool:
    """Its rows are groups, as a column such as "Sum of Hours" shows."""
    heads = (words(spaced(c.name)) for c in table.columns if c.is_measure)
    is_summed = any(said[1:2] == ["of"] or said == ["grand", "total"] for said in heads)
    return is_summed and not table.key and not table.repeated_ids


def plural_in_name(table: Table) -> str:
    last = [word for word in words(spaced(PurePath(table.name).stem)) if word.isalpha()][-1:]
    plural = "".join(word for word in last if word.endswith("s") and len(word) > 3)
    return "" if is_a_summary(table) else plural
