"""A question read as a query. Every word must be accounted for, or nothing is computed."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

from synergy.models.gateway import Gateway
from synergy.records import Answer, Source
from synergy.small.tables import grouping, measures
from synergy.small.tables import vocabulary as v
from synergy.small.tables.conditions import conditions
from synergy.small.tables.measures import outcome
from synergy.small.tables.sentence import Mention, Sentence, Stated, mentions
from synergy.tables import answers, survey
from synergy.tables.answers import TableQuery, TableReader, Threshold
from synergy.tables.profile import Field
from synergy.tables.query import Condition, Query, UnclearError
from synergy.tables.storage import Table
from synergy.text.words import AUXILIARIES, stem

_SURVEYED_TABLES = 10


class WordTableReader(TableReader):
    def answer_by_code(self, question: str, tables: Sequence[Table]) -> Answer | None:
        """From the table that fits the question best, or from each of those that fit alike."""
        found = []
        for table in tables:
            with suppress(UnclearError):
                found.append(_read(question, table))
        best = [asked for asked, fit in found if fit == max(other for _, other in found)]
        return answers.computed(question, best) if best else None

    async def answer(self, question: str, tables: Sequence[Table], model: Gateway) -> Answer | None:
        if found := self.answer_by_code(question, tables):
            return found
        said = set(v.tokens(question))
        named = {
            t: (t.profile.noun in said) + sum(m.end - m.start for m in mentions(question, t))
            for t in tables
        }
        if not any(named.values()):
            return None
        table = max(named, key=named.__getitem__)
        is_open = said & v.ASKING_WHY or ({"which", "who"} & said and "likely" in said)
        clear = _clear(question, table)
        if is_open and (query := _measure(clear)):
            return answers.differences(question, TableQuery(table, query), [m.field for m in clear])
        if not said & {*v.MEASURES, *v.ORDERS, "much"}:
            return None
        try:
            return answers.computed(question, [_read(question, table)[0]])
        except UnclearError as error:
            return answers.declined(question, table, str(error))


def contrasts(
    topic: str, broadly: bool, tables: Sequence[Table], problem: str
) -> list[list[Source]]:
    """The first contrasts of the tables, in turn. `broadly`, the topic need not name a column.

    The measure is a column that the topic names, or else one that the problem does.
    """
    usable = [t for t in tables if broadly or any(m.whole for m in mentions(topic, t))]
    found = []
    for table in usable[:_SURVEYED_TABLES]:
        named = _clear(topic, table)
        if query := _measure([*named, *_clear(problem, table)]):
            found.append(survey.contrasts(table, query, [mention.field for mention in named]))
    return [contrast for row in zip_longest(*found) for contrast in row if contrast]


def _clear(text: str, table: Table) -> list[Mention]:
    return [mention for mention in mentions(text, table) if not mention.rivals]


def _measure(named: Sequence[Mention]) -> Query | None:
    """An outcome such as churn before an amount. Among outcomes, the one that is named most."""
    fields = [m.field for m in named if m.whole and not m.values and not m.field.is_key]
    if flags := [field for field in fields if field.yes is not None]:
        flag = max(flags, key=lambda field: (flags.count(field), field.position))
        assert flag.yes is not None
        return Query("share", outcome=(Condition(flag, "=", (flag.yes,)),))
    amounts = [field for field in fields if field.kind == "number"]
    return Query("mean", amounts[0]) if amounts else None


def _read(question: str, table: Table) -> tuple[TableQuery, int]:
    """With how many of the question's words are the table's own. Raises UnclearError."""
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
    return TableQuery(table, query, bound, tuple(sentence.notes)), fit


def _share_bound(sentence: Sentence) -> Threshold | None:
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
