"""What code can tell of whether a figure stands for a cell: its value, unit, measure and rows."""

from collections.abc import Iterator, Mapping
from itertools import combinations, islice, pairwise, product

from synergy.citations.arithmetic import is_rounded
from synergy.citations.cells.cell import SPOKEN, TRIMMED, Cell, Name, is_rival
from synergy.citations.cells.gathering import CURRENCIES
from synergy.citations.cells.mentions import keys_of
from synergy.citations.cells.reading import Scope, groups_in
from synergy.records.findings import SHARE
from synergy.text.figures import Figure
from synergy.text.words import content_words, is_negated

Pairing = Mapping[Figure, Cell]
_MOST_PAIRINGS = 500


def in_scale(cell: Cell, figure: Figure, scope: Scope) -> float | None:
    """The cell's value as the figure would give it. None if their units differ."""
    unit, value = figure.unit, cell.value
    in_points = bool(scope.points(figure)) or unit in ("pp", "pt", "pts")
    if cell.part in ("p", "odds", "ratio"):
        is_times = unit == "x" or scope.text.startswith(" times", figure.end)
        return value if unit in ("", "x") and is_times == (cell.part == "ratio") else None
    if cell.part == "relative":
        return 100 * value if unit == "%" else None
    if cell.unit in (SHARE, "%") or (not cell.unit and (unit == "%" or in_points)):
        return _as_percent(cell, figure, scope, in_points)
    if cell.statistic in ("count", "distinct"):
        return None if unit or figure.precision < 1 else value
    if unit in CURRENCIES.values() and not cell.unit:
        others = (CURRENCIES.get(name.value.lower(), unit) for name in cell.names)
        return value if all(other == unit for other in others) else None
    is_named = (
        cell.measure and keys_of(unit)[:1] and keys_of(unit)[0] in keys_of(cell.measure.column)
    )
    return value if unit in ("", cell.unit) or is_named else None


def _as_percent(cell: Cell, figure: Figure, scope: Scope, in_points: bool) -> float | None:
    percent = cell.value * (1 if cell.unit == "%" else 100)
    if not cell.unit:
        is_rate = cell.measure and {"rate", "share"} & set(keys_of(cell.measure.column))
        if cell.statistic != "value" or (abs(cell.value) > 1 and not is_rate):
            return None
        percent = cell.value if abs(cell.value) > 1 else percent
    if scope.scale and not figure.unit and not in_points:
        return percent / 100 * scope.scale
    if cell.part in ("low", "high"):
        return percent if in_points or figure.unit in ("", "%") else None
    if cell.part == "change":
        return percent if in_points or (not figure.unit and scope.sign(figure)) else None
    if figure.unit == "%":
        return percent
    return percent / 100 if not (figure.unit or in_points) and 0 < figure.value < 1 else None


def agrees(cell: Cell, figure: Figure, scope: Scope) -> bool:
    if (value := in_scale(cell, figure, scope)) is None:
        return False
    if (bound := scope.p_sign(figure)) in ("<", ">"):
        return (value < figure.value) == (bound == "<")
    if cell.part == "odds":
        if scope.text[: figure.start].endswith("less than once in "):
            return value > figure.value
        return abs(value / float(figure.value or 1) - 1) < 0.06
    sign = scope.sign(figure) or (cell.part == "level" and _is_plainly_positive(cell))
    return sign * value >= 0 and is_rounded(figure, abs(value))


def _is_plainly_positive(cell: Cell) -> bool:
    """A result's own "change" of -2 may be told as a fall of 2, which the encoder then reads."""
    return cell.value >= 0 or cell.statistic != "value"


def is_far(cell: Cell, figure: Figure, scope: Scope) -> bool:
    """No way of rounding the cell, or of working it out, gives the figure."""
    value, shown = in_scale(cell, figure, scope), float(figure.value)
    if value is None or agrees(cell, figure, scope):
        return False
    digits = f"{figure.value / figure.precision:.0f}"
    zeros = 0 if "." in figure.text else len(digits) - len(digits.rstrip("0"))
    step = float(figure.precision)
    step = max(step, min(step * 10**zeros, abs(value) / 10))
    slack = cell.slack * abs(value / cell.value) if cell.value else cell.slack
    gap = abs(shown - (value if scope.sign(figure) else abs(value)))
    return gap >= 0.999 * step and gap > slack


def may_mean(figure: Figure, cell: Cell, scope: Scope) -> bool:
    """Whatever its value."""
    return (
        _has_its_part(figure, cell, scope)
        and in_scale(cell, figure, scope) is not None
        and _has_its_measure(figure, cell, scope)
        and _has_its_rows(figure, cell, scope)
        and (cell.statistic != "share" or _is_right_way_round(figure, cell, scope))
    )


def _has_its_part(figure: Figure, cell: Cell, scope: Scope) -> bool:
    if bool(scope.p_sign(figure)) != (cell.part == "p"):
        return False
    end = scope.end_of(figure)
    if end is not None and cell.part in ("low", "high"):
        is_turned = not scope.sign(figure) and cell.value < 0  # As in "0.3 to 1.3 points lower".
        return cell.part == ("low", "high")[end != is_turned]
    if cell.part in ("low", "high"):
        return False
    if cell.against and cell.statistic == "count" and cell.against.flag is not None:
        return False
    if scope.is_row:
        is_gap = not any(m.groups for m in scope.mentions if m.start >= scope.own)
        return end is None and cell.part != "odds" and (is_gap or not cell.against)
    return not (scope.sign(figure) > 0 and cell.part == "level" and cell.statistic != "value")


def is_marked(figure: Figure, scope: Scope) -> bool:
    """It is written as only a change is."""
    return bool(scope.sign(figure) or scope.points(figure) or scope.scale)


def is_in_header(figure: Figure, scope: Scope) -> bool:
    return scope.is_row and figure.start < scope.text.find(": ", scope.own)


def _has_its_measure(figure: Figure, cell: Cell, scope: Scope) -> bool:
    if is_in_header(figure, scope):
        heads = {name for m in scope.mentions if m.start >= scope.own for name in m.names}
        return cell.statistic == "count" and not cell.measure and heads >= {*cell.groups}
    said = scope.statistics
    if (cell.view == TRIMMED) != (scope.has("outlier") and cell.statistic == "mean"):
        return False
    is_implied = cell.statistic in ("mean", "sum", "distinct") and not said
    if cell.statistic in SPOKEN and cell.statistic not in said and not is_implied:
        return False
    if cell.statistic == "value" and cell.measure:
        own = {
            s for s in SPOKEN if set(keys_of(" ".join(SPOKEN[s]))) & set(keys_of(cell.measure[0]))
        }
        if own and said and own.isdisjoint(said):
            return False
    measures = [m for m in scope.mentions if m.is_whole and not m.groups]
    if not cell.measure:
        return not (scope.is_row and said - {"sum"})
    is_here = any(cell.measure in mention.names for mention in scope.mentions)
    if cell.statistic == "share" and not is_here and any(g.flag is not None for g in cell.groups):
        return False
    columns = {name.column for name in cell.groups}
    return is_here or all(name.column in columns for m in measures for name in m.names)


def _is_right_way_round(figure: Figure, cell: Cell, scope: Scope) -> bool:
    """The share of students who left is not the share of leavers who were students."""
    named = [m for m in scope.mentions if m.names & cell.names]
    if scope.is_row:
        columns = [m for m in named if any(not name.value for name in m.names)]
        outcome = (columns or [m for m in named if m.start >= scope.own])[-1:]
        return all(cell.measure in m.names for m in outcome)
    if rated := [m for m in named if scope.text.startswith(" rate", m.end)]:
        return any(cell.measure in m.names for m in rated)
    end = min((f.start for f in scope.figures if f.start > figure.start), default=len(scope.text))
    after = [m for m in named if figure.end < m.start < end]
    if not scope.text.startswith(" of ", figure.end):
        columns = [m for m in named if any(not name.value for name in m.names)]
        return not columns or any(cell.measure in m.names for m in columns)
    if not after:
        return True
    if after[1:] or content_words(scope.text[figure.end : after[0].start]):
        return cell.measure in after[-1].names
    return cell.measure not in after[0].names


def _has_its_rows(figure: Figure, cell: Cell, scope: Scope) -> bool:
    """Each group that the scope names is the cell's, and each of the cell's is named."""
    has_more = len(scope.figures) > 1 and not scope.is_row
    is_whole = scope.part_of(figure)
    own = [*cell.groups, *filter(None, [cell.measure])]
    for name in (name for name in own if name.flag is not None or not name.value):
        ways = {not scope.denies(m) for m in scope.mentions if name in m.names} or {True}
        ways |= {False} if has_more and is_negated(scope.text) else set()
        if (name.flag is not False) not in ways and (name.value or cell.statistic == "share"):
            return False
    is_count = (
        scope.is_row and not cell.measure and any(is_in_header(f, scope) for f in scope.figures)
    )
    for mention in (m for m in scope.mentions if m.is_whole and m.groups):
        if is_whole and mention == scope.mentions[-1] and cell.statistic == "count":
            if mention.names & cell.names:
                return False
            continue
        if mention.names & cell.names or (is_count and mention.start < scope.own):
            continue
        is_beside = any(is_rival(own, name) for own in cell.groups for name in mention.groups)
        if not (has_more and (is_beside or scope.is_on_all)):
            return False
    for group in cell.groups:
        named = scope.named(group.column)
        is_here = any(group in mention.names for mention in scope.mentions)
        if cell.against and group == cell.subject:
            if named and group not in named and cell.against not in named:
                return False
        elif not (is_here or named == [group] or has_more):
            return False
    return True


def pairings(choices: dict[Figure, list[Cell]], scope: Scope) -> Iterator[Pairing]:
    """Of the figures that have a choice."""
    open_ = {figure: cells for figure, cells in choices.items() if cells}
    for chosen in islice(product(*open_.values()), _MOST_PAIRINGS * bool(open_)):
        if _is_bound(pairing := dict(zip(open_, chosen, strict=True)), scope):
            yield pairing


def _is_bound(pairing: Pairing, scope: Scope) -> bool:
    """Figures and the names that they go with come in the same order."""
    pairs = sorted(pairing.items(), key=lambda pair: pair[0].start)
    levels = [(figure, cell) for figure, cell in pairs if cell.part == "level"]
    twins = [(a, b) for a, b in combinations(levels, 2) if a[1].series == b[1].series]
    if not all(_is_in_order(*a, *b, scope) for a, b in twins):
        return False
    paired = {g for a, b in twins for g in set(a[1].groups) ^ set(b[1].groups)}
    for cell in pairing.values():
        for group in (g for g in cell.groups if g not in paired and g != cell.subject):
            is_here = any(group in mention.names for mention in scope.mentions)
            if not is_here and scope.named(group.column) != [group]:
                return False
    gaps = [cell for cell in pairing.values() if cell.against]
    return (
        len({cell.subject for cell in gaps if cell.part != "p"}) <= 1
        and all(_goes_with(cell, before) for (_, before), (_, cell) in pairwise(pairs))
        and all(_is_turned_right(cell, scope) for cell in gaps if cell.part not in ("p", "odds"))
    )


def _goes_with(cell: Cell, before: Cell) -> bool:
    """An interval or a p-value is of the figure before it, or of the change that this ends."""
    if cell.part not in ("low", "high", "p"):
        return True
    if (cell.measure, cell.statistic) != (before.measure, before.statistic):
        return False
    if cell.against and before.part == "level":
        return not {*before.groups}.isdisjoint([*cell.groups, cell.against])
    if cell.part == "p":
        return {*cell.groups, cell.against} == {*before.groups, before.against}
    return (cell.groups, cell.against) == (before.groups, before.against)


def _is_in_order(first: Figure, a: Cell, second: Figure, b: Cell, scope: Scope) -> bool:
    ours, theirs = set(a.groups) - set(b.groups), set(b.groups) - set(a.groups)
    places = [_place(groups, scope) for groups in (ours, theirs)]
    if scope.part_of(second) == first:
        return bool(ours) and not theirs
    if not (ours and theirs) and not (ours != theirs and scope.is_on_all):
        return False
    if places[0] is not None and places[1] is not None:
        return places[0] <= places[1]
    is_turned = scope.follows(first.start, "from")
    if (place := places[0] if places[1] is None else places[1]) is not None:
        is_first = place < second.start and not (is_turned and place < first.start)
        return is_first == (places[1] is None)
    named = [name for group in ours | theirs for name in scope.named(group.column)[:1]]
    return not named or named[0] in (theirs if is_turned else ours)


def _place(groups: set[Name], scope: Scope) -> int | None:
    return next((m.start for m in scope.mentions if groups & m.names), None)


def _is_turned_right(gap: Cell, scope: Scope) -> bool:
    """The group that is named first is the one that changes, unless the change is from it."""
    assert gap.against and gap.subject
    if gap.subject.flag is not None:
        return gap.subject.flag != (scope.has("without") and not scope.has("with"))
    column, named = gap.against.column, scope.named(gap.against.column)
    for mention in (m for m in scope.mentions if groups_in([m], column)):
        before = scope.text[: mention.start].lower().split()[-3:]
        if "from" in before or (len(named) == 1 and "than" in before):
            return gap.against in mention.names
    return not named or (named[0] == gap.subject and (not named[1:] or gap.against in named))
