"""What can be measured in a table, and the ways to split its rows into groups."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations

from synergy.analysis import wording as say
from synergy.analysis.metrics import Metric, of_column, read_metric
from synergy.models.embedder import is_nearer, nearest
from synergy.records.findings import SHARE
from synergy.tables.database import Database
from synergy.tables.schema import MOST_GROUPS, Column, Table, literal, squeezed
from synergy.text.words import spaced

MOST_VALUES = 60
_MOST_DATES = 5
_MOST_CURRENCIES = 3
_IN_ORDER = 0.8
_BANDS = 4
_DATES = ("last updated or modified", "created or started on", "closed or ended on", "date")
_ENDINGS = ("cancelled or churned on", "subscription end date", "date of leaving")
_OTHER_DATES = ("resolved or closed on", "processed, paid or shipped on", "activated on")
_RUNNING = ("cumulative", "running total", "year to date, YTD", "total to date")
_OF_A_PERIOD = ("total", "daily or monthly amount", "balance", "time or duration", "score")


@dataclass(frozen=True)
class Measure:
    """Over some rows, it is the sum of `top` over the sum of `bottom`. Both are SQL."""

    name: str
    label: str
    columns: tuple[str, ...]
    top: str
    unit: str = ""
    bottom: str = "1"
    is_median: bool = False
    is_total: bool = False
    """Over time it is added up. Groups are still compared by their means."""
    is_value: bool = False
    """It is the share of one of a label's values."""
    span: tuple[Column, Column] | None = None
    """The two dates that it rests on."""
    lag: int = 0
    """The days that it may take to come about, so that the latest rows cannot show it yet."""
    skips_first: bool = False
    """Its first period is not like the later ones."""
    value: str = ""
    """The label's value that it is the share of, or that says what its numbers are."""
    is_level: bool = False
    """It may not be added up across dates."""

    @property
    def subject(self) -> str:
        return self.value or self.columns[0]

    @property
    def is_share(self) -> bool:
        return self.unit == SHARE and self.bottom == "1"

    @property
    def each(self) -> str:
        """The SQL for its value in one row."""
        return self.top if self.bottom == "1" else f"{self.top} / nullif({self.bottom}, 0)"

    def level(self, weight: Column | None) -> str:
        if self.is_median:
            return f"median({self.top})"
        if self.bottom != "1":
            known = f"FILTER ({self.top} + {self.bottom} IS NOT NULL)"
            return f"sum({self.top}) {known} / sum({self.bottom}) {known}"
        return f"weighted_avg({self.top}, {weight.sql})" if weight else f"avg({self.top})"


COUNT = Measure("count", "the number of rows", (), "1")


@dataclass(frozen=True)
class Split:
    name: str
    columns: tuple[str, ...]
    groups: tuple[str, ...]
    wheres: tuple[str, ...]
    """Each group in words."""
    tests: tuple[str, ...]
    """Each group in SQL."""
    number: Measure | None = None
    """What it cuts into bands."""
    yes: int | None = None
    """Of two groups, the one to name."""

    @property
    def is_time(self) -> bool:
        """It is only held fixed. A trend says the rest."""
        return not self.columns

    @property
    def place(self) -> str:
        cases = " ".join(f"WHEN {test} THEN {n}" for n, test in enumerate(self.tests))
        return f"(CASE {cases} ELSE -1 END)::TINYINT"


def read_measure(typed: str, table: Table, db: Database) -> list[Measure]:
    """A metric, `count`, or a name that a finding gave, such as "days from A to B"."""
    known = [] if table.find(typed) else [COUNT, *measures_of(table, db)]
    named = [m for m in known if squeezed(m.name) == squeezed(typed)]
    return named[:1] or of_metric(read_metric(typed, table), table)


def of_metric(metric: Metric, table: Table) -> list[Measure]:
    """A column of several currencies, or of several measures, is one measure for each."""
    c, names = metric.column, tuple(column.name for column in metric.columns)
    is_total = metric.statistic == "sum"
    metric = replace(metric, statistic="") if is_total else metric
    found = Measure(metric.name, metric.label, names, metric.sql, metric.unit)
    found = replace(found, is_median=metric.statistic == "median", is_total=is_total)
    found = replace(found, is_level=c.is_level)
    if metric.per:
        found = replace(found, bottom=metric.per.sql)
    elif c.ratio and not found.is_median:
        top, bottom = (table.column(name) for name in c.ratio[:2])
        scaled = f"{c.ratio.scale} * " * (c.ratio.scale != 1) + top.sql
        found = replace(found, top=scaled, bottom=bottom.sql, columns=(c.name, *c.ratio[:2]))
        c = top
    each = [found]
    if c.measured_by and (kind := table.find(c.measured_by)):
        each = [
            _where(replace(found, value=str(v)), kind, v, lambda s, v: s.replace(c.name, v))
            for v in kind.values
        ]
    if c.currency and (currency := table.find(c.currency)):
        codes = currency.values[:_MOST_CURRENCIES]
        each = [_where(m, currency, code, "{} in {}".format) for m in each for code in codes]
    return each


def _where(m: Measure, column: Column, value: object, say: Callable[[str, str], str]) -> Measure:
    name, label = say(m.name, str(value)), say(m.label, str(value))
    top = f"if({column.has(value)}, {m.top}, NULL)"
    return replace(m, name=name, label=label, top=top, columns=(*m.columns, column.name))


def running_totals(table: Table, db: Database) -> Iterator[Column]:
    """By their names, or as levels that have grown by just the sum of another column."""
    numbers = [c for c in table.columns if c.role == "measure"]
    for c in numbers if dates_of(table) and not table.key else ():
        sums = (
            f"(min({o.sql}) >= 0 AND sum({o.sql}) - max({c.sql}) + min({c.sql}) "
            f"BETWEEN -1e-6 AND max({o.sql}) + 1e-6)"
            for o in numbers
            if o != c
        )
        query = f"SELECT {' OR '.join(['count(*) < 0', *sums])} FROM {table.sql}"
        if is_nearer(c.name, _RUNNING, _OF_A_PERIOD, 0.1) or (c.is_level and db.rows(query)[0][0]):
            yield c


def is_an_ending(name: str) -> bool:
    """The date says when someone left, and not when something was done."""
    return is_nearer(name, _ENDINGS, _OTHER_DATES)


def measures_of(table: Table, db: Database) -> list[Measure]:
    """Numbers and flags, the time between two dates, and the share of each value of a label."""
    own = [c for c in table.columns if (c.is_measure and not c.doubt) or c.namesake is not None]
    running = list(running_totals(table, db))
    found = [m for c in own if c not in running for m in of_metric(of_column(c), table)]
    for start, end in spans(table, db):
        name = f"days from {start.name} to {end.name}"
        days = f"(epoch({end.sql}) - epoch({start.sql})) / 86400"
        found.append(Measure(name, name, (start.name, end.name), days, span=(start, end)))
        if end.filled < 0.98 * start.filled:
            name, has = f"has {end.name}", f"({end.sql} IS NOT NULL)::INT"
            said = "who left" if is_an_ending(end.name) else f"with {end.name} filled in"
            label = f"the share {said}"
            found.append(Measure(name, label, (end.name,), has, SHARE, span=(start, end)))
    kinds = {c.measured_by for c in own}
    for c in (c for c in table.columns if c not in own and c.name not in kinds):
        is_label = c.role == "label" and c.is_grouping
        values = c.values[::-1][: 1 if c.distinct == 2 else None] if is_label else ()
        for value in c.choices[:MOST_GROUPS] or values:
            name, label = f"{c.name}={value}", f"the share with {c.name} = {value}"
            has = f"if({c.sql} IS NULL, NULL, {c.has(value)})" if c.choices else c.has(value)
            share = Measure(name, label, (c.name,), f"({has})::INT", SHARE)
            found.append(replace(share, is_value=True, value=str(value)))
    return found


def dates_of(table: Table) -> list[Column]:
    """The earliest first, without a note of when the row was last touched if two others remain."""
    dates = [c for c in table.columns if c.role == "date" and c.distinct > 1]
    own = [c for c in dates if nearest(spaced(c.name), _DATES)[0] != _DATES[0]] if dates[2:] else []
    return sorted(own if own[1:] else dates, key=lambda column: str(column.low))[:_MOST_DATES]


def spans(table: Table, db: Database) -> list[tuple[Column, Column]]:
    """The pairs of dates of which one follows the other, after a time that varies."""
    found = []
    for start, end in permutations(dates_of(table), 2):
        ((ordered, later, lengths, follows),) = db.rows(
            "SELECT avg((b >= a)::INT), avg((b > a)::INT), count(DISTINCT b - a), corr(a, b) * "
            f"sqrt(count(b - a)) FROM (SELECT epoch({start.sql}) AS a, epoch({end.sql}) AS b "
            f"FROM {table.sql})"
        )
        if lengths > 2 and ordered >= _IN_ORDER and later > 0.3 and 3 < (follows or 0) < math.inf:
            found.append((start, end))
    return found


def splits_of(table: Table, measures: Sequence[Measure], db: Database) -> list[Split]:
    found = [split for column in table.columns for split in _by_values(column)]
    numbers = [m for m in measures if not m.is_share and not m.is_median]
    for when in dates_of(table)[:1]:
        numbers.append(Measure(when.name, when.name, (), f"epoch({when.sql}) / 86400"))
    return found + list(filter(None, (_bands(m, table, db) for m in numbers)))


def _by_values(c: Column) -> Iterator[Split]:
    for item in c.choices[:MOST_GROUPS]:
        wheres = (f"{c.name} includes {item}", f"{c.name} does not include {item}")
        tests = (c.has(item), f"({c.sql} IS NOT NULL AND NOT {c.has(item)})")
        yield Split(c.name, (c.name,), (item, f"not {item}"), wheres, tests, yes=0)
    is_label = c.role in ("label", "flag", "id", "currency") and not c.doubt
    if is_label and 2 <= len(c.values) <= c.filled / 2:
        values = sorted(c.values)
        said = [("yes" if v == c.yes else "no") if c.is_flag else v for v in values]
        yes = values.index(c.yes) if c.is_flag and c.yes in values else None
        groups, wheres_ = tuple(map(str, values)), tuple(f"{c.name} is {v}" for v in said)
        yield Split(c.name, (c.name,), groups, wheres_, tuple(map(c.has, values)), yes=yes)


def _bands(m: Measure, table: Table, db: Database) -> Split | None:
    """Quarters, with round edges."""
    shares = [n / _BANDS for n in range(1, _BANDS)]
    ((quarters, low, high, is_whole),) = db.rows(
        f"SELECT quantile_disc(x, {shares}), min(x), max(x), bool_and(x = round(x)) "
        f"FROM (SELECT ({m.each})::DOUBLE AS x FROM {table.sql})"
    )
    if low is None or low == high or not math.isfinite(high - low):
        return None
    spread = (quarters[-1] - quarters[0]) or (high - low)
    decimals = 1 - math.floor(math.log10(spread))
    edges = sorted({round(q, min(decimals, 0) if is_whole else decimals) for q in quarters})
    edges = [edge for edge in edges if low <= edge < high]
    edges = edges or [high - 1 if is_whole and quarters[0] == high else low]

    def said(value: float) -> str:
        return say.with_unit(f"{value:,.10g}", m.unit)

    def between(a: float, b: float) -> str:
        if not is_whole:
            return f"over {said(a)}, up to {said(b)}"
        return said(b) if a + 1 == b else f"{said(a + 1)} to {said(b)}"

    first = said(low) if edges[0] == low else f"{said(edges[0])} or less"
    last = said(high) if is_whole and edges[-1] + 1 == high else f"over {said(edges[-1])}"
    groups = (first, *(between(a, b) for a, b in pairwise(edges)), last)
    tests = (
        f"{m.each} <= {literal(edges[0])}",
        *(f"({m.each} > {literal(a)} AND {m.each} <= {literal(b)})" for a, b in pairwise(edges)),
        f"{m.each} > {literal(edges[-1])}",
    )
    return Split(m.name, m.columns, groups, tuple(f"{m.label} is {g}" for g in groups), tests, m)
