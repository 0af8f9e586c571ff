"""A question answered from whichever table it fits."""

import operator
from collections.abc import Sequence
from contextlib import suppress

from synergy.errors import BadReplyError
from synergy.models.gateway import Gateway
from synergy.records import Answer, Source, Verdict
from synergy.tables import survey, wording
from synergy.tables import vocabulary as v
from synergy.tables.mentions import mentions
from synergy.tables.proposals import proposed
from synergy.tables.query import Group, UnclearError
from synergy.tables.questions import Reading, read
from synergy.tables.storage import Table
from synergy.text.sentences import paragraph

_MOST_GROUPS = 20
_MOST_TABLES = 3
_FIRMEST: tuple[Verdict, ...] = ("conflict", "true", "false", "unknown")
_CONTRASTS = 3
_TESTS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


async def answer(question: str, tables: Sequence[Table], model: Gateway) -> Answer | None:
    """None if it is no question about these tables. Unknown if it is, but cannot be computed."""
    if found := readings(question, tables):
        return computed(question, found)
    said = set(v.tokens(question))
    named = {
        t: (t.profile.noun in said) + sum(m.end - m.start for m in mentions(question, t))
        for t in tables
    }
    if not any(named.values()):
        return None
    table = max(named, key=named.__getitem__)
    is_open = said & v.ASKING_WHY or ({"which", "who"} & said and "likely" in said)
    if is_open and (contrasts := survey.contrasts(table, question)):
        sources = [*contrasts[-1], *(s for pair in contrasts[:-1][:_CONTRASTS] for s in pair)]
        note = (
            "These are the largest differences between groups, over all rows. They show no cause."
        )
        return _answer(question, sources, None, [note])
    if not said & {*v.MEASURES, *v.ORDERS, "much"}:
        return None
    if not model.profile.guided:
        with suppress(BadReplyError):
            if query := await proposed(question, table, model):
                note = "The model wrote this query. Check that it is what you asked."
                return computed(question, [Reading(table, query, notes=(note,))])
    try:
        return computed(question, [read(question, table)])
    except UnclearError as error:
        return Answer(
            question=question,
            answer=f"This cannot be computed from {table.profile.locator}. {error}",
            verdict="unknown",
            route="table",
            notes=(survey.outline(table).text,),
        )


def readings(question: str, tables: Sequence[Table]) -> list[Reading]:
    """For the table that fits the question best, or for each of those that fit alike."""
    found = []
    for table in tables:
        with suppress(UnclearError):
            found.append(read(question, table))
    return [reading for reading in found if reading.fit == max(other.fit for other in found)]


def computed(question: str, found: Sequence[Reading]) -> Answer:
    sources, verdicts, notes = list[Source](), set[Verdict | None](), list[str]()
    for reading in found[:_MOST_TABLES]:
        groups = reading.table.compute(reading.query)
        shown = _leading(groups, reading.query.most)
        sources += [wording.source(reading.table, reading.query, group) for group in shown]
        verdicts.add(_verdict(reading, groups))
        notes += reading.notes
        if groups[len(shown) :] and len(shown) == _MOST_GROUPS:
            notes.append(f"These are the first {len(shown)} of {len(groups):,}.")
    if found[1:]:
        tables = ", ".join(reading.table.profile.locator for reading in found)
        notes.append(f"The question fits several tables, which were not added up: {tables}.")
    firmest = next((one for one in _FIRMEST if one in verdicts), None)
    verdict = "conflict" if verdicts >= {"true", "false"} else firmest
    return _answer(question, sources, verdict, notes, named=bool(found[1:]))


def _leading(groups: list[Group], most: int | None) -> list[Group]:
    """Those that tie with the last one come too."""
    kept = groups[:most]
    return [*kept, *(g for g in groups[len(kept) :] if g.value == kept[-1].value)][:_MOST_GROUPS]


def _verdict(reading: Reading, groups: Sequence[Group]) -> Verdict | None:
    if not reading.bound or reading.query.by:
        return None
    op, limit = reading.bound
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
