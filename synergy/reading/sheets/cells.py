"""A cell as its file gives it, and what it looks like taken alone."""

import math
import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from synergy.reading.sheets.dates import Moment, read_moment
from synergy.text.numbers import CellNumber, is_identifier, read_cell_number, written

Raw = str | CellNumber
"""Cleaned text, "" for a blank, or a number that the file itself stores as a number."""

UNCOMPUTED = "#UNCOMPUTED!"
"""Stands for a formula whose result was not saved."""
ERRORS = frozenset(
    "#div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! #wert! #bezug!".split()
)
_MISSING = ERRORS | set(
    r"n/a #n/a #na #nv na n.a. n.a <na> nan nat null (null) \n none nil missing (blank)"
    " - -- --- – — − ? . .. ... …".split()
)
_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Row(NamedTuple):
    number: int
    """Where the user finds it: a line of text, a workbook's row or a place in a list."""
    cells: list[Raw]
    height: int = 1
    """The lines it takes, where a quoted cell has line breaks."""

    def touches(self, above: "Row") -> bool:
        """Whether no empty row lies between them."""
        return above.number + above.height == self.number

    def filled(self) -> list[Raw]:
        return [cell for cell in self.cells if cell]

    def text(self) -> str:
        return " ".join(map(shown, self.filled()))


def clean(text: str) -> str:
    """One line with no padding and nothing unprintable."""
    if not text.isprintable():
        text = _SURROGATE.sub("\ufffd", _INVISIBLE.sub("", _UNPRINTABLE.sub(" ", text)))
    return " ".join(normalize("NFC", text).split())


def stored(number: float, unit: str = "") -> Raw:
    """A number that needs no parsing."""
    if isinstance(number, int) and abs(number) >= 10**15:
        return str(number)
    if not math.isfinite(number):
        return "" if math.isnan(number) else str(number)
    return CellNumber(number + 0.0, number + 0.0, unit)


def shown(cell: Raw) -> str:
    if isinstance(cell, str):
        return cell
    digits = written(cell.point or 0.0)
    return digits + cell.unit if cell.unit in ("", "%") else f"{digits} {cell.unit}"


def quoted(cell: Raw) -> str:
    text = shown(cell)
    return f'"{text}"' if len(text) <= 40 else f'"{text[:39]}…"'


def is_missing(cell: Raw) -> bool:
    """Whether it means "no value" among numbers or dates."""
    return isinstance(cell, str) and (not cell or cell.lower() in _MISSING)


@lru_cache(maxsize=4096)
def meaning(cell: Raw) -> CellNumber | Moment | None:
    return read_cell_number(cell) or read_moment(cell) if isinstance(cell, str) else cell


def is_value(cell: Raw) -> bool:
    """Whether it looks like data and not like the name of a column."""
    return meaning(cell) is not None or cell == UNCOMPUTED or is_identifier(shown(cell))


def is_label(cell: Raw) -> bool:
    return not is_missing(cell) and not is_value(cell)
