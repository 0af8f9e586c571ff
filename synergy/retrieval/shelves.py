"""The files under a path that the user gave."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from synergy import reading
from synergy.errors import InputError
from synergy.files import bundled
from synergy.records import content_id
from synergy.settings import Settings

_FORMATS = ", ".join(reading.SUFFIXES)
_NAMED = 10
_LEGAL = ("LICENSE", "COPYING", "NOTICE")


@dataclass(frozen=True)
class Shelf:
    """A file or folder, less the parts of it that were forgotten or given to someone else."""

    root: str
    without: tuple[str, ...] = ()
    ingested: bool = False
    parents: int = 0
    """How many folders above the root its citations name."""
    screen: Callable[[list[Path]], tuple[list[Path], list[str]]] = field(
        default=lambda files: (files, []), compare=False
    )
    """Gives the files that its readers may see, and notes on the others."""

    @property
    def id(self) -> str:
        return content_id(self.root, self.ingested or self.parents)

    @property
    def is_shipped(self) -> bool:
        return is_within(self.root, absolute(bundled("rag_corpora")))

    def name_of(self, file: Path) -> str:
        """As a citation shows it: from the folder that was given."""
        start = max(len(Path(self.root).parts) - 1 - self.parents, 1)
        return printable("/".join(file.parts[start:]))

    def apart_from(self, roots: Iterable[str]) -> "Shelf":
        """Cited so that it differs from others of the same name."""
        mine = Path(self.root).parts[::-1]
        others = (Path(root).parts[::-1] for root in roots if root != self.root)
        alike = (sum(takewhile(bool, map(str.__eq__, mine, other))) for other in others)
        return replace(self, parents=max(alike, default=0))

    def listing(self, settings: Settings) -> tuple[list[Path], list[str]]:
        """The files in a format that is read, and notes on the rest."""
        closed: list[OSError] = []
        found = sorted(_walk(self.root, {*self.without, str(settings.home.resolve())}, closed))
        notes = [
            f"Cannot open {printable(e.filename)}: {e.strerror}. It was skipped." for e in closed
        ]
        if settings._may_read and (barred := {f for f in found if not settings._may_read(f)}):
            notes.append(f"Files skipped, as private or as links that lead outside: {len(barred)}.")
            found = [file for file in found if file not in barred]
        if other := [self.name_of(f) for f in found if not _is_read(f) and f.name not in _LEGAL]:
            more = f" and {len(other) - _NAMED} more" if other[_NAMED:] else ""
            notes.append(
                f"Skipped, as only {_FORMATS} are read: {', '.join(other[:_NAMED])}{more}."
            )
        found, held = self.screen(list(filter(_is_read, found)))
        return found, notes + held


def check_paths(paths: Iterable[str | Path]) -> tuple[str, ...]:
    """The absolute paths, once all exist and one holds a file in a format that is read."""
    checked = {absolute(given): given for given in paths}
    for path, given in checked.items():
        if not os.path.exists(path):
            raise InputError(f"There is no file or folder {given}.")
    if checked and not any(_is_read(file) for path in checked for file in _walk(path, set(), [])):
        listed = ", ".join(map(str, checked.values()))
        raise InputError(f"Nothing in {listed} can be read. The formats are {_FORMATS}.")
    return tuple(checked)


def files_in(path: str) -> list[Path]:
    return [file for file in _walk(path, set(), []) if _is_read(file)]


def absolute(path: str | Path) -> str:
    if not str(path).strip() or "\0" in str(path):
        raise InputError("A path to documents is empty.")
    # A link to a file keeps its own name, as it does inside a folder.
    folder, name = os.path.split(full := os.path.abspath(os.path.expanduser(path)))
    return (
        os.path.join(os.path.realpath(folder), name)
        if os.path.isfile(full)
        else os.path.realpath(full)
    )


def is_within(path: str, folder: str) -> bool:
    return Path(path).is_relative_to(folder)


def printable(text: str) -> str:
    """File names need not be valid UTF-8."""
    return os.fsencode(text).decode(errors="replace")


def _is_read(file: Path) -> bool:
    return file.suffix.lower() in reading.SUFFIXES


def _walk(root: str, without: set[str], closed: list[OSError]) -> Iterator[Path]:
    """Hidden files and Office's lock files are no documents."""

    def wanted(folder: str, names: list[str]) -> list[str]:
        shown = (name for name in names if not name.startswith((".", "~$", "__MACOSX")))
        return [name for name in shown if os.path.join(folder, name) not in without]

    if os.path.isfile(root):
        yield Path(root)
        return
    for folder, folders, names in os.walk(root, onerror=closed.append):
        folders[:] = wanted(folder, folders)
        yield from filter(os.path.isfile, (Path(folder, name) for name in wanted(folder, names)))
