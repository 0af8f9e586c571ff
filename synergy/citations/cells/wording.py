"""Cells in words: for a reader, and for the encoder to hold a claim against."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from synergy.citations.cells.cell import SPOKEN, TRIMMED, Cell, Name
from synergy.citations.judgement import Quote

Call = Callable[[Name], str]
"""Gives what a name is called."""


def quotes(cells: Iterable[Cell]) -> tuple[Quote, ...]:
    return tuple(dict.fromkeys(Quote(cell.source, quoted(cell)) for cell in cells))


def quoted(cell: Cell) -> str:
    """One plain sentence."""
    if cell.told:
        return cell.told
    what = f"{measured(cell, str)} {_among(cell, str) or 'overall'}"
    if cell.against:
        what = f"{what}, against {cell.against},"
    leads = {
        "level": "The",
        "change": "The difference in the",
        "relative": "The relative change in the",
        "ratio": "The ratio of the",
        "low": "The low end of the 95% interval of the",
        "high": "The high end of the 95% interval of the",
        "p": "The p-value of the difference in the",
        "odds": "One over the p-value of the difference in the",
    }
    gap = " difference in the" * bool(cell.against and cell.part in ("low", "high"))
    if cell.statistic == "count" and cell.part == "level":
        return f"There are {cell.written} {_rows(replace(cell, noun=cell.noun or 'rows'), str)}."
    return f"{leads[cell.part]}{gap} {what} is {cell.written}{cell.view and f' ({cell.view})'}."


def measured(cell: Cell, call: Call) -> str:
    name = call(cell.measure) if cell.measure else ""
    if cell.statistic == "count":
        return f"number of {cell.noun or 'rows'}"
    if cell.statistic == "share":
        return f"{name} rate"
    if cell.statistic == "distinct":
        return f"number of distinct {name}"
    return f"{SPOKEN.get(cell.statistic, ('',))[0]} {name}".strip()


def stated(cell: Cell, figure: str, call: Call) -> str:
    """What follows from the cell, in a few ways, with its figure spelled as a claim has it."""
    if cell.part in ("low", "high"):
        return ""
    view = " That is without outliers." * (cell.view == TRIMMED)
    if cell.against:
        return _compared(cell, figure, call) + view
    what, among, noun = measured(cell, call), _among(cell, call), cell.noun or "rows"
    rows = _rows(cell, call)
    if cell.statistic == "count":
        if not cell.groups:
            return f"There are {figure} {noun} in the table."
        if flags := [group for group in cell.groups if group.flag is not None]:
            rest = replace(cell, groups=tuple(g for g in cell.groups if g != flags[-1]))
            return (
                f"There are {figure} {rows}. {figure} {_rows(rest, call)} {_have(flags[-1], call)}."
            )
        return f"There are {figure} {rows}. {_who(cell, call)} has {figure} {noun}."
    if cell.statistic == "distinct" and cell.measure:
        kinds = f"{figure} different {call(cell.measure)}"
        return f"There are {kinds} {among or 'in all'}. The {rows} are from {kinds}."
    said = f"The {what} is {figure} {among}." if among else f"The overall {what} is {figure}."
    if cell.statistic == "share" and cell.measure:
        return f"{said} {figure} of {rows} {_have(cell.measure, call)}."
    if cell.statistic == "value" and cell.groups:
        also = ", ".join(map(call, cell.also))
        who = _who(cell, call) + (also and f" ({also})")
        return f"The {what} of {who} is {figure}."
    if cell.statistic in ("mean", "median", "max", "min") and cell.measure:
        way = {"mean": "on average", "median": "at the median"}.get(cell.statistic)
        has = f"{figure} {call(cell.measure)}"
        said += (
            f" The {rows} have {has} {way}."
            if way
            else f" The {SPOKEN[cell.statistic][-1]} one has {has}."
        )
    return said + view


def moved(arm: Cell, control: Cell, now: str, was: str, call: Call, *, in_time: bool) -> str:
    """Two levels side by side."""
    if arm.value == control.value:
        return ""
    verb, way = ("rose", "higher") if arm.value > control.value else ("fell", "lower")
    what, ours = measured(arm, call), _who(arm, call)
    here, there = (_among(cell, call) or "overall" for cell in (arm, control))
    if in_time:
        return (
            f"With {ours}, the {what} {verb} from {was} to {now}. It is {way} {here} than {there}."
        )
    return f"The {what} is {way} {here} than {there}: {now} {here}, against {was} {there}."


def out_of(part: Cell, whole: Cell, some: str, all_: str, call: Call) -> str:
    outcomes = (_have(group, call) for group in part.groups if group not in whole.groups)
    return f"{some} of the {all_} {_rows(whole, call)} {' and '.join(outcomes)}."


def _compared(cell: Cell, figure: str, call: Call) -> str:
    assert cell.against
    what, ours, size = measured(cell, call), _who(cell, call), figure.lstrip("+-−")
    theirs = _called(cell.against, call)
    p = 1 / cell.value if cell.part == "odds" else cell.value
    if cell.part in ("p", "odds"):
        sure = "is significant, and very unlikely to be noise"
        gap = f"The difference in {what} with {ours} against {theirs}"
        gap += f" {sure if p < 0.05 else 'is not significant, and could be noise'}"
        if cell.part == "p":
            return f"{gap} (p {figure})."
        return f"{gap}: with no true effect, a gap this large would come {figure} tests."
    if cell.part == "ratio":
        return f"The {what} for {ours} is {figure} times that for {theirs}."
    verb, way, more = ("rose", "higher", "more") if cell.value > 0 else ("fell", "lower", "fewer")
    if cell.statistic == "count" and not cell.measure:
        return f"{ours} has {size} {more} {cell.noun or 'rows'} than {theirs}."
    return (
        f"The {what} is {size} {way} for {ours} than for {theirs}. "
        f"With {ours}, it {verb} by {size}, a change of {figure}."
    )


def _have(outcome: Name, call: Call) -> str:
    return f"{'are' if outcome.value and outcome.flag is None else 'have'} {call(outcome)}"


def _called(group: Name, call: Call) -> str:
    if group.flag is None:
        return call(group)
    return f"those {'with' if group.flag else 'without'} {call(Name(group.column))}"


def _who(cell: Cell, call: Call) -> str:
    return " and ".join(_called(group, call) for group in cell.groups)


def _rows(cell: Cell, call: Call) -> str:
    kinds = [call(group) for group in cell.groups if group.flag is None]
    flags = [_called(g, call).removeprefix("those ") for g in cell.groups if g.flag is not None]
    return " ".join(filter(None, [*kinds, cell.noun or "them" * (not kinds), " and ".join(flags)]))


def _among(cell: Cell, call: Call) -> str:
    return f"for {_rows(cell, call)}" if cell.groups else ""
