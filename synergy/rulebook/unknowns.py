"""What the facts leave open. Each has a node in the circuit, and words in which to ask for it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

from synergy.rulebook.algebra import Sum, Threshold, above_zero
from synergy.rulebook.circuit import NO, YES, Circuit
from synergy.rulebook.quantities import DATE, NUMBER, Unit, shown, unit
from synergy.rulebook.words import compared, listed, times


@dataclass
class Open:
    """One thing that could be found out."""

    keys: tuple[str, ...]
    """The terms, with their things, that it is about."""
    asks: tuple[str, ...]
    """Empty if nobody could be asked, as about a thing that has no name."""
    wordings: dict[int, str] = field(default_factory=dict)
    """For each literal that knowing it could settle."""
    form: Sum | None = None
    unit: Unit = NUMBER


class Unknowns:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self.open: dict[object, Open] = {}
        self._nodes: dict[object, int] = {}
        self._thresholds: dict[int, Threshold] = {}
        self._by_form: dict[Sum, list[int]] = defaultdict(list)

    def yes_or_no(self, key: str, asks: str, says: str, denies: str, node: int = 0) -> int:
        if key not in self._nodes:
            node = self._nodes[key] = node or self._circuit.new()
            self.open[key] = Open((key,), (asks,) * bool(asks), {node: says, -node: denies})
        return self._nodes[key]

    def choice(self, key: str, asks: str, subject: str, options: Sequence[str]) -> list[int]:
        if key not in self.open:
            found = self.open[key] = Open((key,), (asks,) * bool(asks))
            for node, option in zip(self._circuit.one_of(len(options)), options, strict=True):
                found.wordings |= {node: f"{subject} is {option}"}
                found.wordings |= {-node: f"{subject} is not {option}"}
        return list(self.open[key].wordings)[::2]

    def test(self, sign: str, difference: Sum, of: Unit) -> int:
        """The node for one amount against another, given the first minus the second."""
        if sign in ("=", "!="):
            equal = self._circuit.all(self.test(s, difference, of) for s in (">=", "<="))
            return equal if sign == "=" else -equal
        if sign in ("<", "<="):
            return -self.test(">=" if sign == "<" else ">", difference, of)
        is_strict, least, negative = sign == ">", difference.least, (Sum() - difference).least
        if least is not None and (least > 0 or (least == 0 and not is_strict)):
            return YES
        if negative is not None and (negative > 0 or (negative == 0 and is_strict)):
            return NO
        threshold, is_met = above_zero(difference, is_strict)
        node = self._nodes.get(threshold) or self._add(threshold, of)
        return node if is_met else -node

    def not_negative(self) -> list[int]:
        """That no amount is below zero."""
        own = [(o.form, o.unit) for o in self.open.values() if o.form and not o.form.parts[1:]]
        return [self.test(">=", form, of) for form, of in own if not of.is_moment]

    def described(self, literals: Iterable[int], *, as_example: bool = False) -> list[str]:
        """An example gives one value for each amount, in place of its bounds."""
        chosen, said = set(literals), list[str]()
        for found in self.open.values():
            own = [literal for literal in found.wordings if literal in chosen]
            if own and found.form:
                said.append(self._bounded(found, own, as_example))
            else:
                said += (found.wordings[n] for n in [n for n in own if n > 0] or own)
        return said

    def _add(self, threshold: Threshold, of: Unit) -> int:
        node = self._nodes[threshold] = self._circuit.new()
        self._thresholds[node], form = threshold, threshold.form
        if form not in self.open:
            asks = tuple(dict.fromkeys(q for unknown in form.unknowns for q in unknown.asks))
            keys = tuple(unknown.key for unknown in form.unknowns)
            self.open[form] = Open(keys, asks, {}, form, _unit(form, of))
        self.open[form].wordings |= {node: "", -node: ""}
        ladder = self._by_form[form]
        ladder.append(node)
        ladder.sort(key=self._height)
        self._circuit.axioms += (
            self._circuit.any([lower, -upper])
            for lower, upper in pairwise(ladder)
            if node in (lower, upper)
        )
        return node

    def _height(self, literal: int) -> tuple[Fraction, bool]:
        threshold = self._thresholds[abs(literal)]
        return threshold.number, threshold.is_strict

    def _bounded(self, found: Open, literals: list[int], as_example: bool) -> str:
        assert found.form
        low = max((self._height(n) for n in literals if n > 0), default=None)
        high = min((self._height(n) for n in literals if n < 0), default=None)
        step = found.form.step
        bounds = [(">" if low[1] else ">=", low[0])] if low else []
        if high:
            bounds.append(("<=", high[0] - step) if step else ("<=" if high[1] else "<", high[0]))
        if len({number for _, number in bounds}) < len(bounds):
            bounds = [("=", bounds[0][1])]
        elif as_example:
            bounds = [("=", _within(bounds, found.unit.size))]
        return _in_words(found.form, bounds, found.unit)


def _within(bounds: list[tuple[str, Fraction]], size: Fraction) -> Fraction:
    """A value at the edge, where a rule is most often wrong."""
    for sign, number in bounds:
        if "=" in sign:
            return number
    sign, number = bounds[0]
    if bounds[1:]:
        return min(number + size, (number + bounds[1][1]) / 2)
    return number + size if sign == ">" else max(number - size, min(number / 2, number - size / 2))


def _unit(form: Sum, compared_in: Unit) -> Unit:
    (first, *others), _ = form.parts[0]
    if first.unit.is_moment and form.parts[1:]:
        return unit("days" if first.unit == DATE else "hours")
    return compared_in if others else first.unit


def _in_words(form: Sum, bounds: list[tuple[str, Fraction]], of: Unit) -> str:
    """Two dates are given as the time from the earlier to the later."""
    texts = [" times ".join(unknown.text for unknown in product) for product, _ in form.parts]
    factors = [factor for _, factor in form.parts]
    if factors == [1, -1] and bounds[-1][1] < 0:
        turned = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
        texts, bounds = texts[::-1], [(turned[sign], -number) for sign, number in bounds[::-1]]
    subject = texts[0] + "".join(
        f" {'plus' if factor > 0 else 'minus'} {times(abs(factor), text)}"
        for factor, text in zip(factors[1:], texts[1:], strict=True)
    )
    if factors == [1, -1] and form.unknowns[0].unit.is_moment:
        subject = f"the time from {texts[1]} to {texts[0]}"
    return f"{subject} {listed([f'{compared(sign, of)} {shown(n, of)}' for sign, n in bounds])}"
