import pytest
from tables.test_tables import CSV, RATE, ROWS, STUDENTS, having

import synergy

CHURNED = [{"column": "Churn", "op": "=", "values": ["Yes"]}]
SHARE = {
    "asks_for": "figure",
    "table": 1,
    "measure": "share",
    "column": "",
    "outcome": CHURNED,
    "group_by": "",
    "first": 0,
}


def tier(value):
    return {"where": [{"column": "Tier", "op": "=", "values": [value]}]}


@pytest.fixture
def ask(server, write):
    """The model proposes each of the queries in turn, and then the last again."""

    def ask(question, *queries):
        def script(call):
            if call.shape == "ProposedQuery" and queries:
                return SHARE | queries[min(len(server.shaped(call.shape)), len(queries)) - 1]
            return None

        server.script = script
        return synergy.ask(question, docs=write("data/riders.csv", CSV).parent)

    return ask


def test_code_checks_the_query_and_names_the_values(ask, server):
    answer = ask("What share of undergraduates churned?", tier("Pupil"), tier("student"))
    assert RATE in answer.answer and "The model wrote this query" in answer.notes[0]
    repair = server.calls[1].body["messages"][-1]["content"]
    assert "'Pupil' is no value of Tier" in repair and "'Student'" in repair


@pytest.mark.parametrize("question", ["Headcount of students?", "How big is our membership?"])
def test_a_question_needs_no_known_word_to_reach_the_model(ask, question):
    answer = ask(question, tier("Student") | {"measure": "count", "outcome": []})
    assert answer.sources[0].computed.figure == str(len(STUDENTS))


def test_a_question_on_something_else_costs_no_call(ask, server):
    assert ask("Who painted the chapel's ceiling?").route != "table"
    assert not server.shaped("ProposedQuery")


def test_the_model_may_leave_a_question_to_the_documents(ask, server):
    assert ask("How do we word the letter to a student?").route != "table"
    assert len(server.shaped("ProposedQuery")) == 1


@pytest.mark.parametrize(("limit", "verdict"), [(30, "true"), (90, "false")])
def test_a_threshold_gives_a_verdict(ask, limit, verdict):
    query = tier("Student") | {"threshold": [{"op": ">", "value": limit}]}
    assert ask(f"Does undergraduate churn top {limit}%?", query).verdict == verdict


def test_groups_are_ranked_cut_and_taken_by_year(ask):
    query = {"measure": "count", "outcome": [], "group_by": "Joined", "dates_by": "year"}
    answer = ask("Our bumper year for members?", query | {"order": "highest", "first": 1})
    most = max(len(having(Joined=lambda d, y=y: d.startswith(y))) for y in ("2023", "2024"))
    assert [source.computed.figure for source in answer.sources] == [str(most)]


def test_an_open_question_gets_the_groups_that_differ(ask):
    answer = ask("What lies behind churn?", {"asks_for": "differences"})
    assert RATE in answer.sources[1].text and "no cause" in answer.notes[0]


def test_the_model_picks_among_the_tables(ask, write, server):
    write("data/shops.csv", "City,Rent\nYork,4\nHull,5\nLeeds,9\n")
    query = {"table": 2, "measure": "count", "outcome": []}
    answer = ask("Tally the rent-paying shops, city aside", query)
    assert "Table 2: “The table data/riders.csv" in server.calls[0].text
    assert answer.sources[0].computed.figure == str(len(ROWS))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"asks_for": "impossible figure", "reason": "It has no ages."}, "It has no ages."),
        ({"table": 2}, "no table 2"),
        ({"measure": "mean", "column": "Age", "outcome": []}, "no column 'Age'"),
        ({"where": [{"column": "Rides", "op": ">", "values": ["nan"]}]}, "no value of Rides"),
        ({"group_by": "City", "threshold": [{"op": ">", "value": 1}]}, "no groups"),
        ({"order": "highest"}, "group_by"),
        ({"asks_for": "differences"} | tier("Student"), "over all rows"),
    ],
)
def test_what_cannot_be_computed_gives_no_figure(ask, query, cause):
    answer = ask("What share of pensioners churned?", query)
    assert (answer.verdict, answer.sources) == ("unknown", ()) and cause in answer.answer
