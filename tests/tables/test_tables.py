import asyncio
import json
import random

import pytest
from citations.test_checker import marked

import synergy
from synergy.citations.checking import ReplyChecker
from synergy.small.tables.reader import TypedTableReader
from synergy.tables.database import Database, File

CHANCE = random.Random(1)
ROWS = [
    {
        "memberID": f"M-{n:03}",
        "Joined": f"{CHANCE.choice([2023, 2024])}-{CHANCE.randint(1, 12):02}-15",
        "Tier": (tier := CHANCE.choice(["Pay-as-you-go", "Gold card", "Student"])),
        "City": CHANCE.choice(["Leeds", "York", "Hull"]),
        "has_helmet": CHANCE.choice([0, 1]),
        "Rides": CHANCE.randint(0, 60),
        "MonthlyFee": "" if n % 50 == 0 else CHANCE.randint(500, 3000) / 100,
        "Churn": "Yes" if CHANCE.random() < (0.6 if tier == "Student" else 0.15) else "No",
    }
    for n in range(300)
]
CSV = "\n".join([",".join(ROWS[0]), *(",".join(map(str, row.values())) for row in ROWS)])


def having(rows=ROWS, **wanted):
    return [
        r for r in rows if all(w(r[k]) if callable(w) else r[k] == w for k, w in wanted.items())
    ]


def share(rows, **wanted):
    return 100 * len(having(rows, **wanted)) / len(rows)


def cells(rows, column):
    return [row[column] for row in rows if row[column] != ""]


STUDENTS, LEFT = having(Tier="Student"), having(Churn="Yes")
RATE = f"{share(STUDENTS, Churn='Yes'):.1f}".removesuffix(".0") + "%"


def opened(*paths):
    return Database([File(path, path.name) for path in paths])


def riders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "riders.csv").write_text(CSV)
    return opened(folder / "riders.csv")


tables = pytest.fixture(riders, scope="module")


class Undecided:
    """A model that always picks the last option, and so never settles a choice."""

    async def choose(self, purpose, messages, options):
        return options[-1]


def computed(question, db):
    return asyncio.run(TypedTableReader().answer(question, db, Undecided()))


def test_the_answer_shows_its_query_and_needs_no_model(cli, write, server):
    file = write("data/riders.csv", CSV)
    answer = json.loads(
        cli("ask", "What share of students churned?", "--docs", file.parent, "--json").stdout
    )
    assert (answer["route"], server.calls) == ("table", []) and RATE in answer["answer"]
    assert (
        answer["sources"][0]["source"]
        == "data/riders.csv › share(Churn = Yes) where Tier = Student"
    )
    printed = cli("ask", "What share of students churned?", "--docs", file.parent).stdout
    (query,) = [line[7:] for line in printed.splitlines() if line.startswith("Query: ")]
    assert opened(file).select(query).rows[0][0] == pytest.approx(share(STUDENTS, Churn="Yes"))


MONTHS = "Month,MRR,Revenue\n2024-01-01,100,10\n2024-02-01,120,20\n2025-01-01,150,40\n"


def test_blanks_are_left_out_and_counted(tables):
    assert "294 rows, leaving out 6 with a blank" in computed("Average monthly fee", tables).answer


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_figure(write, tables):
    saved = "Members 2024\r\n\r\n" + CSV.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    question = "What is the total monthly fee by city?"
    answer = synergy.ask(question, docs=write("RIDERS.CSV", saved, "utf-16"))
    assert answer.answer == computed(question, tables).answer and len(answer.sources) == 3


def test_an_ingested_table_answers_while_its_folder_is_away(write):
    folder = write("drive/t.csv", MONTHS).parent
    synergy.ingest(folder)
    folder.rename(folder.with_name("elsewhere"))
    assert " 70 " in synergy.ask("Total revenue").answer


def test_an_unclear_column_is_not_computed_on(write):
    file = write("deals.csv", "Deal;Price\nA1;1.234\nB2;2.500\nC3;7.100\n")
    answer = synergy.ask("What is the total price?", docs=file)
    assert answer.verdict == "unknown" and "1.234" in answer.answer


def test_names_and_values_never_enter_the_sql(write):
    file = write("a.csv", "\"Seats); DROP TABLE files;--\",Owner\n4,O'Brien\n5,O'Brien\n9,Ng\n")
    assert " is 9 " in synergy.ask("What is the total seats of O'Brien?", docs=file).answer


@pytest.mark.parametrize(
    ("sentence", "is_sourced"),
    [
        ("{} of student members churned.", True),
        ("Students have a churn rate of {}, which is a worry.", True),
        ("Churn is {} for student members.", True),
        ("{} of members churned.", False),
        ("In York: the churn rate is {} among student members.", False),
        ("The student share among churn members is {}.", False),
        ("{} of gold members churned.", False),
        ("{} of student members in York churned.", False),
        ("{} of churned members are students.", False),
        ("Students make up {} of churn.", False),
        ("{} of student members did not churn.", False),
        ("{} of student members have a helmet.", False),
        ("The Churn rate is {} among members whose Tier is Gold card.", False),
    ],
)
def test_a_computed_figure_holds_only_for_its_own_rows(tables, sentence, is_sourced):
    support = ReplyChecker(computed("What is the churn rate by tier?", tables).sources)
    said = sentence.format(RATE)
    assert (marked(support, said) == said) == is_sourced


def test_a_run_profiles_the_table_tests_hypotheses_on_it_and_cites_it(write, server, start, engine):
    said = f"{RATE} of student members churned. 77% of members in York churned."
    server.script = lambda call: said if call.is_response else None
    run = start(
        "We rent bikes. What drives churn?",
        docs=[write("riders.csv", CSV)],
        hypotheses=["At most 20% of students churn."],
        phase="learn",
        max_turns=1,
    )
    result = run.wait()
    (profiled,) = [event for event in run.events() if event.type == "profiled"]
    assert profiled.tables[0].text.startswith("The table riders.csv has 300 members.")
    assert "The table “riders" in server.responses[0].text and "sql" in server.responses[0].tools
    assert result.hypotheses[0].result == "refuted" and RATE in server.responses[0].text
    assert [c.status for c in result.claims if c.turn == 1][:2] == ["supported", "assumed"]
    report = result.report.read_text()
    assert result.turns[0].response == said and "77% (assumed)" in report
    assert "share(Churn = Yes) where Tier = Student" in report


def test_a_table_without_such_rows_does_not_hide_the_other_s_verdict(write):
    write("t/old.csv", "date,price\n2023-01-05,2\n2023-02-05,3\n")
    folder = write("t/new.csv", "date,price\n2024-01-05,8\n2024-02-05,9\n").parent
    assert synergy.ask("Is the average price in 2024 over 5?", docs=folder).verdict == "true"
