"""PDF: lines gathered into paragraphs, and headings told from their type.

pdfplumber is not used: a table with no ruled lines becomes one line of figures with no column
names. Used for the words alone, it is slower and loses a turned page.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

from pdfminer.pdfdocument import PDFEncryptionError

from synergy.errors import InputError
from synergy.reading.content import Document
from synergy.reading.limits import read_bytes
from synergy.reading.outline import Outline
from synergy.reading.pdf import runs, tables
from synergy.reading.pdf.hyphens import Joiner
from synergy.reading.pdf.layout import regions, strip_margins
from synergy.reading.pdf.runs import MARKER, UNKNOWN, Page, Row, Run

_STOP = r"[.!?:。][\"”’)]?[⁰¹²³⁴-⁹]*"
_FINISHED = re.compile(f"{_STOP}$")
_BULLET = re.compile(r"^[•◦▪■●○‣∙·\ufffd\uf000-\uf0ff] ?")
_LEADER = re.compile(r"(?: ?\.){5,}")
_FAULTS = {
    "scanned": ("scanned, with no text to read", "Run OCR on it first"),
    "damaged": ("damaged", "Save or download it again"),
    "unmapped": ("set in fonts that do not say which letters they draw", "Run OCR on it first"),
}


@dataclass
class _Paragraph:
    lines: list[Run]
    page: int
    right: float = 0
    """Where the column of its last line ends."""
    tabular: bool = False

    @property
    def style(self) -> tuple[float, bool]:
        return _size(self.lines[0]), all(line.bold for line in self.lines)


def read(path: Path) -> Document:
    pages = _pages(path)
    sizes: Counter[tuple[float, bool]] = Counter()
    for page in pages:
        for run in page.runs:
            sizes[_size(run), run.bold] += len(run.text)
    body = max(sizes, key=sizes.__getitem__, default=(10.0, False))
    strip_margins(pages, body[0])
    notes = _notes(path, pages)
    joiner = Joiner(run.text for page in pages for run in page.runs)
    paragraphs = _paragraphs(pages, joiner)
    styles = sorted({p.style for p in paragraphs if _is_heading(p, body)}, reverse=True)
    outline = Outline()
    for paragraph in paragraphs:
        outline.page = f"page {paragraph.page}"
        text = _BULLET.sub("", joiner.join(line.text for line in paragraph.lines))
        if _is_heading(paragraph, body):
            outline.heading(styles.index(paragraph.style), text)
        else:
            outline.add(_LEADER.sub(" … ", text))
    return Document(outline.sections(), notes=notes)


def _pages(path: Path) -> list[Page]:
    data = read_bytes(path)
    # pdfminer would read what is left of a file that was cut short, and not say so.
    if b"%PDF-" not in data[:1024] or b"%%EOF" not in data[-4096 - len(data) // 20 :]:
        raise InputError(
            f"Cannot read {path}: it is damaged, or not a PDF. Save or download it again."
        )
    try:
        pages = list(runs.pages(data))
    except PDFEncryptionError as error:
        raise InputError(
            f"Cannot read {path}: it is encrypted. Save a copy without the password."
        ) from error
    if not pages:
        raise InputError(f"Cannot read {path}: it is damaged. Save or download it again.")
    return pages


def _notes(path: Path, pages: list[Page]) -> tuple[str, ...]:
    """Names the pages that cannot be read. Raises InputError if that is all of them."""
    faults: dict[str, list[int]] = {}
    readable = False
    for number, page in enumerate(pages, 1):
        text = "".join(run.text for run in page.runs)
        if text.count(UNKNOWN) > len(text) / 2:
            faults.setdefault("unmapped", []).append(number)
            page.runs = []
        # A scanner may stamp a few words on the picture.
        elif page.pictured > (0.5 if text else 0) and len(text) < 30:
            faults.setdefault("scanned", []).append(number)
        elif page.damaged:
            faults.setdefault("damaged", []).append(number)
        elif text:
            readable = True
    if not readable:
        cause, fix = _FAULTS[next(iter(faults), "scanned")]
        raise InputError(
            f"Cannot read {path}: it is {'' if faults else 'blank or '}{cause}. {fix}."
        )
    return tuple(
        f"In {path}, {_naming(numbers)} {_FAULTS[fault][0]}. {_FAULTS[fault][1]}."
        for fault, numbers in faults.items()
    )


def _naming(numbers: list[int]) -> str:
    spans = [[n for _, n in span] for _, span in groupby(enumerate(numbers), lambda x: x[1] - x[0])]
    named = ", ".join(f"{s[0]}–{s[-1]}" if len(s) > 2 else ", ".join(map(str, s)) for s in spans)
    return f"pages {named} are" if len(numbers) > 1 else f"page {named} is"


def _paragraphs(pages: list[Page], joiner: Joiner) -> list[_Paragraph]:
    found: list[_Paragraph] = []
    spacing = _spacing(pages)
    for number, page in enumerate(pages, 1):
        for region in regions(page.runs):
            column = _column(region, number, spacing, joiner)
            if not column:
                continue
            first = column[0]
            # Footnotes, in smaller type, may stand between the two halves of a sentence.
            earlier = (p for p in reversed(found[-8:]) if p.style[0] >= first.style[0])
            if (before := next(earlier, None)) and _runs_on(before, first):
                _carry_back(before, first)
            found += (paragraph for paragraph in column if paragraph.lines)
    return found


def _column(region: list[Row], page: int, spacing: float, joiner: Joiner) -> list[_Paragraph]:
    right = max(row[-1].right for row in region)
    found: list[_Paragraph] = []
    for part in tables.parts(region):
        if not isinstance(part, Run):
            found += (_Paragraph([r], page, tabular=True) for r in tables.lines(part, joiner))
        elif found and not found[-1].tabular and _wraps(found[-1], part, spacing):
            found[-1].lines.append(part)
        else:
            found.append(_Paragraph([part], page, right))
    return found


def _spacing(pages: list[Page]) -> float:
    """The usual distance between the lines of a paragraph, in units of their size."""
    steps = Counter(
        round((line.y - above.y) / line.size, 1)
        for page in pages
        for above, line in pairwise(page.runs)
        if line.text[0].islower() and 0.9 < (line.y - above.y) / line.size < 2.6
    )
    return max(steps, key=steps.__getitem__, default=1.2)


def _wraps(paragraph: _Paragraph, line: Run, spacing: float) -> bool:
    last = paragraph.lines[-1]
    if abs(line.size - last.size) > 0.06 * line.size or _starts_item(line):
        return False
    if line.y - last.y > (max(spacing, 1.2) + 0.25) * line.size:
        return False
    if _LEADER.search(last.text):
        return False
    finished = _FINISHED.search(last.text)
    if not finished and (line.text[0].islower() or last.text[-1] in "-,\xad"):
        return True
    indented = line.left - last.left > 0.5 * line.size and not _starts_item(last)
    if paragraph.style[1] != line.bold or (finished and indented):
        return False
    return _is_full(paragraph, line)


def _runs_on(before: _Paragraph, after: _Paragraph) -> bool:
    """Whether a sentence continues at the top of the next column or page."""
    last, line = before.lines[-1], after.lines[0]
    if before.tabular or after.tabular or before.style != after.style or _starts_item(line):
        return False
    wrapped = line.text[0].islower() or (len(before.lines) > 1 and _is_full(before, line))
    return wrapped and not _FINISHED.search(last.text)


def _carry_back(before: _Paragraph, after: _Paragraph) -> None:
    """Only the broken sentence moves to an earlier page, so that the rest is cited by its own."""
    before.right = after.right
    while after.lines:
        line = after.lines.pop(0)
        end = re.search(f"{_STOP}( (?=[^a-z])|$)", line.text) if before.page < after.page else None
        before.lines.append(replace(line, text=line.text[: end.end()].strip()) if end else line)
        if end:
            if rest := line.text[end.end() :]:
                after.lines.insert(0, replace(line, text=rest))
            return


def _is_full(paragraph: _Paragraph, following: Run) -> bool:
    """Whether the next word would not have fitted on the last line, give or take."""
    last = paragraph.lines[-1]
    word = (len(following.text.split()[0]) + 3) * 0.6 * following.size
    return len(last.text) > 20 and last.right + word > paragraph.right


def _starts_item(line: Run) -> bool:
    return bool(_BULLET.match(line.text) or MARKER.fullmatch(line.text.split()[0]))


def _is_heading(paragraph: _Paragraph, body: tuple[float, bool]) -> bool:
    text = " ".join(line.text for line in paragraph.lines)
    if paragraph.tabular or len(text) > 150 or _BULLET.match(text) or _LEADER.search(text):
        return False
    if sum(map(str.isalpha, text)) < 2 or text.endswith((".", ",", ";")):
        return False
    size, bold = paragraph.style
    return size >= 1.15 * body[0] or (bold and paragraph.style > body and len(text) <= 90)


def _size(run: Run) -> float:
    return round(run.size * 2) / 2
