"""Figures about a table, computed again when a claim names them."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, permutations, product

from synergy.citations.cells import Cells
from synergy.citations.cells.cell import Cell, Name
from synergy.citations.cells.computing import Computer, Groups
from synergy.citations.cells.mentions import Mention, keys_of
from synergy.citations.cells.reading import Scope
from synergy.models.embedder import similarity
from synergy.records import Source
from synergy.tables.database import Database
from synergy.text.words import spaced

_MOST_POPULATIONS = 16
_MOST_MEASURES = 5
_KEY = re.compile(r"(?:(?P<before>[^\W\d]+(?: (?i:id))?):? #?)?(?P<key>\b[\w-]*\d[\w-]*)(?![.,]\d)")


class TableCells(Cells):
    """The cells of the sources, and whatever a claim names in the tables."""

    def __init__(self, db: Database, sources: Iterable[Source] = ()) -> None:
        super().__init__(sources)
        self._computers = [Computer(table, db) for table in db.whole]

    @property
    def _is_empty(self) -> bool:
        return not self._computers and super()._is_empty

    def _all_names(self) -> set[Name]:
        return super()._all_names().union(*(computer.names for computer in self._computers))

    def _mentions(self, text: str) -> list[Mention]:
        keys = [mention for computer in self._computers for mention in _keys_in(text, computer)]
        others = [
            mention
            for mention in super()._mentions(text)
            if not any(key.start < mention.end and mention.start < key.end for key in keys)
        ]
        return sorted([*keys, *others], key=lambda mention: mention.start)

    def _in_reach(self, scope: Scope) -> list[Cell]:
        computed = (cell for computer in self._computers for cell in _computed(scope, computer))
        return [*super()._in_reach(scope), *computed]


def _keys_in(text: str, computer: Computer) -> Iterator[Mention]:
    """A key that is a plain number counts only after its column's name."""
    for found in _KEY.finditer(text) if computer.key else ():
        assert computer.key
        said = "".join(keys_of(found["before"] or ""))
        is_led = len(said) > 1 and said in "".join(keys_of(computer.key.name))
        is_a_word = not found["key"].isdigit() and computer.key.type == "VARCHAR"
        if (is_led or is_a_word) and (name := computer.keyed(found["key"])):
            start, end = found.span(0 if is_led else "key")
            yield Mention(frozenset([name]), start, end, text[start:end], True)


def _computed(scope: Scope, computer: Computer) -> Iterator[Cell]:
    key = computer.key.name if computer.key else None
    for name in scope.named(key)[:4] if key else ():
        yield from computer.row(name)
    for measure in [None, *_measures(scope, computer)]:
        populations = list(islice(_populations(scope, computer, measure), _MOST_POPULATIONS))
        cells = [cell for groups in populations for cell in computer.levels(measure, groups)]
        yield from cells
        wanted = {"count", "share", "mean", *scope.statistics}
        levels = [c for c in cells if c.part == "level" and c.groups and c.statistic in wanted]
        for arm, control in permutations(levels, 2):
            if arm.series == control.series and len({*arm.groups} ^ {*control.groups}) == 2:
                yield from computer.gaps(arm, control)


def _measures(scope: Scope, computer: Computer) -> list[Name]:
    """Those that it names or, if it names no column, that its context does or it comes nearest."""
    own = set(computer.names)

    def among(mentions: Iterable[Mention]) -> list[Name]:
        return [
            n for m in mentions for n in sorted(m.names & own) if n.flag is not True or _is_one(n)
        ]

    def _is_one(name: Name) -> bool:
        return not computer.table.column(name.column).is_flag

    found = among(scope.mentions)
    if all(name.value for name in found):
        around = ([name for name in among(some) if not name.value] for some in scope.around)
        columns = [Name(c.name) for c in computer.table.columns if c.is_measure]
        found += next(filter(None, around), [])
        found += sorted(columns, key=lambda name: -similarity(scope.text, spaced(name.column)))[:1]
    return list(dict.fromkeys(found))[: 2 * _MOST_MEASURES]


def _populations(scope: Scope, computer: Computer, measure: Name | None) -> Iterator[Groups]:
    """One group of each column that is named, or none of it. The narrowest come first."""
    own, choices = set(computer.names), list[list[Name | None]]()
    here = {name.column for mention in scope.mentions for name in mention.groups}
    for column in computer.table.columns:
        named = [name for name in scope.named(column.name) if name in own]
        named += (g for m in scope.mentions for g in m.groups if g in own and g[0] == column.name)
        is_far_flag = column.name not in here and any(name.flag is not None for name in named)
        if not named or is_far_flag or (measure and measure.column == column.name):
            continue
        if column.distinct == 2:
            named += (computer.name_of(column, value) for value in column.values)
        choices.insert(0 if column.name in here else len(choices), [*dict.fromkeys(named), None])
    for chosen in product(*choices[:3]):
        yield tuple(sorted(filter(None, chosen)))
