"""Answers computed from tables, and the seam at which a question becomes a query."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from synergy.models.gateway import Gateway
from synergy.records import Answer, Source, Verdict
from synergy.tables import survey, wording
from synergy.tables.profile import Field
from synergy.tables.query import Group, Op, Query
from synergy.tables.storage import Table
from synergy.text.sentences import paragraph

MOST_TABLES = 3
_MOST_GROUPS = 20
_FIRMEST: tuple[Verdict, ...] = ("conflict", "true", "false", "unknown")
_CONTRASTS = 3
_TESTS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}

Threshold = tuple[Op, float]


class TableReader(Protocol):
    """Answers a question from whichever table it fits."""

    def answer_by_code(self, question: str, tables: Sequence[Table]) -> Answer | None:
        """With no call to a model. None if code alone cannot read all of the question."""

    async def answer(self, question: str, tables: Sequence[Table], model: Gateway) -> Answer | None:
        """None if the question is not about these tables. Unknown if it cannot be computed."""


@dataclass(frozen=True)
class TableQuery:
    """What a question asks of one table."""

    table: Table
    query: Query
    threshold: Threshold | None = None
    """What a yes-or-no question or a hypothesis compares the result with."""
    notes: tuple[str, ...] = ()


def computed(question: str, queries: Sequence[TableQuery]) -> Answer:
    """There are several queries if the question fits several tables alike."""
    sources, verdicts, notes = list[Source](), set[Verdict | None](), list[str]()
    for asked in queries[:MOST_TABLES]:
        groups = asked.table.compute(asked.query)
        shown = _leading(groups, asked.query.most)
        sources += [wording.source(asked.table, asked.query, group) for group in shown]
        verdicts.add(_verdict(asked, groups))
        notes += asked.notes
        if groups[len(shown) :] and len(shown) == _MOST_GROUPS:
            notes.append(f"These are the first {len(shown)} of {len(groups):,}.")
    if queries[1:]:
        tables = ", ".join(asked.table.profile.locator for asked in queries)
        notes.append(f"The question fits several tables, which were not added up: {tables}.")
    firmest = next((one for one in _FIRMEST if one in verdicts), None)
    verdict = "conflict" if verdicts >= {"true", "false"} else firmest
    return _answer(question, sources, verdict, notes, named=bool(queries[1:]))


def differences(question: str, asked: TableQuery, columns: Sequence[Field]) -> Answer:
    """The figure for all rows, then for the groups of these columns, or those that differ most."""
    *contrasts, overall = survey.contrasts(asked.table, asked.query, columns)
    sources = [*overall, *(source for groups in contrasts[:_CONTRASTS] for source in groups)]
    note = "These are the largest differences between groups, over all rows. They show no cause."
    return _answer(question, sources, None, [note, *asked.notes])


def declined(question: str, table: Table, reason: str) -> Answer:
    """It gives no figure, and lists the columns, so that the question can be put again."""
    return Answer(
        question=question,
        answer=f"This cannot be computed from {table.profile.locator}. {reason}",
        verdict="unknown",
        route="table",
        notes=(survey.outline(table).text,),
    )


def _leading(groups: list[Group], most: int | None) -> list[Group]:
    """Those that tie with the last one come too."""
    kept = groups[:most]
    return [*kept, *(g for g in groups[len(kept) :] if g.value == kept[-1].value)][:_MOST_GROUPS]


def _verdict(asked: TableQuery, groups: Sequence[Group]) -> Verdict | None:
    if not asked.threshold or asked.query.by:
        return None
    op, limit = asked.threshold
    if not isinstance(value := groups[0].value, float | int):
        return "unknown"
    return "true" if _TESTS[op](value, limit) else "false"


def _answer(
    question: str,
    sources: Sequence[Source],
    verdict: Verdict | None,
    notes: Sequence[str],
    named: bool = False,
) -> Answer:
    lines = [f"{s.source.rpartition(' › ')[0]}: " * named + s.text for s in sources]
    return Answer(
        question=question,
        answer=paragraph(lines) or "No row fits the question.",
        verdict=verdict,
        route="table",
        sources=tuple(sources),
        notes=tuple(dict.fromkeys(notes)),
    )
