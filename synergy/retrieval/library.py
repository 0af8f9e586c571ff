"""The paths that `ingest` has added to the workspace, and whose each one is."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock

from synergy.errors import InputError
from synergy.files import write_text
from synergy.retrieval.shelves import Shelf, is_within, printable

FORMAT = 1
EVERYONE = ""


@dataclass
class Library:
    owners: dict[str, str] = field(default_factory=dict)
    """Each path, and the key of its role. The innermost path decides whose a file is."""
    forgotten: dict[str, str] = field(default_factory=dict)
    """Paths that stay out until they are ingested by name, and whose they were."""

    def shelves(self, *owners: str) -> list[Shelf]:
        wanted = [owner.lower() for owner in owners]
        return [self.shelf(path) for path, owner in self.owners.items() if owner.lower() in wanted]

    def shelf(self, path: str) -> Shelf:
        without = _inside(path, [*self.owners, *self.forgotten])
        return Shelf(path, without, ingested=True).apart_from(self.owners)

    def owner_of(self, path: str) -> str:
        return self._around(path)[1]

    def shelf_for_docs(self, path: str, reader: str = EVERYONE) -> Shelf:
        """A path given with --docs does not bring back what is private or forgotten inside it."""
        allowed = (EVERYONE, reader.lower())
        private = [other for other, owner in self.owners.items() if owner.lower() not in allowed]
        return Shelf(path, _inside(path, [*private, *self.forgotten]))

    def warnings(self) -> list[str]:
        return [
            f"{printable(path)} was for {owner} alone and is gone. "
            f"If it was moved, ingest its new path with `--role {owner}`, and forget the old one."
            for path, owner in self.owners.items()
            if owner and not Path(path).exists()
        ]

    def add(self, paths: Iterable[str], owner: str | None) -> list[str]:
        """Without an owner a path keeps the one that it has, so that nothing private slips out.

        Returns the listed paths that hold them.
        """
        roots = []
        for path in paths:
            root, present = self._around(path)
            is_left_out = root in self.forgotten
            self.forgotten.pop(path, None)
            roots.append(root if owner in (None, present) and not is_left_out else path)
            self.owners[roots[-1]] = present if owner is None else owner
        return roots

    def remove(self, path: str) -> bool:
        """Whether it was listed. What it was for, and what was private inside it, is remembered."""
        inside = {p: owner for p, owner in self.owners.items() if is_within(p, path)}
        self.forgotten |= {p: owner for p, owner in inside.items() if owner}
        self.forgotten[path] = self._around(path)[1]
        self.owners = {p: owner for p, owner in self.owners.items() if p not in inside}
        return bool(inside)

    def _around(self, path: str) -> tuple[str, str]:
        """The innermost known path that holds it, and that one's owner."""
        known = self.forgotten | self.owners
        root = max((other for other in known if is_within(path, other)), key=len, default=path)
        return root, known.get(root, EVERYONE)


def _inside(path: str, others: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(other for other in others if other != path and is_within(other, path)))


def read_library(home: Path) -> Library:
    file = home / "library.json"
    if not file.exists():
        return Library()
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{file} was written by a newer Synergy. Upgrade Synergy.")
        return Library(dict(stored["owners"]), dict(stored["forgotten"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged. Mend it, or delete it and ingest again.") from error


@contextmanager
def edit_library(home: Path) -> Iterator[Library]:
    with FileLock(home / "locks" / ".library"):
        library = read_library(home)
        yield library
        write_library(home, library)


def write_library(home: Path, library: Library) -> None:
    write_text(home / "library.json", json.dumps({"format": FORMAT, **asdict(library)}, indent=2))
