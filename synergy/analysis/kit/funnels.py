"""How many users get through each step, from a log with one row for each event.

A step counts however long after the one before it comes. A setback, such as a refund, is no step,
and a goal that names a step ends the funnel there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from synergy.analysis import wording as say
from synergy.analysis.distributions import wilson
from synergy.analysis.kit import units
from synergy.analysis.kit.measures import Measure, dates_of
from synergy.errors import InputError
from synergy.models.embedder import is_nearer
from synergy.records.findings import SHARE, Finding, Group
from synergy.tables.database import Database
from synergy.tables.schema import Column, Table, identifier, listed

_MOST_STEPS = 10
_MOST_EVENTS = 4
_UNITS_READ = 20_000
_IN_ORDER = 0.8
_FEWEST = 8
_SETBACKS = (
    "refund or chargeback", "cancelled", "churned or lost", "unsubscribed", "deleted or removed",
    "uninstalled", "downgraded", "failed, error or crash", "payment failed", "rejected",
    "item returned", "expired", "abandoned", "dispute or complaint", "logged out",
    "account closed or deleted", "deal closed as lost",
)  # fmt: skip
_ADVANCES = (
    "visited or viewed", "landing page", "signed up or subscribed", "logged in", "installed",
    "created or added", "submitted or sent", "checkout or payment", "purchased or ordered", "paid",
    "upgraded or renewed", "approved or verified", "shipped or delivered", "completed or won",
    "activated", "account created", "payment made", "deal won",
)  # fmt: skip


@dataclass(frozen=True)
class Funnel:
    table: Table
    unit: Column
    when: Column
    event: Column
    steps: tuple[Any, ...]

    @property
    def stages(self) -> str:
        """The WITH clause. A step counts if it comes after the one before it, or with it."""
        unit, when, rows = f"e.{self.unit.sql}", f"e.{self.when.sql}", f"{self.table.sql} AS e"
        parts = []
        for n, step in enumerate(self.steps, 1):
            after = f"JOIN _{n - 1} AS s ON s._id = {unit} AND {when} >= s._at " * (n > 1)
            parts.append(
                f"_{n} AS (SELECT {unit} AS _id, min({when}) AS _at FROM {rows} {after}"
                f"WHERE e.{self.event.has(step)} AND {unit} NOTNULL AND {when} NOTNULL GROUP BY 1)"
            )
        return f"WITH {', '.join(parts)}"


def find(table: Table, db: Database, steps: Sequence[str] = (), unit: str = "") -> Funnel | None:
    """Steps that are not given are found from the order of each unit's events."""
    actors = [table.column(unit)] if unit else units.actors(table)[:2]
    when = next((c for c in dates_of(table) if not c.per), None)
    labels = [c for c in table.columns if c.role in ("label", "prose") and not c.per]
    if steps and not (actors and when):
        raise InputError(
            f"A funnel needs an id that repeats and a date, which {table.locator} lacks."
        )
    if steps and when:
        return _given(table, actors[0], when, labels, steps)
    events = sorted((c for c in labels if 1 < c.distinct <= 500), key=lambda c: c.position)
    for actor in actors if when else ():
        assert when
        found = [
            Funnel(table, actor, when, event, _order(table, actor, when, event, db))
            for event in events[:_MOST_EVENTS]
        ]
        if found and (best := max(found, key=lambda funnel: len(funnel.steps))).steps[1:]:
            return best
    return None


def _given(
    table: Table, unit: Column, when: Column, labels: Sequence[Column], steps: Sequence[str]
) -> Funnel:
    if not 2 <= len(set(steps)) == len(steps) <= _MOST_STEPS:
        raise InputError(f"A funnel has 2 to {_MOST_STEPS} steps, each named once.")
    event = max(labels, key=lambda c: sum(c.find(s) is not None for s in steps), default=None)
    if not event:
        raise InputError(f"No column of {table.locator} names events such as {listed(steps)}.")
    values = tuple(map(event.value, steps)) if event.values else tuple(steps)
    return Funnel(table, unit, when, event, values)


def _order(
    table: Table, unit: Column, when: Column, event: Column, db: Database
) -> tuple[Any, ...]:
    """The longest chain in which few do a step without the one before it, or ahead of it."""
    some = f"hash({unit.sql}) % {max(unit.distinct // _UNITS_READ, 1)} = 0"
    pairs = db.rows(
        f"WITH firsts AS (SELECT {unit.sql} AS id, {event.sql} AS step, min({when.sql}) AS t, "
        f"count(*) AS n FROM {table.sql} WHERE {unit.sql} NOTNULL AND {event.sql} NOTNULL AND "
        f"{some} GROUP BY 1, 2) SELECT a.step, b.step, count(*), count_if(a.t < b.t), "
        "count_if(a.t > b.t), sum(if(a.t = b.t, 0, b.n / (a.n + b.n))) "
        "FROM firsts a JOIN firsts b USING (id) GROUP BY 1, 2 ORDER BY 1, 2"
    )
    sizes = {a: both for a, b, both, *_ in pairs if a == b}
    follows = {
        (a, b)
        for a, b, both, before, after, by_chance in pairs
        # What is done often comes first by chance, so the order must be stricter than that.
        if after <= 0.5 * by_chance - 1.5 * by_chance**0.5 and before >= _FEWEST
        if both - after >= _IN_ORDER * sizes[b]
    }
    # What undoes a step or does harm follows it too, but nobody is meant to get there.
    follows = {(a, b) for a, b in follows if not is_nearer(str(b), _SETBACKS, _ADVANCES, 0.13)}
    chains: dict[Any, tuple[Any, ...]] = {}
    for step in sorted(sizes, key=lambda s: (sum((a, s) in follows for a in sizes), -sizes[s])):
        earlier = [chain for last, chain in chains.items() if (last, step) in follows]
        chains[step] = (*max(earlier, key=lambda c: (len(c), -sizes[c[-1]]), default=()), step)
    return max(chains.values(), key=lambda c: (len(c), -sizes[c[-1]]), default=())[:_MOST_STEPS]


def funnel(f: Funnel, db: Database) -> Finding:
    counts = (f"(SELECT count(*) FROM _{n}) AS step_{n}" for n, _ in enumerate(f.steps, 1))
    query = f"{f.stages} SELECT {', '.join(counts)}"
    (sizes,), noun = db.rows(query), units.noun_of(f.unit)
    if not sizes[0]:
        raise InputError(f"No row of {f.table.locator} has {f.event.name} = {f.steps[0]}.")
    groups = tuple(
        Group(name=str(step), value=n / sizes[0], interval=wilson(n, sizes[0]), n=n)
        for step, n in zip(f.steps, sizes, strict=True)
    )
    was, now = min((pair for pair in pairwise(groups) if pair[0].n), key=lambda p: p[1].n / p[0].n)
    gist = f"The steepest drop is from {was.name} to {now.name}"
    return Finding(
        kind="funnel",
        text=f"Of {say.counted(sizes[0], noun)} who reach {groups[0].name}, {sizes[-1]:,} "
        f"({say.percent(groups[-1].value)}) get through to {groups[-1].name}. {gist}, where "
        f"{was.n - now.n:,} of {was.n:,} ({say.percent(1 - now.n / was.n)}) stop.",
        gist=gist,
        measure=_name(groups[0].name, groups[-1].name),
        label=f"{noun} who reach each step",
        by=f.event.name,
        group=now.name,
        value=groups[-1].value,
        interval=groups[-1].interval,
        n=sizes[0],
        noun=noun,
        unit=SHARE,
        groups=groups,
        query=query,
    )


def journeys(f: Funnel, db: Database) -> tuple[Table, list[Measure]]:
    """One row for each unit that starts, with what it was then and the steps that it took."""
    traits, last = units.traits(f.table, f.unit, [f.event]), len(f.steps)
    cells = [f"_1._id AS {f.unit.sql}", f"_1._at AS {f.when.sql}"]
    cells += (f"min(e.{c.sql}) AS {c.sql}" for c in traits)
    ((lag,),) = db.rows(
        f"{f.stages} SELECT quantile_disc(date_diff('day', _1._at, _{last}._at), 0.95) "
        f"FROM _1 JOIN _{last} USING (_id)"
    )
    measures = []
    for n, (was, now) in enumerate(pairwise(f.steps), 1):
        name = _name(was, now)
        cells.append(
            f"if(count(_{n}._at) > 0, count(_{n + 1}._at) > 0, NULL) AS {identifier(name)}"
        )
        top = f"{identifier(name)}::INT"
        measures.append(Measure(name, name, (name,), top, SHARE, lag=(lag or 0) + 1))
    joins = "".join(f" LEFT JOIN _{n} ON _{n}._id = _1._id" for n in range(2, last + 1))
    select = (
        f"{f.stages} SELECT {', '.join(cells)} FROM _1 JOIN {f.table.sql} AS e ON "
        f"e.{f.unit.sql} = _1._id AND e.{f.when.sql} = _1._at{joins} GROUP BY 1, 2"
    )
    taken = [units.outcome(m.name) for m in measures]
    return units.one_each(f.table, f.unit, [f.when, *traits, *taken], select), measures


def _name(was: object, now: object) -> str:
    return f"conversion from {was} to {now}"
