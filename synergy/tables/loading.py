"""Files read into DuckDB. A large, plain CSV file is read by DuckDB itself, to the same result."""

import csv
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import time
from pathlib import Path

import duckdb

from synergy import reading
from synergy.errors import InputError
from synergy.files import decode_text
from synergy.reading.content import Column, Sheet
from synergy.reading.sheets import cells, delimited
from synergy.reading.sheets.columns import Origin, make_sheet, needs_utc, utc_note
from synergy.reading.sheets.sums import MOST_LABELS
from synergy.reading.sheets.totals import may_be_total
from synergy.tables.schema import identifier, literal

MOST_BYTES = 500_000_000
_LARGE = 200_000
_END = 30_000
"""Bytes at each end of a large file, from which its layout is read."""
_FEW = 1000
_SUMMARY_ROWS = 50_000
_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?"
_CLOCK = r"[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]+)?)?"
_ZONE = r" ?(Z|UTC|GMT|[-+][01][0-9](?::?[0-5][0-9])?)"
_DATE = rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:{_CLOCK}(?:{_ZONE})?)?"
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
            return _plain(path, stored, db)
    document = reading.read(path)
    return from_sheets(document.sheets, stored, db), document.notes


def from_sheets(sheets: Sequence[Sheet], stored: str, db: Connection) -> list[Loaded]:
    return [_from_sheet(s, f"{stored}_{n}", db) for n, s in enumerate(sheets) if s.rows]


def _from_sheet(sheet: Sheet, stored: str, db: Connection) -> Loaded:
    parts = (
        f"{_unnested(list(values), _TYPES[column.kind])} AS {identifier(column.name)}"
        for column, values in zip(sheet.columns, zip(*sheet.rows, strict=True), strict=True)
    )
    db.execute(f"CREATE OR REPLACE TABLE {stored} AS SELECT {', '.join(parts)}")
    return Loaded(stored, sheet.name, sheet.columns)


def _unnested(values: list[object], type: str) -> str:
    return f"""unnest(from_json({literal(json.dumps(values))}, '["{type}"]'))"""


def _plain(path: Path, stored: str, db: Connection) -> tuple[list[Loaded], tuple[str, ...]]:
    sheet, delimiter, skip = _layout(path)
    raw = json.dumps({f"c{n}": "VARCHAR" for n in range(len(sheet.columns))}).replace('"', "'")
    exact = "".join(f"[{c}]" if c in "*?[" else c for c in str(path))  # DuckDB takes a glob.
    options = f"delim={literal(delimiter)}, skip={skip}, header=false, auto_detect=false"
    db.execute(
        f"""CREATE OR REPLACE TABLE {stored}_raw AS SELECT nullif(trim(COLUMNS(*)), '')
        FROM read_csv({literal(exact)}, {options}, columns={raw}, quote='"', escape='"')"""
    )
    origin = Origin(path, delimiter=delimiter)
    try:
        typed = [
            _typed(column, f"c{n}", f"{stored}_raw", origin, db)
            for n, column in enumerate(sheet.columns)
        ]
        parts = ", ".join(f"{value} AS {identifier(column.name)}" for column, value in typed)
        filled = " OR ".join(f"c{n} NOTNULL" for n in range(len(typed)))
        rows = f"{stored}_raw WHERE {filled} ORDER BY rowid"
        db.execute(f"CREATE TABLE {stored} AS SELECT {parts} FROM {rows}")
    finally:
        db.execute(f"DROP TABLE {stored}_raw")
    loaded = Loaded(stored, "", tuple(column for column, _ in typed))
    if _may_be_outlined(loaded, db) or _may_hold_sums(loaded, db):
        raise _IrregularError
    return [loaded], tuple(origin.notes)


def _may_be_outlined(table: Loaded, db: Connection) -> bool:
    """Whether the first column names each thing once, starting in the first row, between blanks.

    Or whether it is the only label, as in a summary, and the reader would look for its levels.
    """
    first, rest = identifier(table.columns[0].name), {c.kind for c in table.columns[1:]}
    query = f"""SELECT count(DISTINCT {first}) = count({first}) AND 1.5 * count({first}) < count(*)
        AND bool_or(rowid = 0 AND {first} NOTNULL)
        OR {rest == {"number"}} AND count(*) <= {_SUMMARY_ROWS} FROM {table.stored}"""
    return table.columns[0].kind != "number" and bool(db.execute(query).fetchall()[0][0])


def _may_hold_sums(table: Loaded, db: Connection) -> bool:
    """Whether one row, or the rows of one label, hold just a half, a third or so of a sum."""
    labels = [identifier(c.name) for c in table.columns if c.kind == "text"]
    few = f"SELECT [{', '.join(f'approx_count_distinct({c})' for c in labels)}] FROM {table.stored}"
    counts = db.execute(few).fetchall()[0][0]
    groups = [c for c, count in zip(labels, counts, strict=True) if 2 < count < 2 * MOST_LABELS]
    for column in (identifier(c.name) for c in table.columns[1:] if c.kind == "number"):
        whole = f"SELECT sum({column}) total, count(nullif({column}, 0)) n FROM {table.stored}"
        edges = f"rowid IN (0, (SELECT max(rowid) FROM {table.stored}))"
        parts = [f"SELECT {column} part, 1 k FROM {table.stored} WHERE {edges}"]
        parts += [
            f"SELECT sum({column}), count(nullif({column}, 0)) FROM {table.stored} GROUP BY {c}"
            for c in groups
        ]
        query = f"""SELECT bool_or(abs(t * part - total) < 1e-5 * abs(total) AND t * k < 0.9 * n)
            FROM ({" UNION ALL ".join(parts)}), ({whole}), range(2, 6) times(t)"""
        if db.execute(query).fetchall()[0][0]:
            return True
    return False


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
    if len(ends.sheets) != 1 or ends.sections:
        raise _IrregularError
    names = [column.name for column in ends.sheets[0].columns]
    if not all(note.endswith(tuple(map(utc_note, names))) for note in ends.notes):
        raise _IrregularError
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
        is_clear = (
            column.kind == "date"
            or origin.delimiter == ","
            or not distinct(f"contains({cell}, '.')", 1)
        )
        if is_clear and all(map(cells.is_missing, distinct(f"NOT {plain}", _FEW))):
            value = (
                f"{cell}::DOUBLE"
                if column.kind == "number"
                else _time(column, cell, f"{raw} WHERE {plain}", origin, db)
            )
            return column, f"CASE WHEN {plain} THEN {value} END"
    values = distinct("true", _FEW + 1 if column.kind == "text" else MOST_BYTES)
    if column.kind == "text" and values[_FEW:]:
        return column, cell
    rows = [cells.Row(0, [cells.clean(value)]) for value in values]
    sheet = make_sheet([column.name], rows, own := replace(origin, notes=[]))
    if own.notes or column.name in values or any(map(may_be_total, values)):
        raise _IrregularError
    (column,), read = sheet.columns, [value for (value,) in sheet.rows]
    both = _unnested([*values], "VARCHAR"), _unnested([*read], _TYPES[column.kind])
    db.execute(f"CREATE TABLE {raw}_{cell} AS SELECT {both[0]} AS was, {both[1]} AS read")
    return column, f"(SELECT any_value(read) FROM {raw}_{cell} WHERE was = {cell})"


def _time(column: Column, cell: str, rows: str, origin: Origin, db: Connection) -> str:
    """The SQL for times in ISO 8601, which settles their zones as the reader does."""
    zone = f"regexp_extract({cell}[17:], '{_ZONE}$', 1)"
    zones = [
        name for (name,) in db.execute(f"SELECT DISTINCT {zone} FROM {rows}").fetchall() if name
    ]
    offsets = {
        z: time.fromisoformat(f"00:00{'Z' if z.isalpha() else z}").utcoffset() for z in zones
    }
    clock = f"({cell}[:16] || regexp_extract({cell}[17:], '^[:.0-9]{{0,10}}'))::TIMESTAMP"
    if not needs_utc(offsets.values()):
        return clock
    origin.note(utc_note(column.name))
    cases = (f"WHEN '{z}' THEN {offset.total_seconds()}" for z, offset in offsets.items() if offset)
    return f"{clock} - to_seconds(CASE {zone} {' '.join(cases)} ELSE 0 END)"
