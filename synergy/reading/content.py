"""What a file holds, whatever its format."""

from dataclasses import dataclass
from typing import Literal

Cell = float | str | None
"""A number, a date as ISO 8601 text, other text, or None for a blank."""


@dataclass(frozen=True)
class Section:
    """Running text under one heading and, in a paged file, on one page."""

    paragraphs: tuple[str, ...]
    """Each is one line of plain text. So is a list item, a footnote or a table's row."""
    headings: tuple[str, ...] = ()
    """Outermost first."""
    page: str = ""
    """Such as "page 3" or "slide 2"."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "date", "text"]
    unit: str = ""
    """What every figure in it was written with, such as "%" or "€". 12% is the number 12."""
    doubt: str = ""
    """Why its cells were left as text: the row, the value and the fix. Nothing is guessed."""
    own_total: float | None = None
    """The file's total, if it is less than the sum: one user may be in several rows."""
    separator: str = ""
    """What stands between the values, where each cell is a list of them."""


@dataclass(frozen=True)
class Sheet:
    """Rows under one header, typed so that they can be computed on."""

    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    name: str = ""
    """A workbook's tab, or the key of a list in JSON."""
    title: str = ""
    """What stood above the header."""


@dataclass(frozen=True)
class Document:
    sections: tuple[Section, ...] = ()
    sheets: tuple[Sheet, ...] = ()
    notes: tuple[str, ...] = ()
    """What was left out or is in doubt. Each is a sentence that names the file."""
