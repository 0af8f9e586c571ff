"""A table with a column for each period, turned into one with a row for each."""

from collections.abc import Sequence

from synergy.reading.sheets.cells import Row, is_missing
from synergy.reading.sheets.columns import Origin
from synergy.reading.sheets.header import typed_columns
from synergy.reading.sheets.levels import Name
from synergy.reading.sheets.periods import GRAINS, period, periods
from synergy.reading.sheets.sums import Figures, adds_up
from synergy.reading.sheets.totals import figure_of


def lengthened(
    names: list[Name], rows: list[Row], value: str, origin: Origin
) -> list[tuple[list[Name], list[Row]]]:
    """The long table, and one of any other figures, which would be counted once for each period."""
    parts = [_parted(name) for name in names]
    found = dict(enumerate(periods([when for when, _ in parts])))
    grain = next((g for g in GRAINS if any(p and p.grain == g for p in found.values())), "")
    spans = {index: p.start for index, p in found.items() if p and p.grain == grain}
    places = {(start, parts[index][1]): index for index, start in spans.items()}
    if not rows or len(set(spans.values())) < 2 or len(places) < len(spans):
        return [(names, rows)]
    table, typed = Figures(rows), typed_columns(rows)
    if any(i not in typed and not all(is_missing(r.cells[i]) for r in rows) for i in spans):
        return [(names, rows)]
    rest = [index for index in table.amounts if index not in spans]
    totals = [i for i in rest if _is_total(table, i, [*spans], [measure for _, measure in parts])]
    others = [index for index in rest if index not in totals]
    # A period in a spelling that is not known must not drop out of the sums.
    if any(not found[i] and _is_like_period(names, i, [*spans]) for i in others):
        return [(names, rows)]
    labels = [index for index in table.labels if index not in spans]
    measures = list(dict.fromkeys(measure for _, measure in places))
    starts = list(dict.fromkeys(spans.values()))
    origin.check_size(len(rows) * len(starts) * (len(labels) + 1 + len(measures)))
    long = [
        Row(
            row.number,
            [*key, start, *row.only(places.get((start, m), len(names)) for m in measures).cells],
        )
        for row in rows
        for key in [row.only(labels).cells]
        for start in starts
    ]
    origin.note(f'the columns of {len(starts)} periods are read as rows, under "{grain}".')
    if totals:
        listed = ", ".join(f'"{" ".join(names[index])}"' for index in totals)
        origin.note(f"a column that is the sum of others is left out ({listed}).")
    columns = [*(names[index] for index in labels), (grain,), *((m or value,) for m in measures)]
    kept = sorted([*labels, *others])
    beside = [([names[i] for i in kept], [row.only(kept) for row in rows])] if others else []
    return [(columns, long), *beside]


def _parted(name: Name) -> tuple[str, str]:
    """What may be a period in a column's name, and the measure."""
    for size in (2, 1):
        for first in range(len(name) - size + 1):
            when = " ".join(name[first : first + size])
            if period(when):
                return when, " ".join(name[:first] + name[first + size :])
    return "".join(name[:1]), " ".join(name[1:])


def _is_total(table: Figures, column: int, spans: Sequence[int], measures: Sequence[str]) -> bool:
    """Whether in every row it sums all the periods, those just before it, or one measure's."""
    before = [index for index in spans if index < column]
    groups = [spans, *(before[first:] for first in range(len(before) - 1))]
    groups += [[i for i in spans if measures[i] == measure] for measure in {*measures}]
    rows = [at for at, row in enumerate(table.rows) if figure_of(row.cells[column])]
    return any(
        all(adds_up(table.value(at, column), [table.value(at, i) for i in group]) for at in rows)
        for group in groups
    )


def _is_like_period(names: Sequence[Name], column: int, spans: Sequence[int]) -> bool:
    name, first = " ".join(names[column]), " ".join(names[spans[0]])
    dated = any(map(str.isdigit, name)) or not any(map(str.isdigit, first))
    return dated or spans[0] < column < spans[-1]
