"""The keys that tie one table to another, found from the columns' values and names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product
from weakref import WeakKeyDictionary

from synergy.tables.database import Database
from synergy.tables.schema import Column, Table, literal
from synergy.text.words import spaced, terms

_SAMPLE = 200
_FEWEST = 5
_NAMED, _UNNAMED = 0.2, 0.8
"""The share of a column's values that the key must hold, with and without a name to go by."""
_KINDS = ("a person, user, customer or account", "a product, item or order", "a place or a store")
_COUNTERS = ("row number", "index", "rank", "column", "serial no")

_found: WeakKeyDictionary[Database, list["Link"]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Link:
    """A column of `many` holds values of the key of `one`."""

    many: Table
    column: Column
    one: Table
    key: Column
    is_loose: bool
    """The two write their values differently: in letter case, or with leading zeros."""
    matched: int
    """The rows of `many` whose value the key has."""
    repeated: int
    """The values that the key has on several rows. With any, a join would count rows twice."""

    @property
    def audience(self) -> tuple[str, ...]:
        """Those who may see both tables."""
        first, second = self.many.audience, self.one.audience
        return (
            tuple(role for role in first if role in second) if first and second else first + second
        )

    def sides(self, many: str = "", one: str = "") -> tuple[str, str]:
        """The SQL for the two values that must be equal, in tables of these names."""
        cells = (
            f"{many or self.many.sql}.{self.column.sql}",
            f"{one or self.one.sql}.{self.key.sql}",
        )
        return (_loose(cells[0]), _loose(cells[1])) if self.is_loose else cells

    def outline(self) -> str:
        if self.repeated:
            said = "values repeat on both sides, so group one side before joining"
        else:
            said = f"each row of {self.many.sql} has at most one of {self.one.sql}"
        rows = f"{self.matched:,} of the {self.many.rows:,} rows of {self.many.sql} match"
        return f"{' = '.join(self.sides())} ({said}; {rows})"


def links(db: Database) -> list[Link]:
    """The best link of each column, the surest first. Check `audience` before showing one."""
    if db not in _found:
        found = sorted(_candidates(db), key=_rank) if db.whole[1:] else []
        kept: dict[tuple[str, str], Link] = {}
        for link in found:
            back = kept.get((link.one.name, link.key.name))
            if not (back and back.one is link.many):
                kept.setdefault((link.many.name, link.column.name), link)
        _found[db] = list(kept.values())
    return _found[db]


def _rank(link: Link) -> tuple[object, ...]:
    """Of two tables with the key, the one that is named after it is the one that is meant."""
    is_its_own = bool(_terms(link.column.name) & _terms(link.one.name))
    share = link.matched / link.column.filled
    return bool(link.repeated), not is_its_own, -share, -link.key.distinct / link.key.filled


def _candidates(db: Database) -> Iterator[Link]:
    columns = {table.name: [c for c in table.columns if _may_link(c)] for table in db.whole}
    samples = {(t.name, c.name): _sample(t, c, db) for t in db.whole for c in columns[t.name]}
    asked = {value for sample in samples.values() for value in sample}
    keys = {t.name: [c for c in columns[t.name] if _may_be_key(c)] for t in db.whole}
    held = {(t.name, c.name): _held(t, c, asked, db) for t in db.whole for c in keys[t.name]}
    for many, one in permutations(db.whole, 2):
        if many.audience and one.audience and set(many.audience).isdisjoint(one.audience):
            continue
        for column, key in product(columns[many.name], keys[one.name]):
            sample = samples[many.name, column.name]
            share = len(sample & held[one.name, key.name]) / len(sample)
            if share >= _NAMED and _is_meant(column, key, one, share):
                yield _checked(many, column, one, key, db)


def _may_link(column: Column) -> bool:
    is_plain = column.type in ("BIGINT", "VARCHAR", "DATE") and not column.unit
    return is_plain and column.distinct > 1 and column.role not in ("flag", "prose", "choices")


def _may_be_key(column: Column) -> bool:
    is_name = not column.is_number or column.position == 0
    return column.role == "id" or (is_name and column.distinct >= 0.9 * column.filled)


def _loose(cell: str) -> str:
    return f"ltrim(lower({cell}::VARCHAR), '0')"


def _sample(table: Table, column: Column, db: Database) -> set[str]:
    values = f"SELECT DISTINCT {column.sql} AS v FROM {table.sql} WHERE {column.sql} NOTNULL"
    query = f"SELECT {_loose('v')} FROM ({values}) ORDER BY hash(v) LIMIT {_SAMPLE}"
    return {value for (value,) in db.rows(query)}


def _held(table: Table, key: Column, asked: set[str], db: Database) -> set[str]:
    cell, values = _loose(key.sql), ", ".join(map(literal, asked))
    query = f"SELECT DISTINCT {cell} FROM {table.sql} WHERE {cell} IN (SELECT unnest([{values}]))"
    return {value for (value,) in db.rows(query)}


def _is_meant(column: Column, key: Column, one: Table, share: float) -> bool:
    """Whether shared values are more than chance: any small number lies in a key of 1 to N."""
    own, is_unique = _terms(column.name), column.distinct == column.filled
    theirs = _terms(key.name) or _terms(one.name)
    is_named = bool(own and theirs) and (own <= theirs or theirs <= own)
    if column.role == "measure":
        is_named = own == theirs and not spaced(column.name).lower().endswith("s")
    elif not _terms(key.name):
        is_named = bool(own & theirs)
    if key.distinct < 0.9 * key.filled and column.role != "id":
        return False
    if "DATE" in (column.type, key.type):
        return is_named and is_unique and key.distinct == key.filled
    if not _is_dense(key):
        is_code = column.role == key.role == "id"
        return is_named or (share >= _UNNAMED and (is_code or column.distinct >= _FEWEST))
    if is_named:
        return not (is_unique and _nearest(column.name, (*_KINDS, *_COUNTERS)) in _COUNTERS)
    if column.role != "id" or not own or is_unique or share < 0.95 or key.distinct < key.filled:
        return False
    (low, high), (first, last) = _ends(column), _ends(key)
    is_spread = column.distinct > 4 * _FEWEST and high - low >= 0.9 * (last - first)
    return is_spread and _nearest(column.name, _KINDS) == _nearest(" ".join(sorted(theirs)), _KINDS)


def _terms(name: str) -> frozenset[str]:
    return frozenset(term.removesuffix("id") for term in terms(spaced(name))) - {""}


def _ends(column: Column) -> tuple[int, int]:
    """Its lowest and highest number, even if they are written as text."""
    low, high = str(column.low), str(column.high)
    return (int(low), int(high)) if low.isdecimal() and high.isdecimal() else (0, -1)


def _is_dense(key: Column) -> bool:
    low, high = _ends(key)
    return 0 <= high - low < 20 * key.distinct


def _nearest(name: str, kinds: Sequence[str]) -> str:
    from synergy.models.embedder import nearest

    return nearest(spaced(name).lower().removesuffix("id"), kinds)[0]


def _checked(many: Table, column: Column, one: Table, key: Column, db: Database) -> Link:
    """Values are compared as they stand, unless that would lose matches and keep no keys apart."""
    found = []
    for is_loose in (False, True)[column.type != key.type :]:
        own, theirs = (_loose(c.sql) if is_loose else c.sql for c in (column, key))
        keys = f"SELECT {theirs} FROM {one.sql} WHERE {key.sql} NOTNULL"
        ((matched, repeated),) = db.rows(
            f"SELECT (SELECT count(*) FROM {many.sql} WHERE {own} IN ({keys})), "
            f"(SELECT count(*) FROM ({keys} GROUP BY 1 HAVING count(*) > 1))"
        )
        found.append(Link(many, column, one, key, is_loose, matched, repeated))
    return min(found, key=lambda link: (not link.matched, link.repeated, -link.matched))
