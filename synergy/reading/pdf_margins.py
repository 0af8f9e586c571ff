"""Running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from synergy.reading.pdf_print import Page, Row, rows

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(page |p\. ?|seite )?(\d{1,3}|[ivx]{1,5})( ?(of|/|von) ?\d+)?[-–— ]*", re.IGNORECASE
)
_PAGED = re.compile(r"\bPage \d+( of \d+)?$")
_MARGIN = 0.075
"""The share of a page's height, at the top and the bottom, that the body seldom reaches."""


def strip_margins(pages: list[Page], body_size: float) -> None:
    edges = [(n, row) for n, page in enumerate(pages) for row in _edges(page, body_size)]
    seen = Counter(mark for n, row in edges for mark in _marks(row, n))
    printed = [page.runs for page in pages]
    enough = 2 if len(pages) <= 5 else 3
    for n, row in edges:
        page = pages[n]
        inset = min(row[0].y, page.height - row[0].y) / page.height
        text = " ".join(run.text for run in row)
        numbered = _PAGE_NUMBER.fullmatch(text) or (inset < _MARGIN and _PAGED.search(text))
        if numbered or (inset < 0.125 and any(seen[mark] >= enough for mark in _marks(row, n))):
            page.runs = [run for run in page.runs if run not in row]
        elif inset < _MARGIN:
            # A footer is often drawn first, which would hide the order in which the body was drawn.
            for run in row:
                run.order += 10**9 if run.y > page.height / 2 else -(10**9)
    if not any(page.runs or page.pictured for page in pages):  # It was the body after all.
        for page, runs in zip(pages, printed, strict=True):
            page.runs = runs


def _edges(page: Page, body_size: float) -> Iterator[Row]:
    """Up to three rows at the top or the bottom that stand apart from the rest."""
    lines = rows(page.runs)
    pitch = median_low([b[0].y - a[0].y for a, b in pairwise(lines)] or [0])
    apart = min(1.4 * pitch, 3 * body_size)
    for side, edge in ((lines, 0.0), (lines[::-1], page.height)):
        held = []
        for row, inner in pairwise([*side[:4], None][:4]):
            if (
                not row
                or abs(row[0].y - edge) > 0.2 * page.height
                or row[0].size > 1.25 * body_size
            ):
                break
            held.append(row)
            outer = abs(row[0].y - edge) < _MARGIN * page.height
            least = min(apart, 2.2 * body_size) if outer else apart
            if inner is None or abs(inner[0].y - row[0].y) > least:
                yield from held
                held = []


def _marks(row: Row, page: int) -> set[tuple[int, str, int]]:
    """What would recur on other pages: the text, but for one number that counts the pages."""
    text, y = " ".join(run.text for run in row), round(row[0].y / 4)
    marks = {(y, text, 0)}
    for found in re.finditer(r"\b\d{1,4}\b", text):
        rest = f"{text[: found.start()]}#{text[found.end() :]}"
        # "Item 2 is late." is a sentence, even if it happens to be on page 2.
        if not text.endswith(".") or re.search(r"page #|^#|#$", rest, re.IGNORECASE):
            marks.add((y, rest, int(found[0]) - page))
        if len(row) == 2 and found[0] in (row[0].text, row[1].text):
            marks.add((y, "#", int(found[0]) - page))  # Beside it, each chapter has its own title.
    return marks
