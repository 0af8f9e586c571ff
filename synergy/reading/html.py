"""Web pages, without what surrounds their content.

trafilatura is not used: it reads hidden text, moves cells under a merged header, and drops
sentences from the body even when set to favour recall.
"""

import re
import warnings
from collections.abc import Callable
from pathlib import Path

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from bs4.element import NavigableString, PageElement, PreformattedString

from synergy.files import decode_text
from synergy.reading.content import Document
from synergy.reading.limits import read_bytes
from synergy.reading.outline import Outline, Spanning, raised, spread, struck, table_rows

_NEVER_TEXT = frozenset(
    """audio canvas datalist iframe noscript object rp rt script select style svg template textarea
    title video""".split()
)
_AROUND = frozenset("aside button dialog footer header menu nav".split())
_ROLES = frozenset(
    "alertdialog banner complementary contentinfo dialog menu menubar navigation search".split()
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# Whole names of classes and ids: "has-sidebar" and "cookie-recipe" are content.
_NAMES = re.compile(
    r"""
    ((site|page|main|top|global|primary|left|right)[-_]?)?
    (nav|navbar|navigation|menu|sidebar|footer|masthead|breadcrumbs?|pagination)
    | (site|global)[-_]?header | toc | table[-_]?of[-_]?contents | skip[-_]?(link|nav|to).*
    | .*(cookies?|consent|gdpr)[-_]*(banner|bar|notice|consent|popup|modal|dialog|law).*
    | cookies? | onetrust.* | cc-window | navbox | headerlink | hash-link | mw-editsection
    | sr-only | visually-?hidden | screen-reader-text | (social|share)[-_](links|buttons|share)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MAIN = "main, [role=main]"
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
    return document_of(parse(text), path)


def parse(text: str) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        return BeautifulSoup(text, "lxml")


def document_of(soup: BeautifulSoup, path: Path) -> Document:
    _apply_styles(soup)
    hidden = any(
        tag.name not in _NEVER_TEXT and _is_unseen(tag) and len(tag.get_text(" ").split()) > 4
        for tag in soup.select("[hidden], [style]")
    )
    title = soup.select_one("head > title")
    name = title.get_text() if title else ""
    reader = _Reader()
    parts = _main_content(soup)
    if not any(part.name == "h1" or part.h1 for part in parts):
        reader.outline.heading(0, name)
    reader.read(parts)
    notes = (f"In {path.name}, hidden text is left out.",) if hidden else ()
    return Document(reader.outline.sections(), notes=notes)


def _apply_styles(soup: BeautifulSoup) -> None:
    """Marks what the page's own rules hide on every screen, by a plain class or id."""
    css = " ".join(style.string or "" for style in soup("style") if style.get("media") != "print")
    hidden, shown, depth = set[str](), set[str](), 0
    pieces = re.split(r"([{}])", re.sub(r"/\*[^*]*\*/", "", css))
    for selectors, brace, rule in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        depth += 1 if brace == "{" else -1
        for selector in map(str.strip, selectors.split(",") if brace == "{" else ()):
            if not _HIDDEN.search(rule) and re.search("display|visibility", rule):
                shown.update(re.findall(r"[.#][\w-]+", selector))
            elif depth == 1 and _HIDDEN.search(rule):
                hidden.update(re.findall(r"^(?:p|div|span)?([.#][\w-]+)$", selector))
    for tag in soup(True) if hidden else ():
        names = {f"#{tag.get('id')}", *(f".{name}" for name in tag.get_attribute_list("class"))}
        if names & hidden and not names & shown and "display" not in str(tag.get("style")):
            tag["hidden"] = ""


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


def _main_content(soup: BeautifulSoup) -> list[Tag]:
    """The elements to read. The clutter is taken out of the soup."""
    _prune(soup, _is_unseen)
    whole = _length(soup)
    titles = soup("h1")
    if len(titles) == 1 and (header := titles[0].find_parent("header")):
        header.insert_before(titles[0])  # The page's only title outlives the banner that it is in.
    _prune(soup, lambda tag: _is_clutter(tag) and not _is_content(tag, whole))
    _prune(soup, _is_contents_list)
    rest = _length(soup)
    for selector, share in ((_MAIN, 0.2), ("article", 0.7)):
        found = soup.select(selector)
        chosen = set(map(id, found))
        parts = [tag for tag in found if chosen.isdisjoint(map(id, tag.parents))]
        # An <article> may be a mere teaser beside the real text.
        if parts and sum(map(_length, parts)) >= share * rest:
            title = None if any(part.h1 for part in parts) else parts[0].find_previous("h1")
            return [title, *parts] if title else parts
    return [soup]


def _prune(root: Tag, unwanted: Callable[[Tag], bool]) -> None:
    stack = [root]
    while stack:
        for tag in [child for child in stack.pop().children if isinstance(child, Tag)]:
            if tag.name not in ("html", "body") and unwanted(tag):
                tag.clear()
                tag.attrs = {}
                tag.name = tag.name if tag.name in ("td", "th", "div") else "span"
            else:
                stack.append(tag)


def _is_unseen(tag: Tag) -> bool:
    hidden = (
        tag.get("hidden") not in (None, "until-found")
        or tag.get("aria-hidden") == "true"
        or _HIDDEN.search(str(tag.get("style", "")))
    )
    # A page saved with a dialog open has its whole content marked as hidden.
    return tag.name in _NEVER_TEXT or bool(hidden and not tag.select_one(_MAIN))


def _is_clutter(tag: Tag) -> bool:
    if tag.name == "a" and str(tag.get("href", "")).startswith("#"):
        return bool(re.fullmatch(r"[#¶§🔗↩\u200b\ufe0e]+|Skip to .*", tag.get_text(strip=True)))
    if tag.name in _AROUND or tag.get("role") in _ROLES:
        return True
    names = list(tag.get_attribute_list("class"))
    # Generators of documentation make the id of a section from its heading, such as "Cookies".
    if not re.fullmatch(r"h\d|section|d[td]", tag.name) and "section" not in names:
        names.append(str(tag.get("id", "")))
    return any(_NAMES.fullmatch(name) for name in names if name)


def _is_content(tag: Tag, whole: int) -> bool:
    """Whether what is marked as clutter holds the text after all."""
    if tag.name == "header" and tag.find_parent(("article", "main", "section")):
        return True
    if tag.name == "button":  # The question of an accordion.
        return tag.has_attr("aria-expanded") and _length(tag) > 15
    if tag.name == "footer" and tag.find_parent(("blockquote", "figure")):
        return True
    if "footnote" in str(tag.get("class", "")) or tag.select_one(_MAIN):
        return True
    unlinked = _length(tag) - sum(map(_length, tag("a")))
    return unlinked > 0.6 * whole and bool(tag.find(("h1", "article")) or unlinked == whole)


def _is_contents_list(tag: Tag) -> bool:
    """A list of nothing but links to places on the same page."""
    if tag.name not in ("ul", "ol"):
        return False
    links = [link for link in tag("a") if str(link.get("href", "")).startswith("#")]
    return len(links) > 1 and sum(map(_length, links)) >= 0.9 * _length(tag)


def _length(tag: Tag) -> int:
    return len(tag.get_text(strip=True))
