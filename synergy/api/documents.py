"""Adding documents to the workspace for good, and taking them out."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from synergy.api import many
from synergy.errors import InputError
from synergy.knowledge.entities.kept import Kept
from synergy.records import Record
from synergy.retrieval import private
from synergy.retrieval.index import Index
from synergy.retrieval.library import EVERYONE, edit_library, read_library
from synergy.retrieval.shelves import absolute, check_paths, is_within, printable
from synergy.settings import Settings


class Ingested(Record):
    """What `ingest` changed in the workspace's index.

    Args:
        added: How many files were read for the first time.
        changed: How many files were read again.
        removed: How many files were dropped from the index.
        unchanged: How many files were as before.
        skipped: The paths of the files that could not be read.
        passages: How many passages the refreshed paths now hold.
        tables: How many tables they now hold.
        notes: Warnings, such as why a file was skipped.
        library: Every path in the workspace, and the key of its role. None means that it is for
            all.
    """

    added: int
    changed: int
    removed: int
    unchanged: int
    skipped: tuple[str, ...]
    passages: int
    tables: int
    notes: tuple[str, ...]
    library: dict[str, str | None]


def ingest(
    paths: Sequence[str | Path] = (),
    *,
    role: str | None = None,
    scenario: str | Path | None = None,
    settings: Settings | None = None,
) -> Ingested:
    """Add files and folders to the workspace's documents, or bring them up to date.

    Args:
        paths: The files stay where they are. With none, all so far are brought up to date.
        role: The key or name of the one role that may read them. `all` gives them back to everyone.
        scenario: Where that role is defined. None means the built-in scenarios.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    if role is not None and not paths:
        raise InputError("Give the paths that are to belong to the role.")
    index, before = Index(settings, quiet_for=0), read_library(settings.home)
    given = [absolute(path) for path in many(paths)]
    check_paths(p for p in many(paths) if absolute(p) not in before.owners)
    owner = None if role is None else _key(role, scenario)
    _register(given, owner, settings)
    # The paths are kept first, so that after a kill any command finishes the work.
    with edit_library(settings.home) as library:
        roots = library.add(given, owner)
        gone = [root for root in roots if not os.path.exists(root)]
        for root in gone:
            del library.owners[root]
    near = (p for p in library.owners if any(is_within(p, r) or is_within(r, p) for r in roots))
    shelves = [
        private.guarded(library.shelf(path), settings, library.owners[path])
        for path in (near if given else library.owners)
    ]
    changes = index.refresh(shelves)
    changes.removed += sum(map(index.purge, gone))
    for root in gone:
        Kept(settings.home).purge(root)
    ids = [shelf.id for shelf in shelves]
    passages = index.catalog.count(ids)
    tables = sum(len(kept) for id in ids for kept in index.catalog.tables(id).values())
    if changes.skipped and not (passages or tables or before.owners.keys() & set(roots)):
        with edit_library(settings.home) as library:
            library.owners = {p: o for p, o in library.owners.items() if p not in roots}
            library.forgotten = before.forgotten
        raise InputError(" ".join(changes.notes))
    index.vectors.catch_up()
    changes.notes += library.warnings()
    owners = {printable(path): owner or None for path, owner in library.owners.items()}
    return Ingested(**asdict(changes), passages=passages, tables=tables, library=owners)


def forget_documents(path: str | Path, settings: Settings | None = None) -> int:
    """Take a file or folder out of the library and the index. Returns how many files that was.

    Args:
        path: It stays on disk, and is left out even of an ingested folder until it is given again.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    found = absolute(path)
    _register((), None, settings)
    Kept(settings.home).purge(found)
    with edit_library(settings.home) as library:
        is_part = os.path.exists(found) and any(is_within(found, p) for p in library.owners)
        was_listed = library.remove(found) or is_part
        if not (files := Index(settings).purge(found)) and not was_listed:
            raise InputError(f"There is no run or document {path} in {settings.home}.")
    return files


def _register(paths: Sequence[str], owner: str | None, settings: Settings) -> None:
    """Before the library changes, while it still says whose the files were."""
    if owner or private.has_private(settings):
        with private.keeping(settings) as keeper:
            for path in filter(os.path.exists, paths):
                if owner is not None:
                    keeper.assign(path, owner)


def _key(role: str, scenario: str | Path | None) -> str:
    from synergy.scenario.loading import find_role

    return EVERYONE if role.lower() == "all" else find_role(role, scenario)[0]
