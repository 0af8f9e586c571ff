"""Tables put together by their keys, so that no row is counted twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from synergy.analysis.kit import goal
from synergy.analysis.kit.explore import explore
from synergy.analysis.kit.goal import Goal
from synergy.analysis.kit.measures import measures_of
from synergy.analysis.kit.search import Found, search
from synergy.analysis.wording import counted
from synergy.records import content_id
from synergy.records.findings import Finding
from synergy.tables.database import Database
from synergy.tables.links import Link, links
from synergy.tables.schema import Column, Table, identifier, squeezed

_MOST_JOINS = 8
Cell = tuple[str, Column]
"""The SQL for a column of the join, and what it holds."""


@dataclass(frozen=True)
class Join:
    link: Link
    finding: Finding
    """Which key, and how many rows match. Or else why the tables were not joined."""
    table: Table | None = None
    """It has each row of one table once. None if the join was refused."""
    added: tuple[str, ...] = ()
    """Its columns that come from the other table. Only these can show something new."""
    totals: tuple[str, ...] = ()
    """Those of them that count or add up the other table's rows."""


def joined(db: Database) -> list[Join]:
    """For each pair of tables with a key: each side, with what the other knows of its rows."""
    found: list[Join] = []
    pairs: dict[frozenset[str], Link] = {}
    for link in links(db):
        pairs.setdefault(frozenset([link.many.name, link.one.name]), link)
    for link in pairs.values():
        if link.repeated:
            found.append(_refused(link))
            continue
        found.append(_beside(link, db))
        if link.column.distinct < link.column.filled:
            found.append(_summed(link, db))
    return found


def keyed(table: Table, db: Database) -> Table:
    """A column of numbers that points into another table is an id, whatever it looks like."""
    ids = {k.column for k in links(db) if k.many == table and k.column.role == "measure"}
    columns = (replace(c, role="id") if c in ids else c for c in table.columns)
    return replace(table, columns=tuple(columns))


def across(
    db: Database, goal: Goal, metrics: Sequence[str] = (), tables: Sequence[Table] = ()
) -> Found:
    """What no table shows alone: a measure of one by a column of another. And each key."""
    found, keys = Found(), dict[Link, Finding]()
    wanted = (j for j in joined(db) if not tables or j.link.many in tables or j.link.one in tables)
    for join in islice(wanted, _MOST_JOINS):
        keys.setdefault(join.link, join.finding)
        for own in _searched(join, db, goal, metrics):
            said = {(f.by, f.measure) for _, f in found.ranked}
            new = [(score, f) for score, f in own.ranked if _is_new(f, join.added, said)]
            found += Found(new, looked_at=own.looked_at)
    return found + Found(levels=list(keys.values()))


def _searched(join: Join, db: Database, goal: Goal, metrics: Sequence[str]) -> Iterator[Found]:
    """A table's own measures come first: churn by tickets is said before tickets by churn."""
    if not (table := join.table) or not all(table.find(m.partition("=")[0]) for m in metrics):
        return
    if metrics or not join.totals:
        yield explore(table, db, goal, metrics)
        return
    measures = measures_of(table, db)
    yield search(table, db, goal, offered=[m for m in measures if m.columns[0] not in join.added])
    yield search(table, db, goal, offered=[m for m in measures if m.columns[0] in join.totals])


def _is_new(f: Finding, added: Sequence[str], said: set[tuple[str | None, str]]) -> bool:
    measure, by = f.measure.partition("=")[0], f.by or ""
    is_turned = (measure, by.removeprefix("mean_")) in said
    return bool(f.standing) and (measure in added) != (by in added) and not is_turned


def _refused(link: Link) -> Join:
    one, key = link.one, link.key
    is_slip = key.distinct >= 0.9 * key.filled
    text = (
        f"{link.many.locator} and {one.locator} were not joined, as rows would be counted twice: "
        f"{one.locator} repeats {counted(link.repeated, 'values')} of {key.name}"
    )
    if is_slip or link.column.distinct == link.column.filled:
        text += ". Keep one row for each to join them."
    else:
        text += f", and {link.many.locator} also has several rows for one {link.column.name}."
    query = (
        f"SELECT {link.sides()[1]}, count(*) FROM {one.sql} WHERE {key.sql} NOTNULL "
        "GROUP BY 1 HAVING count(*) > 1 ORDER BY 2 DESC, 1"
    )
    return Join(link, _finding(link, text, query, link.repeated, one.rows, is_wrong=True))


def _beside(link: Link, db: Database) -> Join:
    """Each row of the many side, with the columns of its row in the other."""
    many, one, column = link.many, link.one, link.column
    own, theirs = link.sides("m", "o")
    is_shared = column.distinct < column.filled
    cells = [(f"m.{c.sql}", c) for c in many.columns]
    if is_shared:  # One spelling for each key, or its rows would be counted apart.
        same = f"coalesce(o.{link.key.sql}::VARCHAR, m.{column.sql}::VARCHAR)"
        held = replace(column, role="id") if link.key.role == "id" else column
        cells[many.columns.index(column)] = (same if link.is_loose else f"m.{column.sql}", held)
    others = [c for c in one.columns if c != link.key]
    names = _free([c.name for c in others], one, many)
    for c in others:
        per, currency = names.get(c.per, column.name * is_shared), names.get(c.currency, "")
        ratio = c.ratio and c.ratio._replace(top=names[c.ratio.top], bottom=names[c.ratio.bottom])
        held = replace(c, name=names[c.name], per=per, currency=currency, ratio=ratio)
        cells.append((f"o.{c.sql}", held))
    rows = f"{many.sql} AS m LEFT JOIN {one.sql} AS o ON {own} = {theirs}"
    left = many.rows - link.matched
    text = (
        f"{many.locator} is joined to {one.locator} by {_key(link)}. Of its "
        f"{counted(many.rows, 'rows')}, {link.matched:,} match one row there and "
        f"{left:,} match none."
    )
    query = f"SELECT count(o.{link.key.sql}) AS matched, count(*) AS n FROM {rows}"
    finding = _finding(link, text, query, link.matched, many.rows, link.matched < column.filled)
    return _join(link, finding, many, one, cells, rows, db)


def _summed(link: Link, db: Database) -> Join:
    """Each row of the one side, with the count of its rows in the other, and their totals."""
    many, one = link.many, link.one
    own, theirs = link.sides("m", "o")
    totals = list(_totals(link))
    names = list(_free([c.name for _, c, _ in totals], many, one).values())
    parts = ", ".join(f"{sql} AS _{n}" for n, (sql, _, _) in enumerate(totals))
    each = f"(SELECT {own} AS _key, {parts} FROM {many.sql} AS m GROUP BY 1)"
    rows = f"{one.sql} AS o LEFT JOIN {each} AS m ON m._key = {theirs}"
    cells = [(f"o.{c.sql}", c) for c in one.columns]
    for n, (_, c, is_added) in enumerate(totals):
        cells.append((f"coalesce(m._{n}, 0)" if is_added else f"m._{n}", replace(c, name=names[n])))
    query = f"SELECT count(m._key) AS matched, count(*) AS n FROM {rows}"
    ((matched, _),) = db.rows(query)
    text = (
        f"{many.locator} is counted for each row of {one.locator} by {_key(link)}. Of those "
        f"{counted(one.rows, 'rows')}, {matched:,} have some and {one.rows - matched:,} have none."
    )
    join = _join(link, _finding(link, text, query, matched, one.rows), one, many, cells, rows, db)
    return replace(join, totals=tuple(names[n] for n, total in enumerate(totals) if total[2]))


def _totals(link: Link) -> Iterator[tuple[str, Column, bool]]:
    """The SQL of each total, its column, and whether it is nought where there are no rows."""
    many, plain = link.many, Column("", "BIGINT", 0, 0, 0, (), 0, 0, role="measure")
    is_record = many.record not in ("", link.column.name)
    count = f"count(DISTINCT m.{identifier(many.record)})" if is_record else "count(*)"
    noun = many.name if many.noun == "rows" else many.noun
    yield count, replace(plain, name=f"number_of_{noun}"), True
    for c in many.columns:
        if c.role != "measure" or c == link.column or c.per or c.currency or c.ratio:
            continue
        is_added = goal.is_added(c.name)
        word, sql = (
            ("total", f"sum(m.{c.sql})::{c.type}") if is_added else ("mean", f"avg(m.{c.sql})")
        )
        yield sql, replace(plain, name=f"{word}_{c.name}", unit=c.unit), is_added


def _free(names: Sequence[str], source: Table, beside: Table) -> dict[str, str]:
    """A name that is taken gets its table's before it."""
    taken, free = {squeezed(c.name) for c in beside.columns}, {}
    for name in names:
        free[name] = name
        while squeezed(free[name]) in taken:
            free[name] = f"{source.name}_{free[name]}"
        taken.add(squeezed(free[name]))
    return free


def _key(link: Link) -> str:
    return " = ".join(dict.fromkeys([link.column.name, link.key.name]))


def _finding(
    link: Link, text: str, query: str, value: int, n: int, is_wrong: bool = False
) -> Finding:
    return Finding(
        kind="quality",
        check="join",
        severity="warning" if is_wrong else "ok",
        text=text,
        measure="count",
        by=link.column.name,
        value=value,
        n=n,
        query=query,
        table=f"{link.many.locator} and {link.one.locator}",
        digest=content_id(link.many.digest, link.one.digest),
        audience=link.audience,
    )


def _join(
    link: Link,
    found: Finding,
    base: Table,
    other: Table,
    cells: list[Cell],
    rows: str,
    db: Database,
) -> Join:
    parts = ", ".join(f"{sql} AS {column.sql}" for sql, column in cells)
    table = replace(
        base,
        name=f"{base.name}_with_{other.name}",
        locator=found.table,
        digest=found.digest,
        audience=found.audience,
        parts=(),
        columns=tuple(column for _, column in cells),
        subquery=f"(SELECT {parts} FROM {rows})",
    )
    table = db.profiled(table)
    return Join(link, found, table, tuple(c.name for c in table.columns[len(base.columns) :]))
