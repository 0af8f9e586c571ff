"""A memo's Markdown as a Word document, with Word's own headings, lists, tables and charts."""

import io
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.shared import Cm, Pt, RGBColor
from markdown_it.tree import SyntaxTreeNode as Node

from synergy.report.charts import Chart
from synergy.report.markup import parser
from synergy.report.word_charts import FONT, add_chart, storable

_MARKS = re.compile(r" (⟨F?\d+(?:, F?\d+)*⟩)")
_MINUS = re.compile(r"(?<![^\s(])-(?=\d)")
_DEEPEST = 3


def document(title: str, text: str, charts: Mapping[str, Chart]) -> bytes:
    writer = _Writer(charts)
    writer.blocks(Node(parser().parse(storable(text))))
    about = writer.document.core_properties
    about.title, about.author, about.comments = storable(title)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    writer.document.save(file := io.BytesIO())
    return file.getvalue()


class _Writer:
    def __init__(self, charts: Mapping[str, Chart]) -> None:
        self.document: Any = docx.Document()
        self._charts = charts
        section, styles = self.document.sections[0], self.document.styles
        section.left_margin = section.right_margin = Cm(2.5)
        styles["Normal"].font.name = FONT
        styles["Normal"].paragraph_format.space_after = Pt(6)
        styles["Heading 1"].font.size = Pt(20)
        cell = styles.add_style("Cell", WD_STYLE_TYPE.PARAGRAPH)
        cell.base_style, cell.font.size = styles["Normal"], Pt(9)
        code = styles.add_style("Code", WD_STYLE_TYPE.CHARACTER).font
        code.name, code.size, code.color.rgb = "Consolas", Pt(8), RGBColor(0x55, 0x5D, 0x68)

    def blocks(self, parent: Node, style: str | None = None, depth: int = 0) -> None:
        for node in parent.children:
            match node.type:
                case "heading":
                    self._write(self.document.add_heading(level=int(node.tag[1])), node)
                case "paragraph":
                    self._write(self.document.add_paragraph(style=style), node)
                case "blockquote":
                    self.blocks(node, "Quote", depth)
                case "bullet_list" | "ordered_list":
                    self._list(node, min(depth + 1, _DEEPEST))
                case "table":
                    self._table([row for part in node.children for row in part.children])
                case "code_block" | "fence":
                    self.document.add_paragraph().add_run(node.content.rstrip(), "Code")

    def _list(self, node: Node, depth: int) -> None:
        level, is_ordered = f" {depth}" * (depth > 1), node.type == "ordered_list"
        style = f"List {'Number' if is_ordered else 'Bullet'}{level}"
        numbering = self._numbering(style, int(node.attrs.get("start", 1))) if is_ordered else None
        for item in node.children:
            paragraph = self.document.add_paragraph(style=style)
            if numbering:
                paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = numbering
            if item.children and item.children[0].type == "paragraph":
                self._write(paragraph, item.children[0])
                item.children = item.children[1:]
            self.blocks(item, f"List Continue{level}", depth)

    def _numbering(self, style: str, start: int) -> int:
        """Word would count on from the list before."""
        known = self.document.part.numbering_part.element
        usual = known.num_having_numId(self.document.styles[style].element.pPr.numPr.numId.val)
        own = known.add_num(usual.abstractNumId.val)
        own.add_lvlOverride(0).add_startOverride(start)
        return int(own.numId)

    def _table(self, rows: list[Node]) -> None:
        table = self.document.add_table(len(rows), len(rows[0].children), "Light List Accent 1")
        for row, own in zip(rows, table.rows, strict=True):
            for cell, place in zip(row.children, own.cells, strict=True):
                place.paragraphs[0].style = "Cell"
                self._write(place.paragraphs[0], cell)
        # Half of the width goes by the length of the text.
        longest = [max(len(cell.text) for cell in column.cells) + 1 for column in table.columns]
        for column, length in zip(table.columns, longest, strict=True):
            for part in (column, *column.cells):
                part.width = Cm(8 / len(longest) + 8 * length / sum(longest))
        header = table.rows[0]._tr.get_or_add_trPr()
        header.append(docx.oxml.OxmlElement("w:tblHeader"))
        self.document.add_paragraph()

    def _write(self, paragraph: Any, block: Node) -> None:
        for node, within in _leaves(block, frozenset()):
            if node.type == "image":
                add_chart(paragraph, self._charts[str(node.attrs["src"])])
            elif node.type == "code_inline":
                paragraph.add_run(node.content, "Code")
            else:
                text = "\n" if node.type.endswith("break") else node.content
                for place, piece in enumerate(_MARKS.split(text)):
                    font = _run(paragraph, piece).font
                    font.bold = bool(within & {"**", "__"}) or None
                    font.italic = bool(within & {"*", "_"}) or None
                    font.superscript = bool(place % 2) or None


def _run(paragraph: Any, text: str) -> Any:
    """A line that ended between a minus and its figure would turn the sign."""
    first, *rest = _MINUS.split(text)
    run = paragraph.add_run(first)
    for piece in rest:
        run._r.append(docx.oxml.OxmlElement("w:noBreakHyphen"))
        run.add_text(piece)
    return run


def _leaves(parent: Node, within: frozenset[str]) -> Iterator[tuple[Node, frozenset[str]]]:
    """Each with the marks of emphasis around it."""
    for node in parent.children:
        if node.children and node.type != "image":
            yield from _leaves(node, within | {node.markup})
        else:
            yield node, within
