"""One scope against the cells in reach: code pairs them, and the encoder reads the rest."""

import re
from collections.abc import Sequence
from itertools import islice

from synergy.citations import meaning
from synergy.citations.arithmetic import worked_out
from synergy.citations.cells import fitting, wording
from synergy.citations.cells.cell import GAPS, Cell
from synergy.citations.cells.fitting import Pairing
from synergy.citations.cells.premises import SAYS, as_said, follows, proposes
from synergy.citations.cells.reading import Scope
from synergy.citations.cells.refuting import contradiction
from synergy.citations.judgement import Judgement
from synergy.citations.kinds import kind_of
from synergy.models.entailer import entailment
from synergy.text.figures import figures
from synergy.text.sentences import joints

_MOST_READ = 4
"""Pairings that the encoder reads for one scope."""
_PIECE_END = re.compile(r"[,;:] | \(")


def judged(scope: Scope, cells: Sequence[Cell]) -> Judgement:
    meant = {f: [c for c in cells if fitting.may_mean(f, c, scope)] for f in scope.figures}
    for figure, some in meant.items():
        gaps = [] if fitting.is_marked(figure, scope) else [c for c in some if c.part in GAPS]
        if gaps and not scope.compares:
            some[:] = (cell for cell in some if cell.part not in GAPS)
        some.sort(key=lambda cell: _distance(cell, scope))
    alike = {f: [c for c in some if fitting.agrees(c, f, scope)] for f, some in meant.items()}
    pairings = list(islice(fitting.pairings(alike, scope), _MOST_READ))
    for pairing in pairings or [{}]:
        if (worked := _with_sums(pairing, scope, cells)) and follows(scope, pairing, worked[0]):
            if proposes(scope):
                break
            return Judgement("supported", wording.quotes([*pairing.values(), *worked[1]]))
    if against := contradiction(scope, meant, alike, cells):
        return against
    backed = max((_retold(pairing, scope) for pairing in pairings), key=len, default={})
    unsourced = tuple(figure for figure in scope.figures if figure not in backed)
    return Judgement("assumed", wording.quotes(list(backed.values())), unsourced=unsourced)


def _distance(cell: Cell, scope: Scope) -> tuple[int, bool, int]:
    """Those first whose names are all in the scope."""
    here = {name for mention in scope.mentions for name in mention.names}
    own = {*cell.groups, *filter(None, [cell.measure])}
    return len(own - here), not cell.told, -len(own)


def _with_sums(
    pairing: Pairing, scope: Scope, cells: Sequence[Cell]
) -> tuple[str, list[Cell]] | None:
    """The steps that give the other figures, and the cells that those use, if there are any."""
    if not (left := [figure for figure in scope.figures if figure not in pairing]):
        return "", []
    here = {name for mention in scope.mentions for name in mention.names}
    named = [c for c in cells if c.part == "level" and c.measure in here and here >= {*c.groups}]
    named = [] if pairing or named[4:] else named
    given = [*pairing, *(figure for cell in named for figure in figures(cell.written))]
    steps = [worked_out(figure, given) for figure in left]
    if not all(steps):
        return None
    told = (wording.stated(cell, cell.written, scope.call) for cell in named)
    return " ".join([*told, *filter(None, steps)]), named


def _retold(pairing: Pairing, scope: Scope) -> Pairing:
    """The figures that are used rightly, in a sentence that goes on to say more."""
    if scope.is_row:
        return {f: cell for f, cell in pairing.items() if fitting.is_in_header(f, scope)}
    first = min(figure.end for figure in pairing)
    marks = (found.span() for found in _PIECE_END.finditer(scope.text))
    ends = sorted({start for start, _ in (*marks, *joints(scope.text)) if start >= first})
    for end in reversed(ends[:4]):
        part = {figure: cell for figure, cell in pairing.items() if figure.end <= end}
        if follows(scope, part, claim=f"{scope.text[:end]}."):
            return part
    premise = " ".join(wording.stated(c, as_said(f, scope), scope.call) for f, c in pairing.items())
    if (
        len(pairing) == 1
        and kind_of(scope.text) != "fact"
        and entailment(scope.text, premise) > SAYS
    ):
        return {} if meaning.is_narrower(scope.text, premise) else pairing
    return {}
