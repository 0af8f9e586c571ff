"""The document under audit: its paragraphs in order, and the sentences that are checked."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from synergy import reading
from synergy.errors import InputError
from synergy.files import as_typed, read_verbatim
from synergy.reading.content import Document
from synergy.reading.limits import MOST_BYTES
from synergy.reading.outline import clean
from synergy.reading.text import blocks_of
from synergy.retrieval.passages import row_text
from synergy.retrieval.shelves import check_paths, printable
from synergy.text.figures import is_bare_label, stated_figures
from synergy.text.language import foreign_language
from synergy.text.markdown import Block, Form, unwrap
from synergy.text.sentences import sentence_spans

MOST_WORDS = 30_000
_MOST_CHARACTERS = 20 * MOST_WORDS
_LONGEST_SENTENCE = 2000
_TEXT = (".md", ".markdown", ".txt")


@dataclass(frozen=True)
class Paragraph:
    text: str
    form: Form = "prose"
    headings: tuple[str, ...] = ()
    """Those above it."""
    page: str = ""
    listed: bool = False


@dataclass(frozen=True)
class Sentence:
    text: str
    paragraph: int
    start: int
    context: str
    """Its headings, and the sentence before it."""
    is_label: bool
    """It need not be a statement, so it counts only if a source settles it."""


@dataclass(frozen=True)
class Audited:
    name: str
    paragraphs: tuple[Paragraph, ...]
    sentences: tuple[Sentence, ...]
    notes: tuple[str, ...]


def read_audited(text: str | Path) -> Audited:
    """Raises InputError for a document that is empty, too long or not in English."""
    if not isinstance(text, str | Path):
        raise InputError("Give the document as its words, or as the Path of a file.")
    if isinstance(text, Path):
        name, (found, notes) = printable(text.name), _read(text)
    else:
        name, found, notes = "The text", _parsed(textwrap.dedent(as_typed(text)), "The text"), ()
    paragraphs = tuple(_with_headings(found))
    _check_length("\n".join(paragraph.text for paragraph in paragraphs), name)
    if not paragraphs:
        raise InputError(f"{name} is empty: it has no text to check. If it is a scan, run OCR.")
    prose = " ".join(p.text for p in paragraphs if p.form in ("prose", "heading"))
    if language := foreign_language(prose):
        raise InputError(not_english(name, language))
    return Audited(name, paragraphs, tuple(_sentences(paragraphs)), notes)


def not_english(name: str, language: str) -> str:
    return f"{name} is not in English (it reads as “{language}”), and the check knows no other."


def as_json(text: str) -> object:
    """The object or list that the text spells, or None."""
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _read(path: Path) -> tuple[list[Paragraph], tuple[str, ...]]:
    (found,) = check_paths([path])
    if (file := Path(found)).is_dir():
        raise InputError(f"{path} is a folder. Give one file to audit, and its sources as --docs.")
    if (suffix := file.suffix.lower()) in _TEXT:
        return _parsed(read_verbatim(file, MOST_BYTES), printable(file.name), suffix == ".txt"), ()
    document = reading.read(file)
    return list(_of_document(document)), document.notes


def _check_length(text: str, name: str) -> None:
    if len(text) > _MOST_CHARACTERS or len(text.split()) > MOST_WORDS:
        raise InputError(f"{name} is longer than {MOST_WORDS:,} words. Audit it in parts.")


def _parsed(text: str, name: str, plain: bool = False) -> list[Paragraph]:
    if len(text.split()) > 3 * MOST_WORDS:  # Markup counts here, so this only spares the parser.
        _check_length(text, name)
    if as_json(text):
        return [Paragraph(text.strip(), "code")]
    return [paragraph for block in blocks_of(text, plain=plain) for paragraph in _of_block(block)]


def _of_block(block: Block) -> list[Paragraph]:
    headings = tuple(filter(None, map(clean, block.headings)))
    if block.form == "code" or as_json(block.text):
        return [Paragraph(block.text, "code", headings)]
    # A table's first column often has no header.
    lines = (clean(line).removeprefix(": ") for line in unwrap(block.text).splitlines())
    return [Paragraph(line, block.form, headings, "", block.listed) for line in lines if line]


def _of_document(document: Document) -> Iterator[Paragraph]:
    for section in document.sections:
        for text in section.paragraphs:
            if (text,) == section.headings:  # A slide that has only its title.
                yield Paragraph(text, "heading", (), section.page)
            else:
                form: Form = "code" if as_json(text) else "prose"
                yield Paragraph(text, form, section.headings, section.page)
    for sheet in document.sheets:
        headings = tuple(filter(None, [sheet.name, sheet.title]))
        for row in sheet.rows[: MOST_WORDS + 1]:
            yield Paragraph(row_text(sheet, row), "row", headings)


def _with_headings(paragraphs: Iterable[Paragraph]) -> Iterator[Paragraph]:
    """Each heading becomes a paragraph, before the first that stands under it."""
    above: tuple[str, ...] = ()
    for paragraph in paragraphs:
        headings = paragraph.headings
        for depth, heading in enumerate(headings):
            if headings[: depth + 1] != above[: depth + 1]:
                yield Paragraph(heading, "heading", headings[:depth], paragraph.page)
        above = headings
        yield paragraph


def _sentences(paragraphs: Iterable[Paragraph]) -> Iterator[Sentence]:
    before = ""
    for place, paragraph in enumerate(paragraphs):
        is_heading = paragraph.form == "heading"
        for start, end in _spans(paragraph):
            text = paragraph.text[start:end]
            has_figure, is_label = bool(stated_figures(text)), is_heading or text.endswith(":")
            is_label |= is_bare_label(text)
            context = "\n".join(filter(None, [*paragraph.headings, "" if is_heading else before]))
            if not text.rstrip('"”’)').endswith("?") and (has_figure or not is_label):
                yield Sentence(text, place, start, context, is_label)
            # A row stands under its table's introduction, and owes nothing to the row above.
            before = "" if is_heading else before if paragraph.form == "row" else text


def _spans(paragraph: Paragraph) -> Iterator[tuple[int, int]]:
    """A sentence with no end in sight is taken in stretches that the encoder can read."""
    for start, end in sentence_spans(paragraph.text) if paragraph.form != "code" else ():
        while end - start > _LONGEST_SENTENCE:
            most = start + _LONGEST_SENTENCE
            space = paragraph.text.rfind(" ", start + 1, most)
            yield start, space if space > 0 else most
            start = space + 1 if space > 0 else most
        yield start, end
