"""The rows of an experiment, drawn until plain arithmetic leaves no doubt of what they show.

Nothing here uses `synergy.analysis`, which the cases are there to test.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Effect = Literal["none", "large gain", "gain", "loss"]
"""On the deciding measure. Where lower is better, a gain is a fall."""

_SHIFTS = {"none": 0, "large gain": 0.3, "gain": 0.17, "loss": -0.17}
"""In standard deviations."""
_CLEAR, _FLAT = 3.5, 0.8
"""In standard errors."""


class Row(NamedTuple):
    outcome: float
    harmed: int
    group: int


@dataclass(frozen=True)
class Arm:
    size: int
    effect: Effect = "none"
    harms: bool = False
    is_skewed: bool = False
    """It has mostly the group that does well anyway, and does worse within each group."""


@dataclass(frozen=True)
class Measure:
    level: float
    """In the control. Below 1 it is a share, and otherwise an amount."""
    sign: int = 1
    """-1 if lower is better."""

    @property
    def is_share(self) -> bool:
        return self.level < 1

    def draw(self, effect: Effect, rng: random.Random) -> float:
        spread = math.sqrt(self.level * (1 - self.level)) if self.is_share else self.level / 3
        level = self.level + self.sign * _SHIFTS[effect] * spread
        return rng.random() < level if self.is_share else round(rng.gammavariate(9, level / 9), 2)


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def outcomes(rows: Sequence[Row], group: int | None = None) -> list[float]:
    return [row.outcome for row in rows if group in (None, row.group)]


def z(new: Sequence[float], old: Sequence[float]) -> float:
    """The gap between two means, in standard errors."""
    variance = sum((mean([x * x for x in v]) - mean(v) ** 2) / (len(v) - 1) for v in (new, old))
    return (mean(new) - mean(old)) / math.sqrt(variance)


def draw(arms: Sequence[Arm], measure: Measure, rng: random.Random) -> list[list[Row]]:
    """The first arm is the control."""
    harm, has_skew = rng.uniform(0.04, 0.08), any(arm.is_skewed for arm in arms)

    def row(arm: Arm) -> Row:
        harmed = int(rng.random() < harm + 0.06 * arm.harms)
        if not has_skew:
            return Row(measure.draw(arm.effect, rng), harmed, rng.randrange(2))
        group = int(rng.random() < (0.2 if arm.is_skewed else 0.8))
        level = measure.level + 0.33 * (1 - group) - 0.09 * arm.is_skewed
        return Row(rng.random() < level, harmed, group)

    while True:
        drawn = [[row(arms[0]) for _ in range(arms[0].size)]]
        for arm in arms[1:]:
            tries = ([row(arm) for _ in range(arm.size)] for _ in range(8))
            drawn += [next((r for r in tries if _shows(arm, r, drawn[0], measure.sign)), [])]
        if all(drawn) and _has_one_best(arms, drawn, measure.sign):
            return drawn


def _shows(arm: Arm, rows: Sequence[Row], control: Sequence[Row], sign: int) -> bool:
    harm = z([row.harmed for row in rows], [row.harmed for row in control])
    if not (harm > _CLEAR if arm.harms else -1.5 < harm < 0.3):
        return False
    gain = sign * z(outcomes(rows), outcomes(control))
    within = [sign * z(outcomes(rows, group), outcomes(control, group)) for group in (0, 1)]
    if arm.is_skewed:
        return gain > _CLEAR and max(within) < -2.2
    if abs(z([row.group for row in rows], [row.group for row in control])) > 1.7:
        return False
    if arm.effect == "none":
        return abs(gain) < _FLAT and max(map(abs, within)) < 1.6
    way = -1 if arm.effect == "loss" else 1
    return way * gain > _CLEAR and min(way * gap for gap in within) > 1


def _has_one_best(arms: Sequence[Arm], drawn: Sequence[Sequence[Row]], sign: int) -> bool:
    if [arm.effect for arm in arms[1:]] != ["large gain", "gain"]:
        return True
    return sign * z(outcomes(drawn[1]), outcomes(drawn[2])) > 2.5
