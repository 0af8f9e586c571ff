"""Amounts and dates. Each is an exact fraction of its base unit; a date counts seconds."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction

from synergy.errors import LogicError
from synergy.logic.units import in_base_unit, is_unit

DAY_SECONDS = 86_400
_START = datetime(1970, 1, 1)
_SIGNS = ("$", "€", "£")
_USUAL = {"second": "hours", "month": "months", "gram": "kg", "mm": "metres", "byte": "gb"}


@dataclass(frozen=True)
class Unit:
    text: str = ""
    powers: frozenset[tuple[str, int]] = frozenset()
    """Of each base unit: $ per hour has $ once, and seconds minus once."""
    size: Fraction = Fraction(1)
    label: str = ""
    """A word that converts into nothing, such as "seat". Two different ones never meet."""
    is_whole: bool = field(default=False, compare=False)
    is_moment: bool = False

    def measures(self, family: str) -> bool:
        return self.powers == {(family, 1)} and not self.is_moment

    def fits(self, other: "Unit") -> bool:
        """Whether the two can be added or compared."""
        if self.is_moment or other.is_moment:
            return self == other
        labels = {self.label, other.label} - {""}
        return self.powers == other.powers and len(labels) < 2

    def times(self, other: "Unit", power: int = 1) -> "Unit":
        powers = Counter(dict(self.powers))
        for family, count in other.powers:
            powers[family] += power * count
        left = frozenset((family, count) for family, count in powers.items() if count)
        if not other.powers and (self.powers or not other.text or power < 0 or self.label):
            is_ratio = other.label or (other.text and self.text == "%")
            return NUMBER if is_ratio and not self.powers else replace(self, is_whole=False)
        if not self.powers and power > 0:
            return replace(other, is_whole=False)
        if [count for _, count in left] == [1]:
            return unit(_USUAL.get(family := min(left)[0], family))
        joined = f"{self.text} {'times' if power > 0 else 'per'} {other.text}"
        return Unit(joined, left, self.size * other.size**power) if left else NUMBER

    def __str__(self) -> str:
        return self.text or "number"


NUMBER = Unit()
WHOLE = Unit(is_whole=True)
DATE = Unit("date", frozenset({("second", 1)}), Fraction(DAY_SECONDS), "", True, True)
TIME = Unit("time", DATE.powers, Fraction(1), "", True, True)


def unit(text: str) -> Unit:
    """From words such as "$", "whole days" or "$ per hour"."""
    match text.lower().split():
        case ["date"]:
            return DATE
        case ["time"]:
            return TIME
        case ["number"]:
            return NUMBER
        case ["whole", *rest] if rest:
            return replace(unit(" ".join(rest)), is_whole=True)
        case [*above, "per", below] if above:
            one, other = unit(" ".join(above)), unit(below)
            quotient = one.times(other, -1)
            return replace(quotient, text=f"{one.text} per {below}", size=one.size / other.size)
        case [word] if is_unit(word):
            family, size = in_base_unit(Decimal(1), word)
            if family == "%":
                return Unit("%", size=size / 100)
            is_sign = family in _SIGNS and size == 1
            return Unit(family if is_sign else word, frozenset({(family, 1)}), size)
        case ["business_day" | "business_days"]:
            return Unit("business days", frozenset({("business_days", 1)}))
        case [word] if word.replace("_", "").isalpha():
            return Unit(text.strip().replace("_", " "), label=word.removesuffix("s"))
    raise LogicError(f"{text!r} is no unit. Write one word, as in $, whole days or $ per hour.")


def seconds(moment: datetime) -> Fraction:
    return Fraction((moment - _START) // timedelta(seconds=1))


def moment(value: Fraction) -> datetime:
    try:
        return _START + timedelta(seconds=int(value))
    except OverflowError:
        raise LogicError("A date falls outside the years 1 to 9999.") from None


def shown(value: Fraction, of: Unit) -> str:
    """As a reader expects it: $1,250.50, 15%, 30 days or 5 January 2026."""
    if of.is_moment:
        at = moment(value)
        return f"{at.day} {at:%B} {at.year}" + f" at {at:%H:%M}" * bool(value % DAY_SECONDS)
    number = value / of.size
    is_exact = (number * 10**6).denominator == 1
    places = 6 if is_exact else 2 if abs(number) >= 1 else 4
    whole, part = divmod(round(abs(number) * 10**places), 10**places)
    decimals, sign = f"{part:0{places}}".rstrip("0"), "about " * (not is_exact) + "-" * (number < 0)
    if of.text.startswith(_SIGNS):
        return f"{sign}{of.text[0]}{whole:,}{decimals and f'.{decimals:0<2}'}{of.text[1:]}"
    digits = f"{sign}{whole:{',' * (bool(of.text) or whole > 9999)}}{decimals and f'.{decimals}'}"
    word = of.text.removesuffix("s") if number == 1 and len(of.text) > 3 else of.text
    return f"{digits}{' ' * (word not in ('', '%'))}{word}"
