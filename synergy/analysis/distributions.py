"""Tail areas and quantiles. mpmath has the special functions, at a fortieth of scipy's size."""

import math
import threading
from functools import lru_cache
from statistics import NormalDist

_NORMAL = NormalDist()
_PRECISION = threading.Lock()
"""mpmath raises and restores one precision for all threads, so two at once would corrupt it."""
_NEARLY_NORMAL = 100_000
"""Degrees of freedom past which Student's t is the normal, to five digits."""


def normal_quantile(share: float) -> float:
    return _NORMAL.inv_cdf(share)


def two_sided(statistic: float, freedom: float = math.inf) -> float:
    """The p-value of a t statistic or, by default, of a z."""
    if freedom > _NEARLY_NORMAL:
        return math.erfc(abs(statistic) / math.sqrt(2))
    return _beta(freedom / 2, 0.5, freedom / (freedom + statistic**2))


@lru_cache(maxsize=1000)
def critical(alpha: float, freedom: float = math.inf) -> float:
    """The statistic whose two-sided p-value is alpha."""
    value = normal_quantile(1 - alpha / 2)
    if freedom > _NEARLY_NORMAL:
        return value
    scale = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    scale -= math.log(freedom * math.pi) / 2
    step = 1.0
    while abs(step) > 1e-9 * value:  # Newton's method. The tail is convex, so it cannot overshoot.
        density = math.exp(scale - (freedom + 1) / 2 * math.log1p(value**2 / freedom))
        value += (step := (two_sided(value, freedom) - alpha) / (2 * density))
    return value


def chi_square_tail(statistic: float, freedom: int) -> float:
    import mpmath

    with _PRECISION:
        return float(mpmath.gammainc(freedom / 2, statistic / 2, regularized=True))


def heads_at_most(heads: int, tosses: int) -> float:
    """Of a fair coin."""
    return sum(math.comb(tosses, n) for n in range(heads + 1)) / (1 << tosses)


def wilson(hits: float, n: float, alpha: float = 0.05) -> tuple[float, float]:
    """An interval for a share, which holds its coverage on few items and near 0% or 100%."""
    z = critical(alpha)
    centre = (hits + z**2 / 2) / (n + z**2)
    reach = z * math.sqrt(max(hits * (n - hits), 0) / n + z**2 / 4) / (n + z**2)
    return 0.0 if hits <= 0 else centre - reach, 1.0 if hits >= n else centre + reach


def holm(p_values: list[float]) -> list[float]:
    """Each p-value, corrected for the others being tested beside it."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = highest = max(highest, min(1.0, p_values[place] * (len(p_values) - rank)))
    return adjusted


def _beta(a: float, b: float, x: float) -> float:
    import mpmath

    if a * math.log(max(x, 1e-300)) < -700:  # Too small for a float, and slow to sum.
        return 0.0
    with _PRECISION:
        return float(mpmath.betainc(a, b, 0, x, regularized=True))
