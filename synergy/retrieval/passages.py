"""A document cut into passages that follow its headings and fit the embedder's window."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from synergy.models.embedder import Embeddings
from synergy.reading.content import Cell, Document, Section, Sheet
from synergy.records import content_id
from synergy.tables.results import figure
from synergy.text.sentences import sentences

_MOST_TOKENS = 200
_SMALL_SHEET = 200
_WORDS_OF_PROSE = 5


@dataclass(frozen=True)
class Passage:
    locator: str
    heading: str
    """What it is about: its headings, or else its file's name."""
    text: str

    @property
    def headed(self) -> str:
        """What is embedded and ranked."""
        return ". ".join(filter(None, [self.heading.replace("\n", ". "), self.text]))

    @property
    def key(self) -> str:
        return content_id(self.headed)


def cut(document: Document, name: str, embeddings: Embeddings) -> Iterator[Passage]:
    most = min(_MOST_TOKENS, embeddings.window - 8)
    title = " ".join(re.findall(r"[^\W\d_]+", PurePath(name).stem))
    for section in [*document.sections, *(s for t in document.sheets for s in _rows(t))]:
        headings = list(section.headings)
        locator = " › ".join(filter(None, [name, section.page, *(h[:200] for h in headings)]))
        while headings[1:] and embeddings.tokens("\n".join(headings)) > most // 3:
            del headings[0]
        heading = "\n".join(headings) or title
        heading = next(_pieces(heading, most // 3, embeddings), ("", 0))[0]
        for text in _packed(section, most - embeddings.tokens(heading), embeddings):
            yield Passage(locator, heading, text)


def is_row(locator: str) -> bool:
    return bool(re.search(r"[›,] record \d+( ›|$)", locator))


def row_text(sheet: Sheet, row: tuple[Cell, ...]) -> str:
    named = zip(sheet.columns, row, strict=True)
    return "; ".join(f"{c.name}: {figure(cell, c.unit)}" for c, cell in named if cell is not None)


def _packed(section: Section, room: int, embeddings: Embeddings) -> Iterator[str]:
    text, used = "", 0
    for paragraph in section.paragraphs:
        gap = "\n"
        for sentence in sentences(paragraph):
            for piece, tokens in _pieces(sentence, room, embeddings):
                if text and used + tokens > room:
                    yield text
                    text, used = "", 0
                text, used, gap = f"{text}{gap}{piece}".strip(), used + tokens, " "
    if text:
        yield text


def _pieces(text: str, room: int, embeddings: Embeddings) -> Iterator[tuple[str, int]]:
    """The text, halved at a space until each part fits, with each part's tokens."""
    if len(text) < 12 * room and (tokens := embeddings.tokens(text)) <= room:
        yield text, tokens
        return
    half = len(text) // 2
    middle = space if (space := text.rfind(" ", half // 2, half)) > 0 else half
    for part in (text[:middle], text[middle:]):
        yield from _pieces(part.strip(), room, embeddings)


def _rows(sheet: Sheet) -> Iterator[Section]:
    """Rows are searched if they are few or hold prose. Otherwise they are only computed on."""
    words = [
        sum(len(cell.split()) for cell in cells) / len(cells)
        for column in zip(*sheet.rows, strict=True)
        if (cells := [cell for cell in set(column) if isinstance(cell, str)])
    ]
    if len(sheet.rows) > _SMALL_SHEET and max(words, default=0) < _WORDS_OF_PROSE:
        return
    for number, row in enumerate(sheet.rows, 1):
        place = f"sheet {sheet.name}, " * bool(sheet.name) + f"record {number}"
        yield Section((row_text(sheet, row),), (sheet.title,) if sheet.title else (), place)
