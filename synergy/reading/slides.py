"""PowerPoint presentations."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape

from synergy.reading.content import Document, Section
from synergy.reading.limits import check_package
from synergy.reading.outline import Spanning, clean, is_figure, raised, spread, table_rows

_MARGINS = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)


def read(path: Path) -> Document:
    check_package(path)
    with path.open("rb") as file:
        deck = Presentation(file)
    sections, hidden = [], []
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(str(number))
            continue
        top = slide.shapes.title
        title = clean(" ".join(_shape(top))) if top is not None else ""
        lines = list(_shapes(shape for shape in slide.shapes if shape != top))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            lines += _shape(notes)
        # The title is all that some slides say.
        if paragraphs := tuple(filter(None, map(clean, lines))) or tuple(filter(None, [title])):
            sections.append(Section(paragraphs, (title,) if title else (), f"slide {number}"))
    note = f"In {path.name}, hidden slides are left out ({', '.join(hidden)})."
    return Document(tuple(sections), notes=(note,) if hidden else ())


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    """In the order of the selection pane, which is also what a screen reader follows."""
    for shape in shapes:
        if not (shape.is_placeholder and shape.placeholder_format.type in _MARGINS):
            yield from _shape(shape)


def _shape(shape: Any) -> Iterator[str]:
    if shape.element.xpath("*/p:cNvPr[@hidden='1' or @hidden='true']"):
        return
    if isinstance(shape, GroupShape):
        yield from _shapes(shape.shapes)
    elif not isinstance(shape, GraphicFrame):
        yield from _paragraphs(shape.element)
    elif shape.has_table:
        yield from _table(shape.table)
    elif shape.has_chart:
        yield from _chart(shape.chart.element)
    else:  # SmartArt keeps its words in a part of its own.
        for link in shape.element.xpath(".//*[local-name()='relIds']/@r:dm"):
            yield from _paragraphs(parse_xml(shape.part.related_part(link).blob))


def _paragraphs(element: Any) -> Iterator[str]:
    for paragraph in element.iter(qn("a:p")):
        words = ""
        for piece in paragraph.iter(qn("a:t"), qn("a:br")):
            style = piece.getparent().find(qn("a:rPr"))
            text = " " if piece.tag == qn("a:br") else piece.text or ""
            lifted = style is not None and style.get("baseline", "0")[:1] not in "0-"
            words += raised(text) if lifted else text
        yield words


def _table(table: Any) -> Iterator[str]:
    rows = [
        [
            Spanning(cell.text, cell.span_width, cell.span_height)
            if cell.is_merge_origin
            else Spanning(cell.text)
            for cell in row.cells
            if not cell.is_spanned
        ]
        for row in table.rows
    ]
    # Every new table has its "Header Row" box ticked, so the tick alone proves little.
    figures = any(is_figure(cell.text) for row in rows[:1] for cell in row)
    return table_rows(spread(rows), headers=1 if table.first_row and not figures else None)


def _chart(chart: Any) -> Iterator[str]:
    """From the values cached in the chart, since python-pptx does not know every kind of plot."""
    for title in chart.xpath(".//c:title"):
        yield " ".join(_paragraphs(title))
    points: dict[tuple[int, str], list[str]] = {}
    for series in chart.xpath(".//c:ser"):
        name = " ".join(series.xpath("c:tx//c:v/text()")) or "Value"
        labels = _points(series, "c:cat | c:xVal")
        for index, value in _points(series, "c:val | c:yVal").items():
            points.setdefault((index, labels.get(index, "")), []).append(f"{name}: {value}")
    for (_, label), values in sorted(points.items()):
        yield "; ".join(filter(None, [label, *values]))


def _points(series: Any, axis: str) -> dict[int, str]:
    found: dict[int, str] = {}
    code = "".join(series.xpath(f"({axis})//c:formatCode/text()")[:1])
    for point in series.xpath(f"({axis})//c:pt"):
        value = point.findtext(qn("c:v")) or ""
        if point.getparent().tag in (qn("c:numCache"), qn("c:numLit")):
            value = _as_shown(value, code)
        found.setdefault(int(point.get("idx")), value)
    return found


def _as_shown(value: str, code: str) -> str:
    try:
        if "yy" in code.lower():
            return str(date(1899, 12, 30) + timedelta(float(value)))
        percent = "%" in code and '"%' not in code and "\\%" not in code
        return f"{float(value) * 100:.12g}%" if percent else f"{float(value):.15g}"
    except (ValueError, OverflowError):
        return value
