"""Tables in a PDF, which has only words in places and no cells."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from synergy.reading.outline import is_figure, table_rows
from synergy.reading.pdf.hyphens import Joiner
from synergy.reading.pdf.layout import bands
from synergy.reading.pdf.runs import Row, Run

Cell = list[Run]
"""Its lines."""


def parts(region: list[Row]) -> Iterator[Run | list[list[Cell]]]:
    """Lines of text and tables, from top to bottom."""
    table: list[list[Cell]] = []
    for cells in chain(_cell_rows(region), [[]]):
        if table and (len(cells) < 2 or not _below(table[-1], cells)):
            # One row alone is a line with a wide space in it.
            lone = len(table) == 1 and all(len(cell) == 1 for cell in table[0])
            yield _line(list(chain(*table[0]))) if lone else table
            table = []
        if len(cells) > 1:
            table.append(cells)
        elif cells:
            yield from cells[0]


def lines(cell_rows: list[list[Cell]], joiner: Joiner) -> Iterator[Run]:
    """Each row as one line. A blank cell does not shift the ones after it."""
    table = [
        [replace(cell[0], text=joiner.join(run.text for run in cell)) for cell in row]
        for row in cell_rows
    ]
    columns = max(table, key=len)
    grid = []
    for row in table:
        cells = [""] * len(columns)
        for n, run in enumerate(row):
            overlaps = [min(run.right, c.right) - max(run.left, c.left) for c in columns]
            at = n if len(row) == len(columns) else overlaps.index(max(overlaps))
            cells[at] += f" {run.text}"
        grid.append(cells)
    marked = all(run.bold for run in table[0]) and not all(r.bold for r in chain(*table))
    for text in table_rows(grid, headers=1 if marked else None):
        yield replace(table[0][0], text=text)


def _mended(region: list[Row]) -> Iterator[Row]:
    """Justified text has wide spaces after stops. Unlike a table's, they align with nothing."""
    for n, row in enumerate(region):
        starts = [run.left for near in region[max(n - 1, 0) : n + 2] for run in near]
        mended = row[:1]
        for run in row[1:]:
            last = mended[-1]
            spaced = last.text[-1] in ".,;:?!" and run.left - last.right < 3 * run.size
            aligned = sum(abs(start - run.left) < 0.1 for start in starts) > 1
            if spaced and not aligned and not is_figure(run.text):
                mended[-1] = _line([last, run])
            else:
                mended.append(run)
        yield mended


def _cell_rows(region: list[Row]) -> Iterator[list[Cell]]:
    for band in bands(list(_mended(region))):
        fresh = sum(len(row) > 1 and not any(r.text[0].islower() for r in row) for row in band)
        cells: list[Cell] = []
        right = 0.0
        for run in sorted(chain(*band), key=lambda run: run.left):
            if not cells or run.left > right:
                cells.append([])
            cells[-1].append(run)
            right = max(right, run.right)
        # A table drawn column by column is one band too, but each of its lines starts afresh.
        if len(cells) < 2 or fresh > max(1, len(band) / 2) or len(band) > 12:
            yield from ([[run] for run in row] for row in band)
        else:
            yield [sorted(cell, key=lambda run: (round(run.y), run.left)) for cell in cells]


def _below(row: list[Cell], other: list[Cell]) -> bool:
    gap = min(run.y for run in chain(*other)) - max(run.y for run in chain(*row))
    return gap < 4 * row[0][0].size


def _line(row: Row) -> Run:
    text = " ".join(run.text for run in row)
    return replace(row[0], text=text, right=row[-1].right, bold=all(run.bold for run in row))
