"""A grid of cells as people lay it out, parted into tables and the text around them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from synergy.errors import InputError
from synergy.reading.content import Document, Section, Sheet
from synergy.reading.sheets.cells import Row, is_label, is_value, shown
from synergy.reading.sheets.columns import Origin, make_sheet
from synergy.reading.sheets.crosstab import lengthened
from synergy.reading.sheets.header import (
    SAMPLE,
    at,
    is_header,
    is_narrow,
    table_start,
    typed_columns,
    units_under,
)
from synergy.reading.sheets.levels import Name, header_span, names_of
from synergy.reading.sheets.lists import join_lists
from synergy.reading.sheets.outlines import fill_down, flatten
from synergy.reading.sheets.parts import FOOTNOTE, captions, is_same, tables_in, used_columns
from synergy.reading.sheets.periods import period
from synergy.reading.sheets.sums import split_margins, split_sums
from synergy.reading.sheets.totals import short_totals, split_totals


def read_grid(rows: Sequence[Row], origin: Origin) -> Document:
    rows = [row for row in rows if any(row.cells)]
    sheets: list[Sheet] = []
    text: list[str] = []
    if _is_prose(rows):
        text = [row.text() for row in rows]
    else:
        parts = tables_in(rows)
        for number, (part, caption) in enumerate(zip(parts, captions(parts), strict=True), 1):
            name = (
                f"{origin.name} {caption or f'table {number}'}".strip()
                if parts[1:]
                else origin.name
            )
            found, around = _table(part, replace(origin, name=name))
            sheets += found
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
    wordy = sum(len(line.split()) > 5 or bool(FOOTNOTE.match(line)) for line in lines)
    return 2 * wordy >= len(lines) and not is_one_column(lines)


def is_one_column(lines: Sequence[str]) -> bool:
    """Many texts under a short name or a question, as an export of comments is."""
    return len(lines) > 10 and (len(lines[0].split()) <= 3 or lines[0].rstrip('" ').endswith("?"))


def _table(rows: Sequence[Row], origin: Origin) -> tuple[list[Sheet], list[str]]:
    """The table, and the lines that were left out of it."""
    start = table_start(rows)
    footer = _footer(rows[start], list(rows[start + 1 :]))
    rows = rows[: len(rows) - len(footer)]
    if marked := _marked_totals(rows[start], rows[start + 1 :]):
        origin.note(f"totals are left out of the table ({origin.at(marked)}).")
        rows = [row for row in rows if row not in marked]
    title, names, body = _headed(rows, start, origin)
    used = sorted({*used_columns(body), *(index for index, name in enumerate(names) if name)})
    origin.check_size(len(used) * len(body))
    whole = len(used) == used[-1] + 1
    body = [row if whole and len(row.cells) == len(used) else row.only(used) for row in body]
    names = [names[index] if index < len(names) else () for index in used]
    body, totals = split_totals(body, typed_columns(body), origin)
    totals = [row.only(used) for row in marked] + totals
    names, body, around, doubt = _records(names, body, totals, origin)
    own_totals = short_totals([" ".join(name) for name in names], body, totals)
    names, body, lists = join_lists(names, body, origin)
    # A short caption is all that says what the figures of a cross-tab are.
    caption = (
        shown(rows[start - 1].filled()[0])
        if start and title.startswith(rows[start - 1].text())
        else ""
    )
    value = caption if re.fullmatch(r"[^\d#:]{1,30}", caption) else "Value"
    sheets = []
    for number, (columns, records) in enumerate(lengthened(names, body, value, origin)):
        own = replace(origin, name=f"{origin.name} other columns".strip()) if number else origin
        listed = [index for index, name in enumerate(columns) if name in lists]
        sheet = make_sheet([" ".join(name) for name in columns], records, own, title, listed)
        first, *rest = (replace(c, own_total=own_totals.get(c.name)) for c in sheet.columns)
        sheets.append(replace(sheet, columns=(replace(first, doubt=doubt or first.doubt), *rest)))
    if footer:
        origin.note(f"the text below the table is left out of it ({origin.at(footer)}).")
    return sheets, around + [row.text() for row in footer]


def _records(
    names: list[Name], rows: list[Row], totals: list[Row], origin: Origin
) -> tuple[list[Name], list[Row], list[str], str]:
    """The columns, the rows that are data, the others as text, and any doubt about the labels."""
    added, rows, sums = flatten(rows, totals, origin)
    if not sums:
        rows, sums = split_sums(rows, origin, totalled=bool(totals))
    around = [_line(names, row) for row in totals + sums]
    names = names[:1] * added + names
    rows, doubt = fill_down(names, rows, origin)
    rows, margins = split_margins(rows, origin)
    return names, rows, around + [_line(names, row) for row in margins], doubt


def _line(names: Sequence[Name], row: Row) -> str:
    pairs = zip(map(" ".join, names), map(shown, row.cells), strict=True)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def _marked_totals(header: Row, body: Sequence[Row]) -> list[Row]:
    """A first or last row of bare figures, with a word past the last column to say what it is."""
    named = used_columns([header])[-1] + 1
    past = [row for row in body if any(row.cells[named:])]
    if len(past) != 1 or len(body) < 2 or past[0] not in (body[0], body[-1]):
        return []
    *figures, word = past[0].filled()
    bare = not past[0].cells[used_columns([header])[0]] and all(map(is_value, figures))
    return past if bare and figures and is_label(word) else []


def _headed(rows: Sequence[Row], start: int, origin: Origin) -> tuple[str, list[Name], list[Row]]:
    """The title, the names of the columns, and the rows under them."""
    top, end = header_span(rows, start)
    header, body = rows[start], list(rows[end:])
    if end == start + 1 and not is_header(header, body) and top == start:
        origin.note(f"no header was found, so {origin.at([header])} is read as data.")
        names, body = [], [header, *body]
    else:
        if end - top > 1:
            origin.note(f"{origin.at(rows[top:end])} are read as one header.")
        elif body and any(map(is_value, header.filled())) and not _has_two_values(header):
            origin.note(f"{origin.at([header])} is read as the header. Add one if it is data.")
        # Printed reports repeat these on every page.
        again = {row.text() for row in rows[:end] if row is not header}
        body = [r for r in body if not (is_same(r, header) or (again and r.text() in again))]
        names = names_of(rows[top:end])
        if body[1:] and all(shown(cell).strip("-–—=: ") == "" for cell in body[0].cells):
            body = body[1:]  # A rule under the header.
        if body and units_under(body[0], body[1:]):
            units = [shown(cell).strip("()[]") if is_label(cell) else "" for cell in body[0].cells]
            pairs = zip_longest(names, units, fillvalue=())
            names = [(*name, f"({unit})") if unit else tuple(name) for name, unit in pairs]
            body = body[1:]
    if origin.delimiter:
        check_widths(max(rows[top:end], key=lambda row: len(row.cells)), body, origin)
    return " ".join(row.text() for row in rows[:top]), names, body


def _has_two_values(header: Row) -> bool:
    """Several years or dates in order make a sure header. One may be a coincidence."""
    return sum(is_value(cell) or bool(period(shown(cell))) for cell in header.cells) > 1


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
        marked = bool(FOOTNOTE.match(first)) or (first.endswith(":") and not figures)
        marked = marked and not FOOTNOTE.match(shown(at(body[0], column)))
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


def check_widths(header: Row, body: Sequence[Row], origin: Origin) -> None:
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
