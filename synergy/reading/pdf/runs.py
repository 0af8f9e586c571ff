"""What is printed on each page of a PDF, as runs of words with their place and type."""

import io
import logging
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTFigure, LTImage, LTItem, LTPage
from pdfminer.pdffont import PDFFont
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import stream_value

from synergy.reading.outline import is_figure, raised

# pdfminer logs every oddity that it gets past, and Python would print that.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())
logging.getLogger("pdfminer").propagate = False

UNKNOWN = "\ufffd"
MARKER = re.compile(r"[•◦▪■●○‣∙·*–\ufffd\uf000-\uf0ff-]|\(?(\d{1,2}|[a-z])[.)]")
_SECTION_NUMBER = re.compile(r"\d{1,2}(\.\d+)*\.?")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi$|(cm|sf)(ss)?bx|cmb\d", re.IGNORECASE)
# TeX prints an accent as a glyph of its own, and then the letter beneath it.
_ACCENTS = dict(zip("`´ˆ˜¨˚ˇ¸", "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", strict=True))


@dataclass
class Run:
    """Words on one baseline with no wide gap: a line of one column, or of one cell."""

    text: str
    left: float
    right: float
    y: float
    """The baseline, from the top of the page."""
    size: float
    bold: bool
    order: int
    """Its place in the order of drawing."""


Row = list[Run]


@dataclass
class Page:
    runs: list[Run]
    height: float
    pictured: float
    """The share of the page that images cover."""
    damaged: bool


class _Device(PDFPageAggregator):
    def handle_undefined_char(self, font: PDFFont, cid: int) -> str:
        return UNKNOWN


def pages(data: bytes) -> Iterator[Page]:
    resources = PDFResourceManager()
    device = _Device(resources)
    interpreter = PDFPageInterpreter(resources, device)
    for source in PDFPage.get_pages(io.BytesIO(data)):
        interpreter.process_page(source)
        items = list(_flatten(device.get_result()))
        turns = Counter(_angle(item) for item in items if isinstance(item, LTChar))
        if turns and (angle := turns.most_common(1)[0][0]) in (90, 180, 270):
            source.rotate = (source.rotate + angle) % 360
            interpreter.process_page(source)
            items = list(_flatten(device.get_result()))
        page = device.get_result()
        # Text at another angle than the rest is a watermark, a stamp or the label of an axis.
        upright = (item for item in items if isinstance(item, LTChar) and _angle(item) == 0)
        images = sum(item.width * item.height for item in items if isinstance(item, LTImage))
        yield Page(
            _runs(_words(upright, page)),
            page.height,
            images / max(page.width * page.height, 1),
            damaged=not items and _lost_content(source),
        )


def rows(runs: Iterable[Run]) -> list[Row]:
    """The runs that share a baseline, from top to bottom and left to right."""
    found: list[Row] = []
    for run in sorted(runs, key=lambda run: run.y):
        if found and run.y - found[-1][0].y < 0.45 * min(run.size, found[-1][0].size):
            found[-1].append(run)
        else:
            found.append([run])
    return [sorted(row, key=lambda run: run.left) for row in found]


def _lost_content(page: PDFPage) -> bool:
    """pdfminer gives no bytes, and no error, for a stream that is missing or will not unpack."""
    streams = map(stream_value, page.contents)
    return any(
        not s.get_data() and (not s.attrs or s.get("Length") not in range(20)) for s in streams
    )


def _flatten(items: Iterable[LTItem]) -> Iterator[LTItem]:
    for item in items:
        if isinstance(item, LTFigure):
            yield from _flatten(item)
        else:
            yield item


def _angle(char: LTChar) -> int:
    return round(math.degrees(math.atan2(char.matrix[1], char.matrix[0])) / 10) * 10 % 360


def _words(chars: Iterable[LTChar], page: LTPage) -> list[Run]:
    words: list[Run] = []
    seen = set()
    spaced = True
    for char in chars:
        text, size, y = char.get_text(), char.size, page.height - char.matrix[5]
        if not text.strip():
            spaced = spaced or bool(text)
            continue
        # Some programs make bold type by printing it twice.
        place = (text, round(char.x0, 1), round(y, 1))
        if size <= 0 or (place in seen and char.width):
            continue
        seen.add(place)
        bold = bool(_BOLD.search(str(char.fontname)))
        word = None if spaced else words[-1]
        spaced = False
        if (
            not word
            or abs(y - word.y) > 0.6 * word.size
            or not (-word.size < char.x0 - word.right < 0.14 * max(size, word.size))
        ):
            words.append(Run(text, char.x0, char.x1, y, size, bold, len(words)))
            continue
        if word.text[-1] in _ACCENTS and char.x0 < word.right - 0.2 * size:
            word.text = word.text[:-1] + text.replace("ı", "i") + _ACCENTS[word.text[-1]]
        elif size < 0.85 * word.size and page.height - char.y0 < word.y:
            word.text += raised(text)
        elif word.size < 0.85 * size and word.y < y - 0.2 * size:
            word.text, word.y, word.size = raised(word.text) + text, y, size
        else:
            word.text += text
        word.right = max(word.right, char.x1)
        word.bold &= bold or not text.isalnum()
    return words


def _runs(words: list[Run]) -> list[Run]:
    runs: list[Run] = []
    for index, word in enumerate(words):
        if not runs or not _follows(runs[-1], word, words[max(index - 2, 0) : index + 2]):
            runs.append(replace(word))
            continue
        run = runs[-1]
        if len(run.text) <= 2 and word.text[0].isalnum():  # A bullet does not set the type.
            run.y, run.size, run.bold = word.y, word.size, word.bold
        elif run.size < word.size < 1.3 * run.size:  # Nor does a first word in smaller type.
            run.size = word.size
        run.text += f" {word.text}"
        run.right = word.right
        run.bold &= word.bold
    return runs


def _follows(run: Run, word: Run, around: list[Run]) -> bool:
    gap = (word.left - run.right) / max(run.size, word.size)
    if abs(word.y - run.y) > 0.5 * max(run.size, word.size) or gap < -0.5:
        return False
    if MARKER.fullmatch(run.text) or (run.bold and _SECTION_NUMBER.fullmatch(run.text)):
        return gap < (0.75 if is_figure(word.text) else 2.2)
    # Justification stretches the spaces of a line alike, which the gaps of a table seldom are.
    spaces = [after.left - before.right for before, after in pairwise(around)]
    alike = sum(abs(space - (word.left - run.right)) < 0.05 for space in spaces)
    return gap < 0.75 or (gap < 4 and alike > 1 and any(w.text.islower() for w in around))
