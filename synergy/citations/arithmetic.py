"""Whether a sentence's figures are those of the results that it cites, or follow from them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from synergy.records import Source
from synergy.text.figures import Figure, figures
from synergy.text.numbers import numbers

_FEW = 4
"""Arithmetic on more figures than this gives almost any number."""
_SCALES = {10**n for n in range(2, 7)}
"""As in "8 in every 1,000"."""
_POWERS = (10**3, 10**6, 10**9)
CALCULATED = "calculated: "


@dataclass(frozen=True)
class _Given:
    value: float
    is_percent: bool


def unbacked(sentence: str, cited: Sequence[Source], known: Sequence[Figure]) -> list[Figure]:
    """`known` has those of its figures that name things, such as the number of a floor."""
    given = [number for source in cited for number in _numbers(source.text)]
    names = {n.value for source in cited for n in _numbers(f"{source.query} {source.source}")}
    stated = [figure for figure in figures(sentence) if not figure.spelled]
    quoted = [f for f in stated if any(is_rounded(f, v) for g in given for v in _forms(g, f))]
    sums = [n for s in cited if s.source.startswith(CALCULATED) for n in _numbers(s.text)]
    quoted += (f for f in stated if f not in quoted and _is_in_larger_units(f, sums))
    named = [f for f in stated if f in known or (not f.unit and f.value in names)]
    operands = [[abs(float(f.value)) for f in quoted]]
    scales = [f for f in stated if not f.unit and f.value in _SCALES]
    operands[0] += (float(figure.value) for figure in scales)
    operands += [[g.value for g in given]] * (len(given) <= _FEW)
    results = [value for some in operands for value in _one_step(some[: 2 * _FEW])]
    odds = [1 / g.value for g in given if 0 < g.value < 0.1 and not g.is_percent]  # Of a p-value.
    results += odds * all(not figure.unit for figure in stated if figure not in quoted)
    rest = (figure for figure in stated if figure not in (*quoted, *named, *scales))
    return [f for f in rest if not any(is_rounded(f, value) for value in results)]


def gives_a_figure_of(source: Source, sentence: str) -> bool:
    """Whether it is a sum whose result the sentence states."""
    sums = list(_numbers(source.text)) if source.source.startswith(CALCULATED) else []
    return bool(sums) and any(
        _is_in_larger_units(f, sums) or any(is_rounded(f, v) for s in sums for v in _forms(s, f))
        for f in figures(sentence)
    )


def _is_in_larger_units(figure: Figure, sums: Sequence[_Given]) -> bool:
    """A sum on "$210 million" and "$44 million" is written 210 - 44."""
    has_a_scale = figure.text[-1].isalpha()
    return has_a_scale and any(is_rounded(figure, s.value * n) for s in sums for n in _POWERS)


def worked_out(figure: Figure, given: Sequence[Figure]) -> str | None:
    """One step that gives the figure from two of these, as a sentence."""
    for a, b in permutations([one for one in given if not one.spelled][: 2 * _FEW], 2):
        x, y, it = float(a.value), float(b.value), figure.text
        steps = {}
        if a.unit == b.unit and figure.unit in (a.unit, ""):
            steps[f"{a.text} and {b.text} make {it} in total."] = x + y
            steps[f"{a.text} is {it} more than {b.text}, and {b.text} is {it} less."] = x - y
        if a.unit == b.unit and y and figure.unit == "%":
            steps[f"{a.text} is {it} of {b.text}."] = 100 * x / y
            way = "more" if x > y else "less"
            steps[f"{a.text} is {it} {way} than {b.text}."] = 100 * abs(x - y) / y
        if a.unit == "%" and b.unit == figure.unit != "%":
            steps[f"{a.text} of {b.text} is {it}."] = x * y / 100
        if step := next((said for said, value in steps.items() if is_rounded(figure, value)), None):
            return step
    return None


def has_figure_from(expression: str, sources: Iterable[Source]) -> bool:
    """Whether a sum starts from something that a source gives. A note's examples are no data."""
    given = [number for s in sources if s.kind != "note" for number in _numbers(s.text)]
    forms = {round(v, 9) for g in given for v in (g.value, g.value / 100, g.value * 100)}
    forms |= {round(g.value / n, 9) for g in given for n in _POWERS if g.value >= n}
    return any(round(number.value, 9) in forms for number in _numbers(expression))


def _numbers(text: str) -> Iterator[_Given]:
    for number in (number for number in numbers(text, embedded=True) if not number.in_words):
        is_percent = number.unit == "%" or text.startswith(" point", number.end)
        yield _Given(abs(float(number.value)), is_percent)
        if number.precision < 1 and "." not in number.text and "," in number.text:
            yield from _numbers(number.text.replace(",", " "))  # In JSON or CSV, 12,34 is two.


def _forms(given: _Given, figure: Figure) -> list[float]:
    """A query gives 19% as 0.19 or as 19, so a bare 0.19 may also be 0.19%."""
    if given.is_percent:
        return [given.value] if figure.unit == "%" else [given.value, given.value / 100]
    return [given.value, *[given.value * 100] * (given.value <= 1 or figure.unit == "%")]


def _one_step(values: Sequence[float]) -> Iterator[float]:
    yield from (100 - value for value in values if value < 100)
    for a, b in permutations(values, 2):
        yield from (a + b, abs(a - b), a * b, a * b / 100)
        yield from (a / b, 100 * a / b, 100 * abs(a - b) / b) if b else ()


def is_rounded(figure: Figure, value: float) -> bool:
    """To the digits that the figure shows. 820 may be 820.4 or 823, but 800 is not 849."""
    shown, step = abs(float(figure.value)), float(figure.precision)
    if figure.in_words:
        return shown == value
    digits = f"{figure.value / figure.precision:.0f}"
    zeros = 0 if "." in figure.text else len(digits) - len(digits.rstrip("0"))
    return abs(shown - value) <= max(step / 2, min(step * 10**zeros / 2, 0.03 * value)) * 1.000001
