"""Leaving out the rows that sum up other rows, so that nothing is counted twice."""

import math
import re
from collections.abc import Sequence
from itertools import takewhile

from synergy.reading.sheets.cells import Raw, Row, is_label, meaning, quoted
from synergy.reading.sheets.columns import Origin
from synergy.text.numbers import CellNumber, written

_WORD = (
    r"(?:grand |sub[- ]?)?totals?|sum|summe|gesamt(?:summe)?|zwischensumme|totaal|totale|overall"
)
_BARE = re.compile(rf"\W*(?:{_WORD})(?: \(.*\))?\W*", re.IGNORECASE)
_NAMED = re.compile(rf"(?:{_WORD})\b.{{0,60}}|.{{1,60}} (?:{_WORD}):?|all(?: \w+)?", re.IGNORECASE)
_CERTAIN = re.compile(r"(?:grand |sub[- ]?)total|zwischensumme", re.IGNORECASE)
_MEAN = re.compile(r"(?:average|avg|mean)\W*", re.IGNORECASE)
_OTHER = re.compile(r"(?:median|min|max|minimum|maximum|count)\W*", re.IGNORECASE)
_ANY = re.compile("|".join(p.pattern for p in (_BARE, _NAMED, _MEAN, _OTHER)), re.IGNORECASE)
_TAIL = 6
_GROUP = 1000


def may_be_total(label: str) -> bool:
    return bool(_BARE.fullmatch(label)) or "total" in label.lower()


def split_totals(rows: list[Row], typed: set[int], origin: Origin) -> tuple[list[Row], list[Row]]:
    """The data, and its totals. A firm may be called Total, so the word alone is not enough."""
    if not typed or not rows:
        return rows, []
    words = [index for index in range(len(rows[0].cells)) if index not in typed]
    # A label stands in a column of words, or under dates or serial numbers in the first column.
    labelled = sorted({0, *words})
    distinct = {row.cells[index] for row in rows for index in labelled}
    labels = {cell for cell in distinct if isinstance(cell, str) and _ANY.fullmatch(cell)}
    kept: list[Row] = []
    totals: list[Row] = []
    suspects: list[Row] = []
    start = 0  # Of the rows since the last total.
    for position, row in enumerate(rows):
        label = next((str(row.cells[i]) for i in labelled if row.cells[i] in labels), "")
        last = position == len(rows) - 1
        if not label and not last:
            kept.append(row)
            continue
        near_end = position >= len(rows) - _TAIL
        groups = [kept[start:]] if near_end or len(kept) - start <= _GROUP else []
        groups += [kept] if near_end else []
        if (label and not kept) or _BARE.fullmatch(label):
            # Some reports put each total above its rows.
            below = rows[position + 1 : position + _GROUP if position else None]
            groups.append(list(takewhile(lambda other: labels.isdisjoint(other.cells), below)))
        blank = [i for i in words if not row.cells[i]]
        alone = sum(map(is_label, row.cells)) == 1
        misplaced = 0 in typed and row.cells[0] == label
        # Unlike the data, it has no words but its label.
        bare = alone and bool(kept) and any(kept[-1].cells[i] for i in blank)
        if not label:
            unnamed = not row.cells[0] and len(blank) == len(words)
            total = unnamed and any(_adds_up(row, group, typed, 2) for group in groups)
        elif _MEAN.fullmatch(label) or _OTHER.fullmatch(label):
            follows = bool(totals) and start == len(kept)
            mean = near_end and alone and bool(_MEAN.fullmatch(label))
            mean = mean and (bare or (last and _adds_up(row, kept, typed, 2, mean=True)))
            total = near_end and (follows or misplaced or mean)
        elif _CERTAIN.match(label) or misplaced:
            total = True
        elif _BARE.fullmatch(label):
            total = bare or (alone and last) or any(_adds_up(row, g, typed, 1) for g in groups)
        elif "total" in label.lower():
            least = 1 if totals else 2
            total = bare or any(_adds_up(row, group, typed, least) for group in groups)
        else:
            total = (last or not kept) and any(_adds_up(row, g, typed, 2) for g in groups)
        if total and len(rows) > 1:
            totals.append(row)
            start = len(kept)
        else:
            kept.append(row)
            if _BARE.fullmatch(label) or re.search(r"\btotal\b", label, re.IGNORECASE):
                suspects.append(row)
    if totals:
        origin.note(f"totals are left out of the table ({origin.at(totals)}).")
    if suspects:
        label = next(str(cell) for cell in suspects[0].cells if cell in labels)
        origin.note(
            f"{quoted(label)} is not the sum of the rows around it and is kept as data "
            f"({origin.at(suspects)}). Delete it if it is a total."
        )
    return kept, totals


def short_totals(
    names: Sequence[str], rows: Sequence[Row], totals: Sequence[Row]
) -> dict[str, float]:
    """The counts whose one total lies between their largest row and their sum."""
    found = {}
    is_one = len(totals) == 1 and rows and len(totals[0].cells) == len(names)
    for index, name in enumerate(names if is_one else ()):
        cells = (figure_of(row.cells[index]) for row in (*totals, *rows))
        total, *parts = ((cell.point or 0) if cell else 0 for cell in cells)
        is_a_count = all(value >= 0 and value == int(value) for value in (total, *parts))
        if is_a_count and max(parts) < total < sum(parts) - len(parts) / 2:
            found[name] = total
    return found


def _adds_up(
    row: Row, group: Sequence[Row], typed: set[int], least: int, mean: bool = False
) -> bool:
    """Whether half its figures or more sum the group. Prices and rates do not add up."""
    if len(group) < least:
        return False
    stated = {i: figure for i in typed if (figure := figure_of(row.cells[i])) and any(figure[:2])}
    matches = 0
    for index, figure in stated.items():
        parts = [part for other in group if (part := figure_of(other.cells[index]))]
        for value, terms in (
            (figure.point, [part.point or 0.0 for part in parts]),
            (figure.comma, [part.comma or 0.0 for part in parts]),
        ):
            if value and sum(map(bool, terms)) >= least:
                found = sum(terms) / (len(terms) if mean else 1)
                rounding = 0.51 * 10 ** -len(written(value).partition(".")[2])
                if math.isclose(found, value, rel_tol=1e-4, abs_tol=rounding):
                    matches += 1
                    break
    return matches > 0 and 2 * matches >= len(stated)


def figure_of(cell: Raw) -> CellNumber | None:
    found = meaning(cell)
    return found if isinstance(found, CellNumber) else None
