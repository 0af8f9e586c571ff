"""A question read as a query. Every word must be accounted for, or nothing is computed."""

from collections.abc import Sequence
from dataclasses import dataclass

from synergy.tables import grouping, measures
from synergy.tables import vocabulary as v
from synergy.tables.conditions import conditions
from synergy.tables.profile import Field
from synergy.tables.query import Op, Query, UnclearError
from synergy.tables.sentence import Sentence, Stated
from synergy.tables.shares import outcome
from synergy.tables.storage import Table
from synergy.text.words import AUXILIARIES, stem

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
    by, yearly = grouping.period(sentence, stated) or (
        grouping.column(sentence, stated, order),
        False,
    )
    asked, cue = measures.named(sentence)
    asked, field, by = measures.columns(sentence, asked, cue, by)
    is_aggregate = asked in ("sum", "mean", "median") and not field and not by
    if is_aggregate and may_be_claim and (limit := _limit_on_measure(sentence, stated, cue or 0)):
        stated.remove(limit)
        field, bound = limit.condition.field, (limit.condition.op, float(limit.condition.values[0]))
    _check_understood(sentence, by)
    if opening in AUXILIARIES and not (bound or by or sentence.has("tell", "show", "give")):
        raise UnclearError(measures.NONE_NAMED)
    measure = measures.meant(sentence, asked, field, by, order, stated)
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
        # Where rows have dates, a date is a filter.
        if word in v.MONTHS or any(map(str.isdigit, word)):
            return not is_dated and (not word.isdigit() or len(word) == 4)
        return not v.is_plain(word)

    events = [word for f in profile.fields if f.kind == "date" for word in v.tokens(f.name)[:-1]]
    own = {stem(word) for word in (*v.tokens(name), *events) if is_own(word)}
    found = [n for n, word in sentence.free() if stem(word) in own]
    sentence.taken.update(found)
    return len(found)


def _limit_on_measure(sentence: Sentence, stated: Sequence[Stated], cue: int) -> Stated | None:
    """In "is the average price over 5", the 5 selects no rows."""
    limits = (s for s in stated if s.condition.field.kind == "number" and s.start > cue)
    return next((s for s in limits if s.condition.op[0] in "<>"), None)


def _check_understood(sentence: Sentence, by: Field | None) -> None:
    unknown = [
        word
        for n, word in sentence.free()
        if not v.is_plain(word)
        or word in v.NEGATING
        or word in v.ORDERS
        or (word in v.CONTRASTING and not by)
        or (word in ("paying", "paid") and sentence.is_noun(n + 1))
        or (word in v.KINDS and not by and sentence.word(n - 1) in v.GROUPING)
    ]
    if unknown:
        raise UnclearError(f'No column or value fits "{" ".join(unknown)}".')
    if not sentence.mentions and not sentence.has(sentence.profile.noun, "rows", "records"):
        raise UnclearError("It names no column or value.")
