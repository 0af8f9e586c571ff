"""By what a question groups its rows, and which groups it wants."""

from collections.abc import Sequence

from synergy.small.tables import vocabulary as v
from synergy.small.tables.sentence import Mention, Sentence, Stated
from synergy.tables.profile import Field
from synergy.tables.query import Order, UnclearError
from synergy.text.words import stem

_PERIODS = ("month", "monthly", "year", "yearly")


def ranking(sentence: Sentence) -> tuple[Order | None, int | None]:
    """As in "the highest", "top 3" and "which 3"."""
    for n, word in sentence.free():
        if word in v.ORDERS and sentence.word(n - 1) != "at":
            places = [n + 1] * (word in ("top", "bottom")) + [n - 1, 1]
            counts = [place for place in places if sentence.word(place).isdecimal()][:1]
            sentence.taken.update([n, *counts])
            return _order(sentence, word), max(int(sentence.words[counts[0]]), 1) if counts else 1
    return None, None


def _order(sentence: Sentence, word: str) -> Order:
    """The best churn is the lowest."""
    if word in ("best", "worst") and v.UNWANTED.intersection(map(stem, sentence.words)):
        return "lowest" if word == "best" else "highest"
    return v.ORDERS[word]


def period(sentence: Sentence, stated: Sequence[Stated]) -> tuple[Field, bool] | None:
    """For "per month" or "by year": the column of dates, and whether it is by year."""
    named = [mention.field for mention in sentence.columns if mention.field.kind == "date"]
    dated = named or [field for field in sentence.profile.fields if field.kind == "date"]
    for n, word in sentence.free():
        is_grouped = sentence.word(n - 1) in v.GROUPING or (n and sentence.words[n - 1] in v.ORDERS)
        if word in _PERIODS and is_grouped and len(dated) == 1:
            sentence.taken.add(n)
            sentence.columns = [m for m in sentence.columns if m.field != dated[0]]
            return dated[0], word.startswith("year")
    for condition in (one.condition for one in stated if sentence.has(*v.CONTRASTING)):
        if condition.field.kind == "date" and condition.values[1:]:
            return condition.field, len(str(condition.values[0])) == 4
    return None


def column(sentence: Sentence, stated: Sequence[Stated], order: Order | None) -> Field | None:
    for mention in sentence.columns:
        if _groups(sentence, mention, order):
            sentence.columns.remove(mention)
            return mention.field
    compares = order or sentence.has(*v.CONTRASTING, "between", "each")
    for one in stated:
        condition, said = one.condition, sentence.words[one.start : one.end]
        is_choice = condition.op == "=" and condition.values[1:] and condition.field.kind != "date"
        if is_choice and (compares or one.is_flag or "and" in said):
            return condition.field
    return _key(sentence, order)


def _groups(sentence: Sentence, mention: Mention, order: Order | None) -> bool:
    before, field = sentence.before(mention), mention.field
    if before in ("what", "top", "bottom"):
        return bool(order) and field.kind == "text"
    if before == "per" and field.kind == "number" and not field.is_key:
        raise UnclearError(f"It cannot divide by {field.name}. Ask for the two totals.")
    is_ranked_by = before == "by" and field.kind == "number" and sentence.has("top", "bottom")
    return before in v.GROUPING and not is_ranked_by and not (before == "per" and field.is_key)


def _key(sentence: Sentence, order: Order | None) -> Field | None:
    """The column that names the rows, for "which customers" and "who has the most seats"."""
    asks_which = sentence.words[:1] in (["which"], ["who"], ["list"]) or sentence.has(
        "top", "bottom"
    )
    others = [m.field.kind for m in sentence.columns if not m.field.is_key]
    if not asks_which or any(word in v.MEASURES for _, word in sentence.free()):
        return None
    if "text" in others or bool(order) != bool(others):
        return None
    return next((field for field in sentence.profile.fields if field.is_key), None)
