import pytest
from tables.test_tables import CSV, RATE, STUDENTS

import synergy

SHARE = "SELECT 100 * avg((Churn = 'Yes')::INT) AS churn, count(*) AS n_rows FROM riders"
OF_STUDENTS = f"{SHARE} WHERE Tier = 'Student'"
ASKED = "What share of undergraduates bailed?"


def figure(*queries, **more):
    readings = [
        {"computes": "The share who left", "sql": q, "is_percent": "100" in q} for q in queries
    ]
    return {"asks_for": "figure", "readings": readings, "threshold": [], **more}


@pytest.fixture
def ask(server, write):
    """The model gives each of the replies in turn, and then the last again."""

    def ask(question, *replies):
        def script(call):
            if call.shape == "ProposedQuery" and replies:
                return replies[min(len(server.shaped(call.shape)), len(replies)) - 1]
            return None

        server.script = script
        return synergy.ask(question, docs=write("data/riders.csv", CSV).parent)

    return ask


def repair(server, nth=1):
    return server.calls[nth].body["messages"][-1]["content"]


def test_the_answer_says_what_was_computed_over_how_many_rows_and_by_which_query(ask, server):
    answer = ask(ASKED, figure(OF_STUDENTS))
    assert answer.answer == f"The share who left: {RATE} (over {len(STUDENTS)} rows)."
    assert answer.sources[0].query == OF_STUDENTS
    assert "'Gold card'" in server.calls[0].text and "memberID: M-000" in server.calls[0].text


def test_the_model_sees_errors_and_a_result_with_no_rows(ask, server):
    replies = f"{SHARE} WHERE Plan = 1", f"{SHARE} WHERE Tier = 'pupil'", OF_STUDENTS
    assert RATE in ask(ASKED, *map(figure, replies)).answer
    assert "Plan" in repair(server) and "No row fits" in repair(server, 2)


@pytest.mark.parametrize(
    ("table", "sql", "advice"),
    [
        ("shop_id,rent\n4,1\n4,2\n7,3\n", "sum(shop_id)", "is an id"),
        ("fee,unit\n4,USD\n900,JPY\n7,USD\n", "sum(fee)", "Group or filter by unit"),
        ("sent,read,rate\n200,10,0.05\n10,5,0.5\n", "avg(rate)", "sum(read) / sum(sent)"),
    ],
)
def test_a_sum_that_means_nothing_is_sent_back(ask, write, server, table, sql, advice):
    write("data/t.csv", table)
    answer = ask("Tot it up, roughly", figure(f"SELECT {sql}, count(*) AS n_rows FROM t"))
    assert advice in repair(server) and (answer.verdict, answer.sources) == ("unknown", ())


def test_tables_are_joined_on_the_keys_that_it_is_shown(ask, write, server):
    write("data/repairs.csv", "member,cost\n" + "".join(f"M-{n % 7:03},{n}\n" for n in range(20)))
    sql = "SELECT sum(cost), count(*) AS n_rows FROM repairs JOIN riders ON member = memberID"
    answer = ask("What did mending our bikes set us back?", figure(sql))
    assert "repairs.member = riders.memberID" in server.calls[0].text
    assert "190 (over 20 rows)" in answer.answer and " and " in answer.sources[0].source


def test_two_readings_are_given_only_if_they_differ(ask):
    assert len(ask(ASKED, figure(OF_STUDENTS, f"{OF_STUDENTS} AND true")).sources) == 1
    both = ask(f"{ASKED} Roughly?", figure(OF_STUDENTS, SHARE))
    assert len(both.sources) == 2 and "several readings" in both.notes[0]


def test_the_model_may_leave_a_question_to_the_documents(ask, server):
    assert ask("How do we word the letter to a student?").route != "table"
    assert len(server.shaped("ProposedQuery")) == 1


@pytest.mark.parametrize(("limit", "verdict"), [(30, "true"), (90, "false")])
def test_a_threshold_gives_a_verdict(ask, limit, verdict):
    reply = figure(OF_STUDENTS, threshold=[{"op": ">", "value": limit}])
    assert ask(f"Does undergraduate churn top {limit}%?", reply).verdict == verdict


def test_an_open_question_gets_the_groups_that_differ(ask):
    reply = {"asks_for": "drivers", "table": "riders", "outcome": "Churn"}
    answer = ask("What lies behind churn?", reply)
    assert "Student" in answer.sources[0].text and "no cause" in answer.notes[0]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"asks_for": "impossible figure", "reason": "It has no ages."}, "It has no ages."),
        (figure("SELECT 42, 1 AS n_rows"), "none of the tables"),
        (figure("SELECT count(*) FROM riders"), "n_rows"),
        (figure("DROP TABLE riders"), "one SELECT"),
        ({"asks_for": "drivers", "table": "riders", "outcome": "Age"}, "no column 'Age'"),
    ],
)
def test_what_cannot_be_computed_gives_no_figure(ask, reply, cause):
    answer = ask("What share of pensioners churned?", reply)
    assert (answer.verdict, answer.sources) == ("unknown", ()) and cause in answer.answer
