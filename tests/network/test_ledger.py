import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

import synergy
from synergy.network import protocols as p
from synergy.network.database import Database
from synergy.network.registry import ledger

PEOPLE = [f"agent1{letter * 59}" for letter in "acd"]
person, amount, id = st.sampled_from(PEOPLE), st.integers(0, 30), st.sampled_from("xyz")
STEPS = st.one_of(
    st.tuples(st.just("issue"), st.builds(p.Issue, id=id, to=person, amount=st.integers(0, 60))),
    st.tuples(
        person, st.builds(p.Hold, contract=id, payee=person, amount=amount, seconds=st.just(5))
    ),
    st.tuples(person, st.builds(p.Settle, contract=id, paid=st.booleans())),
    st.tuples(st.just("wait"), st.integers(1, 6)),
)


def apply(db, who, asked):
    if who == "issue":
        ledger.issue(db, asked)
    else:
        (ledger.hold if isinstance(asked, p.Hold) else ledger.settle)(db, who, asked)


def balances(db):
    """They must be what the issues and the contracts alone would give."""
    assert not db.execute("SELECT 1 FROM entries GROUP BY transfer HAVING sum(amount)").fetchall()
    issued = "SELECT account, amount FROM entries JOIN transfers ON transfer = id WHERE key NOTNULL"
    due = Counter()
    for account, credits in db.execute(issued):
        due[account] += credits
    for contract in db.execute("SELECT * FROM contracts").fetchall():
        if holder := {"held": ledger.ESCROW, "paid": contract["payee"]}.get(contract["state"]):
            due[contract["payer"]] -= contract["price"]
            due[holder] += contract["price"]
    found = {who: ledger.balance(db, who) for who in (*PEOPLE, ledger.ESCROW, ledger.ISSUER)}
    assert Counter(found) == due and all(found[who] >= 0 for who in PEOPLE)
    return found


@settings(max_examples=200)
@given(st.lists(STEPS, min_size=20, max_size=60))
def test_credits_are_neither_made_nor_lost_and_a_repeat_changes_nothing(steps):
    issued, now = {}, [0]
    with closing(sqlite3.connect(":memory:")) as db, mock.patch.object(ledger, "time") as clock:
        db.row_factory, clock.time = sqlite3.Row, lambda: now[0]
        db.executescript(ledger.SCHEMA)
        for who, asked in steps:
            if who == "wait":
                now[0] += asked
                continue
            if who == "issue" and asked.amount:
                issued.setdefault(asked.id, asked.amount)
            states = []
            for _ in range(2):
                with suppress(synergy.InputError), db:
                    apply(db, who, asked)
                states.append(balances(db))
            assert states[0] == states[1] and -states[0][ledger.ISSUER] == sum(issued.values())
        now[0] += 6
        ledger.refund_lapsed(db)
        assert balances(db)[ledger.ESCROW] == 0


TRADER = """
import secrets, sys
from pathlib import Path
from synergy.network import protocols as p
from synergy.network.database import Database
from synergy.network.registry import ledger

store, (payer, payee) = Database(Path("ledger.sqlite"), ledger.SCHEMA), sys.argv[1:]
while id := secrets.token_hex():
    with store.transaction() as db:
        ledger.issue(db, p.Issue(id=id, to=payer, amount=3))
    with store.transaction() as db:
        ledger.hold(db, payer, p.Hold(contract=id, payee=payee, amount=3, seconds=600))
    with store.transaction() as db:
        ledger.settle(db, payer, p.Settle(contract=id, paid=True))
    print(id, flush=True)
"""


def test_kill_9_leaves_the_ledger_whole(tmp_path):
    chance, confirmed = random.Random(1), []
    for _ in range(3):
        command = [sys.executable, "-c", TRADER, *PEOPLE[:2]]
        traders = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
        for trader in traders:
            confirmed.append(trader.stdout.readline().strip())
            time.sleep(chance.random() / 20)
            trader.kill()
            confirmed += trader.communicate()[0].split()
    with closing(Database(tmp_path / "ledger.sqlite", "")) as store, store.transaction() as db:
        assert {ledger.contract(db, PEOPLE[0], id)["state"] for id in confirmed} == {"paid"}
        assert balances(db)[PEOPLE[1]] >= 3 * len(confirmed)
