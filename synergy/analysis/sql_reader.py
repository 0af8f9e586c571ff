"""A strong model answers a question about tables with SQL. Code checks it and runs it."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from langchain_core.messages import HumanMessage
from pydantic import FiniteFloat

from synergy.analysis import questions
from synergy.analysis.questions import TableReader, Threshold
from synergy.errors import BadReplyError, ContextOverflowError, InputError
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import Answer, Computed, Source
from synergy.records import Table as Rows
from synergy.tables import results
from synergy.tables.database import Database
from synergy.tables.links import links
from synergy.tables.pitfalls import check_aggregates
from synergy.tables.schema import MOST_GROUPS, Table, listed, literal
from synergy.text.words import fit

_MOST_TABLES = 12
_SAMPLE_ROWS = 3
_TABLE_TOKENS = 2500
_SHOWN_ROWS = 40
_ROWS = "n_rows"


class Limit(Shape):
    op: Literal[">", ">=", "<", "<="]
    value: FiniteFloat


class Reading(Shape):
    computes: str
    sql: str
    is_percent: bool


class ProposedQuery(Shape):
    asks_for: Literal["something else", "figure", "drivers", "impossible figure"]
    reason: str
    readings: list[Reading]
    threshold: list[Limit]
    table: str
    outcome: str


@dataclass(frozen=True)
class SqlTableReader(TableReader):
    shortcut: TableReader
    """Saves the call where a question has one plain reading. The model sees any other."""

    def answer_if_plain(self, question: str, db: Database) -> Answer | None:
        return self.shortcut.answer_if_plain(question, db)

    async def answer(self, question: str, db: Database, model: Gateway) -> Answer | None:
        if found := await asyncio.to_thread(self.answer_if_plain, question, db):
            return found
        near = questions.nearest_tables(question, db.whole)
        tables = [*dict.fromkeys([*near, *db.whole])][:_MOST_TABLES]
        prompt = render(
            "table_query",
            question=question,
            tables=[fit(_described(table, db), _TABLE_TOKENS) for table in tables],
            keys=[link.outline() for link in links(db)],
        )
        attempts = _Attempts(question, db, tables)
        try:
            await model.fill(
                "table query", [HumanMessage(prompt)], ProposedQuery, 800, check=attempts.run
            )
        except (BadReplyError, ContextOverflowError) as error:
            return questions.declined(question, tables[0], str(error))
        return attempts.answer


def _described(table: Table, db: Database) -> Iterator[str]:
    yield table.outline()
    cells = ", ".join(column.sql for column in table.columns)
    sample = db.select(f"SELECT {cells} FROM {table.sql} LIMIT {_SAMPLE_ROWS}")
    yield from (f"A row: {line}" for line in results.as_text(sample).splitlines())
    for column in table.columns:
        if column.role == "label" and len(column.values) > MOST_GROUPS:
            yield f"{column.sql} holds {', '.join(map(literal, column.values))}"


class _Attempts:
    """Each raises ValueError with what the model should mend, until one gives the answer."""

    def __init__(self, question: str, db: Database, tables: Sequence[Table]) -> None:
        self._question, self._db, self._tables = question, db, tables
        self._gave_nothing: set[str] = set()
        self.answer: Answer | None = None

    def run(self, reply: ProposedQuery) -> None:
        try:
            self.answer = self._answered(reply)
        except InputError as error:
            raise ValueError(str(error)) from error

    def _answered(self, reply: ProposedQuery) -> Answer | None:
        question, db = self._question, self._db
        if reply.asks_for == "something else":
            return None
        if reply.asks_for == "impossible figure":
            return questions.declined(question, self._tables[0], reply.reason)
        if reply.asks_for == "drivers":
            return questions.drivers(question, reply.outcome, db.table(reply.table), db)
        if not 1 <= len(reply.readings) <= 3:
            raise InputError('A figure needs one to three "readings".')
        found = {self._rows(reading.sql): reading for reading in reply.readings}
        differing = {rows.rows: (rows, reading) for rows, reading in reversed(found.items())}
        shown = [pair for pair in found.items() if pair in differing.values()]
        sources = [self._source(rows, reading) for rows, reading in shown]
        notes = ["The question has several readings, and each is given."] * (len(shown) > 1)
        verdicts = {_verdict(rows, limit) for rows, _ in shown for limit in reply.threshold[:1]}
        verdict = "unknown" if len(verdicts) > 1 else next(iter(verdicts), None)
        text = "\n".join(source.text for source in sources)
        return questions.answered(question, sources, verdict, notes, text)

    def _rows(self, sql: str) -> Rows:
        rows = self._db.select(sql)
        if not self._db.named_in(sql):
            raise InputError(f"The query reads none of the tables ({self._db.listed}).")
        check_aggregates(sql, self._db)
        if rows.columns[-1] != _ROWS or len(rows.columns) < 2:
            raise InputError(f"The last column must be {_ROWS}, after the figure.")
        if not any(row[-1] for row in rows.rows) and sql not in self._gave_nothing:
            self._gave_nothing.add(sql)
            raise InputError("No row fits. Check the values' spelling. If it is right, repeat it.")
        return rows.model_copy(
            update={"rows": tuple(tuple(map(results.plain, row)) for row in rows.rows)}
        )

    def _source(self, rows: Rows, reading: Reading) -> Source:
        used, what = self._db.named_in(reading.sql), " ".join(reading.computes.split()).rstrip(".")
        lines = [_line(rows.columns, row, reading) for row in rows.rows[:_SHOWN_ROWS]]
        lines += [f"Only the first {len(lines)} are shown."] * (len(rows.rows) > len(lines))
        text = f"{what}:" + (" " if len(lines) < 2 else "\n") + ("\n".join(lines) or "no rows.")
        source = Source.of("table", listed(table.locator for table in used), text)
        audience = next((table.audience for table in used if table.audience), ())
        changes: dict[str, object] = {"query": reading.sql, "audience": audience}
        if len(rows.rows) == 1 and len(rows.columns) == 2:
            figure, count = _figure(rows.rows[0][0], reading), int(rows.rows[0][1] or 0)
            changes["computed"] = Computed(figure=figure, what=(what,), among=(), rows=count)
        return source.model_copy(update=changes)


def _line(columns: Sequence[str], row: Sequence[object], reading: Reading) -> str:
    *labels, figure, count = row
    named = [f"{name}: {results.written(c)}" for name, c in zip(columns, labels, strict=False)]
    said = "; ".join([*named, f"{columns[-2]}: " * bool(named) + _figure(figure, reading)])
    return f"{said} (over {results.figure(count)} {'row' if count == 1 else 'rows'})."


def _figure(cell: object, reading: Reading) -> str:
    if not isinstance(cell, float | int):
        return results.written(cell)
    return results.figure(cell, "%", 1) if reading.is_percent else results.figure(cell, "", 2)


def _verdict(rows: Rows, limit: Limit) -> Literal["true", "false", "unknown", "conflict"]:
    if len(rows.rows) != 1:
        raise InputError("A threshold is one limit on one figure, with no groups.")
    return Threshold(limit.op, limit.value).verdict(rows.rows[0][-2])
