"""A suite's file as rows of named values, each with the line on which it starts."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synergy.errors import InputError
from synergy.files import read_verbatim

Row = tuple[int, dict[str, Any]]

_MAX_BYTES = 100_000_000
_SPACE = re.compile(r"[\s\x1a]*")
_TITLE_ROWS = 20


def read_rows(path: Path) -> list[Row]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet"):
        raise InputError(f"{path} is not a text file. Save it as CSV or JSONL.")
    text = re.sub(r"\r\n?", "\n", read_verbatim(path, _MAX_BYTES))
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or (
        path.suffix.lower() not in (".csv", ".tsv") and text.lstrip()[:1] in ("[", "{")
    )
    return list(_json_rows(text, path) if is_json else _csv_rows(text, path))


def field_name(name: str) -> str:
    """As it is looked up. A member's name after a colon keeps its case."""
    head, colon, member = name.partition(":")
    return head.strip().lower() + colon + member.strip()


def _json_rows(text: str, path: Path) -> Iterator[Row]:
    """Objects one after another, or in one array."""

    def skip(position: int) -> int:
        space = _SPACE.match(text, position)
        return space.end() if space else position

    decoder, at, counted, line = json.JSONDecoder(object_pairs_hook=_unique), skip(0), 0, 1
    in_array = text.startswith("[", at)
    at = skip(at + in_array)
    while at < len(text) or in_array:
        line, counted = line + text.count("\n", counted, at), at
        if in_array and text.startswith("]", at):
            at, in_array = skip(at + 1), False
            continue
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            # An unclosed object shows only on a later line, but it is this one that is wrong.
            where = error.lineno if in_array else line
            raise InputError(f"{path}:{where}: this is not valid JSON ({error.msg}).") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}:{line}: this JSON cannot be read ({error}).") from error
        if not isinstance(value, dict):
            raise InputError(f'{path}:{line}: expected an object with "question" and "answer".')
        yield line, {field_name(name): given for name, given in value.items()}
        at = skip(end)
        at = skip(at + text.startswith(",", at))


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if twice := _repeated([name for name, _ in pairs]):
        raise ValueError(f"the field {twice!r} appears twice")
    return dict(pairs)


def _repeated(names: list[str]) -> str | None:
    seen: set[str] = set()
    for name in filter(None, names):
        if name in seen:
            return name
        seen.add(name)
    return None


def _csv_rows(text: str, path: Path) -> Iterator[Row]:
    lines = io.StringIO(text, newline="\n").readlines()
    csv.field_size_limit(_MAX_BYTES)
    start, delimiter, names = _header(lines, path)
    if twice := _repeated(names):
        raise InputError(f"{path}:{start}: the column {twice!r} appears twice.")
    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True, skipinitialspace=True)
    line = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise InputError(
                    f"{path}:{line}: more cells than columns. "
                    f"Put quotes around a cell that holds {delimiter!r}."
                )
            if any(map(str.strip, cells)) and list(map(field_name, cells)) != names:
                yield line, {n: cell for n, cell in zip(names, cells, strict=False) if n}
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: check this row's quotes ({error}).") from error


def _header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header's line, the delimiter, and the names. A title may stand above it."""
    for number, line in enumerate(lines[:_TITLE_ROWS], 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = list(map(field_name, cells))
            if {"question", "answer"} <= set(names):
                return number, delimiter, names
    raise InputError(f"{path}:1: no header row with the columns `question` and `answer`.")
