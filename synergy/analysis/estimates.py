"""A measure in one arm with its uncertainty, and the difference between two arms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from synergy.analysis.distributions import critical, normal_quantile, two_sided, wilson
from synergy.records.findings import Interval

ALPHA = 0.05
POWER = 0.8
FEWEST = 10
"""With fewer events or units in an arm, the usual intervals cannot be trusted."""

Method = Literal["share", "ratio", "median"]
"""`share` is hits in independent trials. A mean is a ratio whose denominators are all 1."""
Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Sample:
    """One arm's units: each has `top` out of `bottom`, and stands for `times` equal units."""

    top: Numbers
    bottom: Numbers
    times: Numbers
    before: Numbers | None = None
    """Its value before the test, or NaN."""

    def where(self, kept: NDArray[np.bool_]) -> "Sample":
        before = None if self.before is None else self.before[kept]
        return Sample(self.top[kept], self.bottom[kept], self.times[kept], before)

    def total(self, values: Numbers) -> float:
        return float(np.sum(self.times * values))


@dataclass(frozen=True)
class Estimate:
    value: float
    variance: float
    """Of the value, not of one unit. Infinite if there is too little to tell."""
    n: float
    is_share: bool = False
    freedom: float = math.inf

    def interval(self, alpha: float = ALPHA) -> Interval | None:
        if self.is_share:
            return wilson(self.value * self.n, self.n, alpha)
        if math.isinf(self.variance):
            return None
        reach = critical(alpha, self.freedom) * math.sqrt(self.variance)
        return self.value - reach, self.value + reach


@dataclass(frozen=True)
class Difference:
    control: Estimate
    arm: Estimate

    @property
    def value(self) -> float:
        return self.arm.value - self.control.value

    @property
    def error(self) -> float:
        return math.sqrt(self.arm.variance + self.control.variance)

    @property
    def relative(self) -> float | None:
        return self.value / abs(self.control.value) if self.control.value else None

    @property
    def has_few(self) -> bool:
        smaller = min(self.arm.n, self.control.n)
        if self.arm.is_share:
            return smaller * min(self._pooled, 1 - self._pooled) < FEWEST
        return smaller < FEWEST

    @property
    def p(self) -> float:
        """Welch's t-test. For shares the pooled z-test or, with few events, Fisher's exact one."""
        a, b, error = self.arm, self.control, self.error
        if a.is_share and self.has_few:
            return fisher(*(round(x) for x in (a.value * a.n, a.n, b.value * b.n, b.n)))
        if a.is_share:
            error = math.sqrt(self._pooled * (1 - self._pooled) * (1 / a.n + 1 / b.n))
        if math.isinf(error) or math.isclose(a.value, b.value):
            return 1.0
        return two_sided(self.value / error, self._freedom) if error else 0.0

    def interval(self, alpha: float = ALPHA) -> Interval | None:
        """Welch's or, for shares, Newcombe's."""
        a, b = self.arm.interval(alpha), self.control.interval(alpha)
        if not (a and b):
            return None
        if not self.arm.is_share:
            reach = critical(alpha, self._freedom) * self.error
            return self.value - reach, self.value + reach
        down = math.hypot(self.arm.value - a[0], b[1] - self.control.value)
        up = math.hypot(a[1] - self.arm.value, self.control.value - b[0])
        return self.value - down, self.value + up

    def relative_interval(self) -> Interval | None:
        """By the delta method, on the logarithm of the ratio."""
        a, b = self.arm, self.control
        if min(a.value, b.value) <= 0 or math.isinf(self.error):
            return None
        error = math.sqrt(a.variance / a.value**2 + b.variance / b.value**2)
        reach = min(critical(ALPHA, self._freedom) * error, 20)
        return a.value / b.value * math.exp(-reach) - 1, a.value / b.value * math.exp(reach) - 1

    @property
    def detectable(self) -> float:
        """The smallest true difference that a test of this size usually finds."""
        return _span() * self.error

    def units_needed(self, change: float) -> int:
        """In each arm, to find a true difference of that size."""
        if self.arm.is_share:
            return units_for_share(self.control.value, change)
        spread = sum(arm.variance * arm.n for arm in (self.arm, self.control))
        return math.ceil(_span() ** 2 * spread / change**2)

    @property
    def _pooled(self) -> float:
        a, b = self.arm, self.control
        return (a.value * a.n + b.value * b.n) / (a.n + b.n)

    @property
    def _freedom(self) -> float:
        parts = sum(arm.variance**2 / arm.freedom for arm in (self.arm, self.control))
        return self.error**4 / parts if parts else math.inf


def units_for_share(share: float, change: float) -> int:
    other = min(max(share + change, 0), 1)
    middle = (share + other) / 2
    chance = critical(ALPHA) * math.sqrt(2 * middle * (1 - middle))
    real = normal_quantile(POWER) * math.sqrt(share * (1 - share) + other * (1 - other))
    return math.ceil((chance + real) ** 2 / change**2)


def units_for_mean(deviation: float, change: float) -> int:
    return math.ceil(2 * (_span() * deviation / change) ** 2)


def estimate(sample: Sample, method: Method) -> Estimate | None:
    """None if the arm has nothing to measure."""
    if not (trials := sample.total(sample.bottom)):
        return None
    if method == "median":
        return _median(sample)
    value = sample.total(sample.top) / trials
    if method == "share":
        return Estimate(value, value * (1 - value) / trials, trials, is_share=True)
    return _from_residuals(value, _residuals(sample), sample)


def cuped(samples: Sequence[Sample]) -> tuple[list[Estimate], float]:
    """Each arm without the part that its values before the test predict, and that slope."""
    known = np.concatenate([s.before for s in samples if s.before is not None])
    times = np.concatenate([s.times for s in samples])[~np.isnan(known)]
    mean = float(np.average(known[~np.isnan(known)], weights=times)) if times.any() else 0
    shifts, centred = [], []
    for sample in samples:
        assert sample.before is not None
        before = np.nan_to_num(sample.before - mean)
        shifts.append(sample.total(before) / sample.times.sum())
        centred.append(before - shifts[-1])
    arms = list(zip(samples, centred, shifts, strict=True))
    spread = sum(s.total(x * x) for s, x, _ in arms)
    slope = sum(s.total(x * _residuals(s)) for s, x, _ in arms) / spread if spread else 0.0
    return [
        _from_residuals(
            s.total(s.top) / s.total(s.bottom) - slope * shift, _residuals(s) - slope * x, s
        )
        for s, x, shift in arms
    ], slope


def _span() -> float:
    return critical(ALPHA) + normal_quantile(POWER)


def _residuals(sample: Sample) -> Numbers:
    """The delta method: a ratio varies as the mean of these does."""
    bottom = sample.total(sample.bottom)
    ratio = sample.total(sample.top) / bottom
    return (sample.top - ratio * sample.bottom) * float(sample.times.sum() / bottom)


def _from_residuals(value: float, residuals: Numbers, sample: Sample) -> Estimate:
    if (n := float(sample.times.sum())) < 2:
        return Estimate(value, math.inf, n)
    return Estimate(value, sample.total(residuals**2) / (n - 1) / n, n, freedom=n - 1)


def _median(sample: Sample) -> Estimate:
    """Its error comes from the order statistics around it, as Price and Bonett's does."""
    values, places = np.unique(sample.top / sample.bottom, return_inverse=True)
    counts = np.bincount(places, sample.times)
    reached, n = np.cumsum(counts), float(counts.sum())

    def at(rank: float) -> int:
        return min(int(np.searchsorted(reached, max(rank, 1))), len(values) - 1)

    middle = float(values[at((n + 1) // 2)] + values[at(n // 2 + 1)]) / 2
    if n < 2:
        return Estimate(middle, math.inf, n)
    rank = max(round((n + 1) / 2 - math.sqrt(n)), 1)
    low, high = at(rank), at(n + 1 - rank)
    width = float(values[high] - values[low])
    if counts[low : high + 1].max() > 1:  # Among ties a median moves in steps, not smoothly.
        width += float(np.diff(values[max(low - 1, 0) : high + 2]).min(initial=np.ptp(values)))
    return Estimate(middle, (width * math.sqrt(n) / (2 * (n + 1 - 2 * rank))) ** 2, n, False, n - 1)


def fisher(hits: int, n: int, other_hits: int, other_n: int) -> float:
    if 2 * (both := hits + other_hits) > n + other_n:
        return fisher(n - hits, n, other_n - other_hits, other_n)

    def ways(total: int, chosen: int) -> float:
        return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)

    def chance(k: int) -> float:
        return math.exp(ways(n, k) + ways(other_n, both - k) - ways(n + other_n, both))

    chances = map(chance, range(max(both - other_n, 0), min(both, n) + 1))
    return min(1.0, sum(c for c in chances if c <= chance(hits) * (1 + 1e-7)))


def pooled(differences: Sequence[Difference]) -> Difference:
    """The difference within these groups, with Mantel and Haenszel's weights."""
    sizes = np.array([d.arm.n * d.control.n / (d.arm.n + d.control.n) for d in differences])
    weights = sizes / sizes.sum()

    def mixed(parts: list[Estimate]) -> Estimate:
        value = float(weights @ [part.value for part in parts])
        variance = float(weights**2 @ [part.variance for part in parts])
        n = sum(part.n for part in parts)
        return replace(Estimate(value, variance, n), freedom=max(n - len(parts), 1))

    return Difference(mixed([d.control for d in differences]), mixed([d.arm for d in differences]))
