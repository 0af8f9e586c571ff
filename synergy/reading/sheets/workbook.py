"""XLSX: every visible tab, with the values that Excel last showed."""

import re
import warnings
import zipfile
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from defusedxml.ElementTree import iterparse  # type: ignore[import-untyped]
from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from synergy.errors import InputError
from synergy.reading.content import Document
from synergy.reading.limits import check_package
from synergy.reading.sheets.cells import UNCOMPUTED, Raw, Row, clean, stored
from synergy.reading.sheets.columns import Origin
from synergy.reading.sheets.grid import read_grid
from synergy.text.numbers import CURRENCY

_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^]]*\]')
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")

Place = tuple[int, int]


@dataclass
class _Layout:
    """What openpyxl does not tell when it streams values."""

    merged: list[CellRange] = field(default_factory=list)
    uncomputed: list[Place] = field(default_factory=list)
    hidden: bool = False


def read(path: Path) -> Document:
    check_package(path)
    parts = {}
    with path.open("rb") as file, zipfile.ZipFile(path) as package, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and extensions, which change no value.
        books = [name for name in package.namelist() if re.search(r"workbook\d*\.xml$", name)]
        if not books:
            raise InputError(f"Cannot read {path}: it is not an Excel workbook. Save it as .xlsx.")
        stale = re.search(rb'fullCalcOnLoad="(1|true)"', package.read(books[0])) is not None
        tab: Any  # The stubs describe a tab that is loaded whole, not a streamed one.
        for tab in load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets:
            origin = Origin(path, clean(tab.title))
            if tab.sheet_state != "visible":
                origin.note("the tab is hidden and is left out.")
                parts[origin.name] = Document(notes=tuple(origin.notes))
                continue
            with package.open(tab._worksheet_path) as source:
                layout = _layout(source, stale, origin)
            parts[origin.name] = read_grid(_rows(tab, layout, origin), origin)
    return book_of(parts)


def book_of(tabs: dict[str, Document]) -> Document:
    parts = tabs.values()
    sheets = [sheet for part in parts for sheet in part.sheets]
    if len(filled := [name for name, part in tabs.items() if part.sheets]) == 1:
        # The name of the only tab does not tell its tables apart.
        sheets = [replace(s, name=s.name.removeprefix(f"{filled[0]} ")) for s in sheets]
    return Document(
        tuple(section for part in parts for section in part.sections),
        tuple(sheets),
        tuple(note for part in parts for note in part.notes),
    )


def _layout(source: IO[bytes], stale: bool, origin: Origin) -> _Layout:
    layout = _Layout()
    zeros: list[Place] = []
    count = results = 0
    for _, element in iterparse(source):
        tag = element.tag.rpartition("}")[2]
        if tag == "c":
            count += 1
            origin.check_size(count)
            if len(element) > 0 and element[0].tag.endswith("}f") and element.get("r"):
                result, place = element.findtext("{*}v"), coordinate_to_tuple(element.get("r"))
                if result == "0":
                    zeros.append(place)
                elif result or (result is not None and element.get("t") == "str"):
                    results += 1
                else:
                    layout.uncomputed.append(place)
        elif tag == "mergeCell":
            layout.merged.append(CellRange(element.get("ref")))
        elif tag in ("row", "col"):
            layout.hidden |= element.get("hidden") in ("1", "true")
            element.clear()
    # Programs that cannot compute save 0 for every formula and ask Excel to recalculate.
    if stale and not results:
        layout.uncomputed += zeros
    return layout


def _rows(tab: Any, layout: _Layout, origin: Origin) -> list[Row]:
    tab.reset_dimensions()  # Some programs declare a range that is smaller than the data.
    grid: dict[int, list[Raw]] = {}
    count = 0
    for number, row in enumerate(tab.iter_rows(), 1):
        cells = ["" if c.value is None else _raw(c.value, c.number_format) for c in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            grid[number] = cells
            count += len(cells)
            origin.check_size(count)

    def put(number: int, column: int, cell: Raw) -> None:
        cells = grid.setdefault(number, [])
        cells += [""] * (column - len(cells))
        cells[column - 1] = cell

    for number, column in layout.uncomputed:
        put(number, column, UNCOMPUTED)
    if layout.uncomputed:
        origin.note("some formulas have no saved result. Open the workbook and save it again.")
    if layout.hidden:
        origin.note("hidden rows and columns are read like the others.")
    once, last = [], max(grid, default=0)
    for area in layout.merged:
        top = grid.get(area.min_row, [])
        if area.min_col > len(top) or area.min_col != area.max_col:
            continue
        # A label or a leading year belongs to every row it spans. An amount would be multiplied.
        cell = top[area.min_col - 1]
        if isinstance(cell, str) or not any(top[: area.min_col - 1]):
            for number in range(area.min_row + 1, min(area.max_row, last) + 1):
                if number in grid:
                    put(number, area.min_col, cell)
        else:
            once.append(Row(area.min_row, top))
    if once:
        origin.note(f"a figure merged over rows counts in the first only ({origin.at(once)}).")
    width = max(map(len, grid.values()), default=0)
    origin.check_size(width * len(grid))
    return [Row(n, grid[n] + [""] * (width - len(grid[n]))) for n in sorted(grid)]


def _raw(value: object, style: str | None) -> Raw:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _number(value, style or "")
    if isinstance(value, datetime):
        rounded = (value + timedelta(milliseconds=500)).isoformat(timespec="seconds")
        return rounded.removesuffix("T00:00:00")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return clean(_ESCAPE.sub(" ", str(value)))


def _number(value: float, style: str) -> Raw:
    unit, scale = _unit(style)
    if re.fullmatch("00+", style) and value >= 0 and value == int(value):
        padded = str(int(value)).zfill(len(style))  # A postcode or an account number.
        return padded if padded.startswith("0") else stored(value)
    if isinstance(value, int):
        return stored(value * scale, unit)
    return stored(float(f"{value * scale:.15g}"), unit)  # Excel keeps 15 digits. The rest is noise.


@lru_cache(maxsize=256)
def _unit(style: str) -> tuple[str, int]:
    """The unit that a number format shows, and the factor by which it shows the value."""
    positive = style.split(";")[0]
    if "%" in _LITERAL.sub("", positive):
        return "%", 100
    # In [$€-407] the dollar only opens the tag, and the number names a locale.
    visible = re.sub(r'\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|["\\]', r"\1", positive)
    found = re.search(f"{CURRENCY}|%", visible)
    return found[0] if found else "", 1
