"""A worker's copies of the documents that were sent, and where a job's paths lead on it."""

import json
import shutil
import tempfile
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePath
from typing import Any, TypeVar

from filelock import FileLock
from pydantic import BaseModel

from synergy.errors import InputError
from synergy.files import bundled
from synergy.journal import events as ev
from synergy.journal.store import Entry
from synergy.records import content_id
from synergy.retrieval.index import Index
from synergy.retrieval.library import Library, write_library
from synergy.retrieval.shelves import absolute
from synergy.settings import Settings
from synergy.workers.queue import shared_database
from synergy.workers.sending import Manifest, manifest

M = TypeVar("M", bound=BaseModel)

_SETTLING = 5
"""Seconds. A copy that is newer may be of a parcel that a sweep has not seen."""


@dataclass(frozen=True)
class LocalPaths:
    """The journal keeps the sender's paths, so that the run can go on anywhere."""

    roots: dict[str, str]
    scenarios: tuple[str, str]

    def reversed(self) -> "LocalPaths":
        return LocalPaths({new: old for old, new in self.roots.items()}, self.scenarios[::-1])

    def entry(self, entry: Entry) -> Entry:
        event = entry.event
        while isinstance(event, ev.Nested):
            event = event.event
        has_paths = isinstance(event, ev.Started | ev.Resumed)
        return replace(entry, event=self.record(entry.event)) if has_paths else entry

    def record(self, record: M) -> M:
        return record.model_validate_json(json.dumps(self._moved(record.model_dump(mode="json"))))

    def _moved(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._moved, value))
        if isinstance(value, dict):
            moved = {name: self._moved(part) for name, part in value.items()}
            if "roles" in value and isinstance(folder := value.get("folder"), str):
                old, new = self.scenarios  # Code is not sent, so it stays where it is.
                is_built_in = PurePath(folder).is_relative_to(old)
                moved["folder"] = new + folder.removeprefix(old) if is_built_in else folder
            return moved
        return self.roots.get(value, value) if isinstance(value, str) else value


def receive(name: str, settings: Settings) -> tuple[LocalPaths, Settings]:
    """In these settings, the library is the sender's."""
    own = str(bundled("scenarios"))
    sent = manifest(name, settings) or Manifest(roots={}, scenarios=own, library=Library())
    with _locked(settings):
        roots = {root: _copy(root, files, settings) for root, files in sent.roots.items()}
        owners = {roots[path]: who for path, who in sent.library.owners.items() if path in roots}
        write_library(folder := _folder(settings) / _library_id(sent), Library(owners))
    return LocalPaths(roots, (sent.scenarios, own)), replace(settings, _library=folder)


def sweep(settings: Settings) -> None:
    """Removes the copies that only forgotten runs had, from the index too."""
    rows = shared_database(settings).rows("SELECT DISTINCT manifest FROM synergy.parcels")
    sent = [Manifest.model_validate_json(text) for (text,) in rows]
    used = {content_id(*item) for one in sent for item in one.roots.items()}
    used |= set(map(_library_id, sent))
    with _locked(settings):
        for folder in _folder(settings).glob("*"):
            if folder.name not in used and time.time() - folder.stat().st_mtime > _SETTLING:
                Index(settings).purge(str(folder))
                shutil.rmtree(folder)


def _copy(root: str, files: dict[str, str], settings: Settings) -> str:
    """Under its whole path, so that it is cited as it would be by the sender."""
    folder = _folder(settings) / content_id(root, files)
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=folder.parent))
        if root not in files:
            _below(partial, root).mkdir(parents=True, exist_ok=True)
        for path, digest in files.items():
            query = "SELECT content FROM synergy.files WHERE digest = %s"
            if not (rows := shared_database(settings).rows(query, digest)):
                raise InputError(f"{PurePath(path).name} did not reach the workers.")
            (file := _below(partial, path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(rows[0][0])
        partial.rename(folder)
    folder.touch()
    return str(_below(folder, root))


def _below(folder: Path, path: str) -> Path:
    return folder.joinpath(*(part for part in PurePath("/", path).parts[1:] if part != ".."))


def _library_id(sent: Manifest) -> str:
    return content_id(asdict(sent.library), [sent.roots.get(p) for p in sent.library.owners])


def _folder(settings: Settings) -> Path:
    return Path(absolute(settings.home / "received" / "v1"))


def _locked(settings: Settings) -> FileLock:
    return FileLock(settings.home / "locks" / ".received")
