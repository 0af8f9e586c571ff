"""Every measure of a table by every column and over time, corrected, ranked and thinned out.

Half of the 5% goes to gaps in what the goal asks about, a quarter to its trends, and a quarter to
the rest. Findings are ranked by size, certainty and bearing on the goal.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from synergy.analysis.estimates import ALPHA
from synergy.analysis.kit import levels, segments, trends, units
from synergy.analysis.kit.drivers import held_fixed, together
from synergy.analysis.kit.frame import Frame, Lead
from synergy.analysis.kit.goal import ABOUT, TIME, Goal, is_added
from synergy.analysis.kit.measures import COUNT, Measure, dates_of, measures_of
from synergy.analysis.kit.ties import Ties, distinct
from synergy.records.findings import Finding
from synergy.tables.database import Database
from synergy.tables.schema import Table

_MOST_MEASURES = 60
_MOST_CELLS = 12_000_000
"""Rows times measures. A long table has fewer of its measures studied."""
_MOST_LEVELS = 12
_SLIGHT = 0.02
"""On very many rows, a gap this small is sure and still of no use."""
_SHARES = {"asked": 0.5, "trend": 0.25, "other": 0.25}
"""For gaps in what the goal asks about, for its trends, and for all the rest."""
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
    bearing = dict.fromkeys((m.name for m in wanted), 1.0) or goal.bearings(measures)
    measures.sort(key=lambda m: -bearing[m.name])
    measures = measures[: min(_MOST_MEASURES, max(_MOST_CELLS // table.rows, 4))]
    frame = Frame(table, db, [m for m in measures if m != COUNT], measures_of(table, db))
    ties, score = Ties(frame), _scorer(goal, bearing)
    own = [m for m in frame.measures if wanted or m.name not in ties.copies]
    measures = [m for m in measures if m == COUNT or m in own]
    best = max((bearing[m.name] for m in measures), default=0)
    asked = [m for m in measures if bearing[m.name] >= max(ABOUT, best - 0.1)]

    leads = _sure(list(_leads(frame, measures, asked, parts)), frame, asked)
    leads = [lead for lead in leads if _is_news(lead, goal, bearing, asked)]
    leads = ties.without_definitions(sorted(leads, key=score, reverse=True), asked)
    leading = list(dict.fromkeys(lead.measure for lead in leads if lead.finding.standing))
    held = leading[: len(wanted) or _WORTH_HOLDING] * ("drivers" in parts)
    for m in held:
        leads = _with_drivers(frame, m, leads, ties)
    leads = distinct(sorted(leads, key=score, reverse=True))
    leads += _in_groups(frame, leads, asked) if parts == EVERY_PART else []
    leads.sort(key=score, reverse=True)

    shown = [m for m in own if m in asked or m in leading or not m.is_value][:_MOST_LEVELS]
    plain = [f for m in held[:1] for f in together(frame, m, leads)]
    plain += (f for m in shown for f in levels.overall(frame, m))
    if "trends" in parts:
        moved = {lead.measure for lead in leads if lead.finding.kind == "trend"}
        plain += levels.too_young(frame, [m for m in asked if m not in moved])
    answered = [lead.measure for lead in leads if lead.measure in asked] or asked
    outcome = (best, answered[0].name) if answered else (0, "")
    ranked = [(score(lead), lead.finding) for lead in leads]
    return Found(ranked, plain, outcome, sum(frame.looked_at.values()))


def _leads(
    frame: Frame, measures: Sequence[Measure], asked: Sequence[Measure], parts: Sequence[str]
) -> Iterator[Lead]:
    when = next(iter(dates_of(frame.table)), None) if "trends" in parts else None
    for m in measures:
        if "segments" in parts:
            yield from segments.crowded(frame) if m == COUNT else segments.differing(frame, m)
        if when and (m.is_total or (parts == EVERY_PART and m in asked and _adds_up(m))):
            yield from trends.trend(frame, m, when, is_total=True)
        if when and not m.is_total:
            yield from trends.trend(frame, m, m.span[0] if m.span else when)


def _adds_up(m: Measure) -> bool:
    is_plain = m.bottom == "1" and not (m == COUNT or m.is_share or m.span or m.is_median)
    return is_plain and not m.is_level and is_added(m.subject)


def _in_groups(frame: Frame, leads: Sequence[Lead], asked: Sequence[Measure]) -> list[Lead]:
    """For the groups that stand out most, a trend that the other rows do not have."""
    found, dates = list[Lead](), dates_of(frame.table)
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
    return not asked and goal.names(f.group or "")


def _sure(leads: Sequence[Lead], frame: Frame, asked: Sequence[Measure]) -> list[Lead]:
    """By Bonferroni's method, within each of the families that share the 5%."""
    names, sizes, found = {m.name for m in asked}, Counter[str](), []

    def family(measure: str, is_trend: bool) -> str:
        return "other" if measure not in names else "trend" if is_trend else "asked"

    for key, comparisons in frame.looked_at.items():
        sizes[family(*key)] += comparisons
    for lead in leads:
        own = family(lead.measure.name, lead.finding.kind == "trend")
        p = (lead.finding.p or 0) * sizes[own] / _SHARES[own]
        if p < ALPHA and lead.size >= _SLIGHT:
            found.append(replace(lead, finding=lead.finding.model_copy(update={"p_adjusted": p})))
    return found


def _with_drivers(frame: Frame, m: Measure, leads: list[Lead], ties: Ties) -> list[Lead]:
    gaps = {lead: lead.finding.by for lead in leads if lead.measure == m and lead.finding.standing}
    rest = [lead for lead in leads if lead not in gaps]
    # A total says again what its parts say.
    own = [
        lead
        for lead, by in gaps.items()
        if ties.parts.get(by or "", set()).isdisjoint(gaps.values())
    ]
    own = [lead for lead in own if lead.finding.by not in ties.copies]
    return [*held_fixed(frame, m, distinct(own), ties.holdable(m)), *rest]


def _scorer(goal: Goal, bearing: dict[str, float]) -> Callable[[Lead], float]:
    def score(lead: Lead) -> float:
        """Twice the size is worth 0.7, and being what the goal asks about up to 4."""
        f = lead.finding
        certainty = min(-math.log10((f.p_adjusted or 0) + 1e-300) / 6, 1)
        column = goal.on_any(TIME) if f.kind == "trend" else goal.on_column(f.by or "")
        group = goal.names(f.group or "") and not (lead.split and lead.split.number)
        return (
            math.log(lead.size)
            + certainty
            + 4 * bearing[lead.measure.name]
            + 2 * max(column, group)
        )

    return score


def stamped(finding: Finding, table: Table) -> Finding:
    about = {"table": table.locator, "digest": table.digest, "audience": table.audience}
    return finding.model_copy(update=about)
