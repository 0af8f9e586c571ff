"""What a question measures, and on which column."""

from collections.abc import Sequence

from synergy.tables import vocabulary as v
from synergy.tables.mentions import Mention
from synergy.tables.profile import Field
from synergy.tables.query import Measure, Order, UnclearError
from synergy.tables.sentence import Sentence, Stated
from synergy.tables.shares import subject
from synergy.text.words import stem, terms

NONE_NAMED = "Ask for a count, a share, a total, an average, or one of them by a column."

# When the question names no measure, these are added up and any other column is averaged.
_AMOUNTS = terms(
    """revenue sales amount total units quantity count seats visitors visits signups charges spend
    cost profit income mrr arr orders downloads installs sessions views clicks leads tickets
    customers users subscribers budget votes"""
)
_LEVELS = terms("average avg mean median rate price per")
# These say how things stood in a period, so two periods do not add up.
_STOCKS = terms("mrr arr customers users subscribers seats balance headcount inventory stock")
_QUANTITIES = ("quantity", "qty", "units")
_FLOWS = terms("new churned lost added")
_PERIODS = terms("date day week month quarter year period")


def named(sentence: Sentence) -> tuple[Measure | None, int | None]:
    """The measure and where it stands. A "total number" is a count; a "discount rate" is none."""
    after_percents = {m.end for m in sentence.columns if m.field.unit == "%"}
    places = {word: n for n, word in reversed(list(sentence.free()))}
    found = [
        (measure, places[word])
        for word, measure in v.MEASURES.items()
        if word in places and not (measure == "share" and places[word] in after_percents)
    ]
    spots = [place for _, place in found]
    if len(dict(found)) > 1 and "and" in sentence.words[min(spots) : max(spots)]:
        raise UnclearError("Ask for one figure at a time.")
    return found[0] if found else (None, None)


def columns(
    sentence: Sentence, asked: Measure | None, cue: int | None, by: Field | None
) -> tuple[Measure | None, Field | None, Field | None]:
    """The measure, and which of the columns that are left is measured and which groups."""
    left = [m for m in sentence.columns if not m.field.is_key]
    counted = next((m.field for m in left if cue is not None and _follows(sentence, cue, m)), None)
    measured = [m.field for m in left if m.field.kind != "text" or m.field.doubt]
    if counted and counted not in measured and asked in ("count", "distinct"):
        asked, measured = "distinct", [counted, *measured]
    field = measured[0] if measured else None
    if field and asked in ("count", "share") and counted != field:
        raise UnclearError(f"It needs a condition on {field.name}, such as a limit.")
    others = [m.field for m in left if m.field != field and sentence.words[m.start] not in v.PEOPLE]
    by = by or next((other for other in others if other.kind == "text"), None)
    for other in (other for other in others if other != by):
        raise UnclearError(f"It can measure one column by one other, so {other.name} is too many.")
    return asked, field, by


def meant(
    sentence: Sentence,
    asked: Measure | None,
    field: Field | None,
    by: Field | None,
    order: Order | None,
    stated: Sequence[Stated],
) -> Measure:
    """Where the question names no measure, or one that does not fit the column."""
    if sentence.has("latest", "earliest") and not (field and field.kind == "date"):
        raise UnclearError("Name the period, as in March 2024.")
    if field and order and not by and not asked:
        return "max" if order == "highest" else "min"
    if order and not by:
        raise UnclearError("Say which column's groups to rank.")
    if field:
        measure = "sum" if asked == "count" else asked or _usual(field)
        if measure == "sum":
            _check_adds_up(sentence, field, by, stated)
        if measure == "mean" and field.unit == "%":
            sentence.notes.append(f"Each row's {field.name} counts alike, whatever its size.")
        return measure
    if asked in (None, "mean") and not (by and by.is_key) and subject(sentence, stated):
        return "share"
    is_vague = sentence.has("largest", "biggest", "smallest", "best", "worst") and not asked
    if is_vague or any(word in ("value", "amount", "much") for _, word in sentence.free()):
        raise UnclearError("It does not say which column to measure.")
    quantity = next((f for f in sentence.profile.fields if f.name.lower() in _QUANTITIES), None)
    if asked == "count" and quantity and not any(map(sentence.is_noun, range(len(sentence.words)))):
        raise UnclearError(
            f"Ask how many {sentence.profile.noun}, or for the total {quantity.name}."
        )
    if asked in ("sum", "distinct") or (by and not asked):
        return "count"
    if not asked:
        raise UnclearError(NONE_NAMED)
    return asked


def _follows(sentence: Sentence, cue: int, mention: Mention) -> bool:
    """As the column does in "how many seats" and "the share of all revenue"."""
    between = {sentence.words[n] for n in range(cue + 1, mention.start)}
    return mention.start > cue and between <= {"of", "the", "all", "our", "total", "different"}


def _usual(field: Field) -> Measure:
    said = set(map(stem, v.tokens(field.name)))
    if "nps" in said and field.kind == "number" and set(field.values) <= set(range(11)):
        return "nps"
    return "sum" if said & _AMOUNTS and not said & _LEVELS and field.unit != "%" else "mean"


def _check_adds_up(
    sentence: Sentence, field: Field, by: Field | None, stated: Sequence[Stated]
) -> None:
    fields, said = sentence.profile.fields, set(map(stem, v.tokens(field.name)))
    period = next((f for f in fields if stem(f.name.lower()) in _PERIODS and f.distinct > 1), None)
    names_rows = any(other.is_key and other != period for other in fields)
    if not period or period == by or names_rows or not said & _STOCKS or said & _FLOWS:
        return
    wanted = [s.condition for s in stated if s.condition.field == period]
    if len(wanted) != 1 or sentence.table.count_of(period, *wanted) > 1:
        raise UnclearError(f"{field.name} does not add up over time. Name one {period.name}.")
