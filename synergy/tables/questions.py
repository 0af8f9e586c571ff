"""A question read as a query. Every word must be accounted for, or nothing is computed."""

from collections.abc import Sequence
from dataclasses import dataclass

from synergy.language.words import AUXILIARIES, stem
from synergy.tables import grouping
from synergy.tables import vocabulary as v
from synergy.tables.conditions import conditions
from synergy.tables.profile import Field
from synergy.tables.query import Measure, Op, Order, Query, UnclearError
from synergy.tables.sentence import Sentence, Stated
from synergy.tables.shares import outcome
from synergy.tables.storage import Table

# A column with one of these in its name is averaged when the question does not say.
_NOT_ADDED_UP = frozenset(
    map(
        stem, "price rate score rating age tenure nps average avg mean median duration time".split()
    )
)
_NO_MEASURE = "Ask for a count, a share, a total, an average, or one of them by a column."

Bound = tuple[Op, float]


@dataclass(frozen=True)
class Reading:
    table: Table
    query: Query
    bound: Bound | None = None
    """What a yes-or-no question or a hypothesis compares the result with."""
    notes: tuple[str, ...] = ()
    fit: int = 0
    """How many of the question's words are the table's own."""


def read(question: str, table: Table) -> Reading:
    """Raises UnclearError."""
    sentence = Sentence(question, table)
    opening = "".join(sentence.words[:1])
    may_be_claim = not sentence.has("what", "which", "how", "who") or opening in AUXILIARIES
    bound = _share_bound(sentence) if may_be_claim else None
    order, most = grouping.ranking(sentence)
    fit = _take_own_name(sentence) + sum(m.end - m.start for m in sentence.mentions)
    stated = conditions(sentence)
    by, yearly = grouping.period(sentence) or (grouping.column(sentence, stated, order), False)
    asked, cue = _named_measure(sentence)
    asked, field, by = _columns(sentence, asked, cue, by)
    if asked in ("sum", "mean", "median") and not field and (limit := _first_limit(stated)):
        field = limit.condition.field
        if may_be_claim and (opening in AUXILIARIES or sentence.has("is", "are", "was")):
            stated.remove(limit)  # In "is the average price over 5", the 5 selects no rows.
            bound = limit.condition.op, float(limit.condition.values[0])
    _check_understood(sentence, by)
    if opening in AUXILIARIES and not bound and not sentence.has("tell", "show", "give"):
        raise UnclearError(_NO_MEASURE)
    measure = _measure(sentence, asked, field, by, order, stated)
    part = outcome(sentence, stated, cue) if measure == "share" else []
    query = Query(
        measure="count" if measure == "share" and by and not (part or field) else measure,
        field=field,
        where=tuple(s.condition for s in stated if s not in part),
        outcome=tuple(s.condition for s in part),
        by=by,
        yearly=yearly,
        order=order,
        most=most,
    )
    return Reading(table, query, bound, tuple(sentence.notes), fit)


def _share_bound(sentence: Sentence) -> Bound | None:
    """As in "at least 40% of", or "the rate is under 5%"."""
    has_percents = any(mention.field.unit == "%" for mention in sentence.mentions)
    for n, word in sentence.free():
        value = v.number(word)
        is_percent = sentence.word(n + 1) in ("%", "percent")
        if value is not None and is_percent and (not has_percents or sentence.word(n + 2) == "of"):
            sentence.taken.add(n)
            if op := sentence.comparison(n, n + 2):
                return op, value
            raise UnclearError("Say whether the share is to be above or below that figure.")
    return None


def _take_own_name(sentence: Sentence) -> int:
    """The words of the table's file name, sheet name and title, which tell it from others."""
    profile = sentence.profile
    name = " ".join([profile.locator.rpartition("/")[2], profile.title, profile.noun])
    is_dated = any(f.kind == "date" or "year" in f.name.lower() for f in profile.fields)

    def is_own(word: str) -> bool:
        if word in v.MONTHS or any(
            map(str.isdigit, word)
        ):  # Where rows have dates, it is a filter.
            return not is_dated and (not word.isdigit() or len(word) == 4)
        return not v.is_plain(word)

    own = {stem(word) for word in v.tokens(name) if is_own(word)}
    found = [n for n, word in sentence.free() if stem(word) in own]
    sentence.taken.update(found)
    return len(found)


def _named_measure(sentence: Sentence) -> tuple[Measure | None, int | None]:
    """The measure and where it stands. A "total number" is a count; a "discount rate" is none."""
    after_number = {m.end for m in sentence.columns if m.field.kind == "number"}
    places = {word: n for n, word in reversed(list(sentence.free()))}
    found = [
        (measure, places[word])
        for word, measure in v.MEASURES.items()
        if word in places and not (measure == "share" and places[word] in after_number)
    ]
    spots = [place for _, place in found]
    if len(dict(found)) > 1 and "and" in sentence.words[min(spots) : max(spots)]:
        raise UnclearError("Ask for one figure at a time.")
    return found[0] if found else (None, None)


def _columns(
    sentence: Sentence, asked: Measure | None, cue: int | None, by: Field | None
) -> tuple[Measure | None, Field | None, Field | None]:
    """The measure, and which of the columns that are left is measured and which groups."""
    left = [m for m in sentence.columns if not m.field.is_key]
    counted = next((m.field for m in left if cue is not None and 0 < m.start - cue <= 3), None)
    measured = [m.field for m in left if m.field.kind != "text" or m.field.doubt]
    if counted and counted not in measured and asked in ("count", "distinct"):
        asked, measured = "distinct", [counted, *measured]
    field = measured[0] if measured else None
    if field and asked == "share" and counted != field:
        raise UnclearError(f"A share needs a condition on {field.name}, such as a limit.")
    others = [m.field for m in left if m.field != field and sentence.words[m.start] not in v.PEOPLE]
    by = by or next((other for other in others if other.kind == "text"), None)
    for other in (other for other in others if other != by):
        raise UnclearError(f"It can measure one column by one other, so {other.name} is too many.")
    return asked, field, by


def _first_limit(stated: Sequence[Stated]) -> Stated | None:
    limits = (s for s in stated if s.condition.field.kind == "number" and s.condition.op[0] in "<>")
    return next(limits, None)


def _measure(
    sentence: Sentence,
    asked: Measure | None,
    field: Field | None,
    by: Field | None,
    order: Order | None,
    stated: Sequence[Stated],
) -> Measure:
    """What is meant where the question names no measure, or one that does not fit the column."""
    if field and order and not by and not asked:
        return "max" if order == "highest" else "min"
    if order and not by:
        raise UnclearError("Say which column's groups to rank.")
    if field and asked in (None, "count"):
        is_level = field.unit == "%" or _NOT_ADDED_UP.intersection(map(stem, v.tokens(field.name)))
        return "mean" if is_level and not asked else "sum"
    flags = [s for s in stated if s.is_flag and not sentence.is_noun(s.end)]
    counts_rows = (by and by.is_key) or any(map(sentence.is_noun, range(len(sentence.words))))
    if not field and flags and (asked == "mean" or (by and not asked and not counts_rows)):
        return "share"
    if not field and (asked in ("sum", "distinct") or (by and not asked)):
        return "count"
    if not asked:
        raise UnclearError(_NO_MEASURE)
    return asked


def _check_understood(sentence: Sentence, by: Field | None) -> None:
    unknown = [
        word
        for n, word in sentence.free()
        if not v.is_plain(word)
        or word in v.NEGATING
        or word in v.ORDERS
        or (word in v.KINDS and not by and sentence.word(n - 1) in v.GROUPING)
    ]
    if unknown:
        raise UnclearError(f'No column or value fits "{" ".join(unknown)}".')
    if not sentence.mentions and not sentence.has(sentence.profile.noun, "rows", "records"):
        raise UnclearError("It names no column or value.")
