"""Time cut into days, weeks, months, quarters or years, and which of those are whole."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from synergy.tables.database import Database
from synergy.tables.schema import Column, Table

DAYS = {"day": 1.0, "week": 7.0, "month": 30.44, "quarter": 91.31, "year": 365.25}


@dataclass(frozen=True)
class Periods:
    unit: str
    first: date
    last: date
    """The starts of the first and the last that the table covers in full."""

    def of(self, cell: str) -> str:
        return f"date_trunc('{self.unit}', {cell})::DATE"

    def whole(self, cell: str) -> str:
        return f"{self.of(cell)} BETWEEN '{self.first}' AND '{self.last}'"

    def name(self, start: date) -> str:
        quarter = f"{start.year} Q{(start.month + 2) // 3}"
        names = {"month": f"{start:%Y-%m}", "quarter": quarter, "year": str(start.year)}
        return names.get(self.unit, str(start))

    def said(self, name: str) -> str:
        return f"the week of {name}" if self.unit == "week" else name


def periods(table: Table, when: Column, db: Database, most: int, unit: str = "") -> Periods | None:
    """The shortest of which there are at most `most`, and hardly any with no rows."""
    low, high = day_of(when.low), day_of(when.high)
    fitting = [name for name, days in DAYS.items() if (high - low).days / days <= most]
    for name in [unit] if unit else fitting or ["year"]:
        start, step = f"date_trunc('{name}', {when.sql})::DATE", f"INTERVAL 1 {name}"
        ((seen, days, first, last, second, end, before),) = db.rows(
            f"SELECT *, (a + {step})::DATE, (b + {step})::DATE, (b - {step})::DATE FROM "
            f"(SELECT count(DISTINCT {start}), count(DISTINCT {when.sql}), min({start}) AS a, "
            f"max({start}) AS b FROM {table.sql})"
        )
        if not unit and seen < 0.8 * (high - low).days / DAYS[name]:
            continue
        if seen == days:  # Each period has one date, which stands for all of it.
            return Periods(name, first, last)
        # Of a day that has times in it, nothing says how much is missing but the times.
        is_timed = when.type == "TIMESTAMP" and name in ("day", "week")
        is_late = low > first or (is_timed and when.low.hour > 0)
        is_early = (end - high).days > 1 or (is_timed and when.high.hour < 23)
        return Periods(name, second if is_late else first, before if is_early else last)
    return None


def day_of(value: Any) -> date:
    return value.date() if isinstance(value, datetime) else date.fromisoformat(str(value))
