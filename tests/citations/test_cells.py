import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables.test_tables import computed, riders

from synergy.analysis import playbook
from synergy.citations.cells import Cells
from synergy.citations.cells.gathering import cells_of
from synergy.citations.checker import Checker
from synergy.records import Source
from synergy.records.findings import Design
from synergy.report import study_memo
from synergy.tables.database import Database, File

tables = pytest.fixture(riders, scope="module")
AMZN = {"ticker": "AMZN", "pe_ratio": 41.2, "price_usd": 186.4}
MSFT = {"ticker": "MSFT", "pe_ratio": 35.1, "price_usd": 402.15}


def tool(value, call="quote()"):
    return Source.of("tool", call, json.dumps(value))


def rows(text, query="SELECT plan, avg(churned) FROM accounts GROUP BY 1"):
    return Source.of("table", "accounts.csv", text).model_copy(update={"query": query})


def status(sources, claim, context=""):
    judged = Cells(sources).judge(claim, context)
    return judged.status if judged else None


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("AMZN has a P/E ratio of 41.2.", "supported"),
        ("AMZN trades at $186.40.", "supported"),
        ("AMZN trades at about $186.", "supported"),
        ("AMZN has a P/E ratio of 41.2, against 35.1 for MSFT.", "supported"),
        ("AMZN's P/E ratio is 6.1 higher than MSFT's.", "supported"),
        ("MSFT has a P/E ratio of 41.2.", "contradicted"),
        ("AMZN trades at $168.40.", "contradicted"),
        ("MSFT has a P/E ratio of 41.2, against 35.1 for AMZN.", "assumed"),
        ("AMZN's P/E ratio is 6.1 lower than MSFT's.", "assumed"),
        ("AMZN does not have a P/E ratio of 41.2.", "assumed"),
        ("We hope that AMZN trades at $186.40.", "assumed"),
        ("AMZN traded at $150 last year.", "assumed"),
        ("AMZN trades at €186.40.", "assumed"),
        ("AMZN has 41.2 warehouses.", "assumed"),
        ("AMZN has a P/E ratio of at least 30.", "assumed"),
        ("GOOG has a P/E ratio of 41.2.", "assumed"),
        ("The office has 12 desks.", None),
    ],
)
def test_a_tool_s_figure_holds_for_its_own_measure_and_subject(claim, expected):
    assert status([tool(AMZN), tool(MSFT)], claim) == expected


@pytest.mark.parametrize(
    "source",
    [
        tool([AMZN, MSFT]),
        tool({"status": "ok", "data": {"AMZN": {"pe_ratio": 41.2}, "MSFT": {"pe_ratio": 35.1}}}),
        tool({"pe_ratio": {"AMZN": 41.2, "MSFT": 35.1}}),
        rows("ticker: AMZN; pe_ratio: 41.2\nticker: MSFT; pe_ratio: 35.1"),
        Source.of("document", "a.md", "| Ticker | P/E ratio |\n|--|--|\n|AMZN|41.2|\n|MSFT|35.1|"),
        Source.of("tool", "export()", "ticker,pe_ratio\nAMZN,41.2\nMSFT,35.1"),
    ],
)
def test_each_shape_of_result_gives_the_right_value(source):
    assert Checker([source]).judge("AMZN has a P/E ratio of 41.2.").status == "supported"
    judged = Checker([source]).judge("MSFT has a P/E ratio of 41.2.")
    assert judged.status == "contradicted" and "35.1" in judged.reason


def test_a_result_is_about_what_the_call_or_the_query_asked_for():
    quote = tool({"pe_ratio": 41.2}, 'quote(ticker="AMZN")')
    assert status([quote], "AMZN has a P/E ratio of 41.2.") == "supported"
    assert status([quote], "MSFT has a P/E ratio of 41.2.") == "assumed"
    part = rows("churn_rate: 0.19", "SELECT avg(gone) churn_rate FROM a WHERE plan = 'Basic'")
    assert status([part], "The churn rate is 19% on Basic.") == "supported"
    assert status([part], "The churn rate is 19%.") == "assumed"
    assert status([part], "The churn rate is 19%.", "Basic") == "supported"
    assert status([part], "The churn rate is 25%.") == "assumed"


@pytest.mark.parametrize("labels", [("month", "region"), ("month",)])
def test_a_row_of_a_result_must_be_singled_out(labels):
    sales = [
        {**dict(zip(labels, said, strict=False)), "revenue": revenue}
        for *said, revenue in [("May", "North", 100), ("May", "South", 200), ("June", "North", 70)]
    ]
    lines = ["; ".join(f"{name}: {value}" for name, value in row.items()) for row in sales]
    for source in (tool(sales), rows("\n".join(lines), "SELECT * FROM sales")):
        for claim in ("Revenue in May was 100.", "Revenue in May was 300."):
            assert status([source], claim) in ("assumed", None)
            assert Cells([source]).is_one_of_many(lines[0], source, claim)
        assert not Cells([source]).is_one_of_many(lines[2], source, "Revenue in June was 70.")


def test_arithmetic_on_the_cells_that_are_named():
    source = rows("plan: Basic; revenue: 1200\nplan: Team; revenue: 1800")
    assert status([source], "Basic and Team make 3,000 in revenue in total.") == "supported"
    assert status([source], "Revenue is 50% higher for Team than for Basic.") == "supported"
    assert status([source], "Revenue is 50% higher for Basic than for Team.") != "supported"


def test_a_figure_that_is_quoted_rightly_is_not_unsourced():
    judged = Cells([tool(AMZN)]).judge("AMZN has a P/E ratio of 41.2 and will gain 30%.")
    assert (judged.status, [f.text for f in judged.unsourced]) == ("assumed", ["30%"])


def test_conditions_cannot_trade_places(tables):
    (source,) = computed("Churn rate with over 30 rides and a monthly fee under 20", tables).sources
    swapped = source.text.replace("above", "@").replace("below", "above").replace("@", "below")
    assert "%" in [figure.unit for figure in Checker([source]).judge(swapped).unsourced]


def test_findings_back_the_memo_that_is_written_from_them(write):
    chance = random.Random(3)
    lines = [
        f"{n},{arm},{int(chance.random() < rate)}"
        for n, (arm, rate) in enumerate([("blue", 0.2), ("green", 0.26)] * 1000)
    ]
    file = write("test.csv", "\n".join(["user_id,page,signup", *lines]))
    study = playbook.study(Database([File(file, file.name)]), Design(control="blue"))
    sources = [finding.source("run") for finding in study.findings]
    cells, memo = Cells(sources, study.findings), study_memo.draft("Test", study, None, {})
    header, row = ([cell.text for cell in row] for row in memo.table)
    row = "; ".join(f"{name}: {cell}" for name, cell in zip(header, row, strict=True))
    (certainty,) = study_memo.answer("certainty", study, memo)
    for claim in (memo.lead[0].text.partition(". ")[0], row, certainty.text):
        assert cells.judge(claim).status == "supported", claim
    old, new = (f"{100 * group.value:.1f}%" for group in study.findings[0].groups)
    said = cells.judge(f"With green, signup rose from {old} to {new}.")
    assert said.status == "supported" and said.evidence[0].source.finding == "F1"
    assert cells.judge(f"With green, signup fell from {new} to {old}.").status != "supported"
    assert new[:-2] in cells.judge("The signup rate is 41.5% with green.").reason


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(JSON, st.text('ab1.,;:|-\n\t"{[ ', max_size=30))
def test_any_result_is_read_or_passed_over(value, text):
    for source in (tool(value), rows(text)):
        assert all(cell.source == source for cell in cells_of(source))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=5))
def test_each_number_keeps_its_own_row(values):
    source = tool([{"shop": f"Shop{n}", "takings": value} for n, value in enumerate(values)])
    found = {cell.groups[0].value: cell.value for cell in cells_of(source)}
    assert found == {f"Shop{n}": value for n, value in enumerate(values)}
