"""Tables as tools export them: several headers, outlines, sums, cross-tabs and lists."""

import random
from pathlib import Path

import duckdb
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from synergy import reading
from synergy.tables import loading

quick = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])


def load(text):
    """A bar stands for the end of a line."""
    Path("a.csv").write_text(text.replace("|", "\n") + "\n", encoding="utf-8")
    return reading.read(Path("a.csv"))


def flat(sheet):
    rows = [[column.name for column in sheet.columns], *sheet.rows]
    cells = ([f"{c:.12g}" if isinstance(c, float) else c or "" for c in row] for row in rows)
    return "|".join(map(",".join, cells))


def check(text, clean):
    document = load(text)
    assert [flat(sheet) for sheet in document.sheets] == [clean] and document.notes
    assert not any(column.doubt for column in document.sheets[0].columns)


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (
            "V1,V2|Wie alt sind Sie?,Ihre Stadt?|31,Ulm|42,Kiel",
            "Wie alt sind Sie?,Ihre Stadt?|31,Ulm|42,Kiel",
        ),
        (
            "a,b|Your town,Your job||{x:1},{x:2}|Ulm,cook|Kiel,vet",
            "Your town,Your job|Ulm,cook|Kiel,vet",
        ),
        (
            "No,Tier?,Stay?|,Answer,Answer|1,Pro,Yes|2,Pro,No|3,Pro,No",
            "No,Tier?,Stay?|1,Pro,Yes|2,Pro,No|3,Pro,No",
        ),
        ("No,Rate us,|,Speed,Price|7,4,5|8,3,1", "No,Rate us Speed,Rate us Price|7,4,5|8,3,1"),
        (
            ",In,,Out,|Port,Air,Sea,Road,Rail|Ulm,1,2,3,4",
            "Port,In Air,In Sea,Out Road,Out Rail|Ulm,1,2,3,4",
        ),
        (
            "Port,In,,Out,|,Air,Sea,Road,Rail|Ulm,1,2,3,4",
            "Port,In Air,In Sea,Out Road,Out Rail|Ulm,1,2,3,4",
        ),
    ],
)
def test_a_header_of_several_rows(text, clean):
    check(text, clean)


@pytest.mark.parametrize(
    "text",
    [
        "No,Tags,Tags,Tags|1,red,blue,|2,,,|3,blue,,",
        "No,Tags,Tags|1,red,blue|2,,|3,blue,",
        "No,Tags,,|,red,blue,pink|1,red,blue,|2,,,|3,,blue,",
        "No,Tags,,|,red,blue,pink|1,1,1,|2,,,|3,,1,",
        "No,Tags,Tags|-,-,-|1,red,blue|2,,|3,blue,",
        "No,Tags [red],Tags [blue]|1,x,x|2,,|3,,x",
        "No,Tags - Choice - red,Tags - Choice - blue|1,red,blue|2,,|3,,blue",
    ],
)
def test_columns_that_hold_one_list(text):
    check(text, "No,Tags|1,red; blue|2,|3,blue")
    assert [column.separator for column in load(text).sheets[0].columns] == ["", "; "]


@pytest.mark.parametrize(
    "rows",
    ["1,5,6|2,7,", "1,Rome,Rome|2,Oslo,", "1,Ann,Lee|2,Bo,|3,Cy,Wu", "1,Ulm,Kiel|2,Kiel,Ulm"],
)
def test_repeated_names_that_are_no_list_stay_apart(rows):
    assert flat(load(f"No,X,X|{rows}").sheets[0]) == f"No,X,X (2)|{rows}"


@pytest.mark.parametrize(
    "rows",
    [
        "Ost,Tee,121|,Öl,235|West,Tee,40|,Öl,17",
        "Ost,Tee,121|,Öl,235|Ost Ergebnis,,356|West,Tee,40|,Öl,17|West Ergebnis,,57|Alles,,413",
        "Ost,Tee,121|,Öl,235|,Итого,356|West,Tee,40|,Öl,17|,Итого,57",
        "Ost,Beide,356|Ost,Tee,121|Ost,Öl,235|West,Beide,57|West,Tee,40|West,Öl,17",
        "Ost,,356|,Tee,121|,Öl,235|West,,57|,Tee,40|,Öl,17|Total,,413",
        "Ost,,|,Tee,121|,Öl,235|West,,|,Tee,40|,Öl,17",
        ",,413,Alles|Ost,Tee,121|Ost,Öl,235|West,Tee,40|West,Öl,17",
        ",,413|Ost,Tee,121|Ost,Öl,235|West,Tee,40|West,Öl,17",
    ],
)
def test_outlines_and_sums(rows):
    check(f"Ort,Ware,Kg|{rows}", "Ort,Ware,Kg|Ost,Tee,121|Ost,Öl,235|West,Tee,40|West,Öl,17")


@pytest.mark.parametrize(
    ("rows", "clean"),
    [
        ("In,900|Out,-500|Left,400", "In,900|Out,-500"),
        ("In,900|Goods,-500|Gross,400|Rent,-100|Net,300", "In,900|Goods,-500|Rent,-100"),
        ("北京,1234|上海,2210|广州,870|合计,4314", "北京,1234|上海,2210|广州,870"),
        ("World,4314|Peru,1234|Chad,2210|Laos,870", "Peru,1234|Chad,2210|Laos,870"),
    ],
)
def test_a_sum_is_found_by_arithmetic_and_kept_as_text(rows, clean):
    check(f"Item,Amount|{rows}", f"Item,Amount|{clean}")
    assert load(f"Item,Amount|{rows}").sections


@pytest.mark.parametrize(
    "text",
    [
        "Town,Sales|Ulm,100|Kiel,200|Bonn,300",
        "Bill,Sum|B-1,1234|B-2,2210|B-3,3444",
        "Name,No,Pay|Ann,17,1234|Bo,45,2210|Cy,31,3444",
        "Name,Town,Pay|Ann,Ulm,1234|Bo,Kiel,2210|Cy,Ulm,3444",
        "Day,Pay|2024-01-01,1234|2024-01-02,2210|2024-01-03,3444",
        "Item,Qty,Cost|Tea,1,15|Oil,2,30|Jam,3,45",
        "Day,Gain|Mon,-50|Tue,350|Wed,200|Thu,-450|Fri,100|Sat,150",
        "Item,Qty|Tea,2|Oil,1|Jam,1|Rye,5|Ham,5",
        "Order,Net,Tax,Total|A,10,2,12|B,20,4,24",
        "No,Q1,Q2,Q3,Q4|1,4,5,3,2|2,1,1,1,1",
        "Town,Jan 2024,Feb 2024,Mär 2024|Ulm,1,2,4|Kiel,3,9,5",
        "Mail,Tier,Fee|a@x.io,Pro,10|,Free,20|b@x.io,Pro,5|c@x.io,Pro,7|d@x.io,Free,9",
        "Order,State,Total,Item|A1,paid,50,Mug|A1,,,Cap|A2,open,20,Mug|A2,,,Cap",
        "Name,Math,Art|Ann Lee,not taken,on leave|Bo Wu,3,4|Cy Li,5,1|Di Xu,2,2",
        "Season,Goals|2010-11,3|2011-12,5",
        "No,Pay|20250101,3|20250199,5",
    ],
)
def test_records_stay_as_they_are(text):
    assert [flat(sheet) for sheet in load(text).sheets] == [text]


def test_only_the_key_of_an_order_goes_to_its_lines():
    check(
        "Order,State,Total,Item|A1,paid,50,Mug|,,,Cap|A2,open,20,Mug|,,,Cap",
        "Order,State,Total,Item|A1,paid,50,Mug|A1,,,Cap|A2,open,20,Mug|A2,,,Cap",
    )


def test_blanks_that_may_be_an_outline_are_a_doubt():
    [sheet] = load("Code,Tier,Fee|X,Pro,10|,Pro,20|,Free,5|Y,Pro,7|,Pro,9").sheets
    assert "lines 3, 4, 6" in sheet.columns[0].doubt and sheet.rows[1][0] is None


@quick
@given(
    tree=st.lists(st.lists(st.integers(101, 9999), min_size=2, max_size=4), min_size=2, max_size=4),
    total=st.sampled_from(["Grand Total", "Gesamtergebnis", "総計"]),
)
def test_a_pivot_table_gives_its_leaves(tree, total):
    lines, clean = ["Rows,Kg"], ["Rows,Rows (2),Kg"]
    for town, weights in zip(["Ulm", "Kiel", "Bonn", "Jena"], tree, strict=False):
        leaves = [f"{w},{n}" for w, n in zip(["Tea", "Oil", "Jam", "Rye"], weights, strict=False)]
        lines += [f"{town},{sum(weights)}", *leaves]
        clean += [f"{town},{leaf}" for leaf in leaves]
    check("|".join([*lines, f"{total},{sum(map(sum, tree))}"]), "|".join(clean))


def test_rows_of_which_only_some_are_broken_down():
    check(
        "Cost,Sum,Remark|Staff,900,|Pay,700,up|Tax,200,|Rent,350,|Total,1250,",
        "Cost,Cost (2),Sum,Remark|Staff,Pay,700,up|Staff,Tax,200,|Rent,Rent,350,",
    )


def test_chance_takes_no_record_from_small_tables():
    rng = random.Random(1)
    for _ in range(400):
        top, step = rng.choice([(5, 1), (10, 100), (60, 1)])
        names = ["Ulm", "Kiel", "Bonn", "Jena", "Gera", "Hof"][: rng.randint(3, 6)]
        text = "|".join(["Town,Kg", *(f"{n},{rng.randint(1, top) * step}" for n in names)])
        assert flat(load(text).sheets[0]) == text


YEARS = "Port,Year,In,Out|Ulm,2023,1,2|Ulm,2024,3,4|Kiel,2023,5,6|Kiel,2024,7,9"
MONTHS = "Port,Month,{}|Ulm,2024-11-01,1|Ulm,2024-12-01,2|Kiel,2024-11-01,5|Kiel,2024-12-01,9"


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("Port,2023,,2024,|,In,Out,In,Out|Ulm,1,2,3,4|Kiel,5,6,7,9", YEARS),
        (",2023,2023,2024,2024|Port,In,Out,In,Out|Ulm,1,2,3,4|Kiel,5,6,7,9", YEARS),
        ("Port,In,,Out,|,2023,2024,2023,2024|Ulm,1,3,2,4|Kiel,5,7,6,9", YEARS),
        ("Port,Nov 2024,Dec 2024,Summe|Ulm,1,2,3|Kiel,5,9,14", MONTHS.format("Value")),
        ("Tonnes|Port,Nov-24,Dec-24|Ulm,1,2|Kiel,5,9", MONTHS.format("Tonnes")),
        (",2024,,|Port,Nov,Dec,Q4|Ulm,1,2,3|Kiel,5,9,14", MONTHS.format("Value")),
        ("Port,Q4 2023,Q1 2024|Ulm,1,2", "Port,Quarter,Value|Ulm,2023-10-01,1|Ulm,2024-01-01,2"),
    ],
)
def test_a_column_for_each_period_becomes_a_row(text, clean):
    check(text, clean)


def test_other_figures_of_a_cross_tab_are_not_repeated():
    sheets = load("Port,Cranes,2024-11,2024-12|Ulm,7,1,2|Kiel,8,5,9").sheets
    assert list(map(flat, sheets)) == [MONTHS.format("Value"), "Port,Cranes|Ulm,7|Kiel,8"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ports||Spring|Port,Kg|Ulm,1|Hof,5|Autumn|Port,Kg|Ulm,3|Hof,9", ["Spring", "Autumn"]),
        ("Port,Kg|Ulm,1|Hof,5||Autumn|Port,Kg|Ulm,3|Hof,9", ["table 1", "Autumn"]),
        ("# A, b|# In|# --|Port,Kg|Ulm,1|Hof,5||# Out|# --|Port,Lb|Ulm,3|Hof,9", ["In", "Out"]),
    ],
)
def test_stacked_tables_are_named_by_their_captions(text, names):
    sheets = load(text).sheets
    assert [sheet.name for sheet in sheets] == names
    assert [sheet.rows for sheet in sheets] == [(("Ulm", 1), ("Hof", 5)), (("Ulm", 3), ("Hof", 9))]


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        ("20240131|20240201", "2024-01-31|2024-02-01"),
        ("Jan 2024|February 2024", "2024-01-01|2024-02-01"),
        ("2024-01|2024-02", "2024-01-01|2024-02-01"),
        ("Jan-24|Feb-24", "2024-01-01|2024-02-01"),
        ("07/Feb/24 1:05 PM", "2024-02-07T13:05:00"),
        ("2024-01-31T23:00:00.25Z", "2024-01-31T23:00:00.250000"),
        (
            "2024-01-31 23:30 -0500|2024-06-30 23:30 -0400",
            "2024-01-31T23:30:00|2024-06-30T23:30:00",
        ),
        (
            "2024-01-31T23:30-05:00|2024-01-31 1:30 PM GMT+1",
            "2024-02-01T04:30:00|2024-01-31T12:30:00",
        ),
    ],
)
def test_dates(cells, dates):
    [sheet] = load("|".join(["Who,When", *(f"Ann,{cell}" for cell in cells.split("|"))])).sheets
    assert (sheet.columns[1].kind, [row[1] for row in sheet.rows]) == ("date", dates.split("|"))


def events(*zones):
    times = (f"2024-03-{n % 28 + 1:02}T23:{n % 60:02}:07.{n**3}" for n in range(3000))
    return [f"u{n},{'abc'[n % 3]},{t}{zones[n % len(zones)]},{n % 9}" for n, t in enumerate(times)]


def margins():
    parts = [(f"u{n}", n % 17 + 1, n % 29 + 3) for n in range(1500)]
    return [
        f"{who},{label},2024-03-01,{figure}"
        for at, label in enumerate(["web", "app", "both"])
        for who, a, b in parts
        for figure in [(a, b, a + b)[at]]
    ]


@pytest.mark.parametrize(
    ("rows", "is_plain"),
    [
        (events("Z"), True),
        (events("+01:00", "+02:00"), True),
        (events(" UTC", "-0530"), True),
        ([f"u{n},a,202403{n % 28 + 1:02},{n % 9}" for n in range(4000)], True),
        ([*events("Z"), f"Ergebnis,,,{sum(n % 9 for n in range(3000))}"], False),
        (margins(), False),
    ],
    ids=["utc", "summer", "zones", "compact", "sum", "margins"],
)
def test_a_large_file_reads_as_a_small_one_does(monkeypatch, rows, is_plain):
    Path("a.csv").write_text("\n".join(["# Log", "Who,Kind,When,Kg", *rows, ""]))
    results = []
    for large in (60_000, 10**9):
        monkeypatch.setattr(loading, "_LARGE", large)
        with duckdb.connect() as db:
            [table], notes = loading.load(Path("a.csv"), "t", db)
            assert (table.stored == "t") == (is_plain and not results)
            results.append((table.columns, notes, db.sql(f"FROM {table.stored}").fetchall()))
    assert results[0] == results[1]
    assert is_plain or len(results[0][2]) == 3000
