"""Files and folders cut into passages that follow their headings."""

import os
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from synergy.errors import InputError
from synergy.files import read_text
from synergy.language.markdown import blocks, unwrap
from synergy.language.words import sentences
from synergy.records import Source, SourceKind

SUFFIXES = (".md", ".markdown", ".txt")
_PASSAGE_CHARACTERS = 480


def check_paths(paths: Iterable[str | Path]) -> tuple[str, ...]:
    """The absolute paths, once each is known to hold something that can be read."""
    checked = []
    for given in paths:
        if not str(given).strip():
            raise InputError("A path to documents is empty.")
        path = Path(given).expanduser()
        if not os.path.exists(path):
            raise InputError(f"There is no file or folder {path}.")
        readable = [file for file in _files(path) if file.suffix.lower() in SUFFIXES]
        if not readable:
            raise InputError(f"{path} holds no Markdown or text file ({', '.join(SUFFIXES)}).")
        if path.is_file():
            read_text(path)
        checked.append(str(path.resolve()))
    return tuple(dict.fromkeys(checked))


def read_passages(paths: Sequence[str], kind: SourceKind) -> tuple[list[Source], list[str]]:
    """The passages, and a note on whatever was skipped."""
    passages: dict[str, Source] = {}
    notes = []
    for root in map(Path, paths):
        if not root.exists():
            notes.append(f"{root} is gone, so its documents were not searched.")
        unread = []
        for file in _files(root):
            name = os.fsencode(file.relative_to(root.parent).as_posix()).decode(errors="replace")
            if file.suffix.lower() not in SUFFIXES:
                unread += [name] if file.suffix else []
                continue
            try:
                passages |= {p.id: p for p in _passages(read_text(file), name, kind)}
            except InputError as error:
                notes.append(f"{error} It was skipped.")
        if unread:
            more = f" and {len(unread) - 10} more" if len(unread) > 10 else ""
            notes.append(
                f"Skipped, as only Markdown and text are read: {', '.join(unread[:10])}{more}."
            )
    return list(passages.values()), notes


def _files(root: Path) -> list[Path]:
    if root.is_file():
        return [root]
    return sorted(
        file
        for file in root.rglob("*")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(root).parts)
    )


def _passages(text: str, name: str, kind: SourceKind) -> Iterator[Source]:
    for headings, section in groupby(blocks(text), key=lambda block: block.headings):
        locator = " › ".join([name, *headings[:1], *headings[1:][-2:]])
        passage = ""
        for block in section:
            gap = "\n"
            for line in unwrap(block.text).splitlines():
                for sentence in sentences(line):
                    for piece in textwrap.wrap(sentence, _PASSAGE_CHARACTERS):
                        if passage and len(passage) + len(piece) > _PASSAGE_CHARACTERS:
                            yield Source.of(kind, locator, passage)
                            passage = ""
                        passage, gap = f"{passage}{gap}{piece}".strip(), " "
                gap = "\n"
        if passage:
            yield Source.of(kind, locator, passage)
