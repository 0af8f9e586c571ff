"""A strong model proposes the query for a question. Code checks it and runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from langchain_core.messages import HumanMessage
from pydantic import FiniteFloat, NonNegativeInt

from synergy.errors import BadReplyError, ContextOverflowError
from synergy.models.embedder import similarity
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import Answer
from synergy.tables import answers
from synergy.tables.answers import TableQuery, TableReader
from synergy.tables.profile import Field
from synergy.tables.query import DATE, Condition, Measure, Op, Query, UnclearError
from synergy.tables.storage import Table
from synergy.tables.survey import outline
from synergy.text.numbers import read_number
from synergy.text.words import spaced, terms

_NEAR = 0.3
"""The cosine similarity, under MiniLM, from which a question may be about a column."""
_EMBEDDED_COLUMNS = 100
_OFFERED_VALUES = 30
_NOTE = "The model wrote this query. Check that it is what you asked."


class RowTest(Shape):
    column: str
    op: Op
    values: list[str]


class Limit(Shape):
    op: Literal[">", ">=", "<", "<="]
    value: FiniteFloat


class ProposedQuery(Shape):
    asks_for: Literal["something else", "figure", "differences", "impossible figure"]
    reason: str
    table: int
    measure: Measure
    column: str
    where: list[RowTest]
    outcome: list[RowTest]
    group_by: str
    dates_by: Literal["month", "year"]
    order: Literal["none", "highest", "lowest"]
    first: NonNegativeInt
    threshold: list[Limit]


@dataclass(frozen=True)
class ModelTableReader(TableReader):
    shortcut: TableReader
    """Saves the call where code alone reads a question. The model sees any that it does not."""

    def answer_by_code(self, question: str, tables: Sequence[Table]) -> Answer | None:
        return self.shortcut.answer_by_code(question, tables)

    async def answer(self, question: str, tables: Sequence[Table], model: Gateway) -> Answer | None:
        if found := self.answer_by_code(question, tables):
            return found
        if not (near := nearest_tables(question, tables)):
            return None
        prompt = render("table_query", question=question, tables=[outline(t).text for t in near])
        try:
            reply = await model.fill(
                "table query",
                [HumanMessage(prompt)],
                ProposedQuery,
                400,
                check=lambda reply: _answered(question, reply, near),
            )
        except (BadReplyError, ContextOverflowError) as error:
            return answers.declined(question, near[0], str(error))
        return _answered(question, reply, near)


def nearest_tables(question: str, tables: Sequence[Table]) -> list[Table]:
    """Those that the question may be about: it shares a word with them, or is near in meaning."""
    scores = {table: _closeness(question, table) for table in tables}
    near = sorted((t for t in tables if scores[t] >= _NEAR), key=lambda table: -scores[table])
    return near[: answers.MOST_TABLES]


def _closeness(question: str, table: Table) -> float:
    """Each word that it shares with the table's names and labels counts as 1."""
    profile, fields = table.profile, table.profile.fields
    names = [spaced(field.name) for field in fields]
    own = [spaced(PurePath(profile.locator).name), profile.title, profile.noun]
    labels = [
        str(value)
        for f in fields
        if f.kind == "text"
        for value in (f.values if len(f.values) == f.distinct else table.values_in(question, f))
    ]
    shared = terms(question) & terms(" ".join([*own, *names, *labels]))
    subjects = [" ".join([*own, *names]), *names[:_EMBEDDED_COLUMNS]]
    return len(shared) + max(similarity(question, subject) for subject in subjects)


def _answered(question: str, reply: ProposedQuery, tables: Sequence[Table]) -> Answer | None:
    """Raises UnclearError, which tells the model what to mend."""
    if reply.asks_for == "something else":
        return None
    if not 1 <= reply.table <= len(tables):
        raise UnclearError(f"There is no table {reply.table}.")
    table = tables[reply.table - 1]
    if reply.asks_for == "impossible figure":
        return answers.declined(question, table, reply.reason)
    by = _field(reply.group_by, table) if reply.group_by else None
    is_figure = reply.asks_for == "figure"
    if reply.where and not is_figure:
        raise UnclearError('Differences are over all rows. With "where", ask for a figure.')
    if reply.threshold and (reply.threshold[1:] or by or not is_figure):
        raise UnclearError("A threshold is one limit on one figure, with no groups.")
    if (reply.first or reply.order != "none") and is_figure and not by:
        raise UnclearError('"order" and "first" need "group_by".')
    query = Query(
        measure=reply.measure,
        field=_field(reply.column, table) if reply.column and reply.measure != "count" else None,
        where=tuple(_condition(test, table) for test in reply.where),
        outcome=tuple(_condition(test, table) for test in reply.outcome),
        by=by if is_figure else None,
        yearly=reply.dates_by == "year",
        order=None if reply.order == "none" else reply.order,
        most=reply.first or None,
    )
    threshold = next(((limit.op, limit.value) for limit in reply.threshold), None)
    asked = TableQuery(table, query, threshold, (_NOTE,))
    if is_figure:
        return answers.computed(question, [asked])
    if reply.measure not in ("share", "mean", "median", "nps"):
        raise UnclearError("Differences are in a share, a mean, a median or nps.")
    return answers.differences(question, asked, [by] if by else [])


def _field(name: str, table: Table) -> Field:
    for field in table.profile.fields:
        if field.name.lower() == name.lower():
            return field
    raise UnclearError(f"There is no column {name!r}.")


def _condition(test: RowTest, table: Table) -> Condition:
    field = _field(test.column, table)
    if test.op in ("blank", "filled"):
        return Condition(field, test.op)
    values = tuple(_value(text, field, table) for text in test.values)
    if not values or (values[1:] and test.op[0] in "<>"):
        raise UnclearError(f"The test on {field.name} needs one value.")
    if field.kind == "date" and len(set(map(len, test.values))) > 1:
        raise UnclearError("The dates of one test must all be years, months or days.")
    return Condition(field, test.op, values)


def _value(text: str, field: Field, table: Table) -> float | str:
    if field.kind == "number" and (number := read_number(text)) and number.unit in ("", field.unit):
        return float(number.value)
    if field.kind == "date" and DATE.fullmatch(text):
        return text
    for value in table.values_in(text, field) if field.kind == "text" else ():
        if value.lower() == text.lower():
            return value
    commonest = ", ".join(map(repr, field.values[:_OFFERED_VALUES]))
    raise UnclearError(f"{text!r} is no value of {field.name}. Its commonest: {commonest}.")
