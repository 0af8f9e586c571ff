"""The conditions on rows that a question states: on values, dates, numbers and flags."""

import re
from dataclasses import replace

from synergy.small.tables import vocabulary as v
from synergy.small.tables.sentence import REACH, Mention, Sentence, Stated
from synergy.tables.profile import Field
from synergy.tables.query import DATE, Condition, Op, UnclearError
from synergy.tables.wording import written

_OF_TIME = ("in", "during", "for", "since", "before", "after")
_OF_AMOUNT = ("over", "above", "under", "below", "than", "least", "most", ">", "<", ">=", "<=")
_SIZES = (
    {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800},
    {"month": 1, "year": 12},
)
_CURRENCIES = {"dollar": "$", "euro": "€", "pound": "£"}
_USUAL_UNITS = {"tenure": "month", "age": "year"}
_BLANK = "blanks?|missing|empty|null"
_HAVING = ("with", "without", "no", "have", "has", "use", "any")


def conditions(sentence: Sentence) -> list[Stated]:
    for mention in (mention for mention in sentence.mentions if mention.rivals):
        said = " ".join(sentence.words[mention.start : mention.end])
        names = " or ".join(field.name for field in (mention.field, *mention.rivals))
        raise UnclearError(f'"{said}" could mean {names}. Name the column.')
    found = [*_values(sentence), *_periods(sentence), *_amounts(sentence), *_flags(sentence)]
    joined: list[Stated] = []
    for stated in sorted(found, key=lambda stated: stated.start):
        last = joined[-1] if joined else None
        between = range(max(last.end if last else 0, stated.start - REACH), stated.start)
        gap = [sentence.word(n) for n in between]
        if negations := [n for n in between if sentence.word(n) in v.NEGATING]:
            if [other.start for other in found].count(stated.start) > 1:
                raise UnclearError("Ask for the rows inside the range, or on one side of it.")
            sentence.taken.add(negations[-1])
            stated = Stated(stated.condition.negated(), negations[-1], stated.end)
        if last and (both := _choice(sentence, last, stated, gap)):
            sentence.taken.update(n for n in between if sentence.word(n) == "or")
            joined[-1] = Stated(both, last.start, stated.end)
        elif last and sentence.words[last.start] in v.NEGATING and gap in (["and"], [","]):
            raise UnclearError('Repeat "not" or "with" before each condition.')
        else:
            joined.append(stated)
    _check(sentence, [stated.condition for stated in joined])
    return joined


def _choice(sentence: Sentence, first: Stated, second: Stated, gap: list[str]) -> Condition | None:
    """One condition for two values of a column, as in "York or Hull"."""
    one, other = first.condition, second.condition
    compares = sentence.has(*v.CONTRASTING) or "than" in gap
    is_listed = second.start - first.end < REACH and not first.is_flag
    if one.field.kind == "number" and not first.is_flag:
        is_listed &= "or" in gap
    is_alike = (one.op, other.op) in (("=", "="), ("!=", "!=")) or (one.op, other.op, compares) == (
        "!=",
        "=",
        False,
    )
    if one.field != other.field or not is_alike or not (compares or is_listed):
        return None
    if one.op != other.op and not {*gap} <= {"or", "and", ",", "in", "on"}:
        return None
    return replace(one, values=tuple(dict.fromkeys(one.values + other.values)))


def _check(sentence: Sentence, found: list[Condition]) -> None:
    if any(word == "or" for _, word in sentence.free()):
        raise UnclearError('"Or" can join values of one column only.')
    wanted = {condition for condition in found if condition.op == "="}
    for field in (condition.field for condition in wanted):
        if sum(other.field == field for other in wanted) > 1:
            raise UnclearError(f"It gives {field.name} two values. Ask for one, or for each.")
    for condition in wanted:
        field = condition.field
        if condition.values == (field.no,) and field.yes is not None and field.distinct > 2:
            others = ", ".join(str(w) for w in field.values if w not in (field.yes, field.no))
            sentence.notes.append(f"{field.name} is {field.no} leaves out: {others}.")


def _values(sentence: Sentence) -> list[Stated]:
    found = []
    for mention in (mention for mention in sentence.mentions if mention.values):
        name = sentence.column_near(mention.start, mention.end, [mention.field])
        name = None if name and sentence.before(name) in ("which", "by") else name
        condition = Condition(mention.field, "=", mention.values)
        condition = condition.negated() if mention.opposite else condition
        found.append(sentence.stated(condition, mention.start, mention.end, name))
    return found


def _flags(sentence: Sentence) -> list[Stated]:
    """Columns whose name is a condition by itself, as in "with a partner", and blanks."""
    found = []
    for mention in list(sentence.columns):
        if condition := _flag(sentence, mention):
            sentence.columns.remove(mention)
            found.append(Stated(condition, mention.start, mention.end))
    return found


def _any_at_all(sentence: Sentence, mention: Mention) -> Condition | None:
    """To "have a discount" is to have more than 0 or, in a column with no 0, to have a value."""
    field, before = mention.field, " ".join(sentence.words[: mention.start])
    counts = {v.MEASURES[word] for word in sentence.words if word in v.MEASURES} in (
        {"count"},
        {"share"},
    )
    if not counts or not re.search(r"\b(ha(ve|s|d)|with|without) (a|an|any|no)$", before):
        return None
    if field.low == 0:
        return None if field.blank else Condition(field, ">", (0,))
    return Condition(field, "filled") if field.blank else None


def _flag(sentence: Sentence, mention: Mention) -> Condition | None:
    field, start, end = mention.field, mention.start, mention.end
    if sentence.take(_BLANK, before=start) or sentence.take(f"(is |are )?({_BLANK})", after=end):
        return Condition(field, "blank")
    if field.yes is not None:
        present = Condition(field, "=", (field.yes,))
    elif field.no is not None:
        present = Condition(field, "!=", (field.no,))
    else:
        return _any_at_all(sentence, mention)
    if sentence.take("((is|=|equals|of) )?(yes|true|1)", after=end):
        return present
    if sentence.take("(is|=|equals|of) (no|false|0)", after=end):
        return present.negated()
    # A column of kinds and "None" is a condition only in "with internet" or "internet users".
    is_had = {*sentence.words[max(start - 2, 0) : start]} & {*_HAVING} or sentence.is_noun(end)
    is_grouped = sentence.before(mention) in v.GROUPING - {"what"} and sentence.words[0] != "which"
    if is_grouped or (field.yes is None and not is_had):
        return None
    return present.negated() if mention.opposite else present


def _periods(sentence: Sentence) -> list[Stated]:
    dated = [field for field in sentence.profile.fields if field.kind == "date"]
    found: list[Stated] = []
    for start in range(len(sentence.words)) if dated else ():
        values, end = _period(sentence, start)
        if not values or _is_amount(sentence, start):
            continue
        field = _column(sentence, start, dated)
        sentence.taken.update(range(start, end))
        op: Op = sentence.comparison(start, end) or "="
        if sentence.word(start - 1) in ("between", "from") and _period(sentence, end + 1)[0]:
            op = ">="
        elif found and (found[-1].condition.op, found[-1].end + 1) == (">=", start) and op == "=":
            op = "<="
        if op != "=" and values[0].startswith("--"):
            raise UnclearError("Give each end of the range its year.")
        if op != "=":
            values = values[:1] if op in (">=", "<") else values[-1:]
        found.append(Stated(Condition(field, op, values), start, end))
    if len({len(str(value)) for stated in found for value in stated.condition.values}) > 1:
        raise UnclearError("Write every date alike, as in January 2024 to March 2024.")
    return found


def _period(sentence: Sentence, start: int) -> tuple[tuple[str, ...], int]:
    word, following = sentence.word(start), sentence.word(start + 1)
    if DATE.fullmatch(word):
        return (word,), start + 1
    year = following if len(following) == 4 and DATE.fullmatch(following) else ""
    months = [v.MONTHS[word]] if word in v.MONTHS else []
    if (
        word == "may"
        and not year
        and sentence.word(start - 1) not in (*_OF_TIME, "and", "or", "vs")
    ):
        months = []
    if re.fullmatch("q[1-4]", word):
        months = [3 * int(word[1]) - back for back in (2, 1, 0)]
    return tuple(f"{year or '-'}-{month:02}" for month in months), start + 1 + bool(year)


def _is_amount(sentence: Sentence, start: int) -> bool:
    """As 2000 is in "revenue over 2000"."""
    ends = (
        sentence.word(start + step)
        for step in (-2, 2)
        if sentence.word(start + step // 2) in ("and", "to")
    )
    is_number = any(v.number(end) is not None and not DATE.fullmatch(end) for end in ends)
    numeric = [m for m in sentence.mentions if m.field.kind == "number"]
    is_number |= sentence.word(start + 1) == "+" or sentence.words[start + 1 : start + 3] in (
        ["or", "more"],
        ["or", "less"],
    )
    is_number |= sentence.word(start - 1) in ("of", "is") and any(
        m.end == start - 1 for m in numeric
    )
    return sentence.word(start).isdecimal() and (
        is_number or sentence.word(start - 1) in _OF_AMOUNT
    )


def _column(sentence: Sentence, start: int, dated: list[Field]) -> Field:
    named = sorted(
        (m for m in sentence.mentions if m.field in dated), key=lambda m: abs(m.start - start)
    )
    # "Signed up in March" names Signup date.
    verbs = {word[:4] for word in sentence.words if word.endswith("ed")}
    implied = [field for field in dated if verbs & {word[:4] for word in v.tokens(field.name)}]
    fitting = [mention.field for mention in named[:1]] or implied or dated
    if fitting[1:]:
        raise UnclearError(f"Say which date: {' or '.join(field.name for field in fitting)}.")
    (field,) = fitting
    sentence.columns = [
        m for m in sentence.columns if m.field != field or sentence.before(m) in v.GROUPING
    ]
    return field


def _amounts(sentence: Sentence) -> list[Stated]:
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
