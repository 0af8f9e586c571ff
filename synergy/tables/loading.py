"""Files read into DuckDB. A large, plain CSV file is read by DuckDB itself, to the same result."""

import csv
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb

from synergy import reading
from synergy.errors import InputError
from synergy.files import decode_text
from synergy.reading.content import Column, Sheet
from synergy.reading.sheets import cells, delimited
from synergy.reading.sheets.columns import Origin, make_sheet
from synergy.reading.sheets.totals import may_be_total
from synergy.tables.schema import identifier, literal

MOST_BYTES = 500_000_000
_LARGE = 200_000
_END = 30_000
"""Bytes at each end of a large file, from which its layout is read."""
_FEW = 1000
_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}:[0-9]{2})?"
_TYPES = {"number": "DOUBLE", "date": "TIMESTAMP", "text": "VARCHAR"}

Connection = duckdb.DuckDBPyConnection


@dataclass(frozen=True)
class Loaded:
    """A table whose columns are DOUBLE, TIMESTAMP or VARCHAR."""

    stored: str
    sheet: str
    columns: tuple[Column, ...]


class _IrregularError(Exception):
    """The file needs the reader that looks at every row."""


def load(path: Path, stored: str, db: Connection) -> tuple[list[Loaded], tuple[str, ...]]:
    """Its tables, under names that start with `stored`, and the reader's notes."""
    size = path.stat().st_size
    if size > MOST_BYTES:
        raise InputError(f"Cannot read {path}: it is larger than {MOST_BYTES // 10**6} MB.")
    if size > _LARGE and path.suffix.lower() in (".csv", ".tsv"):
        with suppress(_IrregularError, InputError, duckdb.Error):
            return [_plain(path, stored, db)], ()
    document = reading.read(path)
    sheets = [sheet for sheet in document.sheets if sheet.rows]
    return [_from_sheet(s, f"{stored}_{n}", db) for n, s in enumerate(sheets)], document.notes


def _from_sheet(sheet: Sheet, stored: str, db: Connection) -> Loaded:
    parts = (
        f"{_unnested(list(values), _TYPES[column.kind])} AS {identifier(column.name)}"
        for column, values in zip(sheet.columns, zip(*sheet.rows, strict=True), strict=True)
    )
    db.execute(f"CREATE OR REPLACE TABLE {stored} AS SELECT {', '.join(parts)}")
    return Loaded(stored, sheet.name, sheet.columns)


def _unnested(values: list[object], type: str) -> str:
    return f"""unnest(from_json({literal(json.dumps(values))}, '["{type}"]'))"""


def _plain(path: Path, stored: str, db: Connection) -> Loaded:
    sheet, delimiter, skip = _layout(path)
    raw = json.dumps({f"c{n}": "VARCHAR" for n in range(len(sheet.columns))}).replace('"', "'")
    exact = "".join(f"[{c}]" if c in "*?[" else c for c in str(path))  # DuckDB takes a glob.
    options = f"delim={literal(delimiter)}, skip={skip}, header=false, auto_detect=false"
    db.execute(
        f"""CREATE OR REPLACE TABLE {stored}_raw AS SELECT nullif(trim(COLUMNS(*)), '')
        FROM read_csv({literal(exact)}, {options}, columns={raw}, quote='"', escape='"')"""
    )
    try:
        typed = [
            _typed(column, f"c{n}", f"{stored}_raw", Origin(path, delimiter=delimiter), db)
            for n, column in enumerate(sheet.columns)
        ]
        parts = ", ".join(f"{value} AS {identifier(column.name)}" for column, value in typed)
        filled = " OR ".join(f"c{n} NOTNULL" for n in range(len(typed)))
        db.execute(f"CREATE TABLE {stored} AS SELECT {parts} FROM {stored}_raw WHERE {filled}")
    finally:
        db.execute(f"DROP TABLE {stored}_raw")
    return Loaded(stored, "", tuple(column for column, _ in typed))


def _layout(path: Path) -> tuple[Sheet, str, int]:
    """The two ends as a table, the delimiter, and the lines up to the first row."""
    with path.open("rb") as file:
        data = file.read(_END).rpartition(b"\n")[0] + b"\n"
        file.seek(-_END, 2)
        data += file.read().partition(b"\n")[2]
    text = decode_text(data, path)
    if not data.endswith(text.encode()):  # DuckDB reads only UTF-8.
        raise _IrregularError
    text = text.replace("\r", "")
    ends, delimiter = delimited.parse(text, path)
    if len(ends.sheets) != 1 or ends.notes or ends.sections:
        raise _IrregularError
    names = [column.name for column in ends.sheets[0].columns]
    for number, line in enumerate(text.split("\n")[:50], 1):
        said = [cells.clean(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])]
        if [cell or f"Column {n}" for n, cell in enumerate(said, 1)] == names:
            return ends.sheets[0], delimiter, number
    raise _IrregularError


def _typed(
    column: Column, cell: str, raw: str, origin: Origin, db: Connection
) -> tuple[Column, str]:
    """The column, and the SQL for its values. Spellings that are not plain go to the reader."""

    def distinct(where: str, most: int) -> list[str]:
        query = f"SELECT DISTINCT {cell} FROM {raw} WHERE {cell} NOTNULL AND {where} LIMIT {most}"
        return [value for (value,) in db.execute(query).fetchall()]

    if column.kind != "text" and not column.unit:
        plain = f"regexp_full_match({cell}, '{_NUMBER if column.kind == 'number' else _DATE}')"
        # Beside a semicolon, 1.234 may be a thousand and more.
        is_clear = origin.delimiter == "," or not distinct(f"contains({cell}, '.')", 1)
        if is_clear and all(map(cells.is_missing, distinct(f"NOT {plain}", _FEW))):
            return column, f"CASE WHEN {plain} THEN {cell}::{_TYPES[column.kind]} END"
    values = distinct("true", _FEW + 1 if column.kind == "text" else MOST_BYTES)
    if column.kind == "text" and values[_FEW:]:
        return column, cell
    rows = [cells.Row(0, [cells.clean(value)]) for value in values]
    sheet = make_sheet([column.name], rows, origin)
    if origin.notes or column.name in values or any(map(may_be_total, values)):
        raise _IrregularError
    (column,), read = sheet.columns, [value for (value,) in sheet.rows]
    both = _unnested([*values], "VARCHAR"), _unnested([*read], _TYPES[column.kind])
    db.execute(f"CREATE TABLE {raw}_{cell} AS SELECT {both[0]} AS was, {both[1]} AS read")
    return column, f"(SELECT any_value(read) FROM {raw}_{cell} WHERE was = {cell})"
