import random

import pytest
from tables.test_tables import opened


@pytest.fixture
def read(write):
    def read(text, name="t.csv"):
        (table,) = opened(write(name, text)).tables
        return table

    return read


def column_of(name, values):
    return f"note,{name}\n" + "".join(f'x,"{value}"\n' for value in values)


CHANCE = random.Random(5)
FIVE_DIGITS = [CHANCE.randint(10_000, 99_999) for _ in range(30)]


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("Shop ID", [3, 3, 8], "id"),
        ("patient", range(1, 41), "id"),
        ("invoice", [4001, 4001, 4002, 4003], "id"),
        ("invoice total", FIVE_DIGITS, "measure"),
        ("stay", [3, 20, 30], "measure"),
        ("postcode", FIVE_DIGITS, "id"),
        ("salary", FIVE_DIGITS, "measure"),
        ("visitors", FIVE_DIGITS, "measure"),
        ("contact", ["a@example.com", "b@example.com", "c@example.com"], "id"),
        ("build", ["v1", "v2"] * 20, "label"),
        ("paid in", ["eur", "CHF", "eur"], "currency"),
        ("team", ["Ops", "Law", "Ops"], "label"),
        ("pets", ["Cat", "Cat; Dog", "Dog; Fish", "Fish"], "choices"),
        ("place", ["Ely, England", "Ayr, Scotland", "Bath, England", "Oban, Scotland"], "label"),
        (
            "remark",
            ["Slow, and it costs a lot", "It broke on the first day", "Fine by me, so far"],
            "prose",
        ),
    ],
)
def test_a_column_is_known_by_its_values(read, name, values, role):
    assert read(column_of(name, values)).column(name).role == role


@pytest.mark.parametrize("seed", range(8))
def test_a_rate_finds_its_two_counts_however_it_is_rounded(read, seed):
    chance, lines = random.Random(seed), ["a,b,c,rate"]
    scale, places = chance.choice([(100, 1), (100, 2), (1, 3), (1, 6)])
    for _ in range(chance.randint(4, 40)):
        hits = chance.randint(1, tries := chance.randint(50, 900))
        lines.append(f"{chance.randint(50, 900)},{hits},{tries},{scale * hits / tries:.{places}f}")
    table = read("\n".join(lines))
    assert [column.ratio for column in table.columns] == [None, None, None, ("b", "c", scale)]


def test_each_amount_has_its_own_currency(read):
    table = read(
        "Fee,Currency,Settled fee,Settled currency,Quantity\n4,EUR,5,USD,1\n900,JPY,6,USD,2\n"
    )
    assert [table.column(name).currency for name in ("Fee", "Settled fee", "Quantity")] == [
        "Currency",
        "",
        "",
    ]


def test_what_a_row_is(read):
    keyed = read("Loan ID,Reader ID,Branch\n1,7,Ely\n2,7,Ely\n3,9,Ayr\n4,9,Ayr\n5,2,Ely\n")
    assert (keyed.key, keyed.noun, keyed.column("Branch").per) == ("Loan ID", "loans", "Reader ID")
    lines = read("Ref,Sum,Item\nB1,9,Tea\nB1,,Jam\nB2,4,Tea\nB3,7,Jam\nB3,,Tea\n", "baskets.csv")
    assert (lines.key, lines.record, lines.noun) == ("", "Ref", "rows")
