"""A question answered by a typed query. The encoders and a small model choose; code computes."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from langchain_core.messages import HumanMessage

from synergy.analysis import questions
from synergy.analysis.kit.joins import joined, keyed
from synergy.analysis.questions import TableReader
from synergy.errors import BadReplyError, InputError
from synergy.models.entailer import entailment
from synergy.models.gateway import Gateway
from synergy.prompts import render
from synergy.records import Answer, Verdict
from synergy.small.tables import wording
from synergy.small.tables.bounds import is_figure, unit_of
from synergy.small.tables.choosing import Candidate, Search, unread
from synergy.small.tables.query import MOST_LINES, Query, Result, compute, yes_and_no
from synergy.small.tables.question import ORDERS, STATISTICS, Question
from synergy.tables.database import Database
from synergy.tables.results import figure
from synergy.tables.schema import Table, listed
from synergy.text.sentences import paragraph

_MOST_TABLES = 3
_MOST_READINGS = 3
_MOST_OUTCOMES = 30
_MOST_TRIED = 12
# In the entailer's log odds.
_CLOSE = 1.5
"""How far behind the best reading another may be, and still count."""
_FAR = 3.5
"""The same, for an answer that no model has seen."""
_ASKS_WHY = 1.5
_WHY = ("This asks for reasons or causes.", "This asks what influences something.")


@dataclass(frozen=True)
class _Computed:
    candidate: Candidate
    result: Result

    @property
    def table(self) -> Table:
        return self.candidate.reading.table


class TypedTableReader(TableReader):
    def answer_if_plain(self, question: str, db: Database) -> Answer | None:
        searches = [search for search in _searches(question, db) if not search.strange]
        found = _computed(
            [c for search in searches for c in search.ranked(guessing=False)], db, _FAR
        )
        is_plain = all(not (one.candidate.doubted or one.candidate.guessed) for one in found)
        return (
            _answer(question, found)
            if len(found) == 1 and is_plain and not _overlap(found[0].result)
            else None
        )

    async def answer(self, question: str, db: Database, model: Gateway) -> Answer | None:
        if not questions.nearest_tables(question, db.whole) and not _asks_for_a_figure(question):
            return None
        searches = await asyncio.to_thread(_searches, question, db)
        if why := await asyncio.to_thread(_drivers, question, searches[0].table, db):
            return why
        ranked = await asyncio.to_thread(lambda: [c for s in searches for c in s.ranked()])
        if found := await asyncio.to_thread(_computed, ranked, db):
            if reason := _overlap(found[0].result):
                return questions.declined(question, found[0].table, reason)
            return _answer(question, await _chosen(question, found, model))
        is_comparison = any(candidate.reading.compares for candidate in ranked)
        if not (_asks_for_a_figure(question) or (is_comparison and searches[0].spelled)):
            return None
        return questions.declined(question, searches[0].table, _why_not(searches[0], ranked))


def _asks_for_a_figure(question: str) -> bool:
    return any(
        word.text in (*STATISTICS, *ORDERS, "much", "when") for word in Question(question).words
    )


def _searches(question: str, db: Database) -> list[Search]:
    """Of the tables that spell the most of its words, or else of two that a key joins."""
    found = [Search(Question(question), keyed(table, db), db) for table in db.whole]
    most = max((len(search.spelled) for search in found), default=0)
    if any(search.strange for search in found if len(search.spelled) == most):
        joins = [Search(Question(question), j.table, db) for j in joined(db) if j.table]
        best = max(joins, key=lambda search: len(search.spelled), default=None)
        found = [best] if best and len(best.spelled) > most else found
        most = max(len(search.spelled) for search in found)
    return [search for search in found if len(search.spelled) == most][:_MOST_TABLES]


def _drivers(question: str, table: Table, db: Database) -> Answer | None:
    """For a question on what lies behind one measure, with no condition on the rows."""
    said = {word.text for word in Question(question).words}
    if said & STATISTICS.keys() - {"likely", "rate", "rates"}:
        return None
    if all(entailment(question, why) < _ASKS_WHY for why in _WHY):
        return None
    outcomes = [column for column in table.columns if column.is_measure][:_MOST_OUTCOMES]
    asked = {
        c: f"What are the reasons for the {wording.spoken(c)} of {table.noun}?" for c in outcomes
    }
    fit = {
        c: min(entailment(said, question), entailment(question, said) + 3)
        for c, said in asked.items()
    }
    best = max(fit, key=lambda column: fit[column], default=None)
    with suppress(InputError):
        return questions.drivers(question, best.name, table, db) if best and fit[best] > 0 else None
    return None


def _computed(
    candidates: Sequence[Candidate], db: Database, margin: float = _CLOSE
) -> list[_Computed]:
    """The best, and those nearly as good that give other figures."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    # A reading that does not fit gives way only to one that spells more.
    leading = [
        c
        for c in ranked[:_MOST_TRIED]
        if c.score >= ranked[0].score - margin or c.spelled > ranked[0].spelled
    ]
    close = [candidate for candidate in leading if candidate.fits]
    close = [c for c in close if c.score >= close[0].score - margin]
    close = [c for c in close if len(c.guessed) <= len(close[0].guessed)]
    unsaid = (c for c in ranked if close and _is_left_open(close[0], c))
    found: dict[object, _Computed] = {}
    for candidate in (c for c in (*close, *unsaid) if len(found) < _MOST_READINGS):
        result = compute(candidate.query, candidate.reading.table, db)
        if found and not any(group.rows and group.n for group in result.groups):
            continue
        found.setdefault(result.figures, _Computed(candidate, result))
    return list(found.values())


def _overlap(result: Result) -> str:
    column, is_added = result.query.column, result.query.statistic in ("sum", "share")
    is_of_several = any(group.rows > 1 for group in result.groups)
    return column.overlap if column and column.own_total and is_added and is_of_several else ""


def _is_left_open(best: Candidate, other: Candidate) -> bool:
    """The question does not say: whether to add up, how rows count, or which "… revenue"."""

    def bare(query: Query) -> Query:
        is_open = query.statistic in ("mean", "distinct") and not query.order
        return replace(
            query, statistic="sum" if is_open else query.statistic, over=None, weight=None
        )

    if other.reading == best.reading:
        return bare(other.query) == bare(best.query)
    own, others = ({(p.kind, p.places, p.match) for p in c.reading.parts} for c in (best, other))
    differing = set(best.reading.parts) ^ set(other.reading.parts)
    is_alike = own == others and bare(best.query).statistic == bare(other.query).statistic
    is_spelled = all((p.kind, p.match) == ("column", "part") or p.unit == "year" for p in differing)
    return (
        is_alike
        and is_spelled
        and other.score >= best.score - _FAR
        and bool(other.query.by) == bool(best.query.by)
    )


async def _chosen(question: str, found: list[_Computed], model: Gateway) -> list[_Computed]:
    """Other readings are dropped only if the model, asked in both orders, picks the first too."""
    first = found[0].candidate
    kept = [
        one for one in found if _is_left_open(first, one.candidate) or one.table != found[0].table
    ]
    options = list(
        dict.fromkeys([first.worded, *(o.candidate.worded for o in found if o not in kept)])
    )
    if not options[1:]:
        return found
    asked = [HumanMessage(render("small/table_reading", question=question))]
    with suppress(BadReplyError):
        picks = {
            await model.choose("table query", asked, said) for said in (options, options[::-1])
        }
        return kept if picks == {first.worded} else found
    return found


def _answer(question: str, found: Sequence[_Computed]) -> Answer:
    lines = [
        [wording.source(one.result, group, one.table) for group in one.result.groups[:MOST_LINES]]
        for one in found
    ]
    several = len({one.table for one in found}) > 1
    said = [
        f"{one.table.locator}: " * several
        + (paragraph([*(s.text for s in own), *_gap(one.result)]) or "No row fits.")
        for one, own in zip(found, lines, strict=True)
    ]
    verdicts = {_verdict(one.result) for one in found}
    verdict = "unknown" if len(verdicts) > 1 else verdicts.pop()
    notes = [note for one in found for note in _notes(one)]
    notes += ["The question has several readings, and each is given."] * (len(found) > 1)
    sources = [source for own in lines for source in own]
    return questions.answered(question, sources, verdict, notes, "\n".join(said))


def _gap(result: Result) -> list[str]:
    query, values = result.query, [group.value for group in result.groups]
    is_mixed = query.column and query.column.currency
    if not query.by or query.order or is_mixed or [type(v) for v in values] != [float, float]:
        return []
    points = " points" * (query.statistic == "share")
    gap = figure(abs(values[0] - values[1]), places=1 if points else 2)
    return [f"The difference is {gap}{points}."]


def _verdict(result: Result) -> Verdict | None:
    if not (threshold := result.query.threshold):
        return None
    return threshold.verdict(result.groups[0].value) if len(result.groups) == 1 else "unknown"


def _notes(one: _Computed) -> Iterator[str]:
    reading, query, groups = one.candidate.reading, one.result.query, one.result.groups
    word = reading.question.word
    for part in one.candidate.guessed:
        if part.column:
            said = " ".join(map(word, sorted(part.places)))
            yield f'"{said}" was read as being about {part.column.name}.'
    if left := [f'"{word(n)}"' for n in unread(reading)]:
        yield f"{listed(left)} added no condition."
    for part in reading.of("condition"):
        if part.unit and part.column and not unit_of(part.column) and part.unit.isalpha():
            stated = next(
                w.value
                for n in sorted(part.places)
                if (w := reading.question.words[n]).value is not None
            )
            unit = part.unit if part.value[0].values[0] == stated else "month"
            yield f"The table gives no unit for {part.column.name}. It was read as {unit}s."
    for condition in (*query.where, *query.outcome):
        column, (yes, no) = condition.column, yes_and_no(condition.column)
        others = [value for value in column.values if value not in (yes, no)]
        if yes is not None and others and (condition.op, condition.values) == ("=", (no,)):
            yield f"{column.name} is {no} leaves out: {listed(others)}."
    if groups[MOST_LINES:]:
        yield f"These are the first {MOST_LINES}."
    elif one.table.parts and query.statistic == "sum" and groups[1:] and not query.by:
        total = figure(sum(group.value or 0 for group in groups), places=2)
        is_one_unit = query.column and not query.column.currency
        yield from [f"Each table is given apart. Together they make {total}."] * bool(is_one_unit)


def _why_not(search: Search, ranked: Sequence[Candidate]) -> str:
    for column in (part.column for part in search.parts if part.column and part.column.doubt):
        return f"{column.name} is unclear. {column.doubt}"
    best = max(ranked, key=lambda candidate: candidate.score, default=None)
    places = best.doubted if best else search.strange
    if places := [n for n in places if best or not is_figure(search.question, n)]:
        return f'No column or value fits "{" ".join(map(search.question.word, places))}".'
    if best and any(part.match == "meaning" for part in best.reading.parts):
        return "Name the column that each figure is a value of."
    return (
        "Its words make no single query. Ask for one count, share, total or average at a time, "
        'by one column, and use "or" only between values of one column.'
    )
