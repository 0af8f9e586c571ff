"""Years, quarters, months and days, as they head columns or fill one.

Q1 to Q4 are quarters only beside a year, since a survey numbers its questions so.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from synergy.reading.sheets.cells import MONTHS, read_moment

GRAINS = ("Date", "Month", "Quarter", "Half", "Year")
"""Finest first."""
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_PART = r"(?P<part>[a-z]{3,9}|Q[1-4]|H[12])\.?"
_MONTH = r"(?P<part>0[1-9]|1[0-2])"
_FORMS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (
        _YEAR + r"(?P<part>)",
        _YEAR + r"[-/ ]?" + _PART,
        _PART + r",?[-/ ]?" + _YEAR,
        _YEAR + r"[-/M]" + _MONTH,
        _MONTH + "/" + _YEAR,
    )
]
_COMPACT = re.compile(r"(19[5-9]\d|20[0-6]\d)(\d\d)(\d\d)")
_SHORT = re.compile(r"([a-z]{3,9}|Q[1-4])(?:[- ]| ?['’])(\d\d)", re.IGNORECASE)
_FISCAL = re.compile(r"FY ?\d\d(?:\d\d)?", re.IGNORECASE)


class Period(NamedTuple):
    grain: str
    start: str
    """A year, the first day in ISO 8601, or the name itself where it gives no date."""


def period(text: str) -> Period | None:
    if compact := _COMPACT.fullmatch(text):
        text = "-".join(compact.groups())
    if read_moment(text):
        return Period("Date", text)
    if text.lower() in MONTHS or _FISCAL.fullmatch(text):
        return Period("Month" if text.isalpha() else "Year", text)
    if not (found := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)):
        return None
    year, part = found["year"], found["part"].lower()
    if not part:
        return Period("Year", year)
    if part[1].isdigit() and part[0] in "qh":
        grain, length = ("Quarter", 3) if part[0] == "q" else ("Half", 6)
        return Period(grain, f"{year}-{(int(part[1]) - 1) * length + 1:02}-01")
    month = int(part) if part.isdigit() else MONTHS.get(part)
    return Period("Month", f"{year}-{month:02}-01") if month else None


def periods(texts: Sequence[str]) -> list[Period | None]:
    """Read together, since Jan-24 may be a day and 2011-12 a season."""
    short = [found for text in texts if (found := _SHORT.fullmatch(text))]
    if len({found[1] for found in short}) > len({found[2] for found in short}):
        texts = [f"{f[1]} 20{f[2]}" if (f := _SHORT.fullmatch(text)) else text for text in texts]
    dashed = [text for text in texts if re.fullmatch(r"\d{4}[-/]\d\d", text)]
    seasons = all(int(text[2:4]) + 1 == int(text[5:]) for text in dashed)
    return [None if seasons and text in dashed else period(text) for text in texts]


def as_dates(texts: Sequence[str]) -> list[str] | None:
    """The first days, if all are months or all are days such as 20250301."""
    if not texts or not (period(texts[0]) or _SHORT.fullmatch(texts[0])):
        return None
    found = periods(texts)
    starts = [p.start for p in found if p and re.fullmatch(r"\d{4}-\d\d-\d\d", p.start)]
    alike = {p and p.grain for p in found} in ({"Month"}, {"Date"})
    return starts if alike and len(starts) == len(texts) else None
