"""Whose each file has been, by its marks. It is kept beside the library, and is no cache."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter

from synergy.errors import InputError
from synergy.files import write_text
from synergy.retrieval.library import EVERYONE
from synergy.retrieval.marks import Marks, is_alike

FORMAT = 1


@dataclass
class Register:
    files: dict[str, dict[str, Marks]] = field(default_factory=dict)
    """For each role, every version of its files that was seen."""
    folders: dict[str, str] = field(default_factory=dict)
    """The role of each private folder, by its identity."""
    public: dict[str, Marks] = field(default_factory=dict)
    """The files that all may read, by path. What a role copies from these does not turn private."""
    seen: list[str] = field(default_factory=list)
    """The library's private paths that have been looked at."""

    def give(self, files: Mapping[Path, Marks], role: str) -> None:
        if role == EVERYONE:
            self.public |= {str(file): marks for file, marks in files.items()}
            return
        own = {f"{marks.identity} {marks.digest}": marks for marks in files.values()}
        self.files.setdefault(role, {}).update(own)
        same = _exact(own)
        # One that was moved here is no longer everyone's. One that was copied here still is.
        for path, marks in list(self.public.items()):
            is_same = marks.identity in same or marks.digest in same
            if Path(path) in files or (is_same and not Path(path).exists()):
                del self.public[path]


class Screen:
    """Tells the files that are another role's from those that the reader may have."""

    def __init__(self, register: Register, reader: str) -> None:
        allowed = register.public | register.files.get(reader, {})
        self._allowed = _exact(allowed)
        self._common = {run for marks in allowed.values() for run in marks.text}
        self._folders = {id: role for id, role in register.folders.items() if role != reader}
        self._owners: dict[str, str] = {}
        self._texts: dict[int, list[tuple[str, list[int]]]] = defaultdict(list)
        for role in sorted(register.files.keys() - {reader}):
            self._owners |= dict.fromkeys(_exact(register.files[role]) - self._allowed, role)
            for marks in register.files[role].values():
                for run in set(marks.text) - self._common:
                    self._texts[run].append((role, marks.text))

    def owner(self, marks: Marks, folders: list[str]) -> str | None:
        """`folders` has the identities of those that it lies in."""
        found = [self._owners.get(marks.identity), self._owners.get(marks.digest)]
        if marks.identity not in self._allowed:
            found += map(self._folders.get, folders)
        near = (text for run in marks.text for text in self._texts.get(run, ()))
        alike = (role for role, text in near if is_alike(marks.text, text, self._common))
        return next(filter(None, found), None) or next(alike, None)


def _exact(files: Mapping[str, Marks]) -> set[str]:
    return {mark for marks in files.values() for mark in (marks.identity, marks.digest)}


@contextmanager
def edit_register(home: Path) -> Iterator[Register]:
    file = home / "private.json"
    with FileLock(home / "locks" / ".private"):
        before = file.read_text("utf-8", "replace") if file.exists() else None
        register = Register() if before is None else _parsed(before, file)
        yield register
        if (after := json.dumps({"format": FORMAT, **vars(register)})) != before:
            write_text(file, after)


def _parsed(text: str, file: Path) -> Register:
    try:
        if (stored := json.loads(text))["format"] > FORMAT:
            raise InputError(f"{file} was written by a newer Synergy. Upgrade Synergy.")
        return TypeAdapter(Register).validate_python(stored)
    except (ValueError, KeyError, TypeError) as error:
        mend = "Restore it, or delete it and ingest with --role each private path that has moved."
        raise InputError(f"{file} is damaged. {mend}") from error
