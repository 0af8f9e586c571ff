"""What has become of an agent's contracts. Only their payers can say."""

import sqlite3

from synergy.errors import ConflictError
from synergy.journal.deals import Reputation
from synergy.network.protocols import Appraise, Rate
from synergy.network.registry.ledger import contract

_WEIGHT_OF_A_READING = 0.5
_TOTALS = """
SELECT total(state = 'paid') AS delivered, total(state = 'refunded') AS failed,
    total(upheld) AS upheld, total(overturned) AS overturned,
    count(stars) AS ratings, avg(stars) AS stars,
    count(reading) AS reviews, avg(reading) AS reviews_by_model
FROM contracts WHERE payee = ?
"""


def record(db: sqlite3.Connection, payer: str, said: Appraise | Rate) -> None:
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
