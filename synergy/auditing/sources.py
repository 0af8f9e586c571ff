"""What a document is checked against. Nothing is embedded, indexed or stored."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

from synergy import reading
from synergy.auditing.document import as_json, not_english
from synergy.auditing.page import is_page
from synergy.citations.cells import Cells
from synergy.citations.checker import Checker
from synergy.citations.table_cells import TableCells
from synergy.errors import InputError
from synergy.files import as_typed
from synergy.models.embedder import chosen_embedder
from synergy.reading.content import Document, Sheet
from synergy.reading.text import document_of
from synergy.records import Source
from synergy.retrieval.library import read_library
from synergy.retrieval.passages import cut
from synergy.retrieval.private import guarded
from synergy.retrieval.shelves import check_paths
from synergy.settings import Settings
from synergy.tables.database import SUFFIXES, Database, File
from synergy.text.language import foreign_language
from synergy.tools.results import as_text

MOST_WORDS = 1_000_000
_WORDS_OF_PROSE = 4
_LARGE_TABLE = 2_000_000
"""The bytes beyond which a table is only computed on."""


@dataclass
class Sources:
    passages: list[Source] = field(default_factory=list)
    rows: list[Source] = field(default_factory=list)
    """Of tables, for code alone. Read as prose, one row would pass for the whole table."""
    db: Database | None = None
    names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _words: int = 0

    def close(self) -> None:
        if self.db:
            self.db.close()

    def checker(self) -> Checker:
        figures = [*self.rows, *self.passages]
        return Checker(self.passages, TableCells(self.db, figures) if self.db else Cells(figures))

    def add_text(self, text: str, name: str) -> None:
        self._count([text])
        if value := as_json(text):
            self.passages.append(Source.of("tool", name, as_text(value)))
            self.names.append(name)
        else:
            self._add(document_of(textwrap.dedent(as_typed(text))), name)

    def add_files(self, files: Sequence[File]) -> None:
        if tables := [file for file in files if file.path.suffix.lower() in SUFFIXES]:
            self.db = Database(tables)
            self.names += (table.locator for table in self.db.whole)
            self.notes += self.db.skipped + self.db.notes
        for file in files:
            is_table = file.path.suffix.lower() in SUFFIXES
            if is_table and file.path.stat().st_size > _LARGE_TABLE:
                continue
            try:
                document = reading.read(file.path)
            except InputError as error:
                self.notes.append(str(error))
                continue
            self.notes += document.notes
            self._count(text for section in document.sections for text in section.paragraphs)
            self._add(document, file.name)

    def _add(self, document: Document, name: str) -> None:
        prose = " ".join(text for section in document.sections for text in section.paragraphs)
        if not (prose or document.sheets):
            self.notes.append(f"{name} is empty: it has no text.")
        elif not document.sheets and (language := foreign_language(prose)):
            self.notes.append(not_english(name, language))
        else:
            sheets = tuple(map(_without_doubt, document.sheets))
            self.rows += _cut(Document(sheets=sheets), name)
            worded = tuple(_words_of(sheet) for sheet in sheets if _has_prose(sheet))
            self.passages += _cut(replace(document, sheets=worded), name)
            self.names.append(name)

    def _count(self, texts: Iterable[str]) -> None:
        self._words += sum(len(text.split()) for text in texts)
        if self._words > MOST_WORDS:
            raise InputError(f"The sources are longer than {MOST_WORDS:,} words. Give fewer.")


def read_sources(
    texts: Sequence[str], docs: Sequence[str | Path], own: Sequence[Path], settings: Settings
) -> Sources:
    """`own` has the audited file, which proves nothing. Raises InputError if nothing is left."""
    if not (texts or docs):
        raise InputError("There are no sources to check against. Give them with --docs.")
    files, notes = _files(docs, settings)
    others = [f for f in files if not any(map(f.path.samefile, own)) and not is_page(f.path)]
    found = Sources(notes=notes)
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError("Each of `sources` is a text. Give files as `docs`.")
        found.add_text(text, f"source {number}")
    found.add_files(others)
    if not (found.passages or found.rows or (found.db and found.db.tables)):
        found.close()
        alone = ["A document cannot be its own source."] * (files != others)
        why = dict.fromkeys([*found.notes[:5], *alone])
        raise InputError(" ".join(["There are no sources to check against.", *why]))
    return found


def _cut(document: Document, name: str) -> list[Source]:
    passages = cut(document, name, chosen_embedder(Settings()))
    return [Source.of("document", passage.locator, passage.text) for passage in passages]


def _has_prose(sheet: Sheet) -> bool:
    columns = zip(*sheet.rows, strict=True)
    lengths = ([len(c.split()) for c in cells if isinstance(c, str)] for cells in columns)
    return any(some and sum(some) >= _WORDS_OF_PROSE * len(some) for some in lengths)


def _words_of(sheet: Sheet) -> Sheet:
    return _only(sheet, [column.kind != "number" for column in sheet.columns])


def _without_doubt(sheet: Sheet) -> Sheet:
    """A cell such as 1.200, which can be read in two ways, must settle no claim."""
    return _only(sheet, [not column.doubt for column in sheet.columns])


def _only(sheet: Sheet, kept: list[bool]) -> Sheet:
    rows = tuple(tuple(compress(row, kept)) for row in sheet.rows)
    return replace(sheet, columns=tuple(compress(sheet.columns, kept)), rows=rows)


def _files(docs: Sequence[str | Path], settings: Settings) -> tuple[list[File], list[str]]:
    roots, library = check_paths(docs), read_library(settings._library or settings.home)
    files: dict[Path, File] = {}
    notes = []
    for shelf in (library.shelf_for_docs(root).apart_from(roots) for root in roots):
        found, skipped = guarded(shelf, settings).listing(settings)
        files |= {path: File(path, shelf.name_of(path)) for path in found}
        notes += skipped
        if shelf.without:
            notes.append("Files that were forgotten or ingested for one role are left out.")
    return list(files.values()), notes
