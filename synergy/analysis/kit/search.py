"""Every measure of a table by every column and over time, corrected, ranked and thinned out."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from synergy.analysis.estimates import ALPHA
from synergy.analysis.kit import levels, segments, trends, units
from synergy.analysis.kit.drivers import held_fixed, together
from synergy.analysis.kit.frame import Frame, Lead
from synergy.analysis.kit.goal import ABOUT, TIME, Goal
from synergy.analysis.kit.measures import COUNT, Measure, dates_of, measures_of
from synergy.analysis.kit.ties import Ties, distinct, is_structural
from synergy.records.findings import Finding
from synergy.tables.database import Database
from synergy.tables.schema import Table

_MOST_MEASURES = 60
_MOST_CELLS = 12_000_000
"""Rows times measures. A long table has fewer of its measures studied."""
_MOST_LEADS = 60
_MOST_LEVELS = 12
_SLIGHT = 0.02
"""On very many rows, a gap this small is sure and still of no use."""
_ASKED, _UNASKED = 0.6, 0.3
_WORTH_HOLDING = 3
EVERY_PART = ("segments", "drivers", "trends")


@dataclass
class Found:
    ranked: list[tuple[float, Finding]] = field(default_factory=list)
    """Each with its score."""
    levels: list[Finding] = field(default_factory=list)
    outcome: tuple[float, str] = (0, "")
    """The measure that the goal is most about, after how much."""
    looked_at: int = 0

    def __add__(self, other: "Found") -> "Found":
        return Found(
            sorted([*self.ranked, *other.ranked], key=lambda pair: -pair[0]),
            [*self.levels, *other.levels],
            max(self.outcome, other.outcome, key=lambda pair: pair[0]),
            self.looked_at + other.looked_at,
        )

    @property
    def findings(self) -> list[Finding]:
        return [*(finding for _, finding in self.ranked), *self.levels]


def search(
    table: Table,
    db: Database,
    goal: Goal,
    wanted: Sequence[Measure] = (),
    *,
    offered: Sequence[Measure] = (),
    parts: Sequence[str] = EVERY_PART,
) -> Found:
    """For the `wanted` measures, or else for those `offered`, by their bearing on the goal."""
    with units.stored(table, db) as rows:
        found = _search(rows, db, goal, wanted, offered, parts) if rows.rows else Found()

    def lasting(f: Finding) -> Finding:
        return stamped(f, table).model_copy(update={"query": f.query.replace(rows.sql, table.sql)})

    ranked = [(score, lasting(finding)) for score, finding in found.ranked]
    return replace(found, ranked=ranked, levels=list(map(lasting, found.levels)))


def _search(
    table: Table,
    db: Database,
    goal: Goal,
    wanted: Sequence[Measure],
    offered: Sequence[Measure],
    parts: Sequence[str],
) -> Found:
    names = {column.name for column in table.columns}
    measures = [m for m in wanted or offered if names.issuperset(m.columns)]
    every = measures_of(table, db)
    bearing = dict.fromkeys((m.name for m in wanted), 1.0) or goal.bearings(measures)
    measures.sort(key=lambda m: -bearing[m.name])
    measures = measures[: min(_MOST_MEASURES, max(_MOST_CELLS // max(table.rows, 1), 4))]
    frame = Frame(table, db, [m for m in measures if m != COUNT], every)
    ties = Ties(frame)
    own = [m for m in frame.measures if wanted or m.name not in ties.copies]
    measures = [m for m in measures if m == COUNT or m in own]
    best = max((bearing[m.name] for m in measures), default=0)
    asked = [m for m in measures if bearing[m.name] >= max(ABOUT, best - 0.1)]
    leads = _sure(list(_leads(frame, measures, parts)), frame, asked)
    leads = [lead for lead in leads if _is_news(lead, goal, bearing, asked)]
    score = _scorer(goal, bearing)
    leads = sorted(leads, key=score, reverse=True)
    leads = [x for x in leads if x.measure in asked or not is_structural(x, frame)][:_MOST_LEADS]
    leads = [
        x
        for x in leads
        if not (x.finding.standing and x.split and ties.follows(x.measure, x.split))
    ]
    leading = dict.fromkeys(x.measure for x in leads if x.finding.standing)
    for m in list(leading)[: len(wanted) or _WORTH_HOLDING] * ("drivers" in parts):
        leads = _with_drivers(frame, m, leads, ties)
    kept = distinct(sorted(leads, key=score, reverse=True))
    if "trends" in parts and "segments" in parts:
        kept = sorted([*kept, *_in_groups(frame, kept, asked)], key=score, reverse=True)
    overlap = [
        f for m in list(leading)[:1] * ("drivers" in parts) for f in together(frame, m, kept)
    ]
    shown = [m for m in own if m in asked or m in leading or not m.is_value][:_MOST_LEVELS]
    return Found(
        [(score(lead), lead.finding) for lead in kept],
        [*overlap, *(f for m in shown for f in levels.overall(frame, m))],
        (best, asked[0].name) if asked else (0, ""),
        sum(frame.looked_at.values()),
    )


def _leads(frame: Frame, measures: Sequence[Measure], parts: Sequence[str]) -> Iterator[Lead]:
    when = next(iter(dates_of(frame.table)), None) if "trends" in parts else None
    for m in measures:
        if "segments" in parts:
            yield from segments.crowded(frame) if m == COUNT else segments.differing(frame, m)
        if when:
            yield from trends.trend(frame, m, m.span[0] if m.span else when)


def _in_groups(frame: Frame, leads: Sequence[Lead], asked: Sequence[Measure]) -> list[Lead]:
    """For the groups that stand out most, a trend that the other rows do not have."""
    found, dates = [], dates_of(frame.table)
    groups = [x for x in leads if x.split and x.finding.group and x.measure in (*asked, COUNT)]
    for lead in groups[: 2 * bool(dates)]:
        m = lead.measure
        found += trends.in_group(frame, lead, m.span[0] if m.span else dates[0])
    return _sure(found, frame, asked)


def _is_news(lead: Lead, goal: Goal, bearing: dict[str, float], asked: Sequence[Measure]) -> bool:
    """Most labels have uneven counts, which is news only to someone who asks about them."""
    f = lead.finding
    if lead.measure != COUNT or f.kind == "trend" or bearing[COUNT.name] >= ABOUT:
        return True
    return not asked and (goal.names(f.group or "") or goal.names(f.by or ""))


def _sure(leads: Sequence[Lead], frame: Frame, asked: Sequence[Measure]) -> list[Lead]:
    """By Bonferroni's method. What the goal asks about may use up more of the 5% than the rest."""
    own = sum(frame.looked_at.get(m.name, 0) for m in asked)
    others = sum(frame.looked_at.values()) - own
    found = []
    for lead in leads:
        p = (lead.finding.p or 0) * (own / _ASKED if lead.measure in asked else others / _UNASKED)
        if p < ALPHA and lead.size >= _SLIGHT:
            found.append(replace(lead, finding=lead.finding.model_copy(update={"p_adjusted": p})))
    return found


def _with_drivers(frame: Frame, m: Measure, leads: list[Lead], ties: Ties) -> list[Lead]:
    own = [lead for lead in leads if lead.measure == m and lead.finding.standing]
    rest = [lead for lead in leads if not (lead.measure == m and lead.finding.standing)]
    own = [x for x in own if x.split and x.split.name not in ties.copies]
    own = [
        x
        for x in own
        if not any(y.finding.by in ties.parts.get(x.finding.by or "", ()) for y in own)
    ]
    return [*held_fixed(frame, m, distinct(own), ties.holdable(m)), *rest]


def _scorer(goal: Goal, bearing: dict[str, float]) -> Callable[[Lead], float]:
    def score(lead: Lead) -> float:
        """Twice the size is worth 0.7, and being what the goal asks about up to 4."""
        f = lead.finding
        certainty = min(-math.log10((f.p_adjusted or 0) + 1e-300) / 6, 1)
        column = goal.on_any(TIME) if f.kind == "trend" else goal.on_column(f.by or "")
        group = goal.names(f.group or "") and not (lead.split and lead.split.number)
        return math.log(lead.size) + certainty + 4 * bearing[f.measure] + 2 * max(column, group)

    return score


def stamped(finding: Finding, table: Table) -> Finding:
    about = {"table": table.locator, "digest": table.digest, "audience": table.audience}
    return finding.model_copy(update=about)
