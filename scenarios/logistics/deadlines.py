"""A deadline in words, read by code, since a small model cannot count hours."""

import re
from datetime import datetime, timedelta

_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_UNITS = {"minute": 60, "hour": 3600, "day": 86400}
_DAY = rf"(?:today|tonight|tomorrow|{'|'.join(_DAYS)})"
_TIME = r"(?>noon|\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)"
_SPAN = rf"(?:within|in) (\d{{1,4}}) ({'|'.join(_UNITS)})s?"
_BY = "(?:by|before)"
# A time with a day that is not read here, as in "by noon on 3 May", must not pass for today's.
_ALONE = r"(?! (?:on|next|the|\d))"
_POINT = (
    rf"{_BY} (?:{_TIME}(?: (?:on |this )?{_DAY}|{_ALONE})|{_DAY}(?: (?:at )?{_TIME})?)"
    rf"|{_DAY},? {_BY} {_TIME}"
)


def deadline_in(text: str) -> str | None:
    """Such as "by 5 PM tomorrow", "before Friday" or "within 3 hours"."""
    found = re.search(rf"\b(?:{_SPAN}|{_POINT})\b", text, re.I)
    return found[0] if found else None


def seconds_until(deadline: str, now: datetime) -> float:
    said = deadline.lower()
    if span := re.fullmatch(_SPAN, said):
        return int(span[1]) * _UNITS[span[2]]
    hour, minute = (12, 0) if "noon" in said else (24, 0)
    if clock := re.search(r"(\d+)(?::(\d+))? ?([ap]m)?", said):
        hour, minute = int(clock[1]), int(clock[2] or 0)
        hour = hour % 12 + 12 * (clock[3] == "pm") if clock[3] else hour
    weekday = next((n for n, name in enumerate(_DAYS) if name in said), now.weekday())
    days = 1 if "tomorrow" in said else (weekday - now.weekday()) % 7
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    return (midnight + timedelta(days=days, hours=hour, minutes=minute) - now).total_seconds()
