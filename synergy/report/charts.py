"""Findings drawn by pygal, as SVG that needs no script and no font."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from synergy.analysis import wording as say
from synergy.records import Record
from synergy.records.findings import SHARE, Curve, Finding, Group

BLUE, GREY, PALE, _INK = "#2f6db5", "#8a94a0", "#c3cad2", "#20262e"
GUIDE = "#e4e7eb"
_RELATIVE = "relative"
_MOST = 12
_LONGEST = 34


@dataclass(frozen=True)
class Chart:
    """Each row is a dot with its interval, a bar, or a point on a line."""

    title: str
    rows: tuple[Group, ...]
    unit: str
    faint: frozenset[str] = frozenset()
    """The names of the rows that are drawn in grey."""
    is_change: bool = False
    """A line marks zero."""
    form: Literal["dots", "bars", "line"] = "dots"
    marked: tuple[str, ...] = ()
    """On a line, the rows at which it changes."""
    curves: tuple[Curve, ...] = ()
    """Thin lines behind it."""
    sources: tuple[str, ...] = ()
    """The id of its finding's source, or one for each row."""

    @property
    def is_in_percent(self) -> bool:
        return self.unit in (SHARE, _RELATIVE)


class PlottedRow(Group):
    figure: str
    is_faint: bool


class Plotted(Record):
    """A chart for a page that draws it to its own width."""

    title: str
    form: str
    rows: tuple[PlottedRow, ...]
    ticks: tuple[tuple[float, str], ...]
    """The first and the last are the ends of the axis."""
    marked: tuple[str, ...]
    curves: tuple[Curve, ...]
    sources: tuple[str, ...]


def of_finding(finding: Finding) -> Chart | None:
    chart = _of_groups(finding)
    return replace(chart, sources=(finding.key,)) if chart else None


def _of_groups(finding: Finding) -> Chart | None:
    if len(finding.groups) < 2 or finding.check == "split":
        return None
    if finding.kind == "theme":
        title = f"The share of {finding.unit} with each theme (95% intervals)"
        return Chart(title, finding.groups[:_MOST], SHARE)
    if finding.kind in ("trend", "cohort"):
        title = finding.label + ", over time" * (finding.kind == "trend")
        more: dict[str, Any] = {"marked": finding.changed, "curves": finding.curves}
        return Chart(title, finding.groups, finding.unit, form="line", **more)
    rows, is_change = finding.groups[:_MOST], finding.check == "reversal"
    title = f"{'The difference in ' * is_change}{finding.label}, by {finding.by}"
    faint = {row.name for row in rows if finding.group and row.name != finding.group}
    faint = {rows[0].name} if finding.kind == "comparison" or finding.view_of else faint
    if finding.kind == "funnel" or not any(row.interval for row in rows):
        title = finding.label if finding.kind == "funnel" else title
        return Chart(title, rows, finding.unit, frozenset(faint), form="bars")
    form: Any = "bars" if finding.standing and min(row.value for row in rows) >= 0 else "dots"
    return Chart(f"{title} (95% intervals)", rows, finding.unit, frozenset(faint), is_change, form)


def of_changes(findings: Sequence[Finding]) -> Chart | None:
    """Measures of any unit side by side, each as a share of the control's level."""
    found = [f for f in findings if f.relative is not None and f.relative_interval][:_MOST]
    if len(found) < 2:
        return None
    several = len({finding.group for finding in found}) > 1
    rows = tuple(
        Group(
            name=f.label + f", {f.groups[1].name}" * several,
            value=f.relative or 0,
            interval=f.relative_interval,
            n=f.n,
        )
        for f in found
    )
    control, arm = (group.name for group in found[0].groups)
    title = f"Relative change {f'against {control}' if several else f'with {arm}'} (95% intervals)"
    faint = frozenset(row.name for row, f in zip(rows, found, strict=True) if not f.direction)
    return Chart(title, rows, _RELATIVE, faint, is_change=True, sources=tuple(f.key for f in found))


def plotted(chart: Chart) -> Plotted:
    ends = [end for row in chart.rows for end in (row.value, *(row.interval or ()))]
    ends += (value for curve in chart.curves for value in curve.values)
    ends += [0] * (chart.is_change or chart.form != "dots")
    scale = 100 if chart.is_in_percent else 1
    rows = (
        PlottedRow(**dict(row), figure=_figure(row, chart), is_faint=row.name in chart.faint)
        for row in chart.rows
    )
    return Plotted(
        title=say.capital(chart.title),
        form=chart.form,
        rows=tuple(rows),
        ticks=tuple((at, _tick(scale * at, chart, scale)) for at in _round_steps(ends)),
        marked=chart.marked,
        curves=chart.curves,
        sources=chart.sources,
    )


def _round_steps(values: Sequence[float]) -> list[float]:
    """Two to six, from at or below the least value to at or above the greatest."""
    low, high = min(values), max(values)
    rough = (high - low) / 4 or abs(high) or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * n for n in (1, 2, 5, 10) if power * n >= rough)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def svg(chart: Chart, number: int) -> str:
    import pygal

    scale = 100 if chart.is_in_percent else 1
    plot = (_line if chart.form == "line" else _rows)(pygal, chart, scale)
    plot.uuid = f"chart-{number}"
    tree = plot.render_tree()
    for parent in [element for element in tree.iter() if len(element)]:
        parent[:] = [
            child for child in parent if child.tag != "script" and isinstance(child.tag, str)
        ]
    return str(pygal.etree.etree.tostring(tree, encoding="unicode"))


def _rows(pygal: Any, chart: Chart, scale: int) -> Any:
    rows, is_bars = chart.rows[::-1], chart.form == "bars"
    ends = [scale * end for row in rows for end in row.interval or [row.value]]
    ends += [0] * (chart.is_change or is_bars)
    pad = 0.08 * (max(ends) - min(ends)) or 1
    own = [GREY if row.name in chart.faint else BLUE for row in rows]
    colours = [colour for c in own for colour in (c, _INK if is_bars else c)]
    widths = [22 if is_bars else 3, 2] * len(rows) + [3]
    plot = _plot(pygal, chart, [*colours, _INK], widths, 100 + 36 * len(rows))
    plot.xrange = 0 if is_bars else min(ends) - pad, max(ends) + pad
    plot.range, plot.show_x_guides = (0.4, len(rows) + 0.6), True
    plot.x_value_formatter = lambda value: _tick(value, chart, scale)
    plot.y_labels = [{"label": row_label(row, chart), "value": y} for y, row in enumerate(rows, 1)]
    for y, row in enumerate(rows, 1):
        reach = [(scale * end, y) for end in row.interval or [row.value]]
        point = scale * row.value, y
        plot.add("", [(0, y), point] if is_bars else reach, show_dots=False)
        plot.add("", reach if is_bars else [point], show_dots=not is_bars, dots_size=6)
    if chart.is_change:
        plot.add("", [(0, 0.4), (0, len(rows) + 0.6)], show_dots=False)
    return plot


def _line(pygal: Any, chart: Chart, scale: int) -> Any:
    names, curves = [row.name for row in chart.rows], [curve.values for curve in chart.curves]
    lines = [[scale * v for v in values] for values in (*curves, [r.value for r in chart.rows])]
    low, high = min(0, *map(min, lines)), 1.05 * max(0, *map(max, lines))
    marks = [names.index(name) for name in chart.marked]
    colours = [*[PALE] * len(curves), BLUE, *[_INK] * len(marks)]
    plot = _plot(pygal, chart, colours, [*[1] * len(curves), 3, *[1] * len(marks)], 340)
    plot.range, plot.value_formatter = (low, high), lambda value: _tick(value, chart, scale)
    step = -(-len(names) // 7)
    shown = {
        *marks,
        *(x for x in range(0, len(names), step) if all(abs(x - m) >= step for m in marks)),
    }
    plot.x_labels = [{"label": names[x], "value": x} for x in sorted(shown)]
    plot.x_label_rotation = 25
    for values in lines:
        plot.add("", list(enumerate(values[: len(names)])), show_dots=False)
    for x in marks:
        plot.add("", [(x, low), (x, high)], show_dots=False)
    return plot


def _tick(value: float, chart: Chart, scale: int) -> str:
    return f"{round(value, 8):,.10g}{'%' if scale == 100 else chart.unit}"


def _plot(pygal: Any, chart: Chart, colours: list[str], widths: list[int], height: int) -> Any:
    strokes = (
        f".serie-{n} .line {{ stroke-width: {width} !important; stroke-linecap: butt !important }}"
        for n, width in enumerate(widths)
    )
    style = pygal.style.Style(
        background="white",
        plot_background="white",
        foreground=_INK,
        foreground_strong=_INK,
        guide_stroke_color=GUIDE,
        major_guide_stroke_color=GUIDE,
        colors=colours,
        font_family="system-ui, sans-serif",
        title_font_size=15,
        label_font_size=13,
        major_label_font_size=13,
        opacity=1,
        stroke_opacity=1,
    )
    return pygal.XY(
        title=heading(chart),
        style=style,
        width=720,
        height=height,
        show_legend=False,
        max_scale=8,
        truncate_label=-1,
        js=[],
        css=["file://style.css", "file://graph.css", f"inline:{' '.join(strokes)}"],
    )


def heading(chart: Chart) -> str:
    return _shown(chart.title[0].upper() + chart.title[1:], 90)


def row_label(row: Group, chart: Chart) -> str:
    return f"{_shown(row.name, _LONGEST)}: {_figure(row, chart)}"


def _figure(row: Group, chart: Chart) -> str:
    word = say.change if chart.is_change else say.level
    return say.percent(row.value, "+") if chart.unit == _RELATIVE else word(row.value, chart.unit)


def _shown(text: str, most: int) -> str:
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= most else f"{text[: most - 1]}…"
