"""Agents' registrations, and the search among them.

A registration is short-lived, and its host renews it. Sequence numbers must rise, so an old one
cannot come back.
"""

import json
import sqlite3
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from synergy.errors import ConflictError, InputError
from synergy.models.embedder import embed
from synergy.network.cards import one_line
from synergy.network.listings import Listing, Search
from synergy.network.outbound import is_allowed, place_of
from synergy.network.protocols import Registration
from synergy.network.registry import domains
from synergy.network.registry.ledger import reputation

# An expired row stays, so that its sequence number cannot be used again.
SCHEMA = """
CREATE TABLE agents (
    id INTEGER PRIMARY KEY, address TEXT NOT NULL UNIQUE, sequence INTEGER NOT NULL,
    expires REAL NOT NULL, url TEXT NOT NULL, protocols TEXT NOT NULL, tags TEXT NOT NULL,
    latitude REAL, longitude REAL, vector BLOB NOT NULL
);
CREATE TABLE registrations (
    agent INTEGER PRIMARY KEY, name TEXT NOT NULL, description TEXT NOT NULL, envelope TEXT NOT NULL
);
"""

_CAN = 0.3  # Cosine similarity under MiniLM.
_EARTH_KM = 6371


def vector_for(said: Registration) -> bytes:
    return embed(said.description or said.name).astype("<f4").tobytes()


def known_vector(db: sqlite3.Connection, address: str, said: Registration) -> bytes | None:
    """A renewal needs no encoder."""
    query = """SELECT vector FROM agents JOIN registrations ON agent = id
        WHERE address = ? AND name = ? AND description = ?"""
    row = db.execute(query, (address, said.name, said.description)).fetchone()
    return row[0] if row else None


def register(
    db: sqlite3.Connection, address: str, said: Registration, vector: bytes, envelope: str
) -> None:
    place_of(said.url)
    if (said.latitude is None) != (said.longitude is None):
        raise InputError("A location has both a latitude and a longitude.")
    last = db.execute("SELECT id, sequence FROM agents WHERE address = ?", (address,)).fetchone()
    if last and said.sequence <= last["sequence"]:
        raise ConflictError(f"A registration's sequence must rise above {last['sequence']}.")
    lists = json.dumps(said.protocols), json.dumps([tag.casefold() for tag in said.tags])
    life = said.sequence, time.time() + said.seconds
    row = last and last["id"], address, *life, said.url, *lists, said.latitude, said.longitude
    id = db.execute(f"REPLACE INTO agents VALUES (?{', ?' * 9})", (*row, vector)).lastrowid
    texts = said.name, said.description, envelope
    db.execute("REPLACE INTO registrations VALUES (?, ?, ?, ?)", (id, *texts))


def search(db: sqlite3.Connection, wanted: Search) -> list[Listing]:
    """The best fit first, or else the nearest."""
    found = (
        (row, fit, km)
        for row, fit, km in _ranked(_rows(db, wanted), wanted)
        if not wanted.hosts or is_allowed(row["url"], wanted.hosts)
    )
    return [_listing(db, row["id"], fit, km) for row, fit, km in islice(found, wanted.limit)]


def _rows(db: sqlite3.Connection, wanted: Search) -> list[sqlite3.Row]:
    if (wanted.latitude is None) != (wanted.longitude is None):
        raise InputError("A location has both a latitude and a longitude.")
    tests: list[tuple[str, Any]] = [("expires > ?", time.time())]
    listed = "EXISTS (SELECT 1 FROM json_each({}) WHERE value = ?)"
    tests += ((listed.format("tags"), tag.casefold()) for tag in wanted.tags)
    if wanted.protocol:
        tests.append((listed.format("protocols"), wanted.protocol))
    if wanted.address:
        tests.append(("address = ?", wanted.address))
    if wanted.domain:
        tests.append(("address = ?", domains.holder(db, wanted.domain)))
    columns = "id, url, latitude, longitude" + ", vector" * bool(wanted.can.strip())
    query = f"SELECT {columns} FROM agents WHERE {' AND '.join(test for test, _ in tests)}"
    return db.execute(query, [value for _, value in tests]).fetchall()


def _ranked(
    rows: list[sqlite3.Row], wanted: Search
) -> Iterator[tuple[sqlite3.Row, float | None, float | None]]:
    order, fits, kms = np.arange(len(rows)), None, None
    if rows and wanted.latitude is not None:
        places = np.array([(row["latitude"], row["longitude"]) for row in rows], dtype=float)
        kms = _km(np.radians(places), np.radians(np.array([wanted.latitude, wanted.longitude])))
        order = np.argsort(kms, kind="stable")
        order = order[kms[order] <= wanted.within_km]
    if rows and wanted.can.strip():
        vectors = np.frombuffer(b"".join(row["vector"] for row in rows), "<f4")
        fits = vectors.reshape(len(rows), -1) @ embed(wanted.can)
        order = order[np.argsort(-fits[order], kind="stable")]
        order = order[fits[order] >= _CAN]
    for n in order:
        fit, km = (None if values is None else round(float(values[n]), 3) for values in (fits, kms))
        yield rows[n], fit, km


def _km(places: Any, origin: Any) -> Any:
    """By the haversine. It is NaN, and so too far, for an agent with no location."""
    north, east = (np.sin((places - origin) / 2) ** 2).T
    half = north + np.cos(places[:, 0]) * np.cos(origin[0]) * east
    return 2 * _EARTH_KM * np.arcsin(np.sqrt(half.clip(0, 1)))


def _listing(db: sqlite3.Connection, id: int, fit: float | None, km: float | None) -> Listing:
    query = "SELECT * FROM agents JOIN registrations ON agent = id WHERE id = ?"
    row = db.execute(query, (id,)).fetchone()
    return Listing(
        **{key: row[key] for key in ("url", "address", "description", "expires")},
        name=one_line(row["name"], 60) or row["address"][:16],
        protocols=json.loads(row["protocols"]),
        tags=json.loads(row["tags"]),
        domain=domains.held_by(db, row["address"]),
        registration=row["envelope"],
        fit=fit,
        km=km,
        reputation=reputation(db, row["address"]),
    )
