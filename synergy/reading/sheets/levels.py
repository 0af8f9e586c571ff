"""A header of several rows: groups over their columns, or codes over their wording."""

import re
from collections import Counter
from collections.abc import Sequence

from synergy.reading.sheets.cells import Raw, Row, is_label, is_missing, is_value, shown
from synergy.reading.sheets.header import SAMPLE, at, typed_columns, units_under
from synergy.reading.sheets.periods import period

Name = tuple[str, ...]
"""A column's labels, outermost first."""


def header_span(rows: Sequence[Row], start: int) -> tuple[int, int]:
    """The positions of the header's first row and of the first row after it."""
    top, end = start, start + 1
    while top and _is_over(rows[top - 1], rows[top]):
        top -= 1
    for position in range(end, min(end + 2, len(rows))):
        if is_machine(rows[position]) and not any(map(is_machine, rows[position + 1 :][:1])):
            return top, position + 1
    while end < min(start + 3, len(rows) - 1):
        if not _is_under(rows[end], rows[end - 1], rows[end + 1 : end + SAMPLE]):
            break
        end += 1
    return top, end


def is_machine(row: Row) -> bool:
    objects = sum(bool(re.fullmatch(r"\{.+\}", shown(cell))) for cell in row.cells)
    return objects > 1 and 3 * objects > 2 * len(row.filled())


def _is_over(upper: Row, row: Row) -> bool:
    """Whether the row above spreads its labels over several columns."""
    places = [index for index, cell in enumerate(upper.cells) if cell]
    if not row.touches(upper) or shown(upper.filled()[0]).startswith("#"):
        return False
    first = next(index for index, cell in enumerate(row.cells) if cell)
    if len(places) < 2:
        return places[0] >= first + bool(row.cells[0]) and _are_all_periods(row.cells[places[0] :])
    repeated = len(set(row.filled())) < len(row.filled())
    stacked = any(at(row, index) == upper.cells[index] for index in places)
    spans = all(at(row, i + 1) and not at(upper, i + 1) for i in places if at(row, i))
    return repeated or stacked or (spans and places[0] != first and bool(at(row, places[-1])))


def _are_all_periods(cells: Sequence[Raw]) -> bool:
    return len(cells) > 1 and all(period(shown(cell)) for cell in cells[:2])


def _is_under(row: Row, header: Row, below: Sequence[Row]) -> bool:
    """Whether the row is unlike the data in more ways than a record with a stray word is."""
    if units_under(row, below):
        return False
    typed = typed_columns(below)
    foreign: set[Raw] = set()
    options = gaps = echoes = spans = strange = 0
    for index, cell in enumerate(row.cells):
        name = at(header, index)
        column = [at(other, index) for other in below if not is_missing(at(other, index))]
        grouped = any(header.cells[:index]) and (not name or name == at(header, index - 1))
        if is_missing(cell):
            gaps += bool(name) and not cell and len(column) == len(below)
        elif set(column) == {cell}:
            options += grouped  # A box that some have ticked.
        elif _squeezed(cell) == _squeezed(name):
            echoes += 1
        elif cell in column or (is_value(cell) and not _heads_figures(cell, column)):
            return False
        else:
            spans += grouped
            few = 2 * len(set(column)) <= len(column) or row.cells.count(cell) > 1
            if column and (index in typed or few):
                foreign.add(cell)
                strange += 1
    if options or (spans and (gaps or echoes or len(foreign) > 1)):
        return bool(foreign or gaps or echoes or options > 1)
    if not all(map(is_label, foreign)):
        return False
    asks = any(shown(cell)[-1] in "?？" for cell in foreign)
    coded = sum(bool(re.fullmatch(r"\S*[\d_]\S*", shown(cell))) for cell in header.filled())
    worded = asks or (len(foreign) > 1 and 2 * coded > len(header.filled()))
    worded = worded and _words(row) >= 2 * _words(header)
    return worded or bool(echoes and foreign) or (strange > 1 and gaps > 0 and not at(row, 0))


def _heads_figures(cell: Raw, column: Sequence[Raw]) -> bool:
    return bool(period(shown(cell))) and not all(period(shown(other)) for other in column)


def _squeezed(cell: Raw) -> str:
    return re.sub(r"[\W_]", "", shown(cell)).casefold()


def _words(row: Row) -> float:
    """A script with no spaces has about two characters to a word."""
    return len(row.text().split()) + len(re.findall("[\u3040-\u9fff]", row.text())) / 2


def names_of(rows: Sequence[Row]) -> list[Name]:
    rows = [rows[0], *(row for row in rows[1:] if not is_machine(row))]
    width = max(len(row.cells) for row in rows)
    grid = [[shown(at(row, index)) for index in range(width)] for row in rows]
    if len(rows) == 2 and _is_coded(*sorted(rows, key=_words)):
        codes, words = grid if _words(rows[0]) <= _words(rows[1]) else grid[::-1]
        again = {word for word, count in Counter(words).items() if count > 1}
        return [
            ((f"{c} {w}" if w in again else w),) * bool(w)
            for c, w in zip(codes, words, strict=True)
        ]
    for level in range(len(grid) - 1):
        _spread(grid, level)
    names = [tuple(dict.fromkeys(filter(None, column))) for column in zip(*grid, strict=True)]
    # Under a question with one column, the second row only says what kind of answer it takes.
    uppers = Counter(name[0] for name in names if name)
    single = [name for name in names if len(name) == 2 and uppers[name[0]] == 1]
    kinds = {lower for upper, lower in single if upper[-1] in "?？" and not period(lower)}
    return [name[:1] if name in single and name[1] in kinds else name for name in names]


def _is_coded(codes: Row, words: Row) -> bool:
    """Whether one row has a short key for each column, and the other says what it means."""
    if not len(set(codes.filled())) == len(codes.filled()) == len(words.filled()) > 1:
        return False
    pairs = list(zip(codes.cells, words.cells, strict=False))
    if any(bool(code) != bool(word) for code, word in pairs):
        return False
    echoed = any(a and _squeezed(a) == _squeezed(b) for a, b in pairs)
    keys = sum(" " not in shown(cell) and is_label(cell) for cell in codes.filled())
    return _words(words) >= (1.2 if echoed else 2) * _words(codes) and 2 * keys > len(
        codes.filled()
    )


def _spread(grid: list[list[str]], level: int) -> None:
    """A group's label goes to the columns on its right, up to the next label."""
    row, lower = grid[level], grid[level + 1]
    last = max(index for index, label in enumerate(row) if label)
    for index in range(1, len(row)):
        same = all(above[index] == above[index - 1] for above in grid[:level])
        under = any(below[index] for below in grid[level + 1 :])
        # Where the groups repeat their columns, one more at the end belongs to none.
        extra = index > last and lower[last] in lower[:last] and lower[index] not in lower[:last]
        if not row[index] and same and under and not extra and row[index - 1] != lower[index - 1]:
            row[index] = row[index - 1]
