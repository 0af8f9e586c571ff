"""The tables on one sheet, side by side or one below another, and what each is called."""

import re
from collections.abc import Iterator, Sequence

from synergy.reading.sheets.cells import Row, is_label, shown
from synergy.reading.sheets.header import SAMPLE, at, table_start, typed_columns
from synergy.reading.sheets.levels import is_machine

FOOTNOTE = re.compile(
    r"(?:sources?|notes?|quelle|remarks?) ?(?::|$)"
    r"|(?:generated|exported|printed|downloaded|prepared"
    r"|last updated)(?: on| by| at| from|:| \d)|end of (?:report|file|data)|page \d|\(?\d+ (?:rows"
    r"|records)|[*†©]|# |copyright\b",
    re.IGNORECASE,
)


def tables_in(rows: Sequence[Row]) -> list[Sequence[Row]]:
    return [part for side in _side_by_side(rows) for part in _stacked(side)]


def captions(parts: Sequence[Sequence[Row]]) -> list[str]:
    """For each, the nearest line above it that no other has, or "" if there is none."""
    above = [
        [row.text().strip("#-=: ") for row in part[: table_start(part)] if _is_caption(row)]
        for part in parts
    ]
    every = [line for lines in above for line in set(lines)]
    own = [[line for line in lines if line and every.count(line) == 1] for lines in above]
    # Alone, the line above the first table may be the title of them all.
    return [lines[-1][:80] if lines and any(own[1:]) else "" for lines in own]


def _side_by_side(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """An empty column parts two tables if each has its own labels and they differ in extent."""
    used = used_columns(rows)
    for position in range(2, len(used) - 1):
        cut = used[position]
        if cut - used[position - 1] == 1:
            continue
        left = [row._replace(cells=row.cells[:cut]) for row in rows if any(row.cells[:cut])]
        right = [row._replace(cells=row.cells[cut:]) for row in rows if any(row.cells[cut:])]
        lines = [[row.number for row in side if len(row.filled()) > 1] for side in (left, right)]
        typed = typed_columns(right[1:])
        if all(lines) and typed and 0 not in typed and lines[0] != lines[1]:
            return [left, *_side_by_side(right)]
    return [rows]


def used_columns(rows: Sequence[Row]) -> list[int]:
    used: set[int] = set()
    for row in rows:
        if len(used) < len(row.cells) or max(used) >= len(used):
            used.update(index for index, cell in enumerate(row.cells) if cell)
    return sorted(used)


def _stacked(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """A new header parts two tables, after an empty row or under a caption of its own."""
    begin, start = 0, table_start(rows)
    for position in range(1, len(rows) - 1):
        row, apart = rows[position], not rows[position].touches(rows[position - 1])
        if position <= start or not (apart or _is_caption(row)):
            continue
        ahead = range(position, min(position + (30 if _is_comment(row) else 4), len(rows)))
        head = next((i for i in ahead if not _is_caption(rows[i])), None)
        if head is None or is_machine(rows[head]):
            continue
        titles = {above.text() for above in rows[begin:start]}
        if _is_comment(row):
            new = apart and _is_comment(rows[begin]) and all(map(is_label, rows[head].filled()))
        elif FOOTNOTE.match(row.text()) or position < start + 2 or head + 1 == len(rows):
            new = False
        elif is_same(rows[head], rows[start]):
            fresh = [r.text() for r in rows[position:head] if r.text() not in titles]
            new = (apart or bool(titles)) and any(not FOOTNOTE.match(text) for text in fresh)
        else:
            body = rows[start + 1 : min(position, start + SAMPLE)]
            new = apart and _starts_table(
                rows[head], rows[head + 1], rows[start], body, head > position
            )
        if new:
            yield rows[begin:position]
            begin, start = position, head
    yield rows[begin:]


def _is_comment(row: Row) -> bool:
    first = row.cells[0]
    return isinstance(first, str) and (first[:2] in ("# ", "#-") or first == "#" == row.text())


def _is_caption(row: Row) -> bool:
    return len(row.cells) - row.cells.count("") == 1 or _is_comment(row)


def _starts_table(row: Row, first: Row, header: Row, body: Sequence[Row], titled: bool) -> bool:
    if not first.touches(row) or len(first.filled()) < 2:
        return False
    if len(row.filled()) < len(first.filled()) - 1:
        return False
    labels = all(map(is_label, row.filled()))
    if not labels and (len(row.filled()) < 3 or not _is_run_of_years(row)):
        return False
    typed, own = typed_columns(body), typed_columns([first])
    if titled and not (typed or own) and len(row.filled()) != len(header.filled()):
        return True
    over = sum(bool(at(row, index)) for index in typed)
    if not over and not any(at(row, index) for index in own - typed):
        return False
    return over > 1 or titled or own != typed or row.filled()[0] == header.filled()[0]


def _is_run_of_years(row: Row) -> bool:
    years = [shown(cell) for cell in row.filled()[1:]]
    if not re.fullmatch(r"(?:19|20)\d\d", years[0]):
        return False
    return years == [str(int(years[0]) + step) for step in range(len(years))]


def is_same(row: Row, header: Row) -> bool:
    if shown(at(row, 0)).casefold() != shown(at(header, 0)).casefold():
        return False
    return row.text().casefold() == header.text().casefold()
