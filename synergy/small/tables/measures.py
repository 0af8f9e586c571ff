"""What a question measures, on which column, and which conditions make the part of a share."""

from collections.abc import Sequence

from synergy.small.tables import vocabulary as v
from synergy.small.tables.sentence import Mention, Sentence, Stated
from synergy.tables.profile import Field
from synergy.tables.query import Measure, Order, UnclearError
from synergy.text.words import AUXILIARIES, stem, terms

_BACK_TO_THE_WHOLE = frozenset("among amongst within when if out across".split())
_BEFORE_A_THING = {"is", "was", "the", "our", "s", "does", ",", "average", "compare", *v.ORDERS}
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


def outcome(sentence: Sentence, stated: Sequence[Stated], cue: int | None) -> list[Stated]:
    """`cue` is where the question names its measure."""
    words = sentence.words
    if cue is None or v.MEASURES[words[cue]] != "share":
        return subject(sentence, stated)
    cue = next((n for n, word in sentence.free() if word in ("rate", "rates", "likely")), cue)
    is_threshold = words[cue] in ("%", "percent") and v.number(words[cue - 1]) is not None
    if is_threshold and sentence.word(cue + 1) != "of":
        return subject(sentence, stated)
    after = [s for s in stated if s.start > cue]
    if words[cue] not in ("%", "percent", "likely") and (
        named := [s for s in stated if s.end == cue]
    ):
        return named  # "The churn rate".
    if words[cue] in ("rate", "rates", "likely") or not after:
        return after[:1]
    turns = (n for n, word in sentence.free() if word in _BACK_TO_THE_WHOLE and n >= after[0].end)
    stop = next(turns, len(words))
    after = [s for s in after if s.start < stop]
    verb = _main_verb(sentence, after, cue)
    part = [s for s in after if verb is not None and s.end > verb]
    if not part:
        return _joined(sentence, after[::-1])[::-1]  # "The share of users who left".
    is_act = verb is not None and part[0].start <= verb and words[verb] not in v.VERBS
    return _joined(sentence, part) if is_act else part  # In "left in Spain", Spain is the whole.


def subject(sentence: Sentence, stated: Sequence[Stated]) -> list[Stated]:
    """The one outcome that is named as a thing, as in "churn is high" and "the lowest churn"."""

    def is_thing(one: Stated) -> bool:
        before, last = sentence.words[: one.start][-1:], sentence.words[one.end - 1]
        is_noun = not last.endswith(("ed", "s")) and not sentence.is_noun(one.end)
        is_outcome = one.is_flag or any(key == "churn" for key, _ in v.alike(last))
        return is_outcome and is_noun and set(before) <= _BEFORE_A_THING

    found = [one for one in stated if is_thing(one) and sentence.words[one.start] not in v.NEGATING]
    return found if len(found) == 1 else []


def _joined(sentence: Sentence, stated: Sequence[Stated]) -> list[Stated]:
    """The first, and those that "and" ties to it."""
    found = list(stated[:1])
    for other in stated[1:]:
        gap = sentence.words[min(found[-1].end, other.end) : max(found[-1].start, other.start)]
        if not {"and", "but"}.intersection(gap) and other.start != found[-1].start:
            break
        found.append(other)
    return found


def _main_verb(sentence: Sentence, stated: Sequence[Stated], cue: int) -> int | None:
    """A relative clause has a verb of its own, and so has what "and" adds to it."""
    verbs = {n for n, word in sentence.free() if word in v.VERBS}
    verbs |= {s.end - 1 for s in stated if _is_act(sentence, s, stated)}
    in_clause = awaited = False
    for n in range(cue + 1, len(sentence.words)):
        word = sentence.word(n)
        if word in v.RELATIVE or (in_clause and word in ("and", "but") and n + 1 in verbs):
            in_clause = awaited = True
        elif n in verbs:
            helper = n - 2 if sentence.words[n - 1] == "not" else n - 1
            if not awaited and not (helper in verbs and sentence.word(helper) in AUXILIARIES):
                return n
            awaited = False
    return None


def _is_act(sentence: Sentence, one: Stated, stated: Sequence[Stated]) -> bool:
    """A column used as a verb: "users churned", but not "churned users"."""
    is_adjective = sentence.is_noun(one.end) or any(
        s.start == one.end and s.condition.op in ("=", "!=") for s in stated
    )
    last = sentence.words[one.end - 1]
    is_verb = last.endswith("ed") or last == "left" or sentence.is_noun(one.start - 1)
    return one.is_flag and is_verb and not is_adjective
