import statistics

import pytest
from citations.test_checker import marked
from hypothesis import given, settings
from hypothesis import strategies as st
from tables.test_tables import (
    CSV,
    LEFT,
    MONTHS,
    RATE,
    ROWS,
    STUDENTS,
    cells,
    computed,
    having,
    riders,
    share,
)

import synergy
from synergy.citations.checking import ReplyChecker
from synergy.retrieval.collection import Collection

tables = pytest.fixture(riders, scope="module")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What share of student members churned?", share(STUDENTS, Churn="Yes")),
        ("What percent of churned members are students?", share(LEFT, Tier="Student")),
        ("What share of members who left live in York?", share(LEFT, City="York")),
        ("What share of members churned in York?", share(having(City="York"), Churn="Yes")),
        ("Among students, what share have no helmet?", share(STUDENTS, has_helmet=0)),
        ("What is the retention rate for students?", share(STUDENTS, Churn="No")),
        (
            "What share of members have a helmet and churned?",
            share(ROWS, has_helmet=1, Churn="Yes"),
        ),
        ("Which tier has the highest churn?", share(STUDENTS, Churn="Yes")),
        ("How many members are there?", 300),
        ("Churn is over 30% for students", share(STUDENTS, Churn="Yes")),
        ("Which tier has the worst churn?", share(STUDENTS, Churn="Yes")),
        ("How many members have 0-12 rides?", len(having(Rides=lambda n: n <= 12))),
        ("How many members in all but York?", len(having(City="York".__ne__))),
        (
            "How many members joined in 2024 Q1?",
            len(having(Joined=lambda d: "2024" < d < "2024-04")),
        ),
        ("How many cities are there?", 3),
        ("How many members did not churn?", len(having(Churn="No"))),
        ("How many members are in neither York nor Hull?", len(having(City="Leeds"))),
        (
            "How many gold members are in York or Hull?",
            len(having(Tier="Gold card", City="Leeds".__ne__)),
        ),
        ("How many members took more than 40 rides?", len(having(Rides=lambda n: n > 40))),
        ("How many members have 10 rides or fewer?", len(having(Rides=lambda n: n <= 10))),
        ("How many have between 5 and 9 rides?", len(having(Rides=lambda n: 5 <= n <= 9))),
        ("How many members have a blank monthly fee?", 6),
        (
            "How many members joined in Q1 2024?",
            len(having(Joined=lambda d: "2024" < d < "2024-04")),
        ),
        ("How many members joined before 2024?", len(having(Joined=lambda d: d < "2024"))),
        ("How many rides did students take?", sum(cells(STUDENTS, "Rides"))),
        ("What is the average monthly fee?", statistics.fmean(cells(ROWS, "MonthlyFee"))),
        ("What is the total monthly fee of members who left?", sum(cells(LEFT, "MonthlyFee"))),
        ("What is the median number of rides?", statistics.median(cells(ROWS, "Rides"))),
        ("What is the lowest monthly fee in Hull?", min(cells(having(City="Hull"), "MonthlyFee"))),
        ("What is the monthly fee of M-007?", ROWS[7]["MonthlyFee"]),
    ],
)
def test_a_question_is_computed(tables, question, expected):
    (source,) = computed(question, tables).sources
    figure = source.computed.figure
    assert float(figure.replace(",", "").rstrip("%")) == pytest.approx(expected, abs=0.051)
    assert figure in source.text


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What share of members in Paris churned?", '"paris"'),
        ("How many members churned last week?", '"last week"'),
        ("How many members are students or have a helmet?", "one column only"),
        ("What is the churn rate by plan?", '"plan"'),
        ("How many members have rides not between 5 and 9?", "inside the range"),
        ("What is the churn rate excluding students and York members?", 'Repeat "not"'),
        ("How many members pay monthly?", "needs a condition"),
        ("What is the total value of members?", "which column"),
        ("What is the average monthly fee per ride?", "cannot divide"),
        ("How many paying members are there?", '"paying"'),
        ("How many members joined between November and February?", "its year"),
        ("Which cities have an average monthly fee above 15?", "which column"),
        ("What is the average city?", "which column"),
        ("What is the average and total monthly fee?", "one figure at a time"),
    ],
)
def test_what_is_not_understood_is_named_and_no_figure_is_given(write, question, cause):
    answer = synergy.ask(question, docs=write("riders.csv", CSV))
    assert (answer.route, answer.verdict, answer.sources) == ("table", "unknown", ())
    assert cause in answer.answer and "MonthlyFee" in answer.notes[0]


TICKETS = """Ticket ID,Status,Reply (min),CSAT,NPS
1,Open,30,4,10
2,Churned,90,2,3
3,Closed,150,3,9
4,Closed,45,5,8
"""


ORDERS = """order_id,order_date,product,quantity,discount,order_total,converted
A1,2024-01-05,Lamp,3,0,250,yes
A2,2024-02-09,Lock,1,10,40,no
A3,2024-02-20,Lamp,2,5,120,yes
"""


@pytest.mark.parametrize(
    ("table", "question", "figures"),
    [
        (TICKETS, "What is our CSAT?", ["3.5"]),
        (TICKETS, "What is our NPS?", ["25"]),
        (TICKETS, "What is the retention rate?", ["75%"]),
        (TICKETS, "What share of tickets got a reply within 1 hour?", ["50%"]),
        (TICKETS, "How many tickets were opened?", ["4"]),
        (TICKETS, "How many tickets have a CSAT of 4 or 5?", ["2"]),
        (TICKETS, "How many tickets have a CSAT of 3,4 or 5?", []),
        (TICKETS, "How many tickets got a reply within forty-five minutes?", ["2"]),
        (TICKETS, "For tickets with CSAT over 2, is the average reply above 80?", ["75"]),
        (ORDERS, "What is our total revenue?", ["410"]),
        (ORDERS, "What is the average order value?", ["136.67"]),
        (ORDERS, "What is the conversion rate?", ["66.7%"]),
        (ORDERS, "How many orders were over $200?", ["1"]),
        (ORDERS, "How many orders had a discount?", ["2"]),
        (ORDERS, "How many orders since February 10, 2024?", ["1"]),
        (ORDERS, "How many units of Lamp did we sell?", ["5"]),
        (ORDERS, "How many lamps did we sell?", []),
        (MONTHS, "What is our MRR?", []),
        (MONTHS, "What is the latest revenue?", []),
        (MONTHS, "What was MRR in February 2024?", ["120"]),
        (MONTHS, "Revenue in 2024 vs 2025", ["30", "40"]),
    ],
)
def test_a_column_is_measured_as_its_kind_needs(write, table, question, figures):
    found = Collection(synergy.Settings(), [str(write("t.csv", table))]).tables
    answer = computed(question, found)
    assert [source.computed.figure for source in (answer.sources if answer else ())] == figures


def test_a_files_name_chooses_among_tables(write):
    write("d/sales-2023.csv", "Region,Revenue\nNorth,1\nSouth,2\n")
    write("d/sales-2024.csv", "Region,Revenue\nNorth,10\nSouth,20\n")
    assert [s.computed.figure for s in synergy.ask("Total revenue in 2024?", docs="d").sources] == [
        "30"
    ]
    both = synergy.ask("What is the total revenue?", docs="d")
    assert len(both.sources) == 2 and "sales-2023.csv" in both.answer


def test_an_open_question_gets_the_largest_differences(write):
    answer = synergy.ask("What drives churn?", docs=write("riders.csv", CSV))
    assert RATE in answer.sources[1].text and "Student" in answer.sources[1].text


def test_a_small_model_sees_the_columns_when_it_words_its_look_up(
    write, server, start, monkeypatch
):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    docs = [write("riders.csv", CSV)]
    run = start("We rent bikes. What drives churn?", docs=docs, phase="learn", max_turns=1)
    run.wait()
    (profiled,) = [event for event in run.events() if event.type == "profiled"]
    assert profiled.tables[0].text in server.shaped("Lookup")[0].text


WORDS = """what which how many share rate of by per top 3 average total highest not no or and than
more over between 2024 Q1 March 5% -1 1e9 members students York rides monthly fee churn helmet tier
joined month year blank are who M-007 , at least most ٣ ²""".split()


@settings(max_examples=400)
@given(words=st.lists(st.sampled_from(WORDS), max_size=9))
def test_any_question_is_computed_or_declined(tables, words):
    if answer := computed(" ".join(words), tables):
        assert marked(ReplyChecker(answer.sources), answer.answer) == answer.answer


@pytest.mark.parametrize("currency", ["euros", "pounds"])
def test_another_currency_is_not_compared(write, currency):
    file = write("orders.csv", "order,price\n1,$4\n2,$9\n3,$12\n")
    answer = synergy.ask(f"How many orders have a price over 5 {currency}?", docs=file)
    assert f"may not be in {currency}" in str(answer) and not answer.sources
