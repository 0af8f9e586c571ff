"""The reading order of a page: columns of text are read in turn, but a table row by row."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain, groupby, pairwise
from statistics import fmean

from synergy.reading.pdf_print import Row, Run, rows

_TALL = 8
"""More lines than a table's cell is expected to have."""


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
