"""Each measure's level over the whole table, and what is wrong with the table."""

from collections.abc import Iterator, Sequence

import numpy as np

from synergy.analysis import wording as say
from synergy.analysis.checks import quality
from synergy.analysis.kit.frame import Frame
from synergy.analysis.kit.goal import accrues
from synergy.analysis.kit.measures import Measure, dates_of, running_totals
from synergy.analysis.robustness import outlier_bounds
from synergy.records.findings import Finding
from synergy.tables.database import Database
from synergy.tables.schema import Table, listed, literal


def overall(frame: Frame, m: Measure) -> Iterator[Finding]:
    sample, table = frame.sample(m), frame.table
    if not (level := frame.group("", m, sample, sample.times > 0)):
        return
    ends = " to ".join(say.level(end, m.unit) for end in level.interval or ())
    what = m.label
    if m.name == m.label and m.bottom == "1":
        what = f"the {'rate' if m.is_share else 'mean'} of {m.label}"
    gist = f"Over {say.counted(level.n, frame.noun)}, {what} is {say.level(level.value, m.unit)}"
    yield Finding(
        kind="segment",
        text=gist + f" (95% interval {ends})" * bool(ends) + ".",
        gist=gist,
        measure=m.name,
        label=m.label,
        value=level.value,
        interval=level.interval,
        n=level.n,
        noun=frame.noun,
        unit=m.unit,
        query=f"SELECT {m.level(frame.weight)} FROM {table.sql}",
    )
    values = frame.values(m)
    values = values[np.isfinite(values)]
    if m.span and (early := int((values < 0).sum())):
        text = (
            f"In {say.counted(early, 'rows')}, {m.span[1].name} is before {m.span[0].name}. They "
            "count as negative days."
        )
        query = f"SELECT count(*) FROM {table.sql} WHERE {m.top} < 0"
        yield quality("order", text, query, level.n, measure=m.name, value=early)
    if not m.is_share and (bounds := outlier_bounds(values)):
        low, high = bounds
        extreme = values[(values < low) | (values > high)]
        worst = float(extreme[np.abs(extreme - low).argmax()])
        yield quality(
            "outliers",
            f"{m.name} has {say.counted(len(extreme), 'outliers')}, as far out as "
            f"{say.level(worst, m.unit)}. The rest run from {say.level(low, m.unit)} to "
            f"{say.level(high, m.unit)}.",
            f"SELECT * FROM {table.sql} "
            f"WHERE {m.each} NOT BETWEEN {literal(low)} AND {literal(high)}",
            level.n,
            measure=m.name,
            value=worst,
        )


def too_young(frame: Frame, asked: Sequence[Measure]) -> Iterator[Finding]:
    """Why what is asked about has no trend."""
    table = frame.table
    for when in dates_of(table)[:1]:
        for m in [m for m in asked if accrues(m, when.name)][:1]:
            text = (
                f"The table cannot show a gradual change in {m.label}: the later {when.name} is, "
                "the less time there has been for it. That needs the dates on which it happened."
            )
            query = f"SELECT min({when.sql}), max({when.sql}) FROM {table.sql}"
            yield quality("accrual", text, query, table.rows, measure=m.name)


def flaws(table: Table, db: Database) -> Iterator[Finding]:
    gappy = [column for column in table.columns if column.filled < table.rows]
    counts = ", ".join(f"count(*) - count({column.sql})" for column in gappy or table.columns)
    said = listed(f"{c.name} in {say.counted(table.rows - c.filled, 'rows')}" for c in gappy[:8])
    yield quality(
        "blanks",
        f"Blank cells are left out: {said}." if gappy else f"No cell of {table.locator} is blank.",
        f"SELECT {counts} FROM {table.sql}",
        table.rows,
        value=sum(table.rows - column.filled for column in gappy),
        severity="warning" if gappy else "ok",
    )
    for c in running_totals(table, db):
        text = f"{c.name} is left out, as a running total grows whatever happens."
        yield quality("running", text, f"SELECT {c.sql} FROM {table.sql}", table.rows)
    query = f"SELECT {table.rows} - count(*) FROM (SELECT DISTINCT * FROM {table.sql})"
    if any(column.is_name for column in table.columns) and (copies := db.rows(query)[0][0]):
        text = f"Duplicates are counted: {say.counted(copies, 'rows')} equal to another."
        yield quality("duplicates", text, query, table.rows, value=copies)
