"""A query that a capable model proposes when code cannot read the question."""

from collections.abc import Sequence
from typing import Any, Literal

from langchain_core.messages import HumanMessage

from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.tables import vocabulary as v
from synergy.tables.mentions import mentions
from synergy.tables.profile import Field
from synergy.tables.query import Condition, Measure, Op, Query, UnclearError
from synergy.tables.storage import Table
from synergy.tables.survey import outline


class Test(Shape):
    column: str
    op: Op
    values: list[str]


class TableQuery(Shape):
    answerable: bool
    measure: Measure
    column: str
    where: list[Test]
    outcome: list[Test]
    group_by: str
    order: Literal["highest", "lowest", "none"]


async def proposed(question: str, table: Table, model: Gateway) -> Query | None:
    """None if the model finds that the table cannot answer. Raises BadReplyError."""
    prompt = render("table_query", question=question, table=outline(table).text)
    reply = await model.fill(
        "table query",
        [HumanMessage(prompt)],
        TableQuery,
        300,
        check=lambda reply: reply.answerable and _checked(reply, question, table),
    )
    return _checked(reply, question, table) if reply.answerable else None


def _checked(reply: TableQuery, question: str, table: Table) -> Query:
    """Columns and values must be the table's, and no value that the question names may be lost."""
    query = Query(
        measure=reply.measure,
        field=_field(reply.column, table) if reply.column and reply.measure != "count" else None,
        where=tuple(_condition(test, table) for test in reply.where),
        outcome=tuple(_condition(test, table) for test in reply.outcome),
        by=_field(reply.group_by, table) if reply.group_by else None,
        order=None if reply.order == "none" else reply.order,
    )
    used = [query.by, *(condition.field for condition in (*query.where, *query.outcome))]
    for mention in mentions(question, table):
        if mention.values and mention.whole and not mention.rivals and mention.field not in used:
            raise UnclearError(f"The query leaves out {mention.values[0]}.")
    return query


def _field(name: str, table: Table) -> Field:
    for field in table.profile.fields:
        if field.name.lower() == name.lower():
            return field
    raise UnclearError(f"There is no column {name!r}.")


def _condition(test: Test, table: Table) -> Condition:
    field = _field(test.column, table)
    if test.op in ("blank", "filled"):
        return Condition(field, test.op)
    values: Sequence[Any] = [_value(text, field, table) for text in test.values]
    if not values or (values[1:] and test.op[0] in "<>"):
        raise UnclearError(f"The test on {field.name} needs one value.")
    if field.kind == "date" and len(set(map(len, values))) > 1:
        raise UnclearError("The dates of one test must all be years, months or days.")
    return Condition(field, test.op, tuple(values))


def _value(text: str, field: Field, table: Table) -> float | str:
    if field.kind == "number" and (number := v.number(text.strip("$€£% "))) is not None:
        return number
    if field.kind == "date" and v.DATE.fullmatch(text):
        return text
    for value in table.values_in(text, field) if field.kind == "text" else ():
        if value.lower() == text.lower():
            return value
    raise UnclearError(f"{text!r} is no value of {field.name}.")
