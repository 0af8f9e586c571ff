"""Credits in double entry, escrow, and the reputation that settled contracts earn.

Each function is one transaction, and safe to repeat.

Reputation is the share of good outcomes, counted from one good and one bad. Outcomes are deliveries
and failures, claims that outlasted a dispute or were withdrawn by others, and the payers' ratings.
A model's reading of a review counts half.
"""

import sqlite3
import time

from synergy.errors import ConflictError, InputError, NotFoundError
from synergy.journal.deals import Reputation
from synergy.network.listings import Entry, Statement
from synergy.network.protocols import Appraise, Hold, Issue, Rate, Settle

SCHEMA = """
CREATE TABLE transfers (id INTEGER PRIMARY KEY, key TEXT UNIQUE, at REAL NOT NULL, memo TEXT);
CREATE TABLE entries (transfer INTEGER NOT NULL, account TEXT NOT NULL, amount INTEGER NOT NULL);
CREATE INDEX entries_of ON entries (account, amount);
CREATE TABLE contracts (
    payer TEXT NOT NULL, id TEXT NOT NULL, payee TEXT NOT NULL, price INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('held', 'lapsed', 'paid', 'refunded')),
    expires REAL NOT NULL, upheld INTEGER NOT NULL DEFAULT 0, overturned INTEGER NOT NULL DEFAULT 0,
    stars INTEGER, review TEXT, reading REAL, read_by TEXT,
    PRIMARY KEY (payer, id)
);
CREATE INDEX contracts_of ON contracts (payee);
CREATE INDEX contracts_due ON contracts (state, expires);
"""

ISSUER = "issuer"
"""The one account that goes below zero, by all the credits that there are."""
ESCROW = "escrow"


def issue(db: sqlite3.Connection, asked: Issue) -> None:
    if not db.execute("SELECT 1 FROM transfers WHERE key = ?", (asked.id,)).fetchone():
        _move(db, ISSUER, asked.to, asked.amount, "issued", asked.id)


def hold(db: sqlite3.Connection, payer: str, asked: Hold) -> None:
    """Again for the same contract, it moves the deadline."""
    refund_lapsed(db)
    if asked.payee == payer:
        raise InputError("An agent cannot hire itself.")
    terms = payer, asked.contract, asked.payee, asked.amount
    db.execute(
        "INSERT OR IGNORE INTO contracts (payer, id, payee, price, state, expires) "
        "VALUES (?, ?, ?, ?, 'lapsed', 0)",
        terms,
    )
    found = contract(db, payer, asked.contract)
    if tuple(found)[:4] != terms or found["state"] not in ("held", "lapsed"):
        raise ConflictError(f"Contract {asked.contract} is settled, or has other terms.")
    _change(db, found, "held")
    deadline = "UPDATE contracts SET expires = ? WHERE payer = ? AND id = ?"
    db.execute(deadline, (time.time() + asked.seconds, payer, asked.contract))


def settle(db: sqlite3.Connection, payer: str, asked: Settle) -> None:
    """A payer who was away when the escrow lapsed can still pay, from its balance."""
    refund_lapsed(db)
    found, state = contract(db, payer, asked.contract), "paid" if asked.paid else "refunded"
    if found["state"] not in ("held", "lapsed", state):
        raise ConflictError(f"Contract {asked.contract} is already {found['state']}.")
    _change(db, found, state)


def refund_lapsed(db: sqlite3.Connection) -> None:
    query = "SELECT * FROM contracts WHERE state = 'held' AND expires < ?"
    for found in db.execute(query, (time.time(),)).fetchall():
        _change(db, found, "lapsed")


def statement(db: sqlite3.Connection, address: str) -> Statement:
    refund_lapsed(db)
    held = "SELECT coalesce(sum(price), 0) FROM contracts WHERE payer = ? AND state = 'held'"
    last = """SELECT at, amount, memo FROM entries JOIN transfers ON transfer = id
        WHERE account = ? ORDER BY id DESC LIMIT 100"""
    return Statement(
        address=address,
        balance=balance(db, address),
        in_escrow=db.execute(held, (address,)).fetchone()[0],
        entries=tuple(Entry(**row) for row in db.execute(last, (address,))),
    )


def balance(db: sqlite3.Connection, account: str) -> int:
    query = "SELECT coalesce(sum(amount), 0) FROM entries WHERE account = ?"
    return int(db.execute(query, (account,)).fetchone()[0])


def contract(db: sqlite3.Connection, payer: str, id: str) -> sqlite3.Row:
    query = "SELECT * FROM contracts WHERE payer = ? AND id = ?"
    found: sqlite3.Row | None = db.execute(query, (payer, id)).fetchone()
    if not found:
        raise NotFoundError(f"This ledger has no contract {id} of yours.")
    return found


def _change(db: sqlite3.Connection, found: sqlite3.Row, state: str) -> None:
    """A contract's state says where its price is."""
    payer, id = found["payer"], found["id"]
    holders = {"held": ESCROW, "paid": found["payee"], "lapsed": payer, "refunded": payer}
    memo = f"contract {id} with {found['payee']} {state}"
    _move(db, holders[found["state"]], holders[state], found["price"], memo)
    db.execute("UPDATE contracts SET state = ? WHERE payer = ? AND id = ?", (state, payer, id))


def _move(
    db: sqlite3.Connection, source: str, target: str, amount: int, memo: str, key: str | None = None
) -> None:
    if source == target or not amount:
        return
    if source != ISSUER and (left := balance(db, source)) < amount:
        raise ConflictError(
            f"That takes {amount} credits, and you have {left}. In the registry's workspace, "
            f"`synergy network credits --add N --to {source}` issues more."
        )
    made = db.execute("INSERT INTO transfers VALUES (NULL, ?, ?, ?)", (key, time.time(), memo))
    rows = (made.lastrowid, source, -amount), (made.lastrowid, target, amount)
    db.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)


_WEIGHT_OF_A_READING = 0.5
_TOTALS = """
SELECT total(state = 'paid') AS delivered, total(state = 'refunded') AS failed,
    total(upheld) AS upheld, total(overturned) AS overturned,
    count(stars) AS ratings, avg(stars) AS stars,
    count(reading) AS reviews, avg(reading) AS reviews_by_model
FROM contracts WHERE payee = ?
"""


def appraise(db: sqlite3.Connection, payer: str, said: Appraise | Rate) -> None:
    """A second word on a contract replaces the first."""
    if contract(db, payer, said.contract)["state"] not in ("paid", "refunded"):
        raise ConflictError(f"Contract {said.contract} is not settled yet.")
    fields = ", ".join(f"{name} = :{name}" for name in said.__fields__ if name != "contract")
    query = f"UPDATE contracts SET {fields} WHERE payer = :payer AND id = :contract"
    db.execute(query, said.dict() | {"payer": payer})


def reputation(db: sqlite3.Connection, address: str) -> Reputation:
    """The score is the share of good outcomes, counted from one good and one bad."""
    known = Reputation(**db.execute(_TOTALS, (address,)).fetchone())
    readings = _WEIGHT_OF_A_READING * known.reviews
    good = known.delivered + known.upheld + known.ratings * ((known.stars or 1) - 1) / 4
    good += readings * (known.reviews_by_model or 0)
    outcomes = known.delivered + known.failed + known.upheld + known.overturned + known.ratings
    return known.model_copy(update={"score": round((1 + good) / (2 + outcomes + readings), 3)})
