"""Findings drawn by pygal, as SVG that needs no script and no font."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from synergy.analysis import wording as say
from synergy.records.findings import SHARE, Finding, Group

_BLUE, _GREY, _INK = "#2f6db5", "#8a94a0", "#20262e"
_THICK = ".series .line { stroke-width: 3 !important }"
_RELATIVE = "relative"
_MOST = 12
_LONGEST = 34


@dataclass(frozen=True)
class Chart:
    """Each row is a dot with its interval."""

    title: str
    rows: tuple[Group, ...]
    unit: str
    faint: frozenset[str] = frozenset()
    """The names of the rows that are drawn in grey."""
    is_change: bool = False
    """A line marks zero."""


def of_finding(finding: Finding) -> Chart | None:
    if len(finding.groups) < 2 or finding.check == "split":
        return None
    if finding.kind == "theme":
        title = f"The share of {finding.unit} with each theme (95% intervals)"
        return Chart(title, finding.groups[:_MOST], SHARE)
    rows, is_change = finding.groups[:_MOST], finding.check == "reversal"
    title = f"{'The difference in ' * is_change}{finding.label}, by {finding.by}"
    faint = {row.name for row in rows if finding.group and row.name != finding.group}
    faint = {rows[0].name} if finding.kind == "comparison" or finding.view_of else faint
    return Chart(f"{title} (95% intervals)", rows, finding.unit, frozenset(faint), is_change)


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
    return Chart(title, rows, _RELATIVE, faint, is_change=True)


def svg(chart: Chart, number: int) -> str:
    import pygal

    scale, rows = 100 if chart.unit in (SHARE, _RELATIVE) else 1, chart.rows[::-1]
    unit = "%" if scale == 100 else chart.unit
    ends = [scale * end for row in rows for end in row.interval or [row.value]]
    ends += [0] * chart.is_change
    pad = 0.08 * (max(ends) - min(ends)) or 1
    colours = [_GREY if row.name in chart.faint else _BLUE for row in rows for _ in "ab"]
    plot = _plot(pygal, chart, [*colours, _INK])
    plot.uuid = f"chart-{number}"
    plot.xrange, plot.range = (min(ends) - pad, max(ends) + pad), (0.4, len(rows) + 0.6)
    plot.x_value_formatter = lambda value: f"{round(value, 8):,g}{unit}"
    plot.y_labels = [{"label": _label(row, chart), "value": y} for y, row in enumerate(rows, 1)]
    for y, row in enumerate(rows, 1):
        reach = [(scale * end, y) for end in row.interval or [row.value]]
        plot.add("", reach, show_dots=False)
        plot.add("", [(scale * row.value, y)], dots_size=6)
    if chart.is_change:
        plot.add("", [(0, 0.4), (0, len(rows) + 0.6)], show_dots=False)
    tree = plot.render_tree()
    for parent in [element for element in tree.iter() if len(element)]:
        parent[:] = [
            child for child in parent if child.tag != "script" and isinstance(child.tag, str)
        ]
    return str(pygal.etree.etree.tostring(tree, encoding="unicode"))


def _plot(pygal: Any, chart: Chart, colours: list[str]) -> Any:
    style = pygal.style.Style(
        background="white",
        plot_background="white",
        foreground=_INK,
        foreground_strong=_INK,
        guide_stroke_color="#e4e7eb",
        major_guide_stroke_color="#e4e7eb",
        colors=colours,
        font_family="system-ui, sans-serif",
        title_font_size=15,
        label_font_size=13,
        major_label_font_size=13,
        opacity=1,
        stroke_opacity=1,
    )
    return pygal.XY(
        title=_shown(chart.title[0].upper() + chart.title[1:], 90),
        style=style,
        width=720,
        height=100 + 36 * len(chart.rows),
        show_legend=False,
        show_x_guides=True,
        max_scale=8,
        truncate_label=-1,
        js=[],
        css=["file://style.css", "file://graph.css", f"inline:{_THICK}"],
    )


def _label(row: Group, chart: Chart) -> str:
    word = say.change if chart.is_change else say.level
    figure = say.percent(row.value, "+") if chart.unit == _RELATIVE else word(row.value, chart.unit)
    return f"{_shown(row.name, _LONGEST)}: {figure}"


def _shown(text: str, most: int) -> str:
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= most else f"{text[: most - 1]}…"
