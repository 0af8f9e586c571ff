"""Figures as a person says them."""

import math

from synergy.records.findings import SHARE, Interval


def number(value: float, digits: int = 3) -> str:
    """To that many significant digits, but a whole number keeps all of its own."""
    if value == round(value) or abs(value) >= 10 ** (digits - 1):
        return f"{round(value):,}"
    return f"{value:,.{min(digits - 1 - math.floor(math.log10(abs(value))), 8)}f}"


def about(count: float) -> str:
    return f"{float(f'{count:.3g}' if count >= 1000 else round(count)):,.0f}"


def percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign},.{1 if abs(share) >= 0.01 or not share else 2}f}%"


def level(value: float, unit: str, beside: float | None = None) -> str:
    """`beside` is a figure from which it must be told apart."""
    scale, digits = 100 if unit == SHARE else 1, 3
    while beside not in (None, value) and digits < 6:
        if number(scale * value, digits) != number(scale * (beside or 0), digits):
            break
        digits += 1
    is_apart = beside is None or round(scale * value, 1) != round(scale * beside, 1)
    if unit in (SHARE, "%") and (is_apart or value == beside) and scale * value >= 1:
        return percent(scale * value / 100)
    return with_unit(number(scale * value, digits), "%" if unit == SHARE else unit)


def change(value: float, unit: str, sign: str = "+") -> str:
    if unit in (SHARE, "%"):
        return f"{_bare(value, unit, value, sign)} points"
    return with_unit(_bare(value, unit, value, sign), unit)


def span(interval: Interval, unit: str) -> str:
    low, high = (_bare(end, unit, interval[1] - interval[0], "+") for end in interval)
    return f"{low} to {high}"


def gap(value: float, interval: Interval, unit: str) -> str:
    """As in +9.2 points (+6.7 to +11.7), all with the same decimals."""
    size = max(abs(value), interval[1] - interval[0])
    figure, low, high = (_bare(x, unit, size, "+") for x in (value, *interval))
    said = f"{figure} points" if unit in (SHARE, "%") else with_unit(figure, unit)
    return f"{said} ({low} to {high})"


def p_value(p: float) -> str:
    if p < 0.0001:
        return "p < 0.0001"
    return f"p = {p:.2f}" if p >= 0.1 else f"p = {p:.2g}"


def doubt(interval: Interval | None, p: float, unit: str) -> str:
    """What follows a gap in a finding, and is left out where a table has it."""
    return f" (95% interval {span(interval, unit)}; {p_value(p)})" if interval else ""


def capital(text: str) -> str:
    """But a column's name stays as it is."""
    first = text.partition(" ")[0].rstrip(":,")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def cases(label: str) -> str:
    """The rows that a share counts."""
    rest = label.removeprefix("the share ")
    return f"all {label}" if rest == label else f"those {rest}"


def counted(count: float, noun: str) -> str:
    """`noun` is in the plural."""
    return f"{round(count):,} {noun.removesuffix('s') if round(count) == 1 else noun}"


def _bare(value: float, unit: str, size: float, sign: str) -> str:
    """With the decimals that suit a figure of that size."""
    value, size = (100 * value, 100 * size) if unit == SHARE else (value, size)
    decimals = 1 - math.floor(math.log10(abs(size))) if abs(size) > 1e-9 else 2
    decimals = max(decimals, 2 if abs(size) < 5 else 1 if abs(size) < 100 else 0)
    return f"{value:{sign},.{min(decimals, 8)}f}"


def with_unit(figure: str, unit: str) -> str:
    if unit in ("$", "£", "€", "¥"):
        digits = figure.lstrip("+-")
        return f"{figure.removesuffix(digits)}{unit}{digits}"
    return f"{figure}{unit}" if unit in ("", "%") else f"{figure} {unit}"
