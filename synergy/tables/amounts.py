"""Conditions on numbers, as in "more than 5 seats" or "a price between 10 and 20"."""

from synergy.tables import vocabulary as v
from synergy.tables.mentions import Mention
from synergy.tables.profile import Field
from synergy.tables.query import Condition, Op, UnclearError
from synergy.tables.sentence import Sentence, Stated
from synergy.tables.wording import written

_SIZES = (
    {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800},
    {"month": 1, "year": 12},
)
_CURRENCIES = {"dollar": "$", "euro": "€", "pound": "£"}
_USUAL_UNITS = {"tenure": "month", "age": "year"}


def amounts(sentence: Sentence) -> list[Stated]:
    numeric = [f for f in sentence.profile.fields if f.kind == "number" or f.doubt]
    found: list[Stated] = []
    for start in range(len(sentence.words)):
        if (value := v.number(sentence.word(start))) is None:
            continue
        upper = v.number(sentence.word(start + 2))
        is_range = sentence.word(start + 1) == "to" or sentence.word(start - 1) == "between"
        limits: list[tuple[Op, float]] = []
        if is_range and upper is not None:
            limits = [(">=", value), ("<=", upper)]
        end = start + (3 if limits else 1)
        sentence.taken.update(range(start, end))
        unit = sentence.word(end).removesuffix("s")
        unit = unit if sentence.take(rf"({'|'.join(v.UNITS)})s?( old)?", after=end) else ""
        end += bool(unit)
        noun = next((m.end for m in sentence.columns if m.start == end), end)
        was_taken = set(sentence.taken)
        op = None if limits else sentence.comparison(start, end) or sentence.comparison(-1, noun)
        first = min([start, *(sentence.taken - was_taken)])
        name = None if _names_row(sentence, start) else sentence.column_near(first, end, numeric)
        field = name.field if name else _only_one(sentence, start, unit, numeric)
        is_another = found and sentence.word(start - 1) == "or" and found[-1].end == start - 1
        if is_another and not op:
            name, field = None, found[-1].condition.field
        if limits and v.NEGATING.intersection(sentence.words[max(start - 3, 0) : start]):
            raise UnclearError("Ask for the rows inside the range, or on one side of it.")
        is_beside = is_another or (name and _is_beside(sentence, name, start, end))
        if not (op or limits or is_beside or _names_row(sentence, start)):
            raise UnclearError(f"Say whether {field.name} is over, under or exactly {value:g}.")
        scale = _scale(sentence, unit, field)
        for limit_op, limit in limits or [(op or "=", value)]:
            condition = Condition(field, limit_op, (limit * scale,))
            found.append(sentence.stated(condition, first, end, name))
    return found


def _is_beside(sentence: Sentence, name: Mention, start: int, end: int) -> bool:
    between = [*sentence.words[name.end : start], *sentence.words[end : name.start]]
    return set(between) <= {"is", "of", "=", "exactly", "equal", "equals", "to", "not", "a"}


def _only_one(sentence: Sentence, start: int, unit: str, numeric: list[Field]) -> Field:
    """With no column named: the one in that unit, or the key in "order 17"."""
    names_row = _names_row(sentence, start)
    fitting = [f for f in numeric if (f.is_key if names_row else unit and unit in _units(f))]
    if unit == "dollar" and not fitting:
        fitting = [f for f in numeric if f.unit == "$" or v.is_money(f.name, sentence.profile.noun)]
    if len(fitting) != 1:
        raise UnclearError(f"Say which column {sentence.words[start]} is a value of.")
    return fitting[0]


def _names_row(sentence: Sentence, start: int) -> bool:
    return start > 0 and sentence.profile.noun == f"{sentence.words[start - 1]}s"


def _scale(sentence: Sentence, unit: str, field: Field) -> float:
    """From the question's unit to the column's, which is converted only if its name gives it."""
    stated = _singulars(field)
    if unit in ("", "%", "percent", *stated):
        return 1
    for sizes in _SIZES:
        if unit in sizes and (own := next((word for word in stated if word in sizes), None)):
            return sizes[unit] / sizes[own]
    if unit == "dollar" and field.unit in ("", "$"):
        return 1
    is_foreign = (
        field.unit in _CURRENCIES.values() and _CURRENCIES.get(unit, field.unit) != field.unit
    )
    if _units(field) - {unit} or unit == "dollar" or is_foreign:
        held = f"{written(field.low, field.unit)} to {written(field.high, field.unit)}"
        raise UnclearError(f"{field.name} ({held}) may not be in {unit}s. Give a bare number.")
    if not field.unit:
        sentence.notes.append(f"The table gives no unit for {field.name}. It was read as {unit}s.")
    return 1


def _units(field: Field) -> set[str]:
    said = _singulars(field)
    return set(v.UNITS.intersection(said)) or {_USUAL_UNITS[w] for w in said if w in _USUAL_UNITS}


def _singulars(field: Field) -> list[str]:
    return [word.removesuffix("s") for word in v.tokens(field.name)]
