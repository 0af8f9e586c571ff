"""A cell as its file gives it, and what it looks like taken alone: a number, a date or a label.

dateutil is not used for dates: it takes `1.2.10` and `3, 4, 5` for dates, and is much slower.
"""

import math
import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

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
_MONTH_NAMES = """january february march april may june july august september october november
    december"""
MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:T|,? | at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?)?)?"
)
_DATE_FORMS = [
    re.compile(_WEEKDAY + form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d\d?|[a-z]{3})(?P=by)(?P<day>\d\d?)",
        r"(?P<one>\d\d?)(?P<by>[-/])(?P<two>\d\d?)(?P=by)" + _YEAR,
        r"(?P<one>\d\d?)\. ?(?P<two>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<one>\d\d)\.(?P<two>\d\d)\.(?P<year>\d\d)",  # 1.2.10 is a version.
        _DAY + r"\.?[-/ ]?(?P<month>[a-z]{3,9})\.?,?[-/ ]?" + _YEAR,
        r"(?P<month>[a-z]{3,9})\.?[- ]" + _DAY + r"(?:, ?|[- ])" + _YEAR,
    )
]


class Moment(NamedTuple):
    """A date as ISO 8601 text, or None under an order that cannot have written it."""

    day_first: str | None
    month_first: str | None
    short_year: bool = False


class Row(NamedTuple):
    number: int
    """Where the user finds it: a line of text, a workbook's row or a place in a list."""
    cells: list[Raw]
    height: int = 1
    """The lines it takes, where a quoted cell has line breaks."""
    indent: int = 0
    """Of its first cell, in a workbook."""

    def touches(self, above: "Row") -> bool:
        """Whether no empty row lies between them."""
        return above.number + above.height == self.number

    def filled(self) -> list[Raw]:
        return [cell for cell in self.cells if cell]

    def only(self, columns: Iterable[int]) -> "Row":
        cells = [self.cells[index] if index < len(self.cells) else "" for index in columns]
        return self._replace(cells=cells)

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


def read_moment(text: str) -> Moment | None:
    if not 6 <= len(text) <= 60:
        return None
    match = next(filter(None, (form.fullmatch(text) for form in _DATE_FORMS)), None)
    if not match:
        return None
    parts = match.groupdict("")
    if "one" in parts:
        day_first = _iso(parts, parts["one"], parts["two"])
        month_first = _iso(parts, parts["two"], parts["one"])
    else:
        day_first = month_first = _iso(parts, parts["day"], parts["month"])
    if not (day_first or month_first):
        return None
    return Moment(day_first, month_first, len(parts["year"]) == 2)


def _iso(parts: dict[str, str], day: str, month: str) -> str | None:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    zone = "Z" if parts["zone"].isalpha() else parts["zone"].upper().lstrip("UTCGM")
    zone = re.sub(r"(?<=[-+])(?=\d(:|$))", "0", zone)
    try:
        number = MONTHS.get(month.lower()) or int(month)
        return datetime.fromisoformat(
            f"{year:04}-{number:02}-{int(day):02}"
            f"T{hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}{zone}"
        ).isoformat()
    except ValueError:
        return None
