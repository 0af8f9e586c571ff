"""Letters kept for an agent until it says that it has them."""

import re
import sqlite3
import time
from collections.abc import Sequence

from synergy.errors import ConflictError, RefusedError
from synergy.network import ADDRESS, envelopes
from synergy.network.listings import Mail

# A collected letter leaves its row until it expires, so that it cannot be posted again.
SCHEMA = """
CREATE TABLE letters (
    id TEXT PRIMARY KEY, sender TEXT NOT NULL, target TEXT NOT NULL, expires INTEGER NOT NULL,
    envelope TEXT
);
CREATE INDEX letters_to ON letters (target);
CREATE INDEX letters_from ON letters (sender);
CREATE INDEX letters_until ON letters (expires);
"""

MOST = 1000
_AT_ONCE = 20


def post(db: sqlite3.Connection, sender: str, text: str) -> None:
    letter, now = envelopes.verified(text), time.time()
    if letter.sender != sender or not re.fullmatch(ADDRESS, letter.target):
        raise RefusedError("A letter is posted by its signer, to an agent's address.")
    if not now < (letter.expires or 0) <= now + envelopes.LIFE_OF_MAIL + envelopes.LIFE:
        raise RefusedError("A letter must expire within a week from now.")
    db.execute("DELETE FROM letters WHERE expires < ?", (now,))
    for side, address in (("target", letter.target), ("sender", sender)):
        query = f"SELECT count(*) FROM letters WHERE {side} = ? AND envelope IS NOT NULL"
        if db.execute(query, (address,)).fetchone()[0] >= MOST:
            raise ConflictError(f"{MOST:,} letters of this {side} are waiting. Try again later.")
    row = envelopes.id_of(letter), sender, letter.target, letter.expires, letter.model_dump_json()
    db.execute("INSERT OR IGNORE INTO letters VALUES (?, ?, ?, ?, ?)", row)


def collect(db: sqlite3.Connection, address: str, received: Sequence[str]) -> Mail:
    emptied = "UPDATE letters SET envelope = NULL WHERE target = ? AND id = ?"
    db.executemany(emptied, [(address, id) for id in received])
    query = """SELECT id, envelope FROM letters
        WHERE target = ? AND envelope IS NOT NULL AND expires > ? ORDER BY rowid LIMIT ?"""
    return Mail(letters=dict(map(tuple, db.execute(query, (address, time.time(), _AT_ONCE)))))
