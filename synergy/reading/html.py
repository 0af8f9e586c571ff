"""Web pages, without what surrounds their content."""

import re
import warnings
from pathlib import Path

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from bs4.element import NavigableString, PageElement, PreformattedString

from synergy.files import decode_text
from synergy.reading.content import Document
from synergy.reading.html_clutter import content
from synergy.reading.limits import read_bytes
from synergy.reading.outline import Outline, Spanning, raised, spread, struck, table_rows

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_STRUCK = ("del", "s", "strike")
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset
    figcaption figure footer form header hgroup hr legend li main ol p pre section summary table
    td th tr ul""".split()
) | frozenset(_HEADINGS)


def read(path: Path) -> Document:
    data = read_bytes(path)
    text = decode_text(data, path, EncodingDetector.find_declared_encoding(data, is_html=True))
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        soup = BeautifulSoup(text, "lxml")
    title = soup.select_one("head > title")
    name = title.get_text() if title else ""
    reader = _Reader()
    parts = content(soup)
    if not any(part.name == "h1" or part.h1 for part in parts):
        reader.outline.heading(0, name)
    reader.read(parts)
    return Document(reader.outline.sections())


class _Reader:
    def __init__(self) -> None:
        self.outline = Outline()
        self._words: list[str] = []

    def read(self, parts: list[Tag]) -> None:
        # A stack, since tags that are never closed nest deeper than Python recurses.
        stack: list[PageElement | None] = [None, *reversed(parts)]
        while stack:
            node = stack.pop()
            if node is None:
                self._end_paragraph()
            elif not isinstance(node, Tag) or node.name in ("sup", *_STRUCK):
                self._words.append(_text(node))
            elif node.name == "br":
                self._break()
            elif node.name in _BLOCKS:
                self._end_paragraph()
                if not self._whole(node):
                    stack += [None, *reversed(node.contents)]
            else:
                stack += reversed(node.contents)

    def _whole(self, tag: Tag) -> bool:
        """Reads a block whose inside is not a run of paragraphs, if this is one."""
        if tag.name in _HEADINGS and not tag.find(("p", "table")):
            self.outline.heading(int(tag.name[1]), _text(tag))
        elif tag.name == "pre":
            self.outline.add(*_text(tag).splitlines())
        elif tag.name == "table" and _holds_data(tag):
            self._table(tag)
        else:
            return False
        return True

    def _break(self) -> None:
        """One line break wraps a paragraph, and two end it."""
        if re.search(r"\v\s*$", "".join(self._words[-3:])):
            self._end_paragraph()
        else:
            self._words.append("\v")

    def _end_paragraph(self) -> None:
        self.outline.add("".join(self._words))
        self._words.clear()

    def _table(self, table: Tag) -> None:
        rows = [cells for row in table("tr") if (cells := row(("td", "th")))]
        headers = next((n for n, cells in enumerate(rows) if not _is_header(cells)), 0)
        labelled = all(cells[0].name == "th" and len(cells) == 2 for cells in rows)
        grid = [
            [Spanning(_text(cell), _span(cell, "colspan"), _span(cell, "rowspan")) for cell in row]
            for row in rows
        ]
        self.outline.add(_text(table.caption) if table.caption else "")
        self.outline.add(*table_rows(spread(grid), headers=headers or (0 if labelled else None)))


def _holds_data(table: Tag) -> bool:
    """Older pages and emails are laid out with tables."""
    if table.get("role") == "presentation" or table.find("table") or not table.tr:
        return False
    if table.th:
        return True
    cells = table("td")
    return (
        not table.find(_HEADINGS) and all(len(cell("p")) < 3 for cell in cells) and len(cells) > 1
    )


def _is_header(cells: list[Tag]) -> bool:
    filled = [cell for cell in cells if cell.get_text(strip=True)]
    return bool(cells[0].find_parent("thead")) or all(cell.name == "th" for cell in filled)


def _span(cell: Tag, attribute: str) -> int:
    found = re.match(r"\s*(\d{1,4})", str(cell.get(attribute, "")))
    return int(found[1]) if found else 1


def _text(root: PageElement) -> str:
    words = []
    stack: list[PageElement] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, NavigableString):
            words.append("" if isinstance(node, PreformattedString) else str(node))
        elif isinstance(node, Tag) and node.name == "sup":
            words.append(raised(node.get_text()))
        elif isinstance(node, Tag) and node.name in _STRUCK:
            words.append(struck(node.get_text(" ")))
        elif isinstance(node, Tag):
            gap = [NavigableString("\n")] if node.name in _BLOCKS or node.name == "br" else []
            stack += [*gap, *reversed(node.contents), *gap]
    return "".join(words)
