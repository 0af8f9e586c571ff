import random
import re
import statistics

import pytest
from experiments import exact, save

import synergy
from synergy.citations.checker import Checker
from synergy.citations.table_cells import TableCells
from synergy.models.encoder import each
from synergy.tables.database import Database, File

CHANCE = random.Random(5)
ROWS = [
    {
        "order_id": f"R-{n}",
        "courier": (courier := CHANCE.choice(["Swift", "Plodder"])),
        "region": CHANCE.choice(["North", "South", "East"]),
        "weight": CHANCE.randint(1, 90),
        "damaged": "yes" if CHANCE.random() < (0.3 if courier == "Swift" else 0.12) else "no",
    }
    for n in range(843)
]
SWIFT, PLODDER = ([r for r in ROWS if r["courier"] == name] for name in ("Swift", "Plodder"))
NORTH = [row for row in ROWS if row["region"] == "North"]


def rate(rows):
    return 100 * statistics.mean(row["damaged"] == "yes" for row in rows)


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    file = tmp_path_factory.mktemp("table") / "orders.csv"
    file.write_text(
        "\n".join(",".join(map(str, row)) for row in [ROWS[0], *map(dict.values, ROWS)])
    )
    return Database([File(file, file.name)])


@pytest.fixture(scope="module")
def cells(db):
    return TableCells(db)


@pytest.mark.parametrize(
    ("claim", "right"),
    [
        ("The table has {:.0f} rows.", len(ROWS)),
        ("There are {:.0f} orders in the North.", len(NORTH)),
        ("{:.1f}% of orders were damaged.", rate(ROWS)),
        ("{:.1f}% of Swift orders were damaged.", rate(SWIFT)),
        ("{:.1f}% of orders are in the North.", 100 * len(NORTH) / len(ROWS)),
        ("The mean weight is {:.1f}.", statistics.mean(row["weight"] for row in ROWS)),
        ("The median weight in the North is {:g}.", statistics.median(r["weight"] for r in NORTH)),
        ("The total weight for Plodder is {:,.0f}.", sum(row["weight"] for row in PLODDER)),
        ("Order R-17 has a weight of {:.0f}.", ROWS[17]["weight"]),
        ("The damage rate is {:.1f} points higher with Swift.", rate(SWIFT) - rate(PLODDER)),
        ("Courier: Plodder; Damaged: {:.1f}%", rate(PLODDER)),
    ],
)
def test_a_figure_is_computed_again(db, cells, claim, right):
    judged = Checker([], cells).judge(claim.format(right))
    assert judged.status == "supported"
    source = judged.evidence[0].source
    assert (source.kind, source.source) == ("table", "orders.csv") and db.select(source.query).rows
    wrong = Checker([], cells).judge(claim.format(round(right * 1.3 + 1)))
    assert wrong.status == "contradicted" and wrong.evidence[0] == judged.evidence[0]


@pytest.mark.parametrize(
    ("claim", "context"),
    [
        (f"{rate(SWIFT):.1f}% of damaged orders went by Swift.", ""),
        (f"{rate(SWIFT):.1f}% of Swift orders were not damaged.", ""),
        (f"The damage rate is {rate(SWIFT) - rate(PLODDER):.1f} points lower with Swift.", ""),
        (
            f"Damage is {rate(SWIFT):.1f}% for Plodder and {rate(PLODDER):.1f}% for Swift.",
            "",
        ),
        ("9% of fragile orders were damaged.", ""),
        ("9% of orders were damaged.", "Results for 2019"),
        ("We aim for a damage rate of 5%.", ""),
        ("The damage rate is 5%.", "Targets"),
        ("Courier: Swift; Case: next winter; Damaged: 5%", ""),
        ("The warehouse has 800 shelves.", ""),
        ("More than 10% of orders were damaged.", ""),
    ],
)
def test_another_claim_is_neither_passed_nor_called_wrong(cells, claim, context):
    assert Checker([], cells).judge(claim, context).status == "assumed"


def test_a_heading_names_the_rows_from_any_thread(db):
    cells, claim = TableCells(db), f"The damage rate is {rate(SWIFT):.1f}%."
    judged = each(lambda heading: cells.judge(claim, heading).status, ["Swift", "Plodder"])
    assert judged[0] == "supported" != judged[1]


SALES = """month,region,revenue
January,North,100
February,North,150
January,South,200
February,South,260"""


def audited(table, claims):
    done = synergy.audit("\n\n".join(claims), docs=table)
    return {claim.text: claim.status for claim in done.claims}


def test_one_row_is_not_taken_for_a_total(write):
    expected = {
        "Revenue in January was 300.": "supported",
        "Revenue in North was 250.": "supported",
        "Total revenue was 710.": "supported",
        "Total revenue in January was 100.": "contradicted",
        "Revenue in January was 100.": "assumed",
        "Revenue in North in January was 100.": "supported",
        "Revenue in North in January was 130.": "contradicted",
        "There were 300 orders in January.": "assumed",
    }
    assert audited(write("sales.csv", SALES), expected) == expected


def test_a_column_of_counts_says_how_often_each_row_came(write):
    rows = "shift,late,count\nDay,yes,10\nDay,no,90\nNight,yes,30\nNight,no,70"
    expected = {"30% of Night shifts were late.": "supported"}
    assert audited(write("shifts.csv", rows), expected) == expected


def test_a_row_s_id_is_no_count(write):
    rows = [f"{n},{2025 - (n > 4)}-0{n}-05,{n * 70}" for n in range(1, 7)]
    table = write("orders.csv", "\n".join(["order_id,date,amount", *rows]))
    expected = {f"There were {n} orders in 2025.": "assumed" for n in (3, 4)}
    assert audited(table, expected) == expected


def test_a_row_settles_a_claim_that_names_it(write):
    table = write("t.csv", "region,units_sold\nNorth,1200\nSouth,800\nWest,950")
    expected = {
        "The North region sold 1,200 units.": "supported",
        "The South region sold 1,200 units.": "contradicted",
    }
    assert audited(table, expected) == expected


def test_the_words_in_a_table_can_be_quoted(write):
    table = write("t.csv", "id,comment\n1,The refund took 30 days to arrive\n2,It is very slow")
    expected = {"The refund took 30 days to arrive.": "supported"}
    assert audited(table, expected) == expected


def test_a_level_is_never_corrected_with_a_change():
    save(exact({"old": (400, 4000), "new": (520, 4000)}), "trial.csv")
    text = (
        "13% of users in the new arm bought. 16% of users in the old arm bought.\n\n"
        "With the new arm, the bought rate rose from 4% to 21%."
    )
    right, wrong, both = synergy.audit(text, docs="trial.csv").claims
    assert (right.status, wrong.status) == ("supported", "contradicted")
    assert "10.00%, not 16%" in wrong.reason
    assert both.status != "supported" and not re.search(r"right figure is [-+]", both.reason)
