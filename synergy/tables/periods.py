"""Conditions on dates: a day, a month, a quarter or a year, or a range of them."""

import re

from synergy.tables import vocabulary as v
from synergy.tables.profile import Field
from synergy.tables.query import Condition, Op, UnclearError
from synergy.tables.sentence import Sentence, Stated

_OF_TIME = ("in", "during", "for", "since", "before", "after")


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
    if re.fullmatch("q[1-4]", word):
        months = [3 * int(word[1]) - back for back in (2, 1, 0)]
    return tuple(f"{year or '-'}-{month:02}" for month in months), start + 1 + bool(year)


def _is_amount(sentence: Sentence, start: int) -> bool:
    """As 2000 is in "revenue over 2000"."""
    before = sentence.word(start - 1)
    compares = before in (
        "over",
        "above",
        "under",
        "below",
        "than",
        "least",
        "most",
        "of",
        ">",
        "<",
    )
    return sentence.word(start).isdecimal() and before not in _OF_TIME and compares


def _column(sentence: Sentence, start: int, dated: list[Field]) -> Field:
    named = [mention for mention in sentence.mentions if mention.field in dated]
    if dated[1:] and not named:
        raise UnclearError(f"Say which date: {' or '.join(field.name for field in dated)}.")
    field = min(named, key=lambda m: abs(m.start - start)).field if named else dated[0]
    sentence.columns = [
        m for m in sentence.columns if m.field != field or sentence.before(m) in v.GROUPING
    ]
    return field
