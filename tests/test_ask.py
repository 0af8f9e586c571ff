import json
from contextlib import closing

import pytest

import synergy
from synergy.journal.events import Learned
from synergy.journal.history import History
from synergy.knowledge.graph import ClaimGraph
from synergy.records import Claim

LOGIC = {
    "The task Login is assigned to Alice.": "task(login) & assigned_to(login, alice)",
    "Every task assigned to Alice is completed.": "task(X) & assigned_to(X, alice) -> completed(X)",
    "Login is not completed.": "not completed(login)",
    "Is Login completed?": "completed(login)",
    "Is Search completed?": "completed(search)",
    "Is Login assigned to Alice?": "assigned_to(login, alice)",
    "What is completed?": "completed(X)",
}
FACT, RULE, DENIAL = list(LOGIC)[:3]


@pytest.fixture
def ask(server, write):
    server.script = lambda call: {"logic": LOGIC[call.body["messages"][1]["content"]]}
    return lambda question, *more: synergy.ask(
        question, facts=[write("f.txt", "\n".join([FACT, RULE, *more]))]
    )


def test_a_rule_escalates_to_the_solver_with_a_proof(ask):
    answer = ask("Is Login completed?")
    assert (answer.verdict, answer.route) == ("true", "solver")
    assert answer.answer == f"Yes. {FACT} {RULE} So Login is completed."
    assert answer.proof[-1].premises == (0, 1)
    assert [source.source for source in answer.sources] == ["f.txt:1", "f.txt:2"]


def test_enough_rows_answer_from_the_graph_and_fewer_escalate(ask, monkeypatch):
    answer = ask("Is Login assigned to Alice?")
    assert (answer.verdict, answer.route) == ("true", "graph")
    monkeypatch.setenv("SYNERGY_GRAPH_ROWS", "2")
    answer = ask("Is Login assigned to Alice?")
    assert (answer.verdict, answer.route) == ("true", "solver")


def test_what_is_not_stated_is_unknown_not_false(ask):
    assert ask("Is Search completed?").verdict == "unknown"


def test_a_question_for_names_gets_names(ask):
    assert ask("What is completed?").answer.startswith("Login.")


def test_a_dispute_shows_both_sides_and_spoils_nothing_else(ask):
    answer = ask("Is Login completed?", DENIAL)
    assert (answer.verdict, answer.route) == ("conflict", "solver")
    assert {RULE, DENIAL} <= {step.text for step in answer.proof}
    assert ask("Is Login assigned to Alice?", DENIAL).verdict == "true"


def test_errors_are_fed_back_for_up_to_three_attempts(ask, server):
    faithful, wrong = server.script, ["completed(X", "task(X) -> completed(X)"]
    server.script = lambda call: (
        {"logic": wrong.pop(0)} if RULE in call.text and wrong else faithful(call)
    )
    assert ask("Is Login completed?").verdict == "true"
    attempts = [call.text for call in server.calls if RULE in call.text]
    assert "is not of the form" in attempts[1] and "'assigned' is left out" in attempts[2]

    server.calls.clear()
    wrong += ["completed(login)"] * 9
    answer = ask("Is Login completed?")
    assert answer.verdict == "unknown" and f'Not formalised: "{RULE}"' in answer.notes[0]
    assert len(wrong) == 6


def test_logic_written_by_hand_needs_no_model(cli, server, write):
    facts = write("f.txt", "seats(acme) = 80\nseats(X) > 50 -> large(X)\n")
    answer = json.loads(cli("ask", "large(acme)", "--facts", facts, "--json").stdout)
    assert (answer["verdict"], answer["route"], server.calls) == ("true", "solver", [])
    assert {"answer", "proof", "sources"} <= set(answer)


def test_a_run_is_asked_about_its_own_claims_and_left_unchanged(start, server):
    server.script = lambda call: (
        "Installers dislike the wiring guide." if call.is_response else None
    )
    run = start(max_turns=1, id="a")
    before = run.wait()
    start("We sell kites.", id="b")
    answer = synergy.ask("What do installers dislike?", run="a")
    assert (
        answer.route == "graph"
        and f"wiring guide. ({before.turns[0].member}, assumed)" in answer.answer
    )
    assert synergy.ask("Why do installers dislike it?", run="b").verdict == "unknown"
    assert run.result() == before


def test_the_graph_keeps_to_run_and_audience_and_text_stays_text():
    history, text = History("r"), "Kites fly'}) DETACH DELETE c //"
    claims = [
        Claim(id=id, run=run, text=text, by="O'Neil", turn=1, status="assumed", audience=audience)
        for id, run, audience in [("open", "r", ()), ("private", "r", ("Ann",)), ("other", "s", ())]
    ]
    history.record(Learned(claims=claims))
    with closing(ClaimGraph(history)) as graph:
        assert {claim.id for claim in graph.mentioning(["kite"], "Ann", 9)} == {"open", "private"}
        assert {claim.id for claim in graph.mentioning(["kite"], "Bob", 9)} == {"open"}


def test_documents_answer_what_the_graph_cannot(server, write):
    server.script = lambda call: "The warranty lasts 24 months and covers 90% of faults."
    answer = synergy.ask(
        "How long is the warranty?", docs=[write("w.md", "The warranty lasts 24 months.")]
    )
    assert (answer.route, answer.sources[0].source) == ("documents", "w.md")
    assert answer.answer == "The warranty lasts 24 months and covers 90% (assumed) of faults."


def test_logic_lines_stay_apart_from_sentences(server, write):
    lines = "price(acme) = $1,200\nprice(X) > $999.5 -> large(X).\nThe weather is mild."
    assert synergy.ask("large(acme)", facts=write("f.txt", lines)).verdict == "true"
    assert server.calls == []


@pytest.mark.parametrize("line", ["task(Task) -> done(Task)", "task(X) => done(X)", "done(X)"])
def test_a_line_of_broken_logic_is_named(write, line):
    with pytest.raises(synergy.InputError, match=r"f\.txt:2: "):
        synergy.ask("done(a)", facts=write("f.txt", f"task(a)\n{line}"))


def test_documents_are_searched_even_if_the_graph_has_a_related_row(start, write):
    why = write("why.md", "Energy savings vary between homes because of heat pumps.")
    answer = synergy.ask("Why do energy savings vary between homes?", run=start().id, docs=why)
    assert (answer.route, answer.sources[0].source) == ("documents", "why.md")
