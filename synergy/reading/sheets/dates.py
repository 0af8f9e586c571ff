"""One cell read as a date, with both the day first and the month first."""

import re
from datetime import datetime
from typing import NamedTuple


class Moment(NamedTuple):
    """ISO 8601 text, or None under an order that cannot have written it."""

    day_first: str | None
    month_first: str | None
    short_year: bool = False


_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:T|,? | at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d\d?|[a-z]{3})(?P=by)(?P<day>\d\d?)",
        r"(?P<one>\d\d?)(?P<by>[-/])(?P<two>\d\d?)(?P=by)" + _YEAR,
        r"(?P<one>\d\d?)\. ?(?P<two>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<one>\d\d)\.(?P<two>\d\d)\.(?P<year>\d\d)",  # 1.2.10 is a version.
        _DAY + r"\.?[-/ ]?(?P<month>[a-z]{3,9})\.?,?[-/ ]?" + _YEAR,
        r"(?P<month>[a-z]{3,9})\.?[- ]" + _DAY + r"(?:, ?|[- ])" + _YEAR,
    )
]


def read_moment(text: str) -> Moment | None:
    if not 6 <= len(text) <= 60:
        return None
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not match:
        return None
    parts = match.groupdict("")
    if "one" in parts:
        day_first = _iso(parts, parts["one"], parts["two"])
        month_first = _iso(parts, parts["two"], parts["one"])
    else:
        day_first = month_first = _iso(parts, parts["day"], parts["month"])
    if not (day_first or month_first):
        return None
    return Moment(day_first, month_first, len(parts["year"]) == 2)


def _iso(parts: dict[str, str], day: str, month: str) -> str | None:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    zone = "Z" if parts["zone"].isalpha() else parts["zone"]
    try:
        number = _MONTHS.get(month.lower()) or int(month)
        return datetime.fromisoformat(
            f"{year:04}-{number:02}-{int(day):02}"
            f"T{hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}{zone}"
        ).isoformat()
    except ValueError:
        return None
