"""JSON and JSON Lines: lists of objects as sheets, and the rest as "key: value" lines."""

import json
import re
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from synergy.errors import InputError
from synergy.files import read_verbatim
from synergy.reading.content import Document, Section, Sheet
from synergy.reading.limits import MOST_BYTES
from synergy.reading.sheets.cells import Raw, Row, clean, shown, stored
from synergy.reading.sheets.columns import Origin, make_sheet

_SPACE = re.compile(r"\s*")

Object = dict[str, object]
Pairs = list[tuple[str, object]]


def read(path: Path) -> Document:
    found = _Findings(path)
    with explained(path):
        values = list(values_in(read_verbatim(path, MOST_BYTES), found.joined))
        single = len(values) == 1 and not (
            path.suffix.lower() == ".jsonl" and isinstance(values[0], dict)
        )
        found.walk(values[0] if single else values, ())
    return Document(tuple(found.sections), tuple(found.sheets), tuple(dict.fromkeys(found.notes)))


def values_in(text: str, as_object: Callable[[Pairs], Object]) -> Iterator[object]:
    """Each in turn, since files named .json often hold one on each line."""
    decoder, position = json.JSONDecoder(object_pairs_hook=as_object, strict=False), 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = decoder.raw_decode(text, space.end())
        yield value


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise InputError(
            f"Cannot read {path}: it is not valid JSON at line {error.lineno}, column "
            f"{error.colno} ({error.msg.removesuffix(' at')}). Correct it or export it again."
        ) from error
    except RecursionError as error:
        raise InputError(f"Cannot read {path}: it is nested too deeply. Flatten it.") from error


@dataclass
class _Findings:
    path: Path
    sections: list[Section] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def joined(self, pairs: Pairs) -> Object:
        result: Object = {}
        for key, value in pairs:
            name = clean(key)
            if name in result:
                Origin(self.path, notes=self.notes).note(f'"{name}" comes twice. Both are kept.')
            result[free(name, result)] = value
        return result

    def walk(self, value: object, keys: tuple[str, ...]) -> None:
        if records := _records(value):
            self._sheet(records, ".".join(keys))
            return
        if isinstance(value, dict):
            items = list(value.items())
        else:
            values = value if isinstance(value, list) else [value]
            items = [(f"item {n}" if _is_deep(v) else "", v) for n, v in enumerate(values, 1)]
        lines = [_line(key, item) for key, item in items if not _is_deep(item)]
        if any(lines):
            self.sections.append(Section(tuple(filter(None, lines)), tuple(filter(None, keys))))
        for key, item in items:
            if _is_deep(item):
                self.walk(item, (*keys, key))

    def _sheet(self, records: list[Object], name: str) -> None:
        origin = Origin(self.path, name, "item", ",", self.notes)
        rows: list[dict[str, Raw]] = []
        inner: dict[str, list[Object]] = {}
        for number, record in enumerate(records, 1):
            row: dict[str, Raw] = {}
            for key, value in _flatten(record, ""):
                # A list of objects in a row is a table of its own, so that its figures add up.
                if children := _records(value):
                    link = f"{name or 'parent'} item"
                    inner.setdefault(key, []).extend(
                        {free(link, child): number, **child} for child in children
                    )
                else:
                    row[free(key, row)] = _raw(value)
            rows.append(row)
        names = list(dict.fromkeys(key for row in rows for key in row))
        # A null or an empty list where other rows have an object or a table makes no column.
        branches = {*inner, *(key.rpartition(".")[0] for key in names if "." in key)}
        names = [key for key in names if key not in branches or any(row.get(key) for row in rows)]
        origin.check_size(len(names) * len(rows))
        table = [Row(n, [row.get(key, "") for key in names]) for n, row in enumerate(rows, 1)]
        if inner:
            names = ["item", *names] if "item" not in names else ["item number", *names]
            table = [Row(row.number, [stored(row.number), *row.cells]) for row in table]
        if names:
            self.sheets.append(make_sheet(names, table, origin))
        for key, children in inner.items():
            self._sheet(children, f"{name}.{key}" if name else key)


def _records(value: object) -> list[Object]:
    """The objects of a list that holds nothing else but nulls."""
    if not isinstance(value, list) or not all(v is None or isinstance(v, dict) for v in value):
        return []
    return [item for item in value if item]


def free(name: str, taken: Container[str]) -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name} ({count})"
    return candidate


def _flatten(record: Object, prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _is_deep(value: object) -> bool:
    if isinstance(value, list):
        return any(isinstance(v, dict | list) or len(str(v)) > 80 for v in value)
    return isinstance(value, dict) and bool(value)


def _line(key: str, value: object) -> str:
    text = "null" if value is None and key else shown(_raw(value))
    return f"{key}: {text}".strip() if key else text


def _raw(value: object) -> Raw:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return stored(value)
    if isinstance(value, dict):
        return "; ".join(_line(key, item) for key, item in _flatten(value, ""))
    if isinstance(value, list):
        texts = [
            f"[{shown(_raw(item))}]" if isinstance(item, dict | list) else _line("", item)
            for item in value
        ]
        return "; ".join(filter(None, texts))
    return "" if value is None else clean(str(value))
