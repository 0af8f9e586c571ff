"""The files that people have, read as sections of text and typed sheets."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from synergy.errors import InputError
from synergy.reading.content import Document

# Each module has `read(path)`, and is imported when its first file comes.
_READERS = {
    ".md": "text",
    ".markdown": "text",
    ".txt": "text",
    ".log": "text",
    ".pdf": "pdf",
    ".docx": "word",
    ".pptx": "slides",
    ".html": "html",
    ".htm": "html",
    ".vtt": "transcript",
    ".srt": "transcript",
    ".eml": "mail",
    ".csv": "sheets.delimited",
    ".tsv": "sheets.delimited",
    ".xlsx": "sheets.workbook",
    ".xls": "sheets.xls",
    ".ods": "sheets.ods",
    ".json": "sheets.json_data",
    ".jsonl": "sheets.json_data",
}
SUFFIXES = tuple(_READERS)
TABLE_SUFFIXES = tuple(suffix for suffix in SUFFIXES if _READERS[suffix].startswith("sheets."))
VERSION = 3
"""Raise it when a file gives other passages or rows than before. An index then reads it again."""


def read(path: Path) -> Document:
    """Raises InputError, naming the file and the cause, for whatever cannot be read."""
    reader: Callable[[Path], Document] = import_module(
        f"{__name__}.{_READERS[path.suffix.lower()]}"
    ).read
    try:
        return reader(path)
    except InputError:
        raise
    except Exception as error:  # A parser can fail in any way on a damaged file.
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:120]
        raise InputError(f"Cannot read {path}: it is damaged ({cause}).") from error
