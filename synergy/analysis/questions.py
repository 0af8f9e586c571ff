"""The seam at which a question about tables gets its answer, and what its readers share."""

import operator
from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple, Protocol

from synergy.analysis.kit import explore
from synergy.models.embedder import similarity
from synergy.models.gateway import Gateway
from synergy.records import Answer, Source, Verdict
from synergy.tables.database import Database
from synergy.tables.schema import Table
from synergy.text.sentences import paragraph
from synergy.text.words import spaced, terms

_NEAR = 0.3
"""The cosine similarity, under MiniLM, from which a question may be about a column."""
_EMBEDDED_COLUMNS = 100
_DRIVERS = 4
_TESTS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class TableReader(Protocol):
    async def answer(self, question: str, db: Database, model: Gateway) -> Answer | None:
        """None if the question is not about these tables. Unknown if it cannot be computed."""

    def answer_if_plain(self, question: str, db: Database) -> Answer | None:
        """With no call to a model. None unless it has one reading, in the table's own words."""


class Threshold(NamedTuple):
    """What a yes-or-no question or a hypothesis compares a figure with."""

    op: Literal[">", ">=", "<", "<="]
    value: float

    def verdict(self, figure: object) -> Verdict:
        if not isinstance(figure, float | int):
            return "unknown"
        return "true" if _TESTS[self.op](figure, self.value) else "false"


def nearest_tables(question: str, tables: Sequence[Table]) -> list[Table]:
    """Those that the question may be about: it shares a word with them, or is near in meaning."""
    scores = {table: _closeness(question, table) for table in tables}
    return sorted((t for t in tables if scores[t] >= _NEAR), key=lambda table: -scores[table])


def _closeness(question: str, table: Table) -> float:
    """Each word that it shares with the table's names and labels counts as 1."""
    names = [spaced(column.name) for column in table.columns]
    own = [spaced(PurePath(table.locator).name), table.noun]
    labels = [v for c in table.columns if c.type == "VARCHAR" for v in c.choices or c.values]
    shared = terms(question) & terms(" ".join([*own, *names, *labels]))
    subjects = [" ".join([*own, *names]), *names[:_EMBEDDED_COLUMNS]]
    return len(shared) + max(similarity(question, subject) for subject in subjects)


def answered(
    question: str,
    sources: Sequence[Source],
    verdict: Verdict | None = None,
    notes: Sequence[str] = (),
    text: str = "",
) -> Answer:
    return Answer(
        question=question,
        answer=text or paragraph([source.text for source in sources]),
        verdict=verdict,
        route="table",
        sources=tuple(sources),
        notes=tuple(dict.fromkeys(notes)),
    )


def declined(question: str, table: Table, reason: str) -> Answer:
    """It gives no figure, and lists the columns, so that the question can be put again."""
    text = f"This cannot be computed from {table.locator}. {reason}"
    return answered(question, (), "unknown", [table.source().text], text)


def drivers(question: str, metric: str, table: Table, db: Database) -> Answer:
    """What goes with a measure. Raises InputError if the table has no such measure."""
    findings = explore.drivers(table, metric, db)
    found = [finding for finding in findings if finding.direction][:_DRIVERS]
    found += [f for f in findings if f.kind == "segment" and not f.by][:1]
    sources = [finding.source("") for finding in found]
    note = "These are associations, and show no cause."
    return answered(question, sources, None, [note if found[1:] else "No group stands out."])
