"""Word documents."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mammoth import documents, docx

from synergy.reading.content import Document
from synergy.reading.limits import check_package
from synergy.reading.outline import Outline, Spanning, raised, spread, struck, table_rows
from synergy.reading.word_markup import as_seen

_HEADING = re.compile(r"heading ?(\d)?", re.IGNORECASE)
_CONTENTS = re.compile(r"toc ?(\d|heading)", re.IGNORECASE)
_BY_HAND = 10
"""The level of a line that was made bold instead of being given a heading's style."""


def read(path: Path) -> Document:
    check_package(path)
    # Only mammoth's tree is used. It leaves out tracked deletions, and opens no image.
    package, left_out = as_seen(path)
    tree = docx.read(package).value
    reader = _Reader(tree.notes)
    reader.blocks(tree.children)
    notes = tuple(f"In {path.name}, {what} is left out." for what in sorted(left_out))
    return Document(reader.outline.sections(), notes=notes)


class _Reader:
    def __init__(self, notes: Any) -> None:
        self.outline = Outline()
        self._notes = notes
        self._cited: list[Any] = []

    def blocks(self, elements: list[Any]) -> None:
        for element in elements:
            if isinstance(element, documents.Table):
                self._table(element)
            elif isinstance(element, documents.Paragraph):
                self._paragraph(element)

    def _paragraph(self, paragraph: Any) -> None:
        # Word stores the names of its own styles in English, whatever the user's language.
        style = paragraph.style_name or paragraph.style_id or ""
        if _CONTENTS.fullmatch(style):
            return
        text = self._text(paragraph)
        if heading := _HEADING.fullmatch(style):
            self.outline.heading(int(heading[1] or 1), text)
        elif style.lower() == "title":
            self.outline.heading(0, text)
        elif (
            _is_bold(paragraph)
            and not paragraph.numbering
            and re.fullmatch(r".{0,79}[^.:]", text.strip())
        ):
            self.outline.heading(_BY_HAND, text)
        else:
            self.outline.add(text)
        self._add_notes()

    def _table(self, table: Any) -> None:
        rows = [row for row in table.children if isinstance(row, documents.TableRow)]
        cells = [[c for c in row.children if isinstance(c, documents.TableCell)] for row in rows]
        if (len(rows) == 1 and any(len(c.children) > 1 for c in cells[0])) or all(
            len(r) < 2 for r in cells
        ):
            # A box or a frame around ordinary text.
            self.blocks([block for row in cells for cell in row for block in cell.children])
            return
        headers = next((n for n, row in enumerate(rows) if not row.is_header), 0)
        if not headers and _is_bold(rows[0]) and not _is_bold(table):
            headers = 1
        grid = spread([[Spanning(self._text(c), c.colspan, c.rowspan) for c in r] for r in cells])
        self.outline.add(*table_rows(grid, headers=headers or None))
        self._add_notes()

    def _add_notes(self) -> None:
        for reference in self._cited[:]:
            try:
                body = self._notes.resolve(reference).body
            except KeyError:  # The mark of a note that was removed.
                continue
            text = " ".join(map(self._text, body)).strip()
            self.outline.add(text and f"{reference.note_type.capitalize()}: {text}")
        self._cited.clear()

    def _text(self, element: Any) -> str:
        if isinstance(element, documents.Text):
            return str(element.value).replace("\u2011", "-")
        if isinstance(element, documents.Tab | documents.Break):
            return " "
        if isinstance(element, documents.Checkbox):
            return "☒" if element.checked else "☐"
        if isinstance(element, documents.NoteReference):
            self._cited.append(element)
        text = "".join(map(self._text, getattr(element, "children", ())))
        if isinstance(element, documents.Run) and element.vertical_alignment == "superscript":
            return raised(text)
        if isinstance(element, documents.Run) and element.is_strikethrough:
            return struck(text)
        return f"{text} " if isinstance(element, documents.Paragraph) else text


def _is_bold(element: Any) -> bool:
    return set(_weights(element)) == {True}


def _weights(element: Any, bold: bool = False) -> Iterator[bool]:
    if isinstance(element, documents.Text) and element.value.strip():
        yield bold
    for child in getattr(element, "children", ()):
        yield from _weights(child, getattr(element, "is_bold", bold))
