"""What the readers of running text share: clean lines, headings, and a table's rows."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from synergy.reading.content import Section

# Joiners (U+200C, U+200D) stay, since Persian and Indic spelling needs them.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_FIGURE = re.compile(r"[-+−(~<>$€£¥ ]*\d[\d.,' ]*[%)$€£¥kKmMx ]*")
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_YEAR = re.compile(r"(19|20)\d\d")


def clean(text: str) -> str:
    """One line, spelled as it would be typed. NFKC would go too far, and turn m² into m2."""
    text = _UNSEEN.sub("", text)
    if not text.isascii():
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def raised(text: str) -> str:
    """Superscript digits. Left plain, a note's mark would change the figure before it."""
    return text.translate(_RAISED) if re.fullmatch(r"[-−\d, ]+", text) else text


def struck(text: str) -> str:
    """Text with a line through it, which must not be read as current."""
    return f" (struck out: {text.strip()}) " if text.strip() else text


class Outline:
    """Takes headings and paragraphs in reading order, and groups them into sections."""

    def __init__(self) -> None:
        self.page = ""
        self._headings: dict[int, str] = {}
        self._paragraphs: list[tuple[tuple[str, ...], str, str]] = []
        self._bare: str | None = None
        """The page of the last heading, until some text follows it."""

    def heading(self, level: int, text: str) -> None:
        if not (text := clean(text)):
            return
        if self._headings and level <= max(self._headings):
            self._keep_heading()
        self._headings = {n: h for n, h in self._headings.items() if n < level} | {level: text}
        self._bare = self.page

    def add(self, *paragraphs: str) -> None:
        for text in filter(None, map(clean, paragraphs)):
            self._paragraphs.append((tuple(self._headings.values()), self.page, text))
            self._bare = None

    def sections(self) -> tuple[Section, ...]:
        self._keep_heading()
        return tuple(
            Section(tuple(text for _, _, text in group), headings, page)
            for (headings, page), group in groupby(self._paragraphs, key=lambda found: found[:2])
        )

    def _keep_heading(self) -> None:
        """A heading with nothing under it is often a statement, and no section would show it."""
        if self._bare is not None:
            text = self._headings.pop(max(self._headings))
            self._paragraphs.append((tuple(self._headings.values()), self._bare, text))
            self._bare = None


class Spanning(NamedTuple):
    text: str
    across: int = 1
    down: int = 1


def spread(rows: Sequence[Sequence[Spanning]]) -> list[list[str]]:
    """A plain grid, with each merged cell in every place that it covers."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in grid[top]:
                left += 1
            # colspan="100" is a way to say "the whole row".
            places = range(left, left + min(max(cell.across, 1), 64))
            for covered in grid[top : top + max(cell.down, 1)]:
                covered.update(dict.fromkeys(places, cell.text))
    return [[row.get(n, "") for n in range(max(row, default=-1) + 1)] for row in grid]


def table_rows(rows: Iterable[Sequence[str]], *, headers: int | None = None) -> Iterator[str]:
    """Each row as "Header: cell; Header: cell". A merged cell is given in every place it covers.

    `headers` counts the rows that are marked as headers, where the file marks any.
    """
    grid = [cells for row in rows if any(cells := [clean(cell) for cell in row])]
    while len(grid) > 1 and len(grid[0]) > 1 and len(set(grid[0])) == 1:
        yield grid.pop(0)[0]  # A title across the whole table.
        headers = headers - 1 if headers and headers > 1 else None
    if headers is None:
        headers = int(_has_header(grid))
    if headers >= len(grid):
        headers = 0
    names = [
        " ".join(dict.fromkeys(filter(None, column)))
        for column in zip_longest(*grid[:headers], fillvalue="")
    ]
    for row in grid[headers:]:
        if len(row) > 1 and len(set(row)) == 1 and not is_figure(row[0]):
            yield row[0]
        elif not names and len(row) == 2 and all(row) and row[0][-1] not in ".?!":
            yield f"{row[0].rstrip(':')}: {row[1]}"
        else:
            pairs = zip_longest(names, row, fillvalue="")
            yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def _has_header(grid: list[list[str]]) -> bool:
    """Whether an unmarked first row names the columns. Two columns are often labels and values."""
    if len(grid) < 2 or len(grid[0]) < 2:
        return False
    first = grid[0]
    if any(
        len(c) > 60 or c.endswith(":") or (is_figure(c) and not _YEAR.fullmatch(c)) for c in first
    ):
        return False
    if len(first) == 2:
        return len(grid) > 2 and all(is_figure(row[-1]) for row in grid[1:])
    # A first row that looks like the second ("5 days" above "12 days") or recurs is data.
    shapes = [[re.sub(r"\d+", "0", cell) for cell in row] for row in grid[:20]]
    return not any(
        cell and cell == other and cell != "0"
        for row in shapes[1:]
        for cell, other in zip(shapes[0], row, strict=False)
    )
