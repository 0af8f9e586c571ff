"""Units that convert exactly into one another. Any other unit compares only with itself."""

from decimal import Decimal
from fractions import Fraction

# A month has no fixed number of days, so months and years are a family of their own.
_FAMILIES: dict[str, dict[str, int | Fraction]] = {
    "second": {
        "ms millisecond": Fraction(1, 1000),
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day": 86_400,
        "week": 604_800,
    },
    "month": {"month": 1, "quarter": 3, "yr year": 12},
    "byte": {"byte": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "tb": 10**12},
    "gram": {"g gram": 1, "kg kilogram": 1000, "tonne": 10**6},
    "mm": {"mm": 1, "cm": 10, "metre meter": 1000, "km kilometre kilometer": 10**6},
    "wh": {"wh": 1, "kwh": 1000, "mwh": 10**6},
    "%": {"% percent": 1},
    "$": {"$ usd dollar": 1, "cent": Fraction(1, 100)},
    "€": {"€ eur euro": 1},
    "£": {"£ gbp": 1},
}
_UNITS = {
    spelling: (family, Fraction(factor))
    for family, sizes in _FAMILIES.items()
    for names, factor in sizes.items()
    for name in names.split()
    for spelling in (name, *([f"{name}s"] if len(name) > 2 else []))
}


def is_unit(word: str) -> bool:
    return word in _UNITS


def is_time(word: str) -> bool:
    return is_unit(word) and _UNITS[word][0] in ("second", "month")


def in_base_unit(number: Decimal, unit: str) -> tuple[str, Fraction]:
    family, factor = _UNITS.get(unit, (unit, Fraction(1)))
    return family, Fraction(number) * factor
