"""Finding the row that names the columns, and what stands above it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from synergy.reading.sheets.cells import (
    Moment,
    Raw,
    Row,
    is_label,
    is_missing,
    is_value,
    meaning,
    shown,
)
from synergy.text.numbers import CURRENCY, CellNumber

SAMPLE = 200
_LEAD = 30
_UNIT = re.compile(
    rf"[(\[]?(?:in )?(?:[km]?(?:{CURRENCY})[km]?|%|[mck]?[gml]|kWh|°[CF]|h|min|s|pcs|units|days"
    r"|years)[)\]]?"
)


def typed_columns(rows: Sequence[Row]) -> set[int]:
    """The columns that hold mostly numbers, dates or identifiers."""
    votes: Counter[int] = Counter()
    for row in rows[:SAMPLE]:
        for index, cell in enumerate(row.cells):
            if not is_missing(cell):
                votes[index] += 1 if is_value(cell) else -1
    return {index for index, vote in votes.items() if vote >= 0}


def at(row: Row, index: int) -> Raw:
    return row.cells[index] if index < len(row.cells) else ""


def is_narrow(rows: Sequence[Row]) -> bool:
    """Whether the rows are a single column."""
    sample = rows[:SAMPLE]
    wide = next((i for i, row in enumerate(sample) if len(row.filled()) > 1), None)
    if wide is None:
        return True
    # Among lines with no delimiter, one that has a comma is a broken row and not a header.
    plain = [len(row.cells) == 1 for row in sample[wide + 1 :]]
    return len(sample[0].cells) == 1 and all(plain[:1]) and 2 * sum(plain) >= len(plain)


def table_start(rows: Sequence[Row]) -> int:
    """The position of the header, or of the first row of data where there is none."""
    lead = rows[:_LEAD]
    if is_narrow(rows):
        first = next((i for i, row in enumerate(lead) if not is_label(row.filled()[0])), 0)
        if first and all(not is_label(row.filled()[0]) for row in lead[first:]) and first <= 3:
            return first - 1
        gaps = [not b.touches(a) for a, b in pairwise(lead[:3])]
        return int(gaps == [True, False] and " " in lead[0].text())
    start = next((i for i, row in enumerate(rows) if not _is_preamble(row, rows[i + 1 : i + 3])), 0)
    for position in range(start + 1, min(start + _LEAD, len(rows) - 1)):
        row, above = rows[position], rows[start:position]
        if len(row.filled()) <= max(len(other.filled()) for other in above):
            continue
        below = rows[position + 1 : position + SAMPLE]
        typed = typed_columns(below)
        heads = [at(row, index) for index in typed if at(row, index)]
        if heads:
            # Under a header with a blank name, one word among numbers is a stray, not a header.
            reaches = at(above[-1], max(typed)) and len(above[-1].filled()) > 1
            named = all(map(is_label, heads)) and (len(heads) > 1 or not reaches)
            named = named or (len(heads) > 1 and _are_periods(row, below, typed))
        else:
            apart = not row.touches(above[-1]) and below[0].touches(row)
            short = len(above) == 1 and not any(above[0].cells[len(row.filled()) - 1 :])
            full = len(row.filled()) >= max(len(other.filled()) for other in below)
            even = len(row.cells) <= len(below[0].cells)
            named = not typed and full and even and (apart or (short and _is_sentence(above[0])))
        if named:
            start = position
    return start


def _is_sentence(row: Row) -> bool:
    return len(shown(row.filled()[0]).split()) > 2


def _is_preamble(row: Row, following: Sequence[Row]) -> bool:
    filled = row.filled()
    if len(filled) == 1:
        # Two columns of which the first has no name, as pandas saves a series.
        return not (
            following
            and not row.cells[0]
            and len(following[0].filled()) == 2
            and is_value(at(following[0], row.cells.index(filled[0])))
        )
    first = shown(filled[0])
    heads = bool(following) and all(map(is_label, following[0].filled()))
    comment = first.startswith("# ") and heads and _is_remark(row, following)
    return comment or (first.endswith(":") and len(filled) == 2 and shown(filled[1])[-1] != ":")


def _is_remark(row: Row, following: Sequence[Row]) -> bool:
    """A header may start with "#" too. Then it fits the next row, and that row is data."""
    return len(row.filled()) != len(following[0].filled()) or bool(typed_columns(following[1:]))


def units_under(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row only gives units, such as "kg" and "€", for the figures below."""
    typed = typed_columns(below)
    given = {index: shown(cell) for index, cell in enumerate(row.cells) if not is_missing(cell)}
    if not given or not set(given) <= typed or any(map(is_value, given.values())):
        return False
    known = any(_UNIT.fullmatch(text) for text in given.values())
    return known and all(len(text) <= 12 for text in given.values())


def is_header(row: Row, below: Sequence[Row]) -> bool:
    typed = typed_columns(below)
    heads = [at(row, index) for index in typed if not is_missing(at(row, index))]
    if heads:
        return any(map(is_label, heads)) or _are_periods(row, below, typed)
    # Among words, only a name that comes again as a value shows that the row is data.
    others = [other for other in below[:SAMPLE] if other.cells != row.cells]
    again = sum(any(at(o, i) == cell for o in others) for i, cell in enumerate(row.cells) if cell)
    return 2 * again < len(row.filled()) or again == 0


def _are_periods(row: Row, below: Sequence[Row], typed: set[int]) -> bool:
    """Whether its figures are years, dates or 0, 1, 2 over columns of something else."""
    columns = [index for index in sorted(typed) if is_value(at(row, index))]
    heads = [meaning(at(row, index)) for index in columns]
    under = [meaning(at(other, i)) for other in below[:_LEAD] for i in columns if at(other, i)]
    if not heads:
        return False
    if all(isinstance(head, Moment) for head in heads):
        return not any(isinstance(value, Moment) for value in under)
    numbers = [head.point or 0 for head in heads if isinstance(head, CellNumber) and not head.unit]
    if len(numbers) < len(heads):
        return False
    if not row.cells[0] and numbers == list(range(len(row.cells) - 1)):
        return True
    steps = [b - a for a, b in pairwise(numbers)]
    ordered = all(0 < step <= 10 for step in steps) or all(-10 <= step < 0 for step in steps)
    years = all(isinstance(value, CellNumber) and _is_year(value.point or 0) for value in under)
    return ordered and all(map(_is_year, numbers)) and not years


def _is_year(number: float) -> bool:
    return 1900 <= number <= 2100 and number == int(number)
