"""The paths that `ingest` has added to the workspace, and whose each one is."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock

from synergy.errors import InputError
from synergy.files import write_text
from synergy.retrieval.shelves import Shelf, is_within

FORMAT = 1
EVERYONE = ""


@dataclass
class Library:
    owners: dict[str, str] = field(default_factory=dict)
    """Each path, and the key of its role. The innermost path decides whose a file is."""
    forgotten: list[str] = field(default_factory=list)
    """Paths inside those, which stay out until they are ingested by name."""

    def shelves(self, *owners: str) -> list[Shelf]:
        wanted = [owner.lower() for owner in owners]
        return [self.shelf(path) for path, owner in self.owners.items() if owner.lower() in wanted]

    def shelf(self, path: str) -> Shelf:
        inner = (p for p in [*self.owners, *self.forgotten] if p != path and is_within(p, path))
        return Shelf(path, tuple(sorted(inner)), ingested=True)

    def add(self, paths: Iterable[str], owner: str | None) -> list[str]:
        """Without an owner a path keeps the one that it has, so that nothing private slips out.

        Returns the listed paths that hold them.
        """
        roots = []
        for path in paths:
            self.forgotten = [other for other in self.forgotten if other != path]
            around = [other for other in self.owners if is_within(path, other)]
            root = max(around, key=len, default=path)
            present = self.owners.get(root, EVERYONE)
            is_left_out = any(is_within(path, other) for other in self.forgotten)
            roots.append(root if owner in (None, present) and not is_left_out else path)
            self.owners[roots[-1]] = present if owner is None else owner
        return roots

    def remove(self, path: str) -> bool:
        """Whether it was in the library."""
        inside = [other for other in self.owners if is_within(other, path)]
        self.owners = {p: owner for p, owner in self.owners.items() if p not in inside}
        self.forgotten = [other for other in self.forgotten if not is_within(other, path)]
        is_part = any(is_within(path, other) for other in self.owners)
        self.forgotten += [path] * is_part
        return bool(inside) or (is_part and Path(path).exists())


def read_library(home: Path) -> Library:
    file = home / "library.json"
    if not file.exists():
        return Library()
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{file} was written by a newer Synergy. Upgrade Synergy.")
        return Library(dict(stored["owners"]), list(stored["forgotten"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged. Mend it, or delete it and ingest again.") from error


@contextmanager
def changing(home: Path) -> Iterator[Library]:
    with FileLock(home / "locks" / ".library"):
        library = read_library(home)
        yield library
        write_text(
            home / "library.json", json.dumps({"format": FORMAT, **asdict(library)}, indent=2)
        )
