"""What a question's numbers and dates may stand for: a condition, a threshold, or how many."""

import re
from collections.abc import Iterator, Sequence

from synergy.analysis.questions import Threshold
from synergy.models.embedder import is_nearer
from synergy.small.tables.parts import Match, Part
from synergy.small.tables.query import Condition, Op
from synergy.small.tables.question import MONTHS, ORDERS, SIZES, UNITS, Question, words_of
from synergy.tables.schema import Column

_DATE = re.compile(r"(19|20)\d\d(-\d\d){0,2}")
_TIMES = ("duration", "length of time", "age")
_OTHER_MEASURES = ("amount of money", "count of items", "score")

Limits = list[tuple[Op, float]]


def bounds(question: Question, columns: Sequence[Column], named: Sequence[Part]) -> list[Part]:
    found: list[Part] = []
    for n in question.places:
        found += _dates(question, n, [column for column in columns if column.role == "date"])
        if (value := question.words[n].value) is not None:
            found += _numbers(question, n, value, columns, named)
    return found


def is_figure(question: Question, place: int) -> bool:
    word = question.word(place)
    if question.words[place].in_words:  # As in "the two plans".
        return False
    return any(map(str.isdigit, word)) or (word in MONTHS and word != "may")


def _dates(question: Question, start: int, columns: Sequence[Column]) -> Iterator[Part]:
    values, end = _period(question, start)
    if not values:
        return
    op, span = question.comparison(start, range(end, end + 1))
    last, stop = _period(question, end + 1)
    if last and values[0].startswith("--") and last[0][0] != "-":  # From May to July 2025.
        values = tuple(last[0][:4] + value[1:] for value in values)
    tests: list[tuple[Op, tuple[str, ...]]] = [("=", values)]
    if last and question.word(start - 1) in ("between", "from"):
        tests, end = [(">=", values[:1]), ("<=", last[-1:])], stop
    elif op:
        tests = [(op, values[:1] if op in (">=", "<") else values[-1:])]
    if all(op == "=" or not said[0].startswith("--") for op, said in tests):
        places = frozenset([*range(start, end), *span])
        for column in columns:
            conditions = tuple(Condition(column, op, said) for op, said in tests)
            yield Part("condition", places, "whole", column, conditions)


def _period(question: Question, start: int) -> tuple[tuple[str, ...], int]:
    word, following = question.word(start), question.word(start + 1)
    if _DATE.fullmatch(word) and not re.fullmatch("q[1-4]", following):
        return (word,), start + 1
    word, following = (following, word) if _DATE.fullmatch(word) else (word, following)
    year = following if len(following) == 4 and _DATE.fullmatch(following) else ""
    months = [MONTHS[word]] if word in MONTHS else []
    if re.fullmatch("q[1-4]", word):
        months = [3 * int(word[1]) - back for back in (2, 1, 0)]
    return tuple(f"{year or '-'}-{month:02}" for month in months), start + 1 + bool(year)


def _numbers(
    question: Question, start: int, value: float, columns: Sequence[Column], named: Sequence[Part]
) -> Iterator[Part]:
    upper = question.words[start + 2].value if start + 2 in question.places else None
    is_range = question.word(start + 1) == "to" or question.word(start - 1) == "between"
    end = start + (3 if is_range and upper is not None else 1)
    unit = question.words[end - 1].unit or UNITS.get(question.word(end).removesuffix("s"), "")
    end += bool(unit) and not question.words[end - 1].unit
    op, span = question.comparison(start, range(end, end + 3))
    places = frozenset([*range(start, end), *span])
    limits: Limits = [(">=", value), ("<=", upper)] if is_range and upper is not None else []
    if op and op in (">", ">=", "<", "<=") and question.is_claim and not limits:
        yield Part("threshold", places, "whole", value=Threshold(op, value), unit=unit)
    is_ranked = any(question.word(n) in ORDERS for n in question.places)
    if is_ranked and not (op or limits or unit) and value == int(value) > 0:
        yield Part("most", places, "whole", value=int(value))
    tests = limits or [(op or "=", value)]
    spelled = [part for part in named if part.kind == "column"]
    is_another = question.word(start - 1) == "or" and not op
    near = {*range(start - 3 - 2 * is_another, end + 1 + 2 * (question.word(end) == "or"))}
    if not (op or limits) and (is_ranked or question.word(start - 1) in ("in", "for", "by")):
        near = set()
    bounded = _bounded(start, unit, columns, spelled)
    for column, scale in ((c, scale) for c in bounded for scale in _scales(unit, value, c)):
        own = [part for part in spelled if part.column == column]
        is_beside = not column.expression and any(part.places & near for part in own)
        is_a_year = not (op or limits) and value in column.values and _DATE.fullmatch(f"{value:g}")
        is_plausible = column.role != "id" and not column.expression
        is_plausible &= column.low <= value * scale <= column.high
        if is_beside or is_a_year or ((op or limits) and (own or is_plausible)):
            conditions = tuple(Condition(column, op, (_whole(v * scale),)) for op, v in tests)
            match: Match = "whole" if own or is_a_year else "meaning"
            yield Part("condition", places, match, column, conditions, unit=unit)


def _bounded(
    place: int, unit: str, columns: Sequence[Column], spelled: Sequence[Part]
) -> list[Column]:
    """Of those named, only the nearest. Of the rest, those in the figure's unit if any is."""
    numeric = [c for c in columns if c.is_number and not c.is_flag and _scales(unit, 0, c)]
    gaps = {p: min(abs(n - place + 0.6) for n in p.places) for p in spelled if p.column in numeric}
    nearest = [part.column for part in gaps if gaps[part] == min(gaps.values())]
    others = [column for column in numeric if all(column != part.column for part in gaps)]
    others = [
        column for column in others if unit and (unit_of(column) or can_be_in(unit, column))
    ] or others
    return [column for column in numeric if column in nearest or column in others]


def _whole(value: float) -> float:
    return int(value) if value == int(value) else value


def unit_of(column: Column) -> str:
    said = (word.text.removesuffix("s") for word in words_of(column.name))
    return column.unit or next((UNITS[word] for word in said if word in UNITS), "")


def can_be_in(unit: str, column: Column) -> bool:
    """Its name gives that unit, or gives none and means a length of time."""
    if own := unit_of(column):
        return own == unit
    is_a_time = column.role == "measure" and any(unit in sizes for sizes in SIZES)
    return is_a_time and is_nearer(column.name, _TIMES, _OTHER_MEASURES, 0.05)


def _scales(unit: str, value: float, column: Column) -> list[float]:
    """From the question's unit to the column's. Where that is unknown, years may be months."""
    own = unit_of(column)
    if unit and column.role == "id":
        return []
    if not own and unit == "year" and 12 * value <= column.high:
        return [12, 1]
    if not unit or not own or unit == own:
        return [1]
    return [sizes[unit] / sizes[own] for sizes in SIZES if unit in sizes and own in sizes]
