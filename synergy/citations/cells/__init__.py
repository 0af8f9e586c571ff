"""Figures checked by code against the cells of results: by value, unit, measure and population."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import permutations

from synergy.citations.cells.cell import Cell, Name, between
from synergy.citations.cells.gathering import by_table, cells_in, cells_of, rows_like
from synergy.citations.cells.judging import judged
from synergy.citations.cells.mentions import Mention, Names
from synergy.citations.cells.reading import Scope, scopes
from synergy.citations.judgement import Judgement
from synergy.records import Source
from synergy.records.findings import Finding
from synergy.text.figures import stated_figures

_MOST_COMPARED = 24
_MOST_FIGURES = 12
"""In one clause. With more, it is a list whose figures cannot be told apart."""


class Cells:
    """The figures in tools' results, rows of tables and findings. Nothing is read until needed."""

    def __init__(self, sources: Iterable[Source], findings: Iterable[Finding] = ()) -> None:
        self._sources, self._findings = list(sources), list(findings)

    def judge(self, claim: str, context: str = "") -> Judgement | None:
        """None if no cell bears on the claim. `context` has the words that it stands under."""
        if not (stated := stated_figures(claim)) or self._is_empty:
            return None
        found = scopes(claim, context, self._mentions)
        parts = [(scope, self._judge(scope)) for scope in found]
        evidence = tuple(dict.fromkeys(quote for _, part in parts for quote in part.evidence))
        if not any(scope.figures for scope in found):
            return None
        if not evidence and not any(m.is_whole for scope in found for m in scope.mentions):
            return None
        if wrong := [(scope, part) for scope, part in parts if part.status == "contradicted"]:
            parts = wrong
            evidence = tuple(quote for _, part in wrong for quote in part.evidence)
        starts = {scope.start + f.start for scope, part in parts for f in part.unsourced}
        statuses = {part.status for _, part in parts}
        return Judgement(
            statuses.pop() if len(statuses) == 1 else "assumed",
            evidence,
            " ".join(part.reason for _, part in wrong),
            tuple(figure for figure in stated if figure.start in starts),
        )

    def is_one_of_many(self, line: str, source: Source, said: str) -> bool:
        """The line is a row, and what is said fits another row of its table as well."""
        table = next((table for table in self._tables if source in table), [source])
        return rows_like(line, said, table) > 1

    def _judge(self, scope: Scope) -> Judgement:
        if not 0 < len(scope.figures) <= _MOST_FIGURES:
            return Judgement("assumed", unsourced=tuple(scope.figures))
        return judged(scope, self._in_reach(scope))

    @property
    def _is_empty(self) -> bool:
        return not self._by_group

    def _mentions(self, text: str) -> list[Mention]:
        return self._names.within(text)

    def _in_reach(self, scope: Scope) -> list[Cell]:
        """Those of the groups that it names or of all rows, and the differences between them."""
        named = [g for some in (scope.mentions, *scope.around) for m in some for g in m.groups]
        keys: list[Name | None] = [*named, None]
        if len(self._by_group) <= _MOST_COMPARED:
            keys += self._by_group
        found = list(dict.fromkeys(cell for key in keys for cell in self._by_group.get(key, ())))
        levels = [c for c in found if c.part == "level" and c.groups]
        levels = [c for c in levels if not c.measure or scope.is_named(c.measure)] or levels
        pairs = permutations(levels[:_MOST_COMPARED], 2)
        gaps = (gap for a, b in pairs for gap in between(a, b) if named)
        return [*found, *gaps]

    @cached_property
    def _tables(self) -> list[list[Source]]:
        return by_table(self._sources)

    @cached_property
    def _by_group(self) -> dict[Name | None, list[Cell]]:
        sources = {source.finding: source for source in self._sources if source.finding}
        cells = [cell for table in self._tables for cell in cells_of(*table)]
        for finding in self._findings:
            source = sources.get(finding.id)
            is_it = source and source.text == finding.text
            cells += cells_in(finding, source if source and is_it else finding.source(""))
        found: dict[Name | None, list[Cell]] = defaultdict(list)
        for cell in cells:
            for group in cell.groups or [None]:
                found[group].append(cell)
        return found

    @cached_property
    def _names(self) -> Names:
        return Names(self._all_names())

    def _all_names(self) -> set[Name]:
        return {name for cells in self._by_group.values() for cell in cells for name in cell.names}
