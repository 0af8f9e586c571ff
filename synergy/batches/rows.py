"""A batch's rows, and the inputs that each gives. Cells stay as they were written."""

import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from synergy.errors import InputError
from synergy.files import read_verbatim
from synergy.reading.limits import MOST_BYTES
from synergy.reading.sheets import delimited, json_data
from synergy.reading.sheets.cells import Raw, clean, shown
from synergy.reading.sheets.grid import check_widths
from synergy.reading.sheets.header import table_start
from synergy.records import is_too_deep
from synergy.records.scenario import Scenario
from synergy.scenario.fields import suggest

MOST_ROWS = 100_000
_LEAD = 30

Cells = dict[str, object]
Rows = str | Path | Iterable[Mapping[str, object]]


@dataclass(frozen=True)
class Job:
    cells: Cells
    inputs: dict[str, object]
    """Those that the row gives, and those for all rows."""
    fault: str | None
    """Why it cannot be run."""


def read_jobs(
    rows: Rows, scenario: Scenario, shared: Mapping[str, object]
) -> tuple[list[Job], list[str]]:
    """With notes on what is in doubt. Raises InputError if the rows lack a column."""
    known = dict.fromkeys(scenario.input_places) | scenario.inputs
    if not known:
        raise InputError(f"{scenario.name} has no inputs. Write {{COLUMN}} where a cell belongs.")
    needed = [name for name, default in known.items() if default is None and name not in shared]
    if isinstance(rows, str | Path):
        where, (found, notes) = str(rows), _read(Path(rows).expanduser(), known)
    else:
        where, found, notes = "The list", _listed(rows, "The list"), []
    if not found:
        raise InputError(f"{where} has no rows.")
    if len(found) > MOST_ROWS:
        raise InputError(f"{where} has more than {MOST_ROWS:,} rows. Split it.")
    columns = list(dict.fromkeys(column for cells in found for column in cells))
    names = _inputs_by_column(columns, known)
    _check_columns(columns, set(names.values()), needed, known, where)
    notes += [
        f"{name} is a column too, so its value for all rows fills only the blank cells."
        for name in shared
        if name in names.values()
    ]
    return [_job(cells, names, needed, shared, where) for cells in found], notes


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", clean(name).casefold())


def _inputs_by_column(columns: Iterable[str], known: Collection[str]) -> dict[str, str]:
    plain = {_plain(name): name for name in known}
    return {c: c if c in known else plain[_plain(c)] for c in columns if _plain(c) in plain}


def _check_columns(
    columns: list[str], found: set[str], needed: list[str], known: Collection[str], where: str
) -> None:
    if missing := [name for name in needed if name not in found]:
        others = [c for c in columns if c not in _inputs_by_column(columns, known)] or columns
        raise InputError(
            f"{where} has no column {' or '.join(map(repr, missing))}. "
            f"{suggest(missing[0], (clean(c)[:40] for c in others[:30]))} "
            f"Rename a column, or give all rows one value with --input {missing[0]}=VALUE."
        )
    if not found:
        raise InputError(f"{where} has no column for any input: {', '.join(known)}.")


def _job(
    cells: Cells, names: dict[str, str], needed: list[str], shared: Mapping[str, object], where: str
) -> Job:
    own: dict[str, object] = {}
    for column, value in cells.items():
        if column in names and not _is_blank(value):
            text = _as_json(value) if isinstance(value, dict) else value
            if own.setdefault(names[column], text) != text:
                raise InputError(f"{where} has two columns for {names[column]!r}. Rename one.")
    blank = [name for name in needed if name not in own]
    return Job(cells, {**shared, **own}, f"It has no {' and no '.join(blank)}." if blank else None)


def _is_blank(value: object) -> bool:
    """pandas has NaN for a blank."""
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or (isinstance(value, str | list | dict) and not _has_content(value))


def _has_content(value: Collection[object]) -> bool:
    return bool(value.strip() if isinstance(value, str) else value)


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _listed(rows: Iterable[object], where: str) -> list[Cells]:
    found = []
    for number, row in enumerate(islice(rows, MOST_ROWS + 1), 1):
        if not isinstance(row, Mapping):
            raise InputError(f"{where}: row {number} must have names and values, not {row!r:.40}.")
        if is_too_deep(cells := {str(name): value for name, value in row.items()}):
            raise InputError(f"{where}: row {number} is nested too deeply. Flatten it.")
        found.append(cells)
    return found


def _read(path: Path, known: Collection[str]) -> tuple[list[Cells], list[str]]:
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _listed(_objects(path), str(path)), []
    if suffix in (".csv", ".tsv", ".txt"):
        return _table(path, known)
    raise InputError(f"Cannot read {path} as rows. Save it as .csv or .jsonl.")


def _objects(path: Path) -> Iterator[object]:
    """One on each line, or a list of them."""

    def unique(pairs: list[tuple[str, object]]) -> Cells:
        if len(found := dict(pairs)) < len(pairs):
            names = [name for name, _ in pairs]
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"Cannot read {path}: a row has {twice!r} twice. Rename one.")
        return found

    with json_data.explained(path):
        for value in json_data.values_in(read_verbatim(path, MOST_BYTES), unique):
            yield from value if isinstance(value, list) else [value]


def _table(path: Path, known: Collection[str]) -> tuple[list[Cells], list[str]]:
    """The header is the first row that names the most inputs. Every row under it is data."""

    def named(cells: Iterable[Raw]) -> int:
        return len(set(_inputs_by_column(map(shown, cells), known).values()))

    rows, origin = delimited.as_written(path, named)
    if not (rows := [row for row in rows if any(row.cells)]):
        return [], []
    header = max(rows[:_LEAD], key=lambda row: (named(row.cells), len(row.filled()) > 1))
    if not named(header.cells):
        header = rows[table_start(rows)]
    again = header.cells if header.filled()[1:] else None  # Where two exports were joined.
    body = [row for row in rows if row.number > header.number and row.cells != again]
    if named(header.cells):
        check_widths(header, body, origin)
    names: dict[str, int] = {}
    for place, cell in enumerate(header.cells):
        name = clean(shown(cell))
        if name in names and _inputs_by_column([name], known):
            raise InputError(f"{path} has two columns for {name!r}. Rename one.")
        if name or any(any(row.cells[place : place + 1]) for row in body):
            names[json_data.free(name or f"column {place + 1}", names)] = place
    padded = (dict(zip_longest(range(len(header.cells)), r.cells, fillvalue="")) for r in body)
    return [{name: row[place] for name, place in names.items()} for row in padded], origin.notes
