"""A role's file stays its own, wherever it is moved or copied, until a person says otherwise."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from synergy.retrieval.library import EVERYONE, Library, read_library
from synergy.retrieval.marks import identity, marks_of
from synergy.retrieval.register import Register, Screen, edit_register
from synergy.retrieval.shelves import Shelf, absolute, is_within, printable
from synergy.settings import Settings

_NAMED = 10


def guarded(shelf: Shelf, settings: Settings, reader: str = EVERYONE) -> Shelf:
    """Without what is another role's. A worker's copies were screened by their sender."""
    if settings._library or is_within(shelf.root, absolute(settings.home)):
        return shelf
    return replace(shelf, screen=partial(_screened, shelf, reader, settings))


def held_back(shelf: Shelf, settings: Settings, reader: str = EVERYONE) -> dict[Path, str]:
    """Each file on it that is another role's, with that role."""
    if not has_private(settings):
        return {}
    with keeping(settings) as keeper:
        return keeper.held(shelf, keeper.files(shelf), reader.lower())


def _screened(
    shelf: Shelf, reader: str, settings: Settings, files: list[Path]
) -> tuple[list[Path], list[str]]:
    if not has_private(settings):
        return files, []
    with keeping(settings) as keeper:
        held = keeper.held(shelf, files, reader.lower())
    kept = [file for file in files if file not in held]
    # A folder in which all is held back is named in place of its files.
    mixed = {folder for file in kept for folder in file.parents}
    places = {
        next(p for p in [*_folders(file, shelf)[::-1], file] if p not in mixed): role
        for file, role in held.items()
    }
    notes = [_note(place, role) for place, role in list(places.items())[:_NAMED]]
    more = len(places) - _NAMED
    return kept, notes + [f"{more} more are held back in the same way."] * (more > 0)


def _note(place: Path, role: str) -> str:
    path = printable(str(place))
    return (
        f"{path} is held back, as it seems to be moved or copied from what {role} alone may read. "
        f"`synergy ingest {shlex.quote(path)} --role all` opens it, and `--role {role}` gives it "
        "to that role."
    )


def has_private(settings: Settings) -> bool:
    library = read_library(settings.home)
    is_listed = any((library.forgotten | library.owners).values())
    return is_listed or (settings.home / "private.json").exists()


@contextmanager
def keeping(settings: Settings) -> Iterator["Keeper"]:
    """It has taken the marks of the private files as they are now."""
    with edit_register(settings.home) as register:
        keeper = Keeper(register, read_library(settings.home), settings)
        keeper.catch_up()
        yield keeper


@dataclass(frozen=True)
class Keeper:
    register: Register
    library: Library
    settings: Settings

    def catch_up(self) -> None:
        for path, owner in self.library.owners.items():
            if owner and os.path.exists(path):
                files = self.files(shelf := self.library.shelf(path))
                is_new = path not in self.register.seen
                held = {} if is_new else self.held(shelf, files, owner.lower())
                self._give(shelf, [file for file in files if file not in held], owner.lower())
            elif owner and path not in self.register.seen:
                self._suspect(path, owner.lower())
            self.register.seen += [path] * (bool(owner) and path not in self.register.seen)

    def assign(self, path: str, owner: str) -> None:
        """A person has named the path with a role. That opens nothing that merely lies in it."""
        shelf, role = self.library.shelf(path), owner.lower()
        if role and not self.register.seen:
            for everyones in self.library.shelves(EVERYONE):
                others = [file for file in self.files(everyones) if not file.is_relative_to(path)]
                self._give(everyones, others, EVERYONE)
        held = self.held(shelf, files := self.files(shelf), role)
        if len(held) < len(files) and not self._is_private(path):
            files = [file for file in files if file not in held]
        self._give(shelf, files, role)
        if role:
            digests = {marks.digest for marks in marks_of(files, self.settings.home).values()}
            public = self.register.public.items()
            self.register.public = {p: m for p, m in public if m.digest not in digests}
            self.register.seen += [path] * (path not in self.register.seen)

    def held(self, shelf: Shelf, files: Sequence[Path], reader: str) -> dict[Path, str]:
        """What is held back is remembered, so that no later edit lets it out."""
        if not shelf.ingested and (os.path.isfile(shelf.root) or self._is_private(shelf.root)):
            return {}  # A person has given that very path.
        marks, known = marks_of(files, self.settings.home), cache(identity)
        held: dict[Path, str] = {}
        while True:
            screen = Screen(self.register, reader)
            found = {
                file: role
                for file in marks
                if file not in held
                if (role := screen.owner(marks[file], [*map(known, _folders(file, shelf))]))
            }
            if not found:
                break
            for role in set(found.values()):
                self.register.give({f: marks[f] for f in found if found[f] == role}, role)
            held |= found
        if shelf.ingested and reader == EVERYONE:
            self.register.give({f: marks[f] for f in marks if f not in held}, EVERYONE)
        return held

    def files(self, shelf: Shelf) -> list[Path]:
        return shelf.listing(self.settings)[0]

    def _is_private(self, path: str) -> bool:
        return bool(self.library.owner_of(path)) or identity(Path(path)) in self.register.folders

    def _give(self, shelf: Shelf, files: Sequence[Path], role: str) -> None:
        self.register.give(marks_of(files, self.settings.home), role)
        folders = {folder for file in files for folder in _folders(file, shelf)}
        for folder in filter(Path.is_dir, {Path(shelf.root), *folders}):
            if role == EVERYONE:
                self.register.folders.pop(identity(folder), None)
            else:
                self.register.folders[identity(folder)] = role

    def _suspect(self, gone: str, role: str) -> None:
        """An earlier version took no marks, so it may be whatever has moved around it since."""
        since = (self.settings.home / "library.json").stat().st_mtime_ns
        for shelf in (s for s in self.library.shelves(EVERYONE) if is_within(gone, s.root)):
            moved = [
                file
                for file in self.files(shelf)
                if any(p.stat().st_ctime_ns >= since for p in [file, *_folders(file, shelf)[:-1]])
            ]
            self.register.give(marks_of(moved, self.settings.home), role)


def _folders(file: Path, shelf: Shelf) -> list[Path]:
    """From its own, up to the shelf's."""
    return [folder for folder in file.parents if folder.is_relative_to(shelf.root)]
