import asyncio
import statistics
from itertools import islice

import pytest
from citations.test_checker import marked
from hypothesis import given, settings
from hypothesis import strategies as st
from tables.test_tables import (
    CSV,
    LEFT,
    MONTHS,
    ROWS,
    STUDENTS,
    cells,
    computed,
    having,
    opened,
    riders,
    share,
)

import synergy
from synergy.citations.checking import ReplyChecker
from synergy.small.tables.candidates import queries
from synergy.small.tables.choosing import Search
from synergy.small.tables.query import Condition, Query, compute
from synergy.small.tables.question import Question
from synergy.small.tables.reader import TypedTableReader
from synergy.small.tables.wording import source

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
        ("At most 20% of students churn.", share(STUDENTS, Churn="Yes")),
        ("How many members have 0-12 rides?", len(having(Rides=lambda n: n <= 12))),
        ("How many members in all but York?", len(having(City="York".__ne__))),
        (
            "How many members joined in 2024 Q1?",
            len(having(Joined=lambda d: "2024" < d < "2024-04")),
        ),
        ("How many cities are there?", 3),
        ("How many members are in York, not in Hull or Leeds?", len(having(City="York"))),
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
        ("How many members are students or have a helmet?", "one column"),
        ("What is the churn rate by plan?", '"plan"'),
        ("How many members have rides not between 5 and 9?", "no single query"),
        ("What is the churn rate excluding students and York members?", "no single query"),
        ("How many members pay monthly?", '"monthly"'),
        ("What is the total value of members?", '"value"'),
        ("What is the average monthly fee per ride?", "no single query"),
        ("How many paying members are there?", '"paying"'),
        ("How many members joined between November and February?", "no single query"),
        ("Which cities have an average monthly fee above 15?", "Name the column"),
        ("Is churn lower for commuters than for the rest?", "commuters"),
        ("What is the churn rate by city and helmet?", "no single query"),
        ("What is the total of rides including student members?", "including"),
        ("Total rides, leaving out student members", "no single query"),
        ("How many members are over 30?", "Name the column"),
        ("What is the average city?", "no single query"),
        ("What is the average and total monthly fee?", "at a time"),
    ],
)
def test_what_is_not_understood_is_named_and_no_figure_is_given(tables, question, cause):
    answer = computed(question, tables)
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
        (TICKETS, "What is our CSAT?", ["3.5", "14"]),
        (TICKETS, "What is our NPS?", ["25"]),
        (TICKETS, "What share of tickets got a reply within 1 hour?", ["50%"]),
        (TICKETS, "How many tickets were opened?", []),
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
        (ORDERS, "How many units of Lamp did we sell?", ["5", "2"]),
        (ORDERS, "How many lamps did we sell?", ["2", "5"]),
        (MONTHS, "What is our MRR?", ["150"]),
        (MONTHS, "What is the latest revenue?", []),
        (MONTHS, "What was MRR in February 2024?", ["120"]),
        (MONTHS, "Revenue in 2024 vs 2025", ["30", "40"]),
    ],
)
def test_a_column_is_measured_as_its_kind_needs(write, table, question, figures):
    answer = computed(question, opened(write("t.csv", table)))
    assert [source.computed.figure for source in (answer.sources if answer else ())] == figures


def test_a_files_name_chooses_among_tables(write, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    write("d/sales-2023.csv", "Region,Revenue\nNorth,1\nSouth,2\n")
    write("d/sales-2024.csv", "Region,Revenue\nNorth,10\nSouth,20\n")
    assert [s.computed.figure for s in synergy.ask("Total revenue in 2024?", docs="d").sources] == [
        "30"
    ]
    both = synergy.ask("What is the total revenue?", docs="d")
    assert len(both.sources) == 2 and "sales_2023" in both.answer


def test_an_open_question_gets_the_largest_differences(write):
    answer = computed("What drives churn?", opened(write("riders.csv", CSV)))
    assert "Student" in answer.sources[0].text and "no cause" in answer.notes[0]


def test_a_small_model_sees_the_columns_when_it_words_its_look_up(
    write, server, start, monkeypatch
):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    docs = [write("riders.csv", CSV)]
    wanted = ["At most 20% of students churn."]
    run = start("We rent bikes.", hypotheses=wanted, docs=docs, phase="learn", max_turns=1)
    run.wait()
    (profiled,) = [event for event in run.events() if event.type == "profiled"]
    assert profiled.tables[0].text in server.shaped("Lookup")[0].text


WORDS = """what which how many share rate of by per top 3 average total highest not no or and than
more over between 2024 Q1 March 5% -1 1e9 members students York rides monthly fee churn helmet tier
joined month year blank are who M-007 , at least most ٣ ²""".split()


@settings(max_examples=150)
@given(words=st.lists(st.sampled_from(WORDS), max_size=9))
def test_every_query_that_any_words_allow_runs_and_is_worded(tables, words):
    search = Search(Question(" ".join(words)), tables.tables[0], tables)
    for query in islice((q for reading in search.readings() for q in queries(reading)), 3):
        result = compute(query, search.table, tables)
        for line in (source(result, group, search.table) for group in result.groups[:2]):
            assert line.computed.figure in line.text and tables.select(line.query).rows


@pytest.mark.parametrize("question", ["Average rides by city", "Churn rate of York vs Hull"])
def test_an_answer_is_backed_by_its_own_sources(tables, question):
    answer = computed(question, tables)
    said = " ".join(source.text for source in answer.sources)
    assert answer.answer.startswith(said) and marked(ReplyChecker(answer.sources), said) == said


@pytest.mark.parametrize("currency", ["euros", "pounds"])
def test_another_currency_is_not_compared(write, currency):
    file = write("orders.csv", "order,price\n1,$4\n2,$9\n3,$12\n")
    answer = computed(f"How many orders have a price over 5 {currency}?", opened(file))
    assert answer.verdict == "unknown" and not answer.sources


CLAIMS = "Claim,Sum,Stage\nC1,5,Paid\nC2,70,Made\nC3,11,Paid\nC4,300,Used\n"
VISITS = "visitor_id,step\n" + "v1,browse\n" * 5 + "v1,booking\nv2,booking\nv3,browse\nv4,browse\n"
PARCELS = "Parcel ID,Sender ID,Weight\n501,4,2\n502,4,3\n503,6,1\n504,9,8\n"
GUESTS = "guest,returned\n" + "".join(f"{n},{'yes' if n <= 10 else 'no'}\n" for n in range(1, 41))
POLL = """Reply ID,Sports played
R1,Golf
R2,"Golf, Chess"
R3,"Chess, Darts"
R4,"Darts, Golf"
R5,
"""
PHONES = "Data add-on,Bill\nLarge,25.0\nLarge,35.0\nSmall,20\nNo,5\n"
NOTES = """comment,score
We could not park at all,1
The parking was full again,2
A quiet and clean room,5
"""
DESKS = "booking,desk\n7001,A\n7001,B\n7002,A\n"
BOOKS = "Line,Jan 2025,Feb 2025\nProfit,30,40\nVisitors,900,700\nHeadcount,4,5\n"
STOCK = """day,depot,inventory
2025-01-01,Ely,9
2025-01-01,Ayr,5
2025-01-02,Ely,20
2025-01-02,Ayr,11
"""
GRID = "size,colour,cost\nBig,Red,10\nBig,Blue,20\nSmall,Red,30\nSmall,Blue,40\n"
TIPS = "id,tip,currency\nt1,3,Pound\nt2,300,Yen\nt3,4,Pound\n"
TAPS = "rider,step\n" + "Al Roe,browse\n" * 3 + "Al Roe,booking\nBo Day,browse\nCy Ng,browse\n"
LOANS = "State,Count of Loan ID\nOverdue,10\nOut,27\nLost,13\n"
REACH = "Show,Plays,Listeners\nNews,1000,700\nSport,600,500\nArts,300,200\nTotal,1900,950\n"
BUILDS = "Bug,Release,Release\nB-1,3.2,\nB-2,3.1,3.2\nB-3,3.1,\nB-4,3.1,3.2\n"
FEES = "id,Fee,Currency\nf1,10,gbp\nf2,900,jpy\nf3,15,gbp\n"
MAILINGS = "List,Sent,Opens,Open rate\nAll,2000,100,5%\nFans,20,10,50%\nLapsed,480,15,3.1%\n"
BASKETS = """Ref,Paid sum,Item,Quantity
B101,30,Tea,1
B101,,Jam,2
B102,12,Tea,1
B103,8,Jam,1
B103,,Tea,3
"""
REPEATS = "Basket ID,Postage,Item\n" + "71,4,Tea\n71,4,Jam\n72,6,Tea\n72,6,Oats\n73,1,Jam\n"


@pytest.mark.parametrize(
    ("name", "table", "question", "figures"),
    [
        ("claims", CLAIMS, "How many claims are paid?", ["2"]),
        ("claims", CLAIMS, "How many valid claims are paid?", []),
        ("claims", CLAIMS, "How many claims were used?", ["1"]),
        ("claims", CLAIMS, "How many claims were withdrawn?", []),
        ("parcels", PARCELS, "How many senders are there?", ["3"]),
        ("parcels", PARCELS, "What is the average weight per sender?", ["4.67", "2.5", "1", "8"]),
        ("pupils", GUESTS.replace("returned", "dropped_out"), "What share dropped out?", ["25%"]),
        ("guests", GUESTS, "What share of guests returned?", ["25%"]),
        ("log", VISITS, "What share of visitors made a booking?", ["50%"]),
        ("log", VISITS, "How many visitors never made a booking?", ["2"]),
        ("log", VISITS, "What share of rows are bookings?", ["22.2%"]),
        ("log", VISITS, "What is the booking rate?", ["50%", "22.2%"]),
        ("phones", PHONES, "Average bill by data add-on", ["30", "20", "5"]),
        ("phones", PHONES, "Total bill with and without a data add-on", ["60", "20", "5"]),
        ("notes", NOTES, "How many comments mention parking?", ["2"]),
        ("desks", DESKS, "How many bookings are there?", ["2"]),
        ("books", BOOKS, "What is the total profit?", ["70"]),
        ("books", BOOKS, "Is the total profit above 100?", ["70"]),
        ("stock", STOCK, "What is the total inventory?", ["31"]),
        ("grid", GRID, "What is the average cost?", ["25"]),
        ("tips", TIPS, "What is the total tip?", ["300", "7"]),
        ("taps", TAPS, "What share of riders made a booking?", ["33.3%"]),
        ("taps", TAPS, "How many riders made no booking?", ["2"]),
        (
            "log",
            VISITS.replace("step", "action"),
            "Average number of actions per visitor",
            ["2.25"],
        ),
        ("fees", "id,net fee,gross fee\nf1,4,6\nf2,5,9\n", "What is the total fee?", ["9", "15"]),
        (
            "guests",
            "id,stay\ns1,3\ns2,20\ns3,30\n",
            "How many have a stay over 2 years?",
            ["1", "3"],
        ),
        ("poll", POLL, "How many replies play only golf?", []),
        ("loans", LOANS, "How many loans are there?", ["50"]),
        ("loans", LOANS, "What share of loans are overdue?", ["20%"]),
        ("hours", "Team,Sum of Hours\nOps,12\nLaw,30\n", "What are the total hours?", ["42"]),
        ("reach", REACH, "What is the total of plays?", ["1,900"]),
        ("reach", REACH, "How many listeners are there in total?", []),
        ("builds", BUILDS, "How many bugs are in release 3.2?", ["3"]),
        ("gates", "gate,Flights,Delay rate\nA,900,0.1\nB,100,0.5\n", "Delay rate", ["0.14", "0.3"]),
        ("shifts", "nurse,ward\n14,A\n9,B\n14,B\n40,A\n", "How many nurses are there?", ["3"]),
        (
            "log",
            VISITS.replace("visitor_id", "device_id"),
            "What share of users made a booking?",
            ["50%"],
        ),
        ("poll", POLL, "At least half of replies play golf.", ["60%"]),
        ("poll", POLL, "What share of replies play golf?", ["60%"]),
        ("poll", POLL, "How many replies play golf and chess?", ["1"]),
        ("poll", POLL, "Number of replies by sports played", ["3", "2", "2"]),
        ("fees", FEES, "What is the total fee?", ["25", "900"]),
        ("mailings", MAILINGS, "What is the average open rate?", ["5%"]),
        ("baskets", BASKETS, "How many baskets are there?", ["3"]),
        ("lines", REPEATS, "What is the total postage?", ["11", "21"]),
    ],
)
def test_rows_count_as_what_they_are(write, name, table, question, figures):
    answer = computed(question, opened(write(f"{name}.csv", table)))
    assert sorted(source.computed.figure for source in answer.sources) == sorted(figures)


def test_words_are_matched_by_meaning_and_the_answer_says_how(tables):
    answer = computed("How many members are there in each town?", tables)
    assert str(len(having(City="York"))) in [source.computed.figure for source in answer.sources]
    assert '"town" was read as being about City.' in answer.notes


def test_two_values_are_compared(tables):
    answer = computed("Do York members churn more than Hull members?", tables)
    shares = sorted(share(having(City=city), Churn="Yes") for city in ("York", "Hull"))
    assert [float(s.computed.figure[:-1]) for s in answer.sources] == pytest.approx(
        shares[::-1], abs=0.051
    )


def test_a_question_may_span_two_tables(write):
    owners = write(
        "owners.csv",
        "owner_id,town\n" + "".join(f"o{n},{['Ely', 'Bath'][n % 2]}\n" for n in range(6)),
    )
    visits = write("visits.csv", "owner_id,bill\n" + "".join(f"o{n % 6},{n}\n" for n in range(12)))
    answer = computed("What is the total bill in Bath?", opened(owners, visits))
    assert [source.computed.figure for source in answer.sources] == ["36"]


def test_those_with_no_row_in_the_other_table_still_count(write):
    towns = "".join(f"o{n},{['Ely', 'Bath'][n % 2]}\n" for n in range(10))
    claims = "".join(f"c{n},o{n % 4},{['Flood', 'Fire', 'Fire'][n % 3]}\n" for n in range(6))
    owners = write("owners.csv", f"owner_id,town\n{towns}")
    db = opened(owners, write("claims.csv", f"claim_id,owner_id,cause\n{claims}"))
    assert "(2 of 10" in computed("What share of owners had a flood?", db).answer
    assert "(1 of 5" in computed("What share of Bath owners had a flood?", db).answer


class Sure:
    def __init__(self, wanted):
        self.wanted = wanted

    async def choose(self, purpose, messages, options):
        return next(option for option in options if self.wanted in option)


def test_the_model_settles_close_readings_only_if_it_agrees_with_the_encoder(tables, monkeypatch):
    monkeypatch.setattr("synergy.small.tables.choosing._TURNED", 0)
    question = "What share of student members churned?"
    both = computed(question, tables)
    assert len(both.sources) > 1 and "several readings" in both.notes[-1]
    answers = [
        asyncio.run(TypedTableReader().answer(question, tables, Sure(said)))
        for said in ("Student have churn", "churn have tier")
    ]
    assert sorted(len(answer.sources) == 1 for answer in answers) == [False, True]


@settings(max_examples=60)
@given(
    city=st.sets(st.sampled_from(["York", "Hull", "Leeds"]), min_size=1, max_size=2),
    is_denied=st.booleans(),
    rides=st.integers(0, 55),
    statistic=st.sampled_from(["sum", "mean", "median", "max"]),
)
def test_a_typed_query_computes_what_python_does(tables, city, is_denied, rides, statistic):
    (table,) = tables.tables
    where = Condition(table.column("City"), "=", tuple(city))
    tests = where.negated() if is_denied else where, Condition(table.column("Rides"), ">", (rides,))
    query = Query(statistic, table.column("MonthlyFee"), tests, by=table.column("Tier"))
    rows = having(City=lambda c: (c in city) != is_denied, Rides=lambda n: n > rides)
    work = {"sum": sum, "mean": statistics.fmean, "median": statistics.median, "max": max}
    fees = {row["Tier"]: cells(having(rows, Tier=row["Tier"]), "MonthlyFee") for row in rows}
    found = {g.where[-1].values[0]: g.value for g in compute(query, table, tables).groups if g.n}
    assert found == pytest.approx({tier: work[statistic](own) for tier, own in fees.items() if own})
