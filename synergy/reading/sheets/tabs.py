"""What the kinds of workbook share: tabs, merged cells, and values as their formats show them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from synergy.reading.content import Document
from synergy.reading.sheets.cells import UNCOMPUTED, Raw, Row, clean, stored
from synergy.reading.sheets.columns import Origin
from synergy.reading.sheets.grid import read_grid
from synergy.text.numbers import CURRENCY

_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^]]*\]')
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")


@dataclass
class Tab:
    """Rows and columns count from 1."""

    origin: Origin
    visible: bool = True
    hides: bool = False
    """Whether it has hidden rows or columns."""
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    """The first row, the column and the last row of each cell that is merged downwards."""
    uncomputed: list[tuple[int, int]] = field(default_factory=list)
    indents: dict[int, int] = field(default_factory=dict)
    grid: dict[int, list[Raw]] = field(default_factory=dict)
    size: int = 0

    def add(self, number: int, cells: list[Raw]) -> None:
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            self.grid[number] = cells
            self.size += len(cells)
            self.origin.check_size(self.size)


def read_tabs(tabs: Iterable[Tab]) -> Document:
    parts = {}
    for tab in tabs:
        if not tab.visible:
            tab.origin.note("the tab is hidden and is left out.")
        parts[tab.origin.name] = read_grid(_rows(tab) if tab.visible else [], tab.origin)
    sheets = [sheet for part in parts.values() for sheet in part.sheets]
    if len(filled := [name for name, part in parts.items() if part.sheets]) == 1:
        # The name of the only tab does not tell its tables apart.
        sheets = [replace(s, name=s.name.removeprefix(f"{filled[0]} ")) for s in sheets]
    return Document(
        tuple(section for part in parts.values() for section in part.sections),
        tuple(sheets),
        tuple(note for part in parts.values() for note in part.notes),
    )


def _rows(tab: Tab) -> list[Row]:
    grid, origin = tab.grid, tab.origin

    def put(number: int, column: int, cell: Raw) -> None:
        cells = grid.setdefault(number, [])
        cells += [""] * (column - len(cells))
        cells[column - 1] = cell

    for number, column in tab.uncomputed:
        put(number, column, UNCOMPUTED)
    if tab.uncomputed:
        origin.note("some formulas have no saved result. Open the workbook and save it again.")
    if tab.hides:
        origin.note("hidden rows and columns are read like the others.")
    once, end = [], max(grid, default=0)
    for first, column, last in tab.merged:
        top = grid.get(first, [])
        if column > len(top):
            continue
        # A label or a leading year belongs to every row it spans. An amount would be multiplied.
        cell = top[column - 1]
        if isinstance(cell, str) or not any(top[: column - 1]):
            for number in range(first + 1, min(last, end) + 1):
                if number in grid:
                    put(number, column, cell)
        else:
            once.append(Row(first, top))
    if once:
        origin.note(f"a figure merged over rows counts in the first only ({origin.at(once)}).")
    width = max(map(len, grid.values()), default=0)
    origin.check_size(width * len(grid))
    return [
        Row(n, grid[n] + [""] * (width - len(grid[n])), 1, tab.indents.get(n, 0))
        for n in sorted(grid)
    ]


def raw(value: object, style: str | None) -> Raw:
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
