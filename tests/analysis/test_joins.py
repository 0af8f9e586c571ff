import random

import pytest

import synergy
from synergy.analysis.kit.joins import joined
from synergy.tables.database import Database, File
from synergy.tables.links import links


@pytest.fixture
def load(write):
    def load(audiences=None, **tables):
        files = []
        for name, columns in tables.items():
            rows = [columns, *zip(*columns.values(), strict=True)]
            path = write(f"{name}.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
            files.append(File(path, path.name, (audiences or {}).get(name, ())))
        return Database(files)

    return load


def drawn(values, n, seed=0):
    return random.Random(seed).choices(list(values), k=n)


def named(db):
    return [f"{k.many.name}.{k.column.name} > {k.one.name}.{k.key.name}" for k in links(db)]


SERIAL = range(1, 61)
CODES = [f"AC-{n:03}" for n in SERIAL]


@pytest.mark.parametrize(
    ("key", "keys", "column", "values"),
    [
        ("id", SERIAL, "member", SERIAL),
        ("id", SERIAL, "requester_id", SERIAL),
        ("MemberID", SERIAL, "member_id", range(1, 9)),
        ("member_id", SERIAL, "member_id", [f"{n:05}" for n in SERIAL]),
        ("ref", CODES, "raised_by", [code.lower() for code in CODES] + CODES),
        ("email", [f"p{n}@x.org" for n in SERIAL], "from", [f"P{n}@X.org" for n in SERIAL]),
    ],
)
def test_a_key_is_found_however_it_is_named_and_written(load, key, keys, column, values):
    db = load(
        members={key: keys, "seats": drawn(range(1, 9), 60)},
        calls={"id": range(1, 201), column: drawn(values, 200), "tries": drawn(range(1, 5), 200)},
    )
    assert named(db) == [f"calls.{column} > members.{key}"]
    beside, summed = joined(db)
    assert beside.finding.value == beside.table.rows == 200
    assert beside.table.column(column).distinct == summed.finding.value
    assert beside.table.column("seats").per == column
    assert db.select(f"SELECT sum(number_of_calls) FROM {summed.table.sql}").rows == ((200,),)


@pytest.mark.parametrize(
    ("key", "column", "values"),
    [
        ("id", "id", SERIAL),
        ("index", "index", SERIAL),
        ("member_id", "invoice_id", SERIAL),
        ("id", "quantity", drawn(range(1, 6), 60)),
        ("id", "members", drawn(SERIAL, 60)),
        ("id", "age", drawn(SERIAL, 60)),
        ("id", "product_id", drawn(SERIAL, 60)),
        ("id", "agent_id", drawn(range(1, 9), 60)),
    ],
)
def test_numbers_that_only_happen_to_lie_in_a_key_are_no_link(load, key, column, values):
    db = load(
        members={key: SERIAL, "plan": drawn("ab", 60)},
        sales={"shop": drawn("xyz", 60), column: values},
    )
    assert named(db) == []


@pytest.mark.parametrize("seed", range(3))
def test_every_row_is_counted_once_and_the_unmatched_are_told(load, seed):
    owners, paid = drawn([*CODES[:50], "AC-999"], 300, seed), drawn(range(5, 90), 300, seed + 9)
    db = load(
        accounts={"account": CODES, "amount": drawn(range(100, 200), 60, seed)},
        payments={"account": owners, "amount": paid, "rating": drawn(range(1, 6), 300)},
    )
    beside, summed = joined(db)
    lost = owners.count("AC-999")
    assert f"{300 - lost} match one row there and {lost} match none" in beside.finding.text
    assert db.select(beside.finding.query).rows == ((300 - lost, 300),)
    assert db.rows(f"SELECT sum(amount) FROM {beside.table.sql}") == [(sum(paid),)]
    assert beside.added == ("accounts_amount",)
    assert summed.added == ("number_of_payments", "total_amount", "mean_rating")
    totals = dict(db.rows(f"SELECT account, total_amount FROM {summed.table.sql}"))
    pairs = list(zip(owners, paid, strict=True))
    assert totals == {code: sum(p for o, p in pairs if o == code) for code in CODES}


@pytest.mark.parametrize(
    ("keys", "said"),
    [([*CODES, CODES[3]], "repeats 1 value of account"), (CODES * 3, "also has several rows")],
)
def test_a_key_that_repeats_is_refused(load, keys, said):
    db = load(
        accounts={"account": keys, "seats": drawn(range(9), len(keys))},
        calls={"account": drawn(CODES, 200), "kind": drawn("ab", 200)},
    )
    (join,) = joined(db)
    assert join.table is None and said in join.finding.text
    assert len(db.select(join.finding.query).rows) == join.finding.value


def test_keys_that_differ_only_in_case_stay_apart(load):
    keys = [f"{letter}{n}" for letter in "aA" for n in range(40)]
    db = load(accounts={"id": keys, "n": drawn("xy", 80)}, calls={"account": drawn(keys, 200)})
    assert [join.table.rows for join in joined(db)] == [200, 80]


@pytest.mark.parametrize(
    ("audiences", "seen_by"),
    [
        ({"accounts": ("sales",)}, [("sales",)] * 2),
        ({"accounts": ("sales", "legal"), "calls": ("legal",)}, [("legal",)] * 2),
        ({"accounts": ("sales",), "calls": ("legal",)}, []),
    ],
)
def test_a_join_is_only_for_those_who_may_see_both_tables(load, audiences, seen_by):
    db = load(
        audiences,
        accounts={"account": CODES, "plan": drawn("ab", 60)},
        calls={"account": drawn(CODES, 200), "kind": drawn("xy", 200)},
    )
    assert [join.table.audience for join in joined(db)] == seen_by
    assert [join.finding.audience for join in joined(db)] == seen_by


@pytest.mark.parametrize("goal", ["", "Why do members cancel?"])
def test_the_playbook_finds_what_neither_table_shows_alone(load, tmp_path, goal):
    draw = random.Random(4)
    calls = drawn([0, 0, 1, 2, 6], 600)
    owners = [n for n, times in enumerate(calls, 1) for _ in range(times)]
    draw.shuffle(owners)
    load(
        members={"id": range(1, 601), "cancelled": [draw.random() < 0.1 + n / 12 for n in calls]},
        calls={"id": range(1, len(owners) + 1), "member": owners, "line": drawn("ab", len(owners))},
    )
    done = synergy.analyze([tmp_path / "members.csv", tmp_path / "calls.csv"], goal=goal)
    first = done.findings[0]
    assert (first.measure, first.by, first.n) == ("cancelled", "number_of_calls", 600)
    assert all(finding.measure != "member" for finding in done.findings)
    assert "by member = id" in done.memo.text
