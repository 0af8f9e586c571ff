"""When a figure is called wrong: only if there is no doubt which cell it stands for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from synergy.citations.cells import fitting, wording
from synergy.citations.cells.cell import GAPS, SPOKEN, Cell
from synergy.citations.cells.fitting import Pairing
from synergy.citations.cells.gathering import is_a_year
from synergy.citations.cells.mentions import keys_of
from synergy.citations.cells.premises import follows, premise_of, proposes, with_noun
from synergy.citations.cells.reading import Scope
from synergy.citations.judgement import Judgement
from synergy.models.entailer import entailment
from synergy.text.figures import Figure, figures
from synergy.text.words import content_words

Choices = dict[Figure, list[Cell]]

_MOST_WRONG = 3
_MOST_READ = 8
_MAY_BE = -2.5
_OF_SOME = ("one particular group, place or period", "a certain kind of customer")
_NOT_MEASURED = "a forecast or a target"


def contradiction(
    scope: Scope, meant: Choices, alike: Choices, cells: Sequence[Cell]
) -> Judgement | None:
    """With the cells' values in place of its own the claim would be supported, and in one way."""
    wrong = [figure for figure in scope.figures if not alike[figure]]
    choices = alike | {f: _sure(meant[f], f, scope) for f in wrong}
    if not 0 < len(wrong) <= _MOST_WRONG or not all(choices.values()):
        return None
    chosen = _only_reading(choices, wrong, scope)
    if not chosen or not _uses_every_name(chosen, wrong, scope):
        return None
    if any(_is_right_otherwise(figure, chosen, cells, scope) for figure in wrong):
        return None
    if any(_is_a_bound(figure, chosen, scope) for figure in wrong):
        return None
    if proposes(scope) or _is_of_others(chosen, scope):
        return None
    reasons = (f"The right figure is {chosen[f].written}, not {f.text}." for f in wrong)
    quotes = wording.quotes(chosen[figure] for figure in wrong)
    reason = " ".join([*reasons, *(quote.text for quote in quotes)])
    return Judgement("contradicted", quotes, reason, tuple(wrong))


def _sure(cells: Sequence[Cell], figure: Figure, scope: Scope) -> list[Cell]:
    """A figure that may be a level is never corrected with a change."""
    levels = (replace(c, part="level", against=None) for c in cells if c.part in ("level", *GAPS))
    is_marked = scope.sign(figure) or scope.points(figure)
    if not is_marked and any(fitting.in_scale(c, figure, scope) is not None for c in levels):
        cells = [cell for cell in cells if cell.part not in GAPS]
    return [cell for cell in cells if _is_sure(cell, figure, scope)]


def _is_sure(cell: Cell, figure: Figure, scope: Scope) -> bool:
    """The claim says which statistic it means, and a count is of the result's own rows."""
    if cell.slack == float("inf") or is_a_year(figure.text):
        return False
    whole = {g.column for m in scope.mentions if m.is_whole for g in m.groups}
    in_part = {g for m in scope.mentions for g in m.groups if g.flag is None}
    if any(g in in_part and g.column not in whole for g in cell.groups):
        return False
    is_here = any({cell.subject, cell.against} & mention.names for mention in scope.mentions)
    is_marked = fitting.is_marked(figure, scope) or len(scope.figures) > 1
    if cell.against and not (is_here or is_marked or scope.is_row):
        return False
    if cell.statistic in SPOKEN and not cell.view:
        return cell.statistic in scope.statistics
    if cell.statistic != "count" or fitting.is_in_header(figure, scope):
        return True
    after = [scope.text] if scope.is_row else content_words(scope.text[figure.end :])[:3]
    if not {*keys_of(f"{cell.noun} rows")}.isdisjoint(keys_of(" ".join(after))):
        return True
    is_close = abs(abs(float(figure.value)) - abs(cell.value)) < abs(cell.value) / 2
    is_close &= bool(cell.noun or cell.groups)
    return is_close and (scope.is_row or with_noun(cell, figure, scope) != cell)


def _only_reading(choices: Choices, wrong: Sequence[Figure], scope: Scope) -> Pairing | None:
    pairings = list(islice(fitting.pairings(choices, scope), _MOST_READ + 1))
    passed = [] if pairings[_MOST_READ:] else [p for p in pairings if follows(scope, p)]
    passed = [p for p in passed if not any(p[figure].against for figure in wrong)] or passed
    if not passed or not all(fitting.is_far(p[f], f, scope) for p in passed for f in wrong):
        return None
    values = {tuple(_right(p[figure], figure, scope) for figure in wrong) for p in passed}
    return passed[0] if len(values) == 1 else None


def _right(cell: Cell, figure: Figure, scope: Scope) -> str:
    """The cell's value, spelled as the figure is."""
    value = fitting.in_scale(cell, figure, scope) or 0
    places = max(0, -int(figure.precision.log10()))
    digits = f"{abs(value):,.{places}f}" if abs(value) >= 1 else f"{abs(value):.2g}"
    sign = "-" * (value < 0 and bool(scope.sign(figure) or cell.part == "level"))
    return sign + (f"{figure.unit}{digits}" if figure.unit in "$€£" else f"{digits}{figure.unit}")


def _uses_every_name(pairing: Pairing, wrong: Sequence[Figure], scope: Scope) -> bool:
    columns = {name.column for cell in pairing.values() for name in cell.names}
    nouns, said = {keys_of(cell.noun) for cell in pairing.values()}, scope.text
    return all(fitting.is_in_header(figure, scope) for figure in wrong) or all(
        any(name.column in columns for name in mention.names)
        for mention in scope.mentions
        if mention.text in said and keys_of(mention.text) not in nouns
    )


def _is_right_otherwise(
    figure: Figure, pairing: Pairing, cells: Sequence[Cell], scope: Scope
) -> bool:
    """As the opposite difference, the converse share, or points written as a percentage."""
    cell = pairing[figure]
    is_anchored = any(
        other.against and other.part != "p" and fitting.agrees(other, f, scope)
        for f, other in pairing.items()
    )
    if cell.against and not is_anchored and scope.sign(figure) * cell.value < 0:
        return True
    others = [c for c in cells if c.statistic == cell.statistic and not scope.is_row]
    if cell.part == "relative":
        in_points = replace(figure, unit="pp")
        return any(c.part == "change" and fitting.agrees(c, in_points, scope) for c in others)
    turned = (c for c in others if c.statistic == "share" and c.measure != cell.measure)
    return any(fitting.agrees(other, figure, scope) for other in turned)


def _is_a_bound(figure: Figure, pairing: Pairing, scope: Scope) -> bool:
    """As "at least 15%" is, which a larger value does not contradict."""
    before = scope.text[: figure.start]
    if scope.p_sign(figure):
        return False
    if scope.is_row:
        return before.rstrip().endswith(tuple("<>≤≥~"))
    right = _right(pairing[figure], figure, scope) + scope.points(figure)
    if entailment(f"It is {right}.", f"It is {' '.join(before.split()[-2:])} {figure.text}.") > 0:
        return True
    premise = premise_of(pairing, scope, {figure: right})
    return len(pairing) == 1 and entailment(premise, scope.text) > 0


def _is_of_others(pairing: Pairing, scope: Scope) -> bool:
    """Whether the context may keep the claim to other rows than the cells', or to another time."""
    cells = pairing.values()
    is_dated = any(is_a_year(f.text) for line in scope.context for f in figures(line))
    if is_dated or any(_is_about(line, _NOT_MEASURED) for line in scope.context):
        return True
    has_its_rows = all(cell.statistic == "value" and cell.groups for cell in cells)
    if scope.is_on_all or has_its_rows:
        return False
    if scope.has("they their them these those") and not any(cell.groups for cell in cells):
        return True
    named = [name for cell in cells for name in cell.names]
    columns = {name.column for name in (*named, *(g for m in scope.mentions for g in m.groups))}
    for mention in (m for some in scope.around for m in some if m.is_whole and m.groups):
        if all(g.flag is None and g.column not in columns for g in mention.groups):
            return True
    lines = zip(scope.context, reversed(scope.around), strict=False)
    unknown = (line for line, mentions in lines if not any(m.groups for m in mentions))
    return any(_is_about(line, what) for line in unknown for what in _OF_SOME)


def _is_about(line: str, what: str) -> bool:
    return entailment(line, f"This is about {what}.") > _MAY_BE
