"""Conditions on dates: a day, a month, a quarter or a year, or a range of them."""

import re

from synergy.tables import vocabulary as v
from synergy.tables.profile import Field
from synergy.tables.query import Condition, Op, UnclearError
from synergy.tables.sentence import Sentence, Stated

_OF_TIME = ("in", "during", "for", "since", "before", "after")
_OF_AMOUNT = ("over", "above", "under", "below", "than", "least", "most", ">", "<", ">=", "<=")


def periods(sentence: Sentence) -> list[Stated]:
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
    if v.DATE.fullmatch(word):
        return (word,), start + 1
    year = following if len(following) == 4 and v.DATE.fullmatch(following) else ""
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
    is_number = any(v.number(end) is not None and not v.DATE.fullmatch(end) for end in ends)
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
