"""Where the marks of the page's plots go, from 0 to 1 along each axis. The template draws them."""

import math
from dataclasses import dataclass, replace

from synergy.comparison.results import NO_DIFFERENCE, Comparison, Pair, SystemResult

_PERCENTS = {n / 4: f"{25 * n}%" for n in range(5)}
_LINE = 0.06


@dataclass(frozen=True)
class Mark:
    label: str
    value: float
    low: float
    high: float
    x: float = 0
    label_at: float = 0
    faint: bool = False


@dataclass(frozen=True)
class Plot:
    title: str
    marks: list[Mark]
    ticks: dict[float, str]


def against_tokens(comparison: Comparison) -> Plot:
    """Tokens on a log scale, because a team can cost a hundred times what one call does."""
    logs = {n: math.log10(max(r.tokens_per_item, 1)) for n, r in comparison.systems.items()}
    first = math.floor(min(logs.values()))
    span = math.floor(max(logs.values())) + 1 - first
    marks: list[Mark] = []
    for name, result in sorted(comparison.systems.items(), key=lambda pair: -_height(pair[1])):
        x, y = (logs[name] - first) / span, _height(result)
        # A label moves down until it is clear of those beside it.
        taken = [mark.label_at - _LINE for mark in marks if abs(mark.x - x) < 0.25]
        marks.append(Mark(name, y, *(result.ci95 or (y, y)), x=x, label_at=min([y, *taken])))
    lowest = min(mark.label_at for mark in marks)
    if lowest < 0:
        marks = [replace(m, label_at=m.label_at - lowest) if m.label_at < 0.5 else m for m in marks]
    measure = "Accuracy" if comparison.kind == "suite" else "Questions addressed"
    ticks = {n / span: f"{10 ** (first + n):,}" for n in range(span + 1)}
    return Plot(f"{measure} against tokens per item", marks, ticks)


def intervals(comparison: Comparison) -> list[Plot]:
    systems = [Mark(n, _height(r), *r.ci95) for n, r in comparison.systems.items() if r.ci95]
    pairs = [
        Mark(
            f"{pair.a} - {pair.b}",
            (pair.difference + 1) / 2,
            (pair.ci95[0] + 1) / 2,
            (pair.ci95[1] + 1) / 2,
            faint=pair.verdict == NO_DIFFERENCE,
        )
        for pair in comparison.pairs
        if isinstance(pair, Pair)
    ]
    points = {n / 4: f"{50 * n - 100:+}".replace("+0", "0") for n in range(5)}
    plots = [
        Plot("Accuracy, with 95% intervals", systems, _PERCENTS),
        Plot("Differences in points, with 95% intervals (grey: none shown)", pairs, points),
    ]
    return [plot for plot in plots if plot.marks]


def _height(result: SystemResult) -> float:
    if result.scores:
        return result.scores.questions_addressed / (result.scores.questions or 1)
    return result.accuracy or 0
