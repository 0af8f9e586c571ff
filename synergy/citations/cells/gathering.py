"""The cells in a source's text or in a finding."""

import csv
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from synergy.citations.cells.cell import SPOKEN, TRIMMED, Cell, Name, Statistic, doubts
from synergy.citations.cells.mentions import keys_of
from synergy.records import Source
from synergy.records.findings import SHARE, Finding
from synergy.text.figures import figures
from synergy.text.markdown import blocks
from synergy.text.numbers import read_cell_number, read_number
from synergy.text.words import spaced, words

Record = list[tuple[str, str]]
"""A row's names and values. A key that names the row has no name of its own."""

CURRENCIES = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥"}
_UNITS = {**CURRENCIES, "pct": "%", "percent": "%"}
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_MOST_RECORDS = 2000
_DEEPEST = 12
_LONGEST_NAME = 80
_RECORD = re.compile(r"[›,] record \d+")
_STRING = r"'((?:[^']|'')*)'"


def by_table(sources: Iterable[Source]) -> list[list[Source]]:
    """A document's table comes in many passages, and any other result in one."""
    found: dict[object, list[Source]] = defaultdict(list)
    for source in dict.fromkeys(sources):
        is_cut = source.kind == "document"
        found[_RECORD.sub("", source.source) if is_cut else source].append(source)
    return list(found.values())


@lru_cache(maxsize=5000)
def cells_of(*sources: Source) -> tuple[Cell, ...]:
    """Of one table. A row that its labels do not tell from another has none."""
    read = [s for s in sources if not s.finding and any(map(str.isdigit, s.text))]
    records = [(r, s) for s in read if not s.computed for r in _records(s)[:_MOST_RECORDS]]
    keys = _keys([record for record, _ in records])
    cells = [cell for record, s in records for cell in _of_record(record, keys, _asked(s), s)]
    times = Counter((cell.groups, cell.measure) for cell in cells)
    computed = (cell for source in read if source.computed for cell in _computed(source))
    return (*computed, *(cell for cell in cells if times[cell.groups, cell.measure] == 1))


def rows_like(line: str, said: str, table: Sequence[Source]) -> int:
    """How many of the table's rows have each label of this one that is said. 0 if it is no row."""
    row, heard = fields(line), set(keys_of(said))
    labels = {v for n, v in row if _is_label(n, v) and (not _number(v) or is_a_year(v))}
    named = {label for label in labels if heard.issuperset(keys_of(label))}
    columns = {name for name, _ in row}
    rows = (r for s in table for r in _records(s) if len(columns.intersection(dict(r))) > 1)
    return sum(named <= {value for _, value in other} for other in rows)


def is_a_year(text: str) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d", text))


def fields(line: str) -> Record:
    """Of a row as the readers write it. Empty if the line is not one."""
    parts = [part.partition(": ") for part in line.split("; ")]
    if not all(mark and len(name) <= _LONGEST_NAME for name, mark, _ in parts[1:] or parts):
        return []
    return [(name, value) if mark else ("", name) for name, mark, value in parts]


@lru_cache(maxsize=5000)
def _records(source: Source) -> list[Record]:
    text = source.text.strip()
    if text[:1] in "[{":
        for pieces in ([text], text.splitlines()):
            try:
                parsed = [json.loads(piece, parse_float=str, parse_int=str) for piece in pieces]
                return list(_nested(parsed, [], 0))
            except (ValueError, RecursionError):
                continue
    has_table = re.search(r"\|\s*:?--", text)
    lines = [block.text for block in blocks(text)] if has_table else text.splitlines()
    rows = [row for line in lines if (row := fields(line))]
    if source.is_computed and len(rows) == len(lines) and not any(row[1:] for row in rows):
        is_one = len({row[0][0] for row in rows}) == len(rows)
        return [[row[0] for row in rows]] if is_one else rows
    return [row for row in rows if row[1:]] or _delimited(lines)


def _delimited(lines: Sequence[str]) -> list[Record]:
    if len(lines) < 2 or not re.search(r",\S|\t", lines[0]):
        return []
    try:
        header, *rows = filter(None, csv.reader(lines, delimiter="\t" if "\t" in lines[0] else ","))
    except csv.Error:
        return []
    if any(len(row) != len(header) for row in rows) or any(map(_number, header[:1])):
        return []
    return [list(zip(header, map(str.strip, row), strict=True)) for row in rows]


def _nested(value: object, above: Record, depth: int, key: str = "") -> Iterator[Record]:
    """Each object with its own numbers, under the labels and keys of those that hold it."""
    if isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from _nested(item, above, depth + 1, key)
    if not isinstance(value, dict) or depth >= _DEEPEST:
        return
    flat = [(k, str(v)) for k, v in value.items() if isinstance(v, str | bool)]
    labels = [*above, *((k, v) for k, v in flat if _is_label(k, v))]
    inner = {k: v for k, v in value.items() if isinstance(v, dict | list)}
    shapes = Counter(tuple(sorted(v)) for v in inner.values() if isinstance(v, dict))
    yield [*above, *((f"{key} {k}".strip(), v) if _number(v) else (k, v) for k, v in flat)]
    for name, held in inner.items():
        is_keyed = isinstance(held, dict) and (shapes[tuple(sorted(held))] > 1 or name.isupper())
        lead = name * (isinstance(held, dict) and not is_keyed)
        yield from _nested(held, [*labels, *[("", name)] * is_keyed], depth + 1, lead)


def _number(text: str) -> tuple[float, str, float] | None:
    """Its value, its unit, and what its last digit is worth."""
    if len(text) > _LONGEST_NAME:
        return None
    if (said := read_number(text.removeprefix("+"))) and not said.in_words:
        value = float(said.value)
        return (value, said.unit, float(said.precision)) if math.isfinite(value) else None
    cell = read_cell_number(text)
    if not cell or cell.point is None:
        return None
    return cell.point, CURRENCIES.get(cell.unit.lower(), cell.unit), 0


def _is_label(name: str, value: str) -> bool:
    if not _number(value):
        return 0 < len(value) <= _LONGEST_NAME
    return not name or words(spaced(name))[-1:] in (["id"], ["year"])


def _keys(records: Sequence[Record]) -> set[str]:
    """The first labels, as many as it takes to tell the rows apart."""
    keys, apart = set[str](), 1
    for name in dict.fromkeys(n for record in records for n, v in record if _is_label(n, v)):
        told = {tuple(f for f in record if f[0] in {*keys, name}) for record in records}
        if len(told) > apart:
            keys, apart = {*keys, name}, len(told)
    return keys


@lru_cache(maxsize=16)
def _asked(source: Source) -> tuple[Name, ...]:
    """What the query or the call keeps its result to."""
    if source.kind == "tool":
        given = re.findall(r'(\w+)="([^"\s]{1,30})"', source.source)
        return tuple(Name(*pair) for pair in given[:1] if pair[1] not in source.text)
    outside = re.sub(r"(?i)FILTER\s*\((?:[^()]|\([^()]*\))*\)", "", source.query)
    found = re.findall(r"(?is)\bWHERE\b(.+?)(?=\b(?:GROUP|ORDER|LIMIT|HAVING|UNION)\b|$)", outside)
    tests = (t.strip(" ();\n") for where in found for t in re.split(r"(?i)\bAND\b", where))
    return tuple(_condition(test) for test in tests if not re.search(r"(?i)NOT ?NULL$", test))


def _condition(test: str) -> Name:
    if same := re.fullmatch(rf'"?([\w .]+?)"?\s*=\s*(?:{_STRING}|(\w+))', test):
        return _label(same[1], same[3] or same[2].replace("''", "'"))
    return Name(test, "yes", True) if re.fullmatch(r"\w+", test) else Name("where", test)


def _label(name: str, value: str) -> Name:
    return Name(name, value, _FLAGS.get(value.lower()) if name else None)


def _of_record(
    record: Record, keys: set[str], asked: tuple[Name, ...], source: Source
) -> Iterator[Cell]:
    is_grouped = bool(re.search(r"(?i)\bGROUP BY\b", source.query)) and record[1:]
    labels = [_label(*f) for f in record if _is_label(*f) or (is_grouped and f is record[0])]
    needed = [label for label in labels if label.column in keys or is_grouped]
    needed = needed or [label for label in labels if _is_a_name(label)][:1] * (not asked)
    row = Cell(source, 0, None, groups=(*asked, *needed))
    row = replace(row, also=tuple(label for label in labels if label not in needed))
    for name, text in record:
        if (number := _number(text)) and _label(name, text) not in labels:
            value, unit, step = number
            said = words(spaced(name.replace("%", " pct ")))
            unit = unit or next((_UNITS[word] for word in said if word in _UNITS), "")
            slack = step / 2 * (step < 1 or unit == "%")
            cell = replace(row, value=value, measure=Name(name), unit=unit, slack=slack)
            yield cell
            if said in (["n"], ["count"], ["rows"], ["count", "star"]):
                yield replace(cell, measure=None, statistic="count")


def _is_a_name(label: Name) -> bool:
    """Not a status, a currency or a date, which say nothing of whose figures these are."""
    is_plain = label.flag is None and label.value.lower() not in (*CURRENCIES, "ok", "success")
    return is_plain and not re.match(r"\d{4}-\d\d", label.value)


def _computed(source: Source) -> Iterator[Cell]:
    assert source.computed
    what, among = source.computed.what, source.computed.among
    for figure in figures(source.computed.figure)[:1]:
        statistic: Statistic = next(
            (s for s, said in SPOKEN.items() if said[0] in what[:1]), "value"
        )
        what = what[statistic != "value" :]
        if statistic == "value" and (figure.unit == "%" or not what):
            statistic = "share" if what else "count"
        measure = Name(" ".join(what)) if what else None
        groups = tuple(Name(f"condition {n}", said) for n, said in enumerate(among))
        slack = float(figure.precision) / 2 * bool(what)
        cell = Cell(source, float(figure.value), measure, statistic, figure.unit, groups)
        noun = re.search(r"(\w+) whose |\ball (\w+)", source.text)
        yield replace(cell, slack=slack, told=source.text, noun=noun[1] or noun[2] if noun else "")


@lru_cache(maxsize=2000)
def cells_in(f: Finding, source: Source) -> tuple[Cell, ...]:
    """Its text has the figures that are not here, and the checker reads that as any other."""
    if f.text.startswith("Only where "):
        return ()
    if f.check == "split":
        return tuple(
            Cell(source, g.value, None, "count", groups=(Name(f.by or "", g.name),), told=f.text)
            for g in f.groups
        )
    if f.kind in ("funnel", "cohort", "trend") or f.measure == "count":
        return ()
    if f.kind == "quality" or f.value is None or not (f.groups or f.interval):
        return ()
    return tuple(_of_finding(f, source))


def _of_finding(f: Finding, source: Source) -> Iterator[Cell]:
    assert f.value is not None
    label, view = (f.label or f.measure).removesuffix(f" {TRIMMED}"), TRIMMED * (TRIMMED in f.label)
    statistic: Statistic = "share" if f.unit == SHARE else "mean"
    if called := re.match(r"(median|sum)\(", f.measure):
        statistic = "median" if called[1] == "median" else "value"
    cell = Cell(source, f.value, Name(label.removeprefix("median ")), statistic, f.unit, view=view)
    cell = replace(cell, told=f.text)
    if not f.groups:
        yield from (cell, *doubts(cell, f.interval))
    names = [_label(f.by or "", group.name) for group in f.groups]
    for name, group in zip(names, f.groups, strict=True):
        level = replace(cell, value=group.value, groups=(name,), told="")
        yield from (level, *doubts(level, group.interval))
        yield Cell(source, group.n, None, "count", groups=(name,), slack=math.inf)
    if f.groups and (f.kind == "comparison" or f.view_of):
        gap = replace(cell, part="change", groups=(names[1],), against=names[0])
        yield from (gap, *doubts(gap, f.interval, f.p))
        if f.relative is not None:
            yield replace(gap, part="relative", value=f.relative)
