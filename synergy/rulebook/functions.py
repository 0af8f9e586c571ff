"""The notation's functions: what each takes and gives, how it is computed, and its wording."""

import calendar
import math
from collections.abc import Callable
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from synergy.errors import LogicError
from synergy.rulebook.quantities import DATE, DAY_SECONDS, WHOLE, Unit, moment, seconds, unit


class Function(NamedTuple):
    takes: str
    """A letter for each argument: d is a date or time, n a number, a an amount like the others."""
    gives: Unit | None
    """None is the unit of the first argument."""
    compute: Callable[..., Fraction | int]
    wording: str
    ends: tuple[int, int] | None = None
    """The least and the most that it can give."""


def _date(year: Fraction, month: Fraction, day: Fraction) -> Fraction:
    """Month 13 is next January, and a day past the month's end is its last."""
    years, months = divmod(int(year) * 12 + int(month) - 1, 12)
    if not 1 <= years <= 9999 or day < 1:
        raise LogicError("A date falls outside the years 1 to 9999, or before its month.")
    last = calendar.monthrange(years, months + 1)[1]
    return seconds(datetime(years, months + 1, min(int(day), last)))


def _add_months(start: Fraction, months: Fraction) -> Fraction:
    if months.denominator != 1:
        raise LogicError("Only whole months can be added to a date.")
    at = moment(start)
    return _date(Fraction(at.year), at.month + months, Fraction(at.day)) + start % DAY_SECONDS


def _months_between(start: Fraction, end: Fraction) -> int:
    if end < start:
        return -_months_between(end, start)
    first, last = moment(start), moment(end)
    months = (last.year - first.year) * 12 + last.month - first.month
    return months - (_add_months(start, Fraction(months)) > end)


def _add_business_days(start: Fraction, days: Fraction) -> Fraction:
    import numpy as np

    if not days:
        return start
    if days.denominator != 1 or abs(days) > 10**6:
        raise LogicError("Only whole business days, up to a million, can be added to a date.")
    day = np.datetime64(int(start // DAY_SECONDS), "D")
    later = np.busday_offset(day, int(days), roll="backward" if days > 0 else "forward")
    return int(later.astype(int)) * DAY_SECONDS + start % DAY_SECONDS


def _business_days_between(start: Fraction, end: Fraction) -> int:
    """The first day is not counted, and the last is."""
    import numpy as np

    if end < start:
        return -_business_days_between(end, start)
    first, last = (np.datetime64(int(at // DAY_SECONDS) + 1, "D") for at in (start, end))
    return int(np.busday_count(first, last))


def _to_step(rounded: Callable[[Fraction], int]) -> Callable[[Fraction, Fraction], Fraction]:
    def compute(value: Fraction, step: Fraction) -> Fraction:
        if step <= 0:
            raise LogicError("An amount is rounded to a step above 0.")
        return rounded(value / step) * step

    return compute


FUNCTIONS = {
    "round": Function(
        "aa", None, _to_step(lambda n: math.floor(n + Fraction(1, 2))), "{} to the nearest {}"
    ),
    "round_up": Function("aa", None, _to_step(math.ceil), "{} rounded up to a multiple of {}"),
    "round_down": Function("aa", None, _to_step(math.floor), "{} rounded down to a multiple of {}"),
    "year": Function("d", WHOLE, lambda at: moment(at).year, "the year of {}"),
    "month": Function("d", WHOLE, lambda at: moment(at).month, "the month number of {}", (1, 12)),
    "day": Function("d", WHOLE, lambda at: moment(at).day, "the day of the month of {}", (1, 31)),
    "hour": Function("d", WHOLE, lambda at: moment(at).hour, "the hour of {}", (0, 23)),
    "weekday": Function(
        "d", WHOLE, lambda at: moment(at).isoweekday(), "the weekday (Monday is 1) of {}", (1, 7)
    ),
    "date_of": Function("d", DATE, lambda at: at - at % DAY_SECONDS, "the day of {}"),
    "date": Function("nnn", DATE, _date, "the date with year {}, month {} and day {}"),
    "months_between": Function(
        "dd", unit("whole months"), _months_between, "the full months from {} to {}"
    ),
    "years_between": Function(
        "dd",
        unit("whole years"),
        lambda start, end: 12 * int(_months_between(start, end) / 12),
        "the full years from {} to {}",
    ),
    "business_days_between": Function(
        "dd",
        unit("whole business_days"),
        _business_days_between,
        "the business days (Monday to Friday) from {} to {}",
    ),
    # No formula names these two. They are what a date plus such an amount becomes.
    "+ months": Function("", None, _add_months, "{1} after {0}"),
    "+ business days": Function("", None, _add_business_days, "{1} (Monday to Friday) after {0}"),
}
RESERVED = (*FUNCTIONS, "min", "max", "at_least")
SHIFTS = {"+ months": unit("months"), "+ business days": unit("business_days")}
