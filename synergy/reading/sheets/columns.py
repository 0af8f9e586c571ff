"""Typing each column on the evidence of all its cells, or saying why that cannot be done."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from synergy.errors import InputError
from synergy.reading.content import Cell, Column, Sheet
from synergy.reading.sheets import cells
from synergy.reading.sheets.cells import Moment, Raw, Row, quoted, shown
from synergy.reading.sheets.periods import as_dates
from synergy.text.numbers import CellNumber, Mark, is_identifier

MAX_CELLS = 5_000_000
SEPARATOR = "; "
_DATE_NAME = re.compile(r"(?!.*to[ _-]date)(?:.*[ _.])?date", re.IGNORECASE)
_POINT_CURRENCIES = ("$", "US$", "£", "¥", "₹")


@dataclass(frozen=True)
class Origin:
    """Where rows come from, and the notes that reading them gives."""

    path: Path
    name: str = ""
    place: str = "row"
    """What a row's number counts."""
    delimiter: str = ""
    """It hints at the decimal mark. Empty for a workbook, and a comma for JSON."""
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        where = f'{self.path.name}, "{self.name}"' if self.name else self.path.name
        self.notes.append(f"In {where}, {text}")

    def at(self, rows: Sequence[Row]) -> str:
        numbers = ", ".join(str(row.number) for row in rows[:5])
        more = f" and {len(rows) - 5} more" if len(rows) > 5 else ""
        return f"{self.place}{'s' * (len(rows) > 1)} {numbers}{more}"

    def check_size(self, count: int) -> None:
        if count > MAX_CELLS:
            raise InputError(
                f"Cannot read {self.path}: it has more than {MAX_CELLS:,} cells. "
                "Split it, or remove the columns that are not needed."
            )


class _DoubtError(Exception):
    def __init__(self, cell: Raw, cause: str) -> None:
        self.cell, self.cause = cell, cause


class _Evidence:
    """What the distinct cells of one column could be."""

    def __init__(self, name: str, column: Sequence[Raw]) -> None:
        self.name, self.cells = name, column
        self.figures: dict[Raw, CellNumber] = {}
        self.moments: dict[Raw, Moment] = {}
        self.distinct = dict.fromkeys(column)
        self.present = [cell for cell in self.distinct if not cells.is_missing(cell)]
        for cell in self.present:
            found = cells.meaning(cell)
            if isinstance(found, CellNumber):
                self.figures[cell] = found
            elif found:
                self.moments[cell] = found
        # The first cell that proves each convention. A column of words proves nothing.
        self.marks: dict[Mark, Raw] = {}
        self.orders: dict[str, Raw] = {}
        if len(self.figures) == len(self.present):
            for cell, figure in self.figures.items():
                if figure.point is None or figure.comma is None:
                    self.marks.setdefault("," if figure.point is None else ".", cell)
        if len(self.moments) == len(self.present):
            for cell, moment in self.moments.items():
                if not (moment.day_first and moment.month_first):
                    self.orders.setdefault("day" if moment.day_first else "month", cell)


def make_sheet(
    names: Sequence[str],
    rows: Sequence[Row],
    origin: Origin,
    title: str = "",
    lists: Collection[int] = (),
) -> Sheet:
    """Every row has one cell for each name. `lists` are the columns whose cells are lists."""
    table = [
        _Evidence(name, [row.cells[index] for row in rows])
        for index, name in enumerate(_unique(names))
    ]
    marks = {mark for column in table for mark in column.marks}
    orders = {order for column in table for order in column.orders}
    columns, values = [], []
    for index, column in enumerate(table):
        try:
            typed = None if index in lists else _typed(column, marks, orders, origin)
            head = Column(column.name, "text", separator=SEPARATOR * (index in lists))
        except _DoubtError as doubt:
            row = rows[column.cells.index(doubt.cell)]
            text = f"{origin.at([row])} has {quoted(doubt.cell)}, {doubt.cause}"
            origin.note(f'column "{column.name}" is left as text: {text}')
            typed, head = None, Column(column.name, "text", doubt=text[0].upper() + text[1:])
        if typed:
            head, lookup = typed
            if errors := {cell for cell in column.distinct if shown(cell).lower() in cells.ERRORS}:
                failed = [row for row, c in zip(rows, column.cells, strict=True) if c in errors]
                origin.note(f'errors in "{column.name}" count as blank ({origin.at(failed)}).')
        else:
            lookup = {cell: shown(cell) for cell in column.distinct if cell}
        columns.append(head)
        values.append(map(lookup.get, column.cells))
    return Sheet(tuple(columns), tuple(zip(*values, strict=True)), origin.name, title)


def _unique(names: Sequence[str]) -> list[str]:
    given = {name.casefold() for name in names}
    taken: dict[str, str] = {}
    repeats: dict[str, int] = {}
    for index, name in enumerate(names, 1):
        stem = candidate = name or f"Column {index}"
        while (key := candidate.casefold()) in taken or (candidate != name and key in given):
            repeats[stem] = repeats.get(stem, 1) + 1
            candidate = f"{stem} ({repeats[stem]})"
        taken[key] = candidate
    return list(taken.values())


def _typed(
    column: _Evidence, marks: set[Mark], orders: set[str], origin: Origin
) -> tuple[Column, dict[Raw, Cell]] | None:
    """The column and the value of each distinct cell, or None for plain text."""
    if cells.UNCOMPUTED in column.distinct:
        raise _DoubtError(
            cells.UNCOMPUTED, "a formula with no saved result. Open the workbook and save it again."
        )
    if not column.moments and (starts := as_dates([shown(cell) for cell in column.present])):
        return Column(column.name, "date"), dict(zip(column.present, starts, strict=True))
    if not (column.figures or column.moments):
        return None
    if len(column.figures) == len(column.present):
        unit = _unit(column)
        mark = _mark(column, marks, unit, origin)
        numbers: dict[Raw, Cell] = {c: figure.under(mark) for c, figure in column.figures.items()}
        serial = all(isinstance(n, float) and 20_000 < n < 60_000 for n in numbers.values())
        if serial and not unit and _DATE_NAME.fullmatch(column.name):
            cause = "which may be Excel's count of days. Format the column as dates."
            raise _DoubtError(column.present[0], cause)
        return Column(column.name, "number", unit), numbers
    if len(column.moments) == len(column.present):
        return Column(column.name, "date"), _dates(column, orders, origin)
    if all(shown(cell).isdigit() or is_identifier(shown(cell)) for cell in column.present):
        return None
    present = set(column.present)
    count = sum(cell in present for cell in column.cells)
    for noun, read in (("number", column.figures), ("date", column.moments)):
        strays = [cell for cell in column.present if cell not in read]
        if 2 * sum(cell in read for cell in column.cells) >= count:
            raise _DoubtError(strays[0], f"which is not a {noun}. Correct it or leave it blank.")
    return None


def _unit(column: _Evidence) -> str:
    units: dict[str, Raw] = {}
    for cell, figure in column.figures.items():
        if figure.unit or figure.point != 0:
            units.setdefault(figure.unit, cell)
    # Accounts often put the currency on the first row only. But 0.5 beside 12% may be 50%.
    if "%" not in units:
        units.pop("", None)
    if len(units) > 1:
        first, second, *_ = units.values()
        raise _DoubtError(second, f"but another has {quoted(first)}. Use one unit in the column.")
    return next(iter(units), "")


def _mark(column: _Evidence, table: set[Mark], unit: str, origin: Origin) -> Mark:
    if len(column.marks) > 1:
        first, second = column.marks.values()
        raise _DoubtError(second, f"but another has {quoted(first)}. Use one decimal mark.")
    if column.marks:
        return next(iter(column.marks))
    unclear = next((c for c, figure in column.figures.items() if figure.point != figure.comma), "")
    if not unclear:
        return "."
    if table == {"."}:
        return "."
    # Between commas, a quoted "1,2" in another column may be a list, so it proves too little.
    if table == {","} and origin.delimiter != ",":
        return ","
    has_comma = any("," in shown(cell) for cell in column.figures)
    has_point = any("." in shown(cell) for cell in column.figures)
    if not table and not (has_comma and has_point):
        if has_comma and unit in _POINT_CURRENCIES:
            return "."
        if has_point and origin.delimiter == ",":
            return "."
        if origin.delimiter == "," or (has_point and origin.delimiter == "\t"):
            taken = "a comma to group thousands" if has_comma else "a point to mark decimals"
            origin.note(f'column "{column.name}" is read with {taken}, as in {quoted(unclear)}.')
            return "."
    raise _DoubtError(
        unclear,
        "where the mark may separate thousands or decimals. "
        "Save the column with no thousands separator, or with two or four decimals.",
    )


def _dates(column: _Evidence, table: set[str], origin: Origin) -> dict[Raw, Cell]:
    fix = "Write the dates as YYYY-MM-DD."
    if len(column.orders) > 1:
        first, second = column.orders.values()
        raise _DoubtError(second, f"but {quoted(first)} has day and month the other way. {fix}")
    orders = set(column.orders) or table
    unclear = [cell for cell, m in column.moments.items() if m.day_first != m.month_first]
    # Where dates are written with points, the day comes first.
    if not column.orders and all("." in shown(cell)[:3] for cell in unclear):
        orders = {"day"}
    if len(orders) != 1:
        raise _DoubtError(unclear[0], f"where either the day or the month may come first. {fix}")
    if any(moment.short_year for moment in column.moments.values()):
        origin.note(f'two-digit years in "{column.name}" are read as 1969 to 2068.')
    dates = {
        cell: (moment.day_first if "day" in orders else moment.month_first) or ""
        for cell, moment in column.moments.items()
    }
    moments = {cell: datetime.fromisoformat(date) for cell, date in dates.items()}
    if needs_utc({moment.utcoffset() for moment in moments.values()}):
        origin.note(utc_note(column.name))
        moments = {cell: m.astimezone(UTC) if m.tzinfo else m for cell, m in moments.items()}
    dates = {cell: moment.replace(tzinfo=None).isoformat() for cell, moment in moments.items()}
    timed = any(not date.endswith("T00:00:00") for date in dates.values())
    return {cell: date if timed else date[:10] for cell, date in dates.items()}


def needs_utc(offsets: Iterable[timedelta | None]) -> bool:
    """Times from one place, in summer or winter, stay as its clocks showed them."""
    given = [offset for offset in offsets if offset is not None]
    return bool(given) and max(given) - min(given) > timedelta(hours=1)


def utc_note(name: str) -> str:
    return f'the times in "{name}" are from several zones, and are read in UTC.'
