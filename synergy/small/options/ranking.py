"""The measure that a brief decides on, and each option's figure on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.small.measures import badness
from synergy.small.odds import clear
from synergy.small.options.amounts import MONTHS, Amount, Standing, amounts, standing
from synergy.small.options.obstacles import limits
from synergy.small.options.remarks import Evidence, Remark
from synergy.text.figures import figures

UNNAMED = "figure"
"""What a measure is called if no column names it."""
_LOWEST, _HIGHEST = "We want the lowest.", "We want the highest."
_ON_COST = "The choice is based on cost."
_A_GOAL = (_LOWEST, _HIGHEST, _ON_COST, "This says what the choice is based on.")
_SENTENCES = 30
_SAME_MEASURE = 0.25
"""In cosine similarity under MiniLM."""

_Held = Mapping[str, Sequence[Amount]]


@dataclass(frozen=True)
class Score:
    """An option's figure, as the sum of each part so many times."""

    parts: tuple[tuple[Standing, float], ...]

    @property
    def value(self) -> float:
        return sum(part.amount.value * times for part, times in self.parts)


@dataclass(frozen=True)
class Ranking:
    goal: Remark
    measure: str
    is_lower_better: bool
    scores: Mapping[str, Score]

    def best_first(self) -> list[str]:
        sign = 1 if self.is_lower_better else -1
        return sorted(self.scores, key=lambda option: sign * self.scores[option].value)


def rank(options: Sequence[str], barred: Sequence[str], evidence: Evidence) -> Ranking | None:
    """None unless the brief names one measure, and each option not barred has a figure on it."""
    held = {option: amounts(evidence.on(option)) for option in options}
    if not all(held[option] for option in options if option not in barred):
        return None
    if not (goal := _goal(evidence.general)):
        return None
    found = (_by_cost if entailment(goal.text, _ON_COST) > 0 else _by_measure)(goal, held)
    if found and found.measure == UNNAMED and _mixes_payments(held):
        found = _by_cost(goal, held) if found.is_lower_better else None
    return found if found and {*options} <= {*found.scores, *barred} else None


def _mixes_payments(held: _Held) -> bool:
    """A fee and a rate: no one of an option's figures is then comparable with another's."""
    bases = ({a.basis in MONTHS for a in found if a.is_money} for found in held.values())
    return any(len(own) > 1 for own in bases)


def _goal(general: Sequence[Remark]) -> Remark | None:
    stated = [remark for remark in general if remark.source.kind == "problem"][:_SENTENCES]
    bounds = {limit.amount.remark for limit in limits(stated)}
    odds = {r: max(entailment(r.text, c) for c in _A_GOAL) for r in stated if r not in bounds}
    return clear(odds, 0, -3) if odds else None


def _by_cost(goal: Remark, held: _Held) -> Ranking | None:
    """What is paid once, and what recurs over the period that the brief names."""
    costs = {option: [a for a in found if a.is_money] for option, found in held.items()}
    bases = {a.basis if a.basis != "once" else None for found in costs.values() for a in found}
    if len(bases) < 2:
        single = {option: standing(found) for option, found in costs.items()}
        scores = {option: Score(((one, 1),)) for option, one in single.items() if one}
        is_whole = all(single[option] for option in costs if costs[option])
        return Ranking(goal, "cost", True, scores) if is_whole else _by_measure(goal, held)
    if "unit" in bases or not (months := _months(goal.text)):
        return _by_measure(goal, held) if "unit" in bases else None
    totals = {option: _total(found, months) for option, found in costs.items()}
    scores = {option: total for option, total in totals.items() if total}
    return Ranking(goal, f"cost over {months:g} months", True, scores)


def _total(found: Sequence[Amount], months: float) -> Score | None:
    recurring = [amount for amount in found if amount.basis in MONTHS]
    once = [amount for amount in found if amount not in recurring]
    parts = [standing(own) for own in (once, recurring) if own]
    if not parts or not all(parts):
        return None
    return Score(tuple((p, months / MONTHS.get(p.amount.basis, months)) for p in parts if p))


def _months(goal: str) -> float | None:
    counts = dict.fromkeys([1, *(float(f.value) for f in figures(goal) if not f.unit)])
    odds: dict[float, float] = {}
    for count in counts:
        for name, size in (("year", 12), ("month", 1)):
            period = f"one {name}" if count == 1 else f"{count:g} {name}s"
            said = entailment(goal, f"The period is {period}.")
            odds[count * size] = max(said, odds.get(count * size, said))
    return clear(odds, 1, -2)


def _by_measure(goal: Remark, held: _Held) -> Ranking | None:
    """The column that is nearest to the goal or, with no table, the figures that are."""
    columns = {a.label for found in held.values() for a in found if a.remark.column}
    near = {name: similarity(name, goal.text) for name in columns}
    column = clear(near, 0.05, _SAME_MEASURE) if near else None
    if columns and not column:
        return None
    own = {
        option: standing(_on_column(column, columns, found) if column else _near(goal, found))
        for option, found in held.items()
    }
    scores = {option: Score(((one, 1),)) for option, one in own.items() if one}
    lower = entailment(goal.text, _LOWEST) - entailment(goal.text, _HIGHEST)
    lower += 9 * badness(column or goal.text)
    if abs(lower) < 1 or len({one.amount.unit for one in own.values() if one} - {""}) > 1:
        return None
    return Ranking(goal, column or UNNAMED, lower > 0, scores)


def _on_column(column: str, columns: set[str], found: Sequence[Amount]) -> list[Amount]:
    def is_on_it(amount: Amount) -> bool:
        if amount.remark.column:
            return amount.label == column
        near = {name: similarity(name, amount.remark.paragraph) for name in columns}
        return amount.is_a_correction and clear(near, 0) == column

    return list(filter(is_on_it, found))


def _near(goal: Remark, found: Sequence[Amount]) -> list[Amount]:
    """The nearest in each source. A correction's only figure need not say what it measures."""
    near = {amount: similarity(amount.label, goal.text) for amount in found}
    kept: list[Amount] = []
    for source in dict.fromkeys(amount.remark.source for amount in found):
        own = [amount for amount in found if amount.remark.source == source]
        best = max(own, key=near.__getitem__)
        if best.is_a_correction and similarity(best.remark.paragraph, goal.text) >= _SAME_MEASURE:
            kept += (amount for amount in own if amount.unit == best.unit)
        elif near[best] >= _SAME_MEASURE:
            kept.append(best)
    return kept
