"""Charts as Word's own, each with its data in a workbook. PowerPoint's are the same XML."""

import io
import math
import re
from typing import Any, cast

import openpyxl
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx import oxml
from pptx.chart.chart import Chart as Drawn
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_TICK_LABEL_POSITION
from pptx.util import Cm, Pt

from synergy.report import charts
from synergy.report.charts import Chart

FONT = "Calibri"
_NO_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_Series = list[tuple[str, list[float]]]


def storable(text: str) -> str:
    return _NO_XML.sub(" ", text)


def add_chart(paragraph: Any, chart: Chart) -> None:
    is_line = chart.form == "line"
    names = [storable(row.name if is_line else charts.row_label(row, chart)) for row in chart.rows]
    series = [(storable(curve.name), list(curve.values[: len(names)])) for curve in chart.curves]
    series.append((storable(chart.title), [row.value for row in chart.rows]))
    package = paragraph.part.package
    part = Part(package.next_partname("/word/charts/chart%d.xml"), CONTENT_TYPE.DML_CHART)
    place = package.next_partname("/word/embeddings/chart%d.xlsx")
    data = Part(place, CONTENT_TYPE.SML_SHEET, _workbook(names, series))
    space = _chart_space(chart, names, series)
    space.get_or_add_externalData().rId = part.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)
    part._blob = space.xml.encode()
    link = paragraph.part.relate_to(part, RELATIONSHIP_TYPE.CHART)
    inline = parse_xml(
        f"<wp:inline {nsdecls('wp', 'a', 'c', 'r')}>"
        f'<wp:extent cx="{Cm(16)}" cy="{Cm(8 if is_line else 2.8 + 0.8 * len(names))}"/>'
        f'<wp:docPr id="{paragraph.part.next_id}" name="Chart"/><a:graphic>'
        '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">'
        f'<c:chart r:id="{link}"/></a:graphicData></a:graphic></wp:inline>'
    )
    inline[1].set("descr", storable(chart.title))
    paragraph.add_run()._r.add_drawing(inline)


def _chart_space(chart: Chart, names: list[str], series: _Series) -> Any:
    data = cast(Any, CategoryChartData)()
    data.categories = names
    for name, values in series:
        data.add_series(name, values)
    is_line = chart.form == "line"
    kind = XL_CHART_TYPE.LINE if is_line else XL_CHART_TYPE.BAR_CLUSTERED
    space: Any = oxml.parse_xml(data.xml_bytes(kind))
    drawn = cast(Any, Drawn)(space, None)
    drawn.has_legend, drawn.font.size, drawn.font.name = False, Pt(9), FONT
    title = drawn.chart_title.text_frame.paragraphs[0].add_run()
    title.text, title.font.size, title.font.name = charts.heading(chart), Pt(11), FONT
    drawn.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    drawn.value_axis.major_gridlines.format.line.color.rgb = _colour(charts.GUIDE)
    if chart.is_in_percent:
        drawn.value_axis.tick_labels.number_format = "0.0%"
    (_lines if is_line else _bars)(drawn, chart)
    return space


def _lines(drawn: Any, chart: Chart) -> None:
    *behind, main = drawn.series
    for series in behind:
        series.format.line.color.rgb, series.format.line.width = _colour(charts.PALE), Pt(0.75)
    main.format.line.color.rgb, main.format.line.width = _colour(charts.BLUE), Pt(2.25)


def _bars(drawn: Any, chart: Chart) -> None:
    (series,) = drawn.series
    drawn.category_axis.reverse_order, drawn.plots[0].gap_width = True, 60
    drawn.plots[0].vary_by_categories = series.invert_if_negative = False
    _scale(drawn.value_axis, [end for row in chart.rows for end in row.interval or [row.value]])
    for point, row in zip(series.points, chart.rows, strict=True):
        point.format.fill.solid()
        faint = row.name in chart.faint
        point.format.fill.fore_color.rgb = _colour(charts.GREY if faint else charts.BLUE)
    for point in series._element.dPt_lst:  # Without this, Word leaves a bar below zero white.
        point.insert(1, oxml.parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    if any(row.interval for row in chart.rows):
        series._element.cat.addprevious(oxml.parse_xml(_error_bars(chart)))


def _scale(axis: Any, ends: list[float]) -> None:
    """Left to itself, it may cut the intervals off."""
    low, high = min(0, *ends), max(0, *ends)
    power = 10 ** math.floor(math.log10((high - low) / 6 or 1))
    axis.major_unit = step = next(n * power for n in (1, 2, 5, 10) if n * power * 6 >= high - low)
    axis.minimum_scale = math.floor(low / step) * step
    axis.maximum_scale = max(math.ceil(high / step), high == low) * step


def _error_bars(chart: Chart) -> str:
    def side(tag: str, end: int) -> str:
        reach = (abs(r.interval[end] - r.value) if r.interval else 0 for r in chart.rows)
        points = "".join(f'<c:pt idx="{n}"><c:v>{v}</c:v></c:pt>' for n, v in enumerate(reach))
        count = f'<c:ptCount val="{len(chart.rows)}"/>'
        return f"<c:{tag}><c:numLit>{count}{points}</c:numLit></c:{tag}>"

    return (
        f'<c:errBars {nsdecls("c")}><c:errBarType val="both"/><c:errValType val="cust"/>'
        f'<c:noEndCap val="0"/>{side("plus", 1)}{side("minus", 0)}</c:errBars>'
    )


def _workbook(names: list[str], series: _Series) -> bytes:
    """python-pptx's own would take a name that starts with "=" for a formula."""
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Sheet1"
    columns: list[list[str | float]] = [["", *names]]
    columns += ([name, *own] for name, own in series)
    for column, values in enumerate(columns, 1):
        for row, value in enumerate(values, 1):
            sheet.cell(row, column, value).data_type = "s" if isinstance(value, str) else "n"
    book.save(file := io.BytesIO())
    return file.getvalue()


def _colour(code: str) -> Any:
    return cast(Any, RGBColor).from_string(code.removeprefix("#"))
