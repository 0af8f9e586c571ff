"""A grid of cells as people lay it out, parted into tables and the text around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from synergy.errors import InputError
from synergy.reading.content import Document, Section, Sheet
from synergy.reading.sheets.cells import Row, is_label, is_value, shown
from synergy.reading.sheets.columns import Origin, make_sheet
from synergy.reading.sheets.header import (
    SAMPLE,
    at,
    grouped,
    is_header,
    is_narrow,
    table_start,
    typed_columns,
    units_under,
)
from synergy.reading.sheets.totals import split_totals

_FOOTNOTE = re.compile(
    r"(?:sources?|notes?|quelle|remarks?) ?(?::|$)"
    r"|(?:generated|exported|printed|downloaded|prepared"
    r"|last updated)(?: on| by| at| from|:| \d)|end of (?:report|file|data)|page \d|\(?\d+ (?:rows"
    r"|records)|[*†©]|# |copyright\b",
    re.IGNORECASE,
)


def read_grid(rows: Sequence[Row], origin: Origin) -> Document:
    rows = [row for row in rows if any(row.cells)]
    sheets: list[Sheet] = []
    text: list[str] = []
    if _is_prose(rows):
        text = [row.text() for row in rows]
    else:
        parts = [part for side in _side_by_side(rows) for part in _stacked(side)]
        for number, part in enumerate(parts, 1):
            name = origin.name if number == 1 else f"{origin.name} table {number}".strip()
            sheet, around = _table(part, replace(origin, name=name))
            sheets.append(sheet)
            text += around
        if len(parts) > 1:
            origin.note(f"{len(parts)} tables were found and are read separately.")
    headings = (origin.name,) if origin.name else ()
    sections = (Section(tuple(text), headings),) if text else ()
    return Document(sections, tuple(sheets), tuple(origin.notes))


def _is_prose(rows: Sequence[Row]) -> bool:
    if any(len(row.filled()) > 1 for row in rows):
        return False
    if len(rows) <= table_start(rows) + 1:
        return True
    lines = [row.text() for row in rows]
    wordy = sum(len(line.split()) > 5 or bool(_FOOTNOTE.match(line)) for line in lines)
    return 2 * wordy >= len(lines)


def _side_by_side(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """An empty column parts two tables if each has its own labels and they differ in extent."""
    used = _used(rows)
    for position in range(2, len(used) - 1):
        cut = used[position]
        if cut - used[position - 1] == 1:
            continue
        left = [Row(n, cells[:cut], height) for n, cells, height in rows if any(cells[:cut])]
        right = [Row(n, cells[cut:], height) for n, cells, height in rows if any(cells[cut:])]
        lines = [[row.number for row in side if len(row.filled()) > 1] for side in (left, right)]
        typed = typed_columns(right[1:])
        if all(lines) and typed and 0 not in typed and lines[0] != lines[1]:
            return [left, *_side_by_side(right)]
    return [rows]


def _used(rows: Sequence[Row]) -> list[int]:
    used: set[int] = set()
    for row in rows:
        if len(used) < len(row.cells) or max(used) >= len(used):
            used.update(index for index, cell in enumerate(row.cells) if cell)
    return sorted(used)


def _stacked(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """An empty row parts two tables if a different header follows it."""
    begin, start = 0, table_start(rows)
    for position in range(1, len(rows) - 1):
        if position < start + 2 or rows[position].touches(rows[position - 1]):
            continue
        ahead = range(position, min(position + 4, len(rows) - 1))
        head = next((i for i in ahead if len(rows[i].filled()) > 1), None)
        if head is None or _FOOTNOTE.match(rows[position].text()):
            continue
        body = rows[start + 1 : min(position, start + SAMPLE)]
        if _starts_table(rows[head], rows[head + 1], rows[start], body, head > position):
            yield rows[begin:position]
            begin, start = position, head
    yield rows[begin:]


def _starts_table(row: Row, first: Row, header: Row, body: Sequence[Row], titled: bool) -> bool:
    if _same(row, header) or not first.touches(row) or len(first.filled()) < 2:
        return False
    if len(row.filled()) < len(first.filled()) - 1:
        return False
    labels = all(map(is_label, row.filled()))
    if not labels and (len(row.filled()) < 3 or not _is_run_of_years(row)):
        return False
    typed, own = typed_columns(body), typed_columns([first])
    over = sum(bool(at(row, index)) for index in typed)
    if not over and not any(at(row, index) for index in own - typed):
        return False
    return over > 1 or titled or own != typed or row.filled()[0] == header.filled()[0]


def _is_run_of_years(row: Row) -> bool:
    years = [shown(cell) for cell in row.filled()[1:]]
    if not re.fullmatch(r"(?:19|20)\d\d", years[0]):
        return False
    return years == [str(int(years[0]) + step) for step in range(len(years))]


def _same(row: Row, header: Row) -> bool:
    if shown(at(row, 0)).casefold() != shown(at(header, 0)).casefold():
        return False
    return row.text().casefold() == header.text().casefold()


def _table(rows: Sequence[Row], origin: Origin) -> tuple[Sheet, list[str]]:
    """The table, and the lines that were left out of it."""
    start = table_start(rows)
    above, header, body = list(rows[:start]), rows[start], list(rows[start + 1 :])
    footer = _footer(header, body)
    body = body[: len(body) - len(footer)]
    names = [shown(cell) for cell in header.cells]
    if not is_header(header, body):
        origin.note(f"no header was found, so {origin.at([header])} is read as data.")
        names, body = [], [header, *body]
    else:
        if body and any(map(is_value, header.filled())) and not _has_two_values(header):
            origin.note(f"{origin.at([header])} is read as the header. Add one if it is data.")
        titles = {row.text() for row in above}  # Printed reports repeat these on every page.
        body = [r for r in body if not (_same(r, header) or (titles and r.text() in titles))]
        if above and (both := grouped(above[-1], header)):
            names = both
            above.pop()
        if body and units_under(body[0], body[1:]):
            units = [shown(cell).strip("()[]") if is_label(cell) else "" for cell in body[0].cells]
            names = [f"{n} ({u})" if u else n for n, u in zip_longest(names, units, fillvalue="")]
            body = body[1:]
    if origin.delimiter:
        _check_widths(header, body, origin)
    used = sorted({*_used(body), *(index for index, name in enumerate(names) if name)})
    origin.check_size(len(used) * len(body))
    whole = len(used) == used[-1] + 1
    body = [
        row
        if whole and len(row.cells) == len(used)
        else Row(row.number, [at(row, index) for index in used])
        for row in body
    ]
    names = [names[index] if index < len(names) else "" for index in used]
    body, totals = split_totals(body, typed_columns(body), origin)
    if footer:
        origin.note(f"the text below the table is left out of it ({origin.at(footer)}).")
    around = [
        "; ".join(
            f"{name}: {shown(cell)}" if name else shown(cell)
            for name, cell in zip(names, row.cells, strict=True)
            if cell
        )
        for row in totals
    ]
    title = " ".join(row.text() for row in above)
    return make_sheet(names, body, origin, title), around + [row.text() for row in footer]


def _has_two_values(header: Row) -> bool:
    """Several years or dates in order make a sure header. One may be a coincidence."""
    return sum(map(is_value, header.cells)) > 1 and not any(map(is_label, header.cells[1:]))


def _footer(header: Row, body: list[Row]) -> list[Row]:
    """The notes at the end. A last row that only lacks its figures is still data."""
    typed, narrow = typed_columns(body), is_narrow([header, *body[:SAMPLE]])
    width = len(header.filled())
    end = len(body)
    for position in range(len(body) - 1, 0, -1):
        row = body[position]
        filled = row.filled()
        first, column = shown(filled[0]), row.cells.index(filled[0])
        figures = any(is_value(at(row, index)) for index in typed - {column})
        marked = bool(_FOOTNOTE.match(first)) or (first.endswith(":") and not figures)
        marked = marked and not _FOOTNOTE.match(shown(at(body[0], column)))
        apart = not row.touches(body[position - 1])
        if len(filled) > 1 or narrow:
            if not marked or (len(filled) >= width and (figures or not (typed or apart))):
                break
            end = position
        elif is_value(filled[0]):
            break
        else:
            usual = max(len(shown(at(r, column)).split()) for r in body[: min(position, 20)])
            wordy = len(first.split()) > usual + 2
            if marked or wordy or column in typed or (apart and (" " in first or usual == 0)):
                end = position
    return body[end:]


def _check_widths(header: Row, body: Sequence[Row], origin: Origin) -> None:
    """In text, one delimiter too many or too few moves every later cell of its row."""
    width = len(header.cells)
    named = max(index for index, cell in enumerate(header.cells) if cell) + 1
    longer = [row for row in body if len(row.cells) > width]
    # Where rows may end in a blank, an empty extra cell can be that blank, pushed along.
    open_ended = any(len(row.cells) == width and not row.cells[named - 1] for row in body)
    for row in longer:
        if any(row.cells[named:]) or (open_ended and row.cells[named - 1]):
            raise InputError(
                f"Cannot read {origin.path}: {origin.at([row])} has {len(row.cells)} cells but "
                f"{origin.at([header])} has {width}. "
                f"Put quotes around any cell that contains {origin.delimiter!r}."
            )
    if 0 < len(longer) < len(body):
        origin.note(
            f"an empty cell past the last column is ignored ({origin.at(longer)}). "
            f"Check for an unquoted {origin.delimiter!r}."
        )
    if shorter := [row for row in body if len(row.cells) < named]:
        origin.note(
            f"cells are missing and the last columns are read as blank ({origin.at(shorter)})."
        )
