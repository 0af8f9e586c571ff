"""CSV and TSV, whatever the delimiter.

clevercsv is not used: it finds the delimiter no more often, and splits a column of `1,5` in two.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from synergy.errors import InputError
from synergy.files import read_verbatim
from synergy.reading.content import Document, Section
from synergy.reading.limits import MOST_BYTES
from synergy.reading.sheets.cells import Raw, Row, clean
from synergy.reading.sheets.columns import Origin
from synergy.reading.sheets.grid import is_one_column, read_grid
from synergy.text.numbers import read_cell_number

# In order of preference, since commas are the likeliest to stand inside a cell.
_DELIMITERS = "\t;|,"
_DECLARED = re.compile(r'"?sep=([^\w\n"])"?[,;\t ]*\n', re.IGNORECASE)
_FENCED = re.compile(r"\s*```\w*(\n.*\n)```\s*", re.DOTALL)  # As copied from a chat.


def read(path: Path) -> Document:
    return parse(_text(path), path)[0]


def parse(text: str, path: Path) -> tuple[Document, str]:
    """With its delimiter."""
    text, declared = _unwrapped(text)
    if not declared and _is_prose(_first_lines(text)):
        return Document((Section(tuple(filter(None, map(clean, text.split("\n"))))),)), ""
    origin = _origin(text, path, declared)
    return read_grid(_rows(text, origin, clean), origin), origin.delimiter


def as_written(path: Path, known: Callable[[list[str]], int]) -> tuple[list[Row], Origin]:
    """Every row, with its cells untyped and their line breaks kept.

    `known` counts the expected names among some cells. The line with most gives the delimiter.
    """
    text, delimiter = _unwrapped(_text(path))
    splits = [
        (cells, by)
        for by in ("\t" if path.suffix.lower() == ".tsv" else ",") + _DELIMITERS
        for line in _first_lines(text)[:30]
        for cells in csv.reader([line], delimiter=by, skipinitialspace=True)
        if known(cells)
    ]
    if splits and not delimiter:
        delimiter = max(splits, key=lambda split: (known(split[0]), len(split[0])))[1]
    origin = _origin(text, path, delimiter)
    return _rows(text, origin, str.strip), origin


def _text(path: Path) -> str:
    text = read_verbatim(path, MOST_BYTES)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _unwrapped(text: str) -> tuple[str, str]:
    """With the delimiter that it declares, if any."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    declared = _DECLARED.match(text)
    return (text[declared.end() - 1 :], declared[1]) if declared else (text, "")


def _first_lines(text: str) -> list[str]:
    return [line for line in text[:200_000].split("\n")[:200] if line.strip()]


def _origin(text: str, path: Path, delimiter: str) -> Origin:
    if not delimiter:
        lines = _first_lines(text)
        lines = [line for line in lines if not line.startswith("# ")] or lines
        delimiter = _delimiter(lines, "\t" if path.suffix.lower() == ".tsv" else ",")
    origin = Origin(path, place="line", delimiter=delimiter)
    origin.check_size(text.count(delimiter) + text.count("\n"))
    return origin


def _is_prose(lines: list[str]) -> bool:
    """Sentences, whose commas come at random and always before a space."""
    if any(re.search(r"[,;]\S|[\t|]", line) for line in lines):
        return False
    if is_one_column(lines) and all(len(record) == 1 for record in csv.reader(lines)):
        return False
    sentences = sum(len(line.split()) > 5 and line.rstrip()[-1] in ".!?" for line in lines)
    if not lines or re.search(r"[,;].*[^.!?]$", lines[0].rstrip()):
        return False
    return 2 * sentences > len(lines)


def _delimiter(lines: list[str], usual: str) -> str:
    """The one that splits the most lines, and splits them alike."""
    # One column of figures such as 1,5 under a name.
    if len(lines) > 1 and not set(lines[0]) & set(_DELIMITERS):
        figures = [read_cell_number(line.strip()) for line in lines[1:]]
        if all(figures) and any("," in line for line in lines):
            return ";"
    scores = {}
    for delimiter in _DELIMITERS:
        records = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 200))
        widths = Counter(len(record) for record in records if len(record) > 1)
        if widths and (len(records[0]) > 1 or 3 * widths.total() > len(records)):
            # Splitting at the wrong character leaves quotes and tabs inside the cells.
            torn = sum(any('"' in cell or "\t" in cell.strip() for cell in r) for r in records)
            scores[delimiter] = widths.total() + max(widths.values()) - torn / 2
    return max(scores, key=scores.__getitem__, default=usual)


class _QuoteError(Exception):
    """Carries the line on which the broken record starts."""


def _rows(text: str, origin: Origin, tidy: Callable[[str], str]) -> list[Row]:
    try:
        return _split(text, origin, tidy)
    except _QuoteError:
        padding = rf'" +(?={re.escape(origin.delimiter)}|$)'
    try:
        return _split(re.sub(padding, '"', text, flags=re.MULTILINE), origin, tidy)
    except _QuoteError as error:
        # Many programs write TSV with no quoting, so that a quote is an ordinary character.
        lines = text.split("\n")
        if origin.delimiter == "\t" and len({s.count("\t") for s in lines if "\t" in s}) == 1:
            return [Row(n, [tidy(c) for c in s.split("\t")]) for n, s in enumerate(lines, 1)]
        raise InputError(
            f"Cannot read {origin.path}: a quote on line {error} is not closed at the end of its "
            'cell. Close it, and write a quote inside a quoted cell twice ("").'
        ) from None


def _split(text: str, origin: Origin, tidy: Callable[[str], str]) -> list[Row]:
    reader = csv.reader(
        io.StringIO(text), delimiter=origin.delimiter, skipinitialspace=True, strict=True
    )
    rows: list[Row] = []
    swallowed: list[Row] = []
    line = 1
    try:
        for record in reader:
            cells: list[Raw] = [tidy(cell) for cell in record]
            rows.append(Row(line, cells, reader.line_num - line + 1))
            # A stray quote that a later one closes turns whole rows into a single cell.
            if reader.line_num > line and len(record) > 2:
                inside = max(cell.count(origin.delimiter) for cell in record if "\n" in cell)
                if inside == (len(record) - 1) * (reader.line_num - line):
                    swallowed.append(rows[-1])
            line = reader.line_num + 1
    except csv.Error:
        raise _QuoteError(line) from None
    if swallowed:
        origin.note(
            f"a quoted cell runs over what look like whole rows ({origin.at(swallowed)}). "
            "Check for a stray quote."
        )
    return rows
