"""Tables as people save them: the same result as clean ones, or a doubt that names the cause."""

import csv
import io
import json
import re
import zipfile
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from synergy.errors import InputError
from synergy.reading import read

CLEAN = "Region,Units,Price\nNorth,10,1.5\nSouth,20,2.25\nWest,,4\n"
BODY = CLEAN.partition("\n")[2]
ROWS = (("North", 10, 1.5), ("South", 20, 2.25), ("West", None, 4))
quick = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])


def load(content, name="table.csv"):
    path = Path(name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(path)


def names(sheet):
    return [column.name for column in sheet.columns]


def column_of(cells, delimiter=";"):
    out = io.StringIO()
    rows = [("Name", "Value"), *((f"n{n}", cell) for n, cell in enumerate(cells))]
    csv.writer(out, delimiter=delimiter).writerows(rows)
    document = load(out.getvalue())
    [sheet] = document.sheets
    return sheet.columns[1], [row[1] for row in sheet.rows], document.notes


def book(rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def saved(workbook, *edits):
    """Each edit is a pattern and its replacement in the first tab's XML."""
    plain, edited = io.BytesIO(), io.BytesIO()
    workbook.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            for pattern, replacement in edits if name.endswith("sheet1.xml") else ():
                data, count = re.subn(pattern, replacement, data)
                assert count
            target.writestr(name, data)
    return load(edited.getvalue(), "book.XLSX")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "|"),
        CLEAN.replace("North,", '"North" ,'),
        CLEAN.replace("\n", ",,\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        f"```csv\n{CLEAN}```\n",
        "Sales, first quarter\n\n" + CLEAN,
        "Sales,,\nPrepared by,Ann,\n,,\n" + CLEAN,
        "Exported:,2024-01-31\n" + CLEAN,
        "# made by hand, 2024, draft\n" + CLEAN,
        CLEAN.replace("South", ",,\nSouth"),
        CLEAN.replace("South", "\nRegion,Units,Price\nSouth"),
        CLEAN.replace("West,,", "West,N/A,"),
        CLEAN.replace("West,,", "West,#DIV/0!,"),
        CLEAN + "Total,30,7.75\n",
        CLEAN + "All regions,30,\n",
        CLEAN + ",30,7.75\n",
        CLEAN + "\nNotes\nAll prices are in euros\n",
        CLEAN.replace("2.25", "２．２５"),
        CLEAN + "Total,30,\nAverage,15,2.58\n\nSource: the shop, 2024\nFigures are before tax\n",
        "Region,Units,Price\nTotal,30,7.75\n" + BODY,
        CLEAN.replace("West", "Subtotal,30,3.75\nWest") + "Grand total,30,7.75\n",
    ],
)
def test_a_layout_changes_nothing(text):
    [sheet] = load(text).sheets
    assert (names(sheet), sheet.rows) == (["Region", "Units", "Price"], ROWS)


def test_a_comma_in_every_line_is_not_taken_for_the_delimiter():
    [sheet] = load("Team|Amount, net\nSales|2,596.07\nSupport|4,709.47\n").sheets
    assert sheet.rows == (("Sales", 2596.07), ("Support", 4709.47))


def test_what_is_left_out_is_named_and_kept_as_text():
    document = load("Sales\n" + CLEAN + "Total,30,\nSource: the shop\n")
    assert document.sheets[0].title == "Sales"
    assert document.sections[0].paragraphs == ("Region: Total; Units: 30", "Source: the shop")
    assert "table.csv" in document.notes[0] and "line 6" in document.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "Firm,Land,Sales\nShell,UK,300\nBP,UK,200\nTotal,France,180\n",
        "Film,Gross\nAlien,100\nTotal Recall,260\nHeat,180\n",
        "Rating,Votes\nGood,10\nPoor,3\nAverage,40\n",
        "Name,Age\nAnn,30\nBob,40\nCy,\n",
        "Name,Age\nAnn,30\n\nBob,unknown\nCy,50\n",
        ",Age,Town\nAnn,unknown,Rome\nBob,40,Oslo\nCy,50,Bern\n",
        "Name,Town\nAnn,Rome\n\nBob,Oslo\nCy,Bern\n",
        "Name\nAnn\nBob\nCy\n",
        "Id,Firm,Sales\n1,Shell,300\n2,Total,180\n3,BP,200\n",
        "Name,Team,Age\nAnn,IT,30\nBob,HR,40\nMax,,20\n",
        "Team,Points\nFiji,0\nWales,5\nAll Blacks,5\n",
        "# Name,Town\nAnn,Rome\nBob,Oslo\nCy,Bern\n",
        "Price\n1,5\n2,25\n3\n",
        ",Sales\nAnn,1\nBob,2\nCy,4\n",
        "Ann,30\nBob,40\nCy,50\n",
    ],
)
def test_rows_that_are_data_stay(text):
    [sheet] = load(text).sheets
    assert len(sheet.rows) == 3


def test_a_missing_header_is_noted():
    document = load("Ann,30\nBob,40\n")
    assert names(document.sheets[0]) == ["Column 1", "Column 2"]
    assert "no header" in document.notes[0]


def test_a_row_of_units_joins_the_names():
    [sheet] = load(CLEAN.replace("North", ",pcs,€\nNorth")).sheets
    assert (names(sheet), sheet.rows) == (["Region", "Units (pcs)", "Price (€)"], ROWS)


def test_totals_above_their_rows():
    text = "Land,Sex,N\nUK,Total,10\nUK,M,4\nUK,F,6\nUS,Total,12\nUS,M,5\nUS,F,7\n"
    assert [row[2] for row in load(text).sheets[0].rows] == [4, 6, 5, 7]


def test_dates_saved_as_day_counts_are_in_doubt():
    [sheet] = load("Order date,Sales to date\n45306,45306\n").sheets
    assert "count of days" in sheet.columns[0].doubt and sheet.columns[1].kind == "number"


def test_names_are_unique_and_never_blank():
    [sheet] = load("a,A,,a (2)\n1,2,3,4\n").sheets
    assert names(sheet) == ["a", "A (3)", "Column 3", "a (2)"]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567], ""),
        (["1.234,5", "1.234"], [1234.5, 1234], ""),
        (["0,125", "1,234"], [0.125, 1.234], ""),
        (["1\u202f234,5", "1'000"], [1234.5, 1000], ""),
        (["$1,200", "($300)", "-$5", "$ -", "7"], [1200, -300, -5, 0, 7], "$"),
        (["12,50 €", "−3 €"], [12.5, -3], "€"),
        (["12%", "0.5 %", "-", "0"], [12, 0.5, None, 0], "%"),
        (["1e3", "5-", "+2", "NaN"], [1000, -5, 2, None], ""),
    ],
)
def test_numbers(cells, values, unit):
    column, found, _ = column_of(cells)
    assert (column.kind, column.unit, found) == ("number", unit, values)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"]),
        (["1/31/24", "1/2/24", "n/a"], ["2024-01-31", "2024-01-02", None]),
        (["01.02.2024", "3.4.2024"], ["2024-02-01", "2024-04-03"]),
        (["5 Jan 2024", "March 3rd, 2024", "2024/4/1"], ["2024-01-05", "2024-03-03", "2024-04-01"]),
        (["2024-01-05 1:30 PM", "2024-01-06"], ["2024-01-05T13:30:00", "2024-01-06T00:00:00"]),
    ],
)
def test_dates(cells, values):
    column, found, _ = column_of(cells)
    assert (column.kind, found) == ("date", values)


@pytest.mark.parametrize(
    "cells",
    [["007", "120"], ["4111111111111111", "1"], ["None", "NA", "Some"], ["Yes", "No"], ["1.2.10"]],
)
def test_text_stays_as_written(cells):
    column, found, notes = column_of(cells)
    assert (column.kind, column.doubt, found, notes) == ("text", "", cells, ())


@pytest.mark.parametrize(
    ("cells", "line"),
    [
        (["5", "1.234"], 3),
        (["1,234", "5"], 2),
        (["1.5", "2,5"], 3),
        (["$5", "€6"], 3),
        (["12%", "0.5"], 3),
        (["1", "2", "about 3"], 4),
        (["1", "2", "inf"], 4),
        (["1", "2", "1e999"], 4),
        (["01/02/2024", "03/04/2024"], 2),
        (["13/02/2024", "02/13/2024"], 3),
        (["2024-01-01", "2024-02-30"], 3),
    ],
)
def test_a_doubt_names_the_line_and_the_value(cells, line):
    column, found, [note] = column_of(cells)
    assert (column.kind, found) == ("text", cells)
    assert f'Line {line} has "{cells[line - 2]}"' in column.doubt
    assert "table.csv" in note and "Value" in note


def test_other_columns_settle_a_doubt():
    [sheet] = load("a;b;c;d\n1.234;2,5;01/02/2024;13/02/2024\n").sheets
    assert sheet.rows == ((1234, 2.5, "2024-02-01", "2024-02-13"),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "East, far,5,6\n", "line 5 has 4 cells"),
        ("Name,Pay,Note\nAnn,1,200,\nBob,300,\n", "line 2 has 4 cells"),
        ("a,b\nx,y,z\nu,v\n", "line 2 has 3 cells"),
        ("Name\nAnn\nBob\nSmith, Cy\nDi\n", "line 4 has 2 cells"),
        (CLEAN.replace("South", '"South'), "quote on line 3"),
        (CLEAN.replace("North", '"North').replace("West", '"West"'), "quote on line 2"),
    ],
)
def test_a_broken_row_is_never_shifted(text, cause):
    with pytest.raises(InputError, match=f"Cannot read table.csv: .*{cause}"):
        load(text)


def test_a_short_row_is_noted():
    assert "line 5" in load(CLEAN + "East,5\n").notes[0]


def test_prose_is_not_a_table():
    lines = ("We met on Monday, and talked for long.", "Nobody had read the report by then.")
    document = load("\n".join(lines))
    assert (document.sheets, document.sections[0].paragraphs) == ((), lines)


def test_a_workbook_shows_what_excel_shows():
    row = [0.07, 12.5, date(2024, 1, 5), datetime(2024, 1, 5, 9, 30), True, 42, timedelta(hours=26)]
    workbook = book([list("abcdefg"), row])
    for place, style in {"A2": "0%", "B2": "#,##0.00\\ [$€-407]", "F2": "00000"}.items():
        workbook.active[place].number_format = style
    [sheet] = saved(workbook, (rb'dimension ref="[^"]*"', b'dimension ref="A1"')).sheets
    assert sheet.rows == (
        (7, 12.5, "2024-01-05", "2024-01-05T09:30:00", "true", "00042", "26:00:00"),
    )
    assert [column.unit for column in sheet.columns[:2]] == ["%", "€"]


def test_every_visible_tab_is_read():
    workbook = book([["Sales"], [], ["Region", "Units", "Price"], *ROWS])
    workbook.create_sheet("About").append(["These figures come from the shop."])
    workbook.create_sheet("Old").sheet_state = "hidden"
    workbook.create_sheet("Empty")
    document = saved(workbook)
    assert [(s.name, s.title, s.rows) for s in document.sheets] == [("Sheet", "Sales", ROWS)]
    assert [section.headings for section in document.sections] == [("About",)]
    assert "Old" in document.notes[0] and "hidden" in document.notes[0]


@pytest.mark.parametrize(("result", "value"), [(b"<v>4</v>", 4), (b"", None), (b"<v>0</v>", None)])
def test_a_formula_needs_a_saved_result(result, value):
    workbook = book([["a", "b"], [2, "=A2*2"]])
    [sheet] = saved(workbook, (rb"<v ?/>|<v></v>", result)).sheets
    if value:
        assert sheet.rows == ((2, value),)
    else:
        assert "no saved result" in sheet.columns[1].doubt


def test_merged_labels_spread_and_merged_amounts_do_not():
    rows = [["Region", "Air", None, "Sea"], [None, "In", "Out", "In", "Out"]]
    workbook = book([*rows, ["North", 1, 2, 3, 4], [None, 5, 6, 7]])
    for area in ("A1:A2", "B1:C1", "D1:E1", "A3:A4", "E3:E4"):
        workbook.active.merge_cells(area)
    [sheet] = saved(workbook).sheets
    assert names(sheet) == ["Region", "Air In", "Air Out", "Sea In", "Sea Out"]
    assert sheet.rows == (("North", 1, 2, 3, 4), ("North", 5, 6, 7, None))


def test_several_tables_on_one_tab():
    below = book([["Region", "Units", "Price"], *ROWS, [], ["Costs"], ["Item", "Cost"], ["Tax", 9]])
    beside = book([["Region", "Units", "Price", None, "Item", "Cost"], [*ROWS[0], None, "Tax", 9]])
    for row in ROWS[1:]:
        beside.active.append(row)
    for workbook in (below, beside):
        assert [sheet.rows for sheet in saved(workbook).sheets] == [ROWS, (("Tax", 9),)]


def test_json_lists_are_sheets_and_the_rest_is_text():
    orders = [
        {"id": "007", "to": {"town": "Ro\x00me\ud800"}, "paid": True, "lines": [{"n": 2}]},
        {"id": "008", "to": None, "tags": ["a", "b"], "lines": [{"n": 3}, {"n": 4}]},
    ]
    document = load(json.dumps({"shop": {"name": "Ann's", "orders": orders}}), "shop.json")
    outer, inner = document.sheets
    assert (outer.name, names(outer)) == ("shop.orders", ["item", "id", "to.town", "paid", "tags"])
    assert outer.rows == ((1, "007", "Ro me\ufffd", "true", None), (2, "008", None, None, "a; b"))
    assert (inner.name, inner.rows) == ("shop.orders.lines", ((1, 2), (2, 3), (2, 4)))
    assert [(s.headings, s.paragraphs) for s in document.sections] == [
        (("shop",), ("name: Ann's",))
    ]


@pytest.mark.parametrize("name", ["log.jsonl", "log.json"])
def test_json_lines(name):
    assert load('{"a": 1.234}\n\n{"a": NaN}\n', name).sheets[0].rows == ((1.234,), (None,))
    with pytest.raises(InputError, match="line 2"):
        load('{"a": 1}\n{"a": \'x\'}\n', name)


def test_json_that_is_too_deep():
    with pytest.raises(InputError, match="nested too deeply"):
        load("[" * 100_000, "deep.json")


@quick
@given(
    rows=st.lists(
        st.tuples(
            st.text('xyzé€,;"| ', max_size=8).map(lambda text: " ".join(f"x{text}".split())),
            st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
            st.dates(date(1900, 1, 1), date(2100, 1, 1)).map(date.isoformat),
        ),
        min_size=1,
        max_size=8,
    ),
    delimiter=st.sampled_from(",;\t"),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Sales"]], [["Sales", "", ""], []]]),
    gap=st.integers(0, 9),
)
def test_any_dialect_reads_back(rows, delimiter, marks, encoding, ending, quoting, title, gap):
    spelling = str.maketrans(",.", marks)
    lines = [[name, f"{amount:,.2f}".translate(spelling), day] for name, amount, day in rows]
    lines.insert(gap, [])
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([*title, ["Name", "Amount", "Day"], *lines])
    [sheet] = load(out.getvalue().encode(encoding), "TABLE.CSV").sheets
    assert (names(sheet), sheet.rows) == (["Name", "Amount", "Day"], tuple(rows))


PIECES = [*',,,;\t\n\n\n"', *"a Total 1 2024 1,5 1.234 $ % - 1/2/2024 N/A Note: #".split(), " "]


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_whole_sheets_or_a_cause(text):
    try:
        document = load(text)
    except InputError as error:
        assert "damaged" not in str(error)
        return
    for sheet in document.sheets:
        assert all(names(sheet)) and len(set(names(sheet))) == len(sheet.columns)
        assert all(len(row) == len(sheet.columns) for row in sheet.rows)


@quick
@given(st.binary(max_size=60), st.sampled_from(["csv", "tsv", "xlsx", "json", "jsonl"]))
def test_garbage_only_raises_input_errors(data, suffix):
    try:
        load(data, f"junk.{suffix}")
    except InputError as error:
        assert str(error).startswith(f"Cannot read junk.{suffix}: ")


@quick
@given(
    st.recursive(
        st.none() | st.from_regex(r"w[a-z]{5}", fullmatch=True),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "a.a", ""]), inner),
        max_leaves=10,
    )
)
def test_json_loses_nothing(value):
    text = json.dumps(value)
    found = repr(load(text, "any.json"))
    assert all(word in found for word in re.findall(r"w[a-z]{5}", text))
