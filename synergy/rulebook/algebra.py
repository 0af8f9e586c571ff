"""Exact arithmetic on amounts of which some parts are unknown."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Self

from synergy.errors import LogicError
from synergy.rulebook.quantities import Unit

_MAX_PARTS = 200
_MAX_BITS = 1000


@dataclass(frozen=True, order=True)
class Unknown:
    key: str
    text: str = field(compare=False)
    unit: Unit = field(compare=False)
    asks: tuple[str, ...] = field(compare=False)
    """The questions whose answers give it."""
    least: Fraction | None = field(default=None, compare=False)


Product = tuple[Unknown, ...]


@dataclass(frozen=True)
class Sum:
    """A number, plus multiples of products of unknowns."""

    number: Fraction = Fraction(0)
    parts: tuple[tuple[Product, Fraction], ...] = ()

    @classmethod
    def of(cls, unknown: Unknown) -> Self:
        return cls(parts=(((unknown,), Fraction(1)),))

    def __add__(self, other: "Sum") -> "Sum":
        return _collected([*self._all, *other._all])

    def __sub__(self, other: "Sum") -> "Sum":
        return self + other * Sum(Fraction(-1))

    def __mul__(self, other: "Sum") -> "Sum":
        return _collected(
            (tuple(sorted(a + b)), m * n) for a, m in self._all for b, n in other._all
        )

    @property
    def unknowns(self) -> list[Unknown]:
        return list(dict.fromkeys(unknown for product, _ in self.parts for unknown in product))

    @property
    def least(self) -> Fraction | None:
        found = self.number
        for (first, *others), times in self.parts:
            if others or times < 0 or first.least is None:
                return None
            found += times * first.least
        return found

    @property
    def step(self) -> Fraction | None:
        """If its unknown part can only be a multiple of something, that."""
        if any(product[1:] or not product[0].unit.is_whole for product, _ in self.parts):
            return None
        return reduce(_common, (abs(times) * product[0].unit.size for product, times in self.parts))

    @property
    def _all(self) -> list[tuple[Product, Fraction]]:
        return [((), self.number), *self.parts]


@dataclass(frozen=True)
class Threshold:
    """That `form` is above `number` or, if not strict, at least that."""

    form: Sum
    number: Fraction
    is_strict: bool


def above_zero(value: Sum, is_strict: bool) -> tuple[Threshold, bool]:
    """Whether it is above zero, or at least zero: as a threshold, and whether that is met."""
    lead = value.parts[0][1]
    form, number = Sum(parts=value.parts) * Sum(1 / lead), -value.number / lead
    is_strict = is_strict if lead > 0 else not is_strict
    if step := form.step:
        steps = math.floor(number / step) + 1 if is_strict else math.ceil(number / step)
        number, is_strict = steps * step, False
    return Threshold(form, number, is_strict), lead > 0


def _collected(parts: Iterable[tuple[Product, Fraction]]) -> Sum:
    total: dict[Product, Fraction] = defaultdict(Fraction)
    for product, times in parts:
        total[product] += times
    bits = max(max(map(int.bit_length, n.as_integer_ratio())) for n in total.values())
    if len(total) > _MAX_PARTS or bits > _MAX_BITS or max(map(len, total)) > _MAX_PARTS:
        raise LogicError("An amount grows too large to compute.")
    number = total.pop((), Fraction(0))
    return Sum(number, tuple(sorted((product, n) for product, n in total.items() if n)))


def _common(a: Fraction, b: Fraction) -> Fraction:
    return Fraction(math.gcd(a.numerator, b.numerator), math.lcm(a.denominator, b.denominator))
