"""What the workspace keeps of documents: each part's relations by its content, and the merges."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from synergy.errors import InputError
from synergy.files import write_text
from synergy.journal.relations import Merged, Related
from synergy.records import Record


class _Part(Record):
    path: str
    reading: Related
    other_paths: tuple[str, ...] = ()
    """Where the same text has been met since."""

    def is_under(self, path: str | Path) -> bool:
        return any(Path(own).is_relative_to(path) for own in (self.path, *self.other_paths))


class Merges(BaseModel):
    format: Literal[1] = 1
    merges: list[Merged] = []
    compared: list[tuple[str, ...]] = []


class Kept:
    def __init__(self, home: Path) -> None:
        self._folder = home / "relations" / "v1"
        self._merges = home / "merges.json"
        self._lock = home / "locks" / ".merges"

    def parts(self) -> set[str]:
        """The digests of those that have been read."""
        return {file.stem for file in self._folder.glob("[!.]*.json")}

    def reading(self, part: str, path: Path) -> Related | None:
        """None if it is damaged too, so that it is read again. `path` is noted for `purge`."""
        found = self._part(part)
        if found and not found.is_under(path):
            self._write(found.model_copy(update={"other_paths": (*found.other_paths, str(path))}))
        return found.reading if found else None

    def keep(self, reading: Related, path: Path) -> None:
        self._write(_Part(path=str(path), reading=reading))

    def merges(self) -> Merges:
        try:
            return Merges.model_validate_json(self._merges.read_bytes())
        except FileNotFoundError:
            return Merges()
        except ValidationError as error:
            if error.errors()[0]["loc"] == ("format",):
                raise InputError(f"{self._merges} has a newer format. Upgrade Synergy.") from error
            raise InputError(
                f"{self._merges} is damaged. Restore it, or delete it to have names matched anew."
            ) from error

    @contextmanager
    def editing(self) -> Iterator[Merges]:
        with FileLock(self._lock):
            yield (merges := self.merges())
            write_text(self._merges, merges.model_dump_json())

    def purge(self, path: str | Path) -> None:
        """Forget what was read in the files at or under the path."""
        parts = filter(None, map(self._part, self.parts()))
        if gone := [part.reading for part in parts if part.is_under(path)]:
            ids = {entity.id for reading in gone for entity in reading.entities}
            with self.editing() as kept:
                cut = [m for m in kept.merges if ids & {m.one.id, m.other.id}]
                kept.merges = [m for m in kept.merges if m not in cut]
                # Names that met only in a forgotten one must be compared again.
                ids |= {entity.id for merge in cut for entity in (merge.one, merge.other)}
                kept.compared = [tuple(sorted(set(group) - ids)) for group in kept.compared]
            for reading in gone:
                (self._folder / f"{reading.part}.json").unlink(missing_ok=True)

    def _write(self, part: _Part) -> None:
        write_text(self._folder / f"{part.reading.part}.json", part.model_dump_json())

    def _part(self, part: str) -> _Part | None:
        with suppress(OSError, ValidationError):
            return _Part.model_validate_json((self._folder / f"{part}.json").read_bytes())
        return None
