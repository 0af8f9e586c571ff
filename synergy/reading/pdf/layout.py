"""The reading order of a page: columns in turn, a table row by row, and no running headers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain, groupby, pairwise
from statistics import fmean, median_low

from synergy.reading.pdf.runs import Page, Row, Run, rows

_TALL = 8
"""More lines than a table's cell is expected to have."""
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(page |p\. ?|seite )?(\d{1,3}|[ivx]{1,5})( ?(of|/|von) ?\d+)?[-–— ]*", re.IGNORECASE
)
_PAGED = re.compile(r"\bPage \d+( of \d+)?$")
_MARGIN = 0.075
"""The share of a page's height, at the top and the bottom, that the body seldom reaches."""


def regions(runs: list[Run]) -> Iterator[list[Row]]:
    """The parts of the page that are each read from top to bottom."""
    lines = rows(runs)
    starts = Counter(round(run.left) for run in runs)
    found = [
        (band, left - 2)
        for left, count in sorted(starts.most_common(12))
        if count > 1 or len(starts) <= 12
        for band in _side_by_side(lines, left - 2)
    ]
    if not found:
        yield from [lines] if lines else []
        return
    band, x = max(found, key=lambda candidate: len(candidate[0]))
    first = lines.index(band[0])
    above, below = lines[:first], lines[first + len(band) :]
    for part in (list(chain(*above)), *_sides(band, x), list(chain(*below))):
        yield from regions(part)


def bands(lines: list[Row]) -> list[list[Row]]:
    """The rows, cut wherever all above was drawn before all below.

    Columns are drawn one after the other, so they stay in one band. So does a row of wrapped cells.
    """
    latest = accumulate((max(run.order for run in row) for row in lines), max)
    earliest = list(accumulate((min(run.order for run in row) for row in reversed(lines)), min))
    cuts = [n for n, (a, b) in enumerate(zip(latest, earliest[-2::-1], strict=False), 1) if a < b]
    return [lines[start:end] for start, end in pairwise([0, *cuts, len(lines)])]


def _side_by_side(lines: list[Row], x: float) -> Iterator[list[Row]]:
    """The stretches in which a gutter at x parts two columns of text."""
    for crossed, group in groupby(lines, lambda row: any(r.left < x < r.right + 2 for r in row)):
        if crossed:
            continue
        stretch = list(group)
        paired = [band for band in bands(stretch) if all(_sides(band, x))]
        if paired and max(map(len, paired)) == 1:
            # Drawn line by line across the gutter. Only the wording tells this from a table.
            if all(_flows(side, 3) for side in _facing(stretch, x)):
                yield stretch
            continue
        for band in paired:
            sides = _facing(band, x)
            alone = len(band) > 1 and len(paired) <= 2 and len(band) == max(map(len, paired))
            wordy = all(map(_wordy, sides)) and (alone or len(band) >= _TALL)
            if wordy or any(_flows(side, _TALL) for side in sides):
                yield band


def _sides(lines: list[Row], x: float) -> tuple[list[Run], list[Run]]:
    runs = list(chain(*lines))
    return [run for run in runs if run.left < x], [run for run in runs if run.left >= x]


def _facing(lines: list[Row], x: float) -> tuple[list[Run], list[Run]]:
    """The runs next to the gutter, on its left and on its right."""
    left, right = _sides(lines, x)
    return [row[-1] for row in rows(left)], [row[0] for row in rows(right)]


def _wordy(side: list[Run]) -> bool:
    return bool(side) and fmean(sum(map(str.isalpha, run.text)) for run in side) >= 14


def _flows(side: list[Run], least: int) -> bool:
    """Whether the lines are wrapped prose, most of them starting in mid-sentence."""
    wrapped = sum(run.text[0].islower() for run in side)
    return len(side) >= least and _wordy(side) and wrapped >= 0.4 * len(side)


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
