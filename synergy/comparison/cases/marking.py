"""One checker for every system's memo on a case. It sees plain text, and never who wrote it."""

from collections.abc import Sequence
from decimal import Decimal

from langchain_core.messages import HumanMessage

from synergy.comparison.cases.folders import KeyFigure, Truth
from synergy.comparison.results import Marks
from synergy.models import embedder, entailer
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.text.numbers import Number, numbers, read_number

_NEAREST = 3
"""How many of a memo's sentences the entailment encoder reads for each statement."""


class CaseMarks(Shape):
    reason: str
    trap_named: bool
    false_statements: list[str]


def by_encoder(said: Sequence[str], truth: Truth) -> Marks:
    trap = any(_saying(way, said) for way in truth.trap)
    false = (_saying(statement, said) for statement in truth.false_statements)
    return _marks(said, truth, trap, [sentence for sentence in false if sentence])


async def by_model(said: Sequence[str], truth: Truth, model: Gateway) -> Marks:
    if not said:
        return _marks(said, truth, False, [])
    prompt = render("compare/mark", truth=truth, said=said)
    reply = await model.fill("marks", [HumanMessage(prompt)], CaseMarks, 600)
    return _marks(said, truth, reply.trap_named, reply.false_statements)


def by_code(said: Sequence[str], truth: Truth) -> Marks:
    """Only the key figure, which needs no reader."""
    found = [number for sentence in said for number in numbers(sentence) if not number.in_words]
    has_figure = any(_gives(number, figure) for number in found for figure in truth.figure)
    return Marks(figure=has_figure if truth.figure else None)


def _marks(said: Sequence[str], truth: Truth, trap: bool, false: Sequence[str]) -> Marks:
    """To write nothing is not to be free of false statements."""
    return Marks(
        figure=by_code(said, truth).figure,
        trap=trap if truth.trap else None,
        false_statements=tuple(dict.fromkeys(false)) if said else None,
    )


def _saying(statement: str, said: Sequence[str]) -> str | None:
    near = embedder.nearest(statement, list(dict.fromkeys(said)))[:_NEAREST]
    return next((text for text in near if entailer.entailment(text, statement) > 0), None)


def _gives(number: Number, figure: KeyFigure) -> bool:
    """Either sign, as "3 points lower" has none. A percentage may be a share, or in points."""
    wanted = read_number(figure.value)
    assert wanted
    room = wanted.precision / 2 if figure.tolerance is None else Decimal(str(figure.tolerance))
    value = abs(number.value)
    if number.unit == "%":
        readings = [value if wanted.unit == "%" else value / 100]
    else:
        readings = [value, *[100 * value] * (wanted.unit == "%" and not number.unit)]
    return any(abs(reading - abs(wanted.value)) <= room for reading in readings)
