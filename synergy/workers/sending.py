"""The documents of a run or a comparison, sent to the workers through Postgres."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from synergy.errors import InputError
from synergy.files import bundled
from synergy.journal.events import Started
from synergy.journal.leases import IS_HELD
from synergy.records import Record
from synergy.records.scenario import Scenario
from synergy.retrieval.library import Library, read_library
from synergy.retrieval.private import guarded
from synergy.retrieval.shelves import Shelf
from synergy.settings import Settings
from synergy.workers.queue import shared_database

MOST_BYTES = 1_000_000_000
LARGEST = 200_000_000
COMPARISON = "comparison "
"""The start of the name of a comparison's parcel, and of the lease that it holds meanwhile."""

_KEEP = """INSERT INTO synergy.parcels VALUES (%s, %s, %s)
ON CONFLICT (name) DO UPDATE SET manifest = excluded.manifest, files = excluded.files"""
_UNUSED = """DELETE FROM synergy.files WHERE digest NOT IN
(SELECT unnest(files) FROM synergy.parcels)"""


class Manifest(Record):
    roots: dict[str, dict[str, str]]
    """For each path that was given, the digest of every file at or under it, by its full path."""
    scenarios: str
    """Where the sender has the built-in scenarios."""
    library: Library


def paths_of(started: Started) -> Iterator[str]:
    yield from started.docs
    for role in Scenario.model_validate(started.scenario).roles.values():
        yield from (*role.documents, *role.notes)
    for team in started.teams.values():
        yield from paths_of(team)


def send(name: str, paths: Iterable[str], settings: Settings, *, library: bool) -> list[str]:
    """What is not on this machine stays as it was last sent. Returns notes on what was skipped."""
    known, before = read_library(settings._library or settings.home), manifest(name, settings)
    if before:
        known = _joined(before.library, known)
    shelves = {path: guarded(known.shelf_for_docs(path), settings) for path in paths}
    owners = known.owners.items() if library else ()
    shelves |= {path: guarded(known.shelf(path), settings, owner) for path, owner in owners}
    listed, notes = _listed(shelves.values(), settings)
    roots = {root: _digests(files, notes) for root, files in listed.items()}
    sent = Manifest(
        roots=(before.roots if before else {}) | roots,
        scenarios=before.scenarios if before else str(bundled("scenarios")),
        library=known if library else Library(),
    )
    digests = list({digest for files in sent.roots.values() for digest in files.values()})
    database = shared_database(settings)
    # The manifest goes first, so that its files never look unused.
    database.rows(_KEEP, name, sent.model_dump_json(), digests)
    held = database.rows("SELECT digest FROM synergy.files WHERE digest = ANY(%s)", digests)
    new = {digest: path for files in roots.values() for path, digest in files.items()}
    for digest in new.keys() - {digest for (digest,) in held}:
        if hashlib.sha256(content := Path(new[digest]).read_bytes()).hexdigest() != digest:
            raise InputError(f"{new[digest]} changed while it was being sent. Try again.")
        query = "INSERT INTO synergy.files VALUES (%s, %b) ON CONFLICT DO NOTHING"
        database.rows(query, digest, content)
    return notes


def manifest(name: str, settings: Settings) -> Manifest | None:
    query = "SELECT manifest FROM synergy.parcels WHERE name = %s"
    rows = shared_database(settings).rows(query, name)
    return Manifest.model_validate_json(rows[0][0]) if rows else None


def exists(name: str, settings: Settings) -> bool:
    query = "SELECT 1 FROM synergy.parcels WHERE name = %s"
    return bool(shared_database(settings).rows(query, name))


def discard(name: str, settings: Settings) -> None:
    database = shared_database(settings)
    database.rows("DELETE FROM synergy.parcels WHERE name = %s", name)
    database.rows(_UNUSED)


def _joined(sent: Library, here: Library) -> Library:
    """A resume may come from another workspace, which does not know what is private."""
    joined = Library(dict(sent.owners), dict(sent.forgotten))
    for path in here.forgotten:
        joined.remove(path)
    forgotten = {p: owner for p, owner in joined.forgotten.items() if p not in here.owners}
    return Library(joined.owners | here.owners, forgotten | here.forgotten)


def discard_abandoned(settings: Settings) -> None:
    """Those of comparisons that were killed."""
    query = f"""SELECT name FROM synergy.parcels WHERE starts_with(name, %s)
        AND name NOT IN (SELECT name FROM synergy.leases WHERE {IS_HELD})"""
    for (name,) in shared_database(settings).rows(query, COMPARISON):
        discard(name, settings)


def _listed(
    shelves: Iterable[Shelf], settings: Settings
) -> tuple[dict[str, list[Path]], list[str]]:
    listed, notes = {}, list[str]()
    for shelf in (shelf for shelf in shelves if os.path.exists(shelf.root)):
        listed[shelf.root], skipped = shelf.listing(settings)
        notes += skipped
    sizes = {file: file.stat().st_size for files in listed.values() for file in files}
    if sum(sizes.values()) > MOST_BYTES or max(sizes.values(), default=0) > LARGEST:
        largest = max(sizes, key=sizes.__getitem__)
        raise InputError(
            f"Workers take {MOST_BYTES // 10**6:,} MB of documents for a run, and "
            f"{LARGEST // 10**6} MB in one file. The largest is {largest}."
        )
    return listed, notes


def _digests(files: Iterable[Path], notes: list[str]) -> dict[str, str]:
    found = {}
    for file in files:
        try:
            str(file).encode()
            with file.open("rb") as opened:
                found[str(file)] = hashlib.file_digest(opened, "sha256").hexdigest()
        except (OSError, UnicodeError):
            notes.append(f"{file.name!a} could not be sent to the workers. It was skipped.")
    return found
