"""What each column of a table holds."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal

from synergy.reading.content import Cell, Column, Sheet
from synergy.records import Record, content_id
from synergy.text.words import spaced, words

_LISTED = 100
YES = ("yes", "true", "y", "ja", "oui", "sí", 1)
NO = ("no", "false", "n", "nein", "non", "none", 0)
_KEYS = ("id", "name", "key", "number", "no")


class Field(Record):
    position: int
    name: str
    kind: Literal["number", "date", "text"]
    unit: str
    doubt: str
    blank: int
    distinct: int
    values: tuple[float | str, ...]
    """The commonest first."""
    low: Cell
    high: Cell
    yes: float | str | None
    no: float | str | None
    """The values that say that a row has, or lacks, what the column is named after."""
    is_key: bool
    """It names the rows: no two are alike."""


class TableProfile(Record):
    locator: str
    title: str
    stored: str
    """The SQL table."""
    digest: str
    rows: int
    noun: str
    """What the rows are, in the plural."""
    fields: tuple[Field, ...]


def profile(sheet: Sheet, locator: str, stored: str) -> TableProfile:
    fields = [_field(n, c, [row[n] for row in sheet.rows]) for n, c in enumerate(sheet.columns)]
    return TableProfile(
        locator=locator,
        title=sheet.title,
        stored=stored,
        digest=content_id(sheet.columns, sheet.rows),
        rows=len(sheet.rows),
        noun=_noun(fields, sheet.name or PurePath(locator).stem),
        fields=tuple(fields),
    )


def _field(position: int, column: Column, cells: Sequence[Cell]) -> Field:
    counts = Counter(cell for cell in cells if cell is not None)
    plain = {(v.lower() if isinstance(v, str) else v): v for v in reversed(counts)}
    yes, no = (next((plain[w] for w in said if w in plain), None) for said in (YES, NO))
    if column.kind == "number" and (column.unit or plain.keys() != {0, 1}):
        yes = no = None
    is_id = words(spaced(column.name))[-1:] == ["id"]
    return Field(
        position=position,
        name=column.name,
        kind=column.kind,
        unit=column.unit,
        doubt=column.doubt,
        blank=len(cells) - counts.total(),
        distinct=len(counts),
        values=tuple(v for v, _ in counts.most_common(_LISTED) if len(str(v)) <= 80),
        low=min(counts, default=None) if column.kind != "text" else None,
        high=max(counts, default=None) if column.kind != "text" else None,
        yes=yes if len(plain) <= 5 else None,
        no=no,
        is_key=len(counts) == len(cells) > 2
        and (column.kind == "text" or is_id)
        and not column.doubt,
    )


def _noun(fields: Sequence[Field], name: str) -> str:
    """From a key such as customerID, or else from a name such as orders.csv."""
    for field in fields:
        said = words(spaced(field.name))
        if (
            field.is_key
            and len(said) == 2
            and said[1] in _KEYS
            and said[0] not in ("first", "last", "full")
        ):
            return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", said[0])) + "s"
    last = [word for word in words(spaced(name)) if word.isalpha()][-1:]
    counted = "customers users orders tickets accounts deals leads responses employees products"
    return last[0] if last and last[0] in counted.split() else "rows"
