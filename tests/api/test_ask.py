import json

import pytest

import synergy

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
    server.logic = dict(LOGIC)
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


@pytest.mark.parametrize(
    "opening",
    [
        "What do we know about",
        "What else do you know of",
        "What does the team already know about",
        "What is known about",
        "What's known on",
        "What have we learned about",
        "What did we find out about",
        "What can you tell me about",
        "How much do we know about",
    ],
)
def test_asking_what_is_known_lists_claims_and_is_not_put_into_logic(server, write, opening):
    facts = write("f.txt", "Every refund is audited.")
    nothing = synergy.ask(f"{opening} churn?", facts=facts)
    assert (nothing.verdict, nothing.answer) == ("unknown", "The graph holds nothing on this.")
    found = synergy.ask(f"{opening} refunds?", facts=facts)
    assert (found.route, found.answer) == ("graph", "Every refund is audited.")
    assert server.calls == []


def test_a_dispute_shows_both_sides_and_spoils_nothing_else(ask):
    answer = ask("Is Login completed?", DENIAL)
    assert (answer.verdict, answer.route) == ("conflict", "solver")
    assert {RULE, DENIAL} <= {step.text for step in answer.proof}
    assert ask("Is Login assigned to Alice?", DENIAL).verdict == "true"


def test_the_model_is_shown_the_words_in_use_and_its_cuts_are_aligned(server, write):
    server.logic = {"Acme gets priority support.": "gets_priority_support(acme)"}
    facts = "get(X, priority_support) -> happy(X)\nAcme gets priority support."
    assert synergy.ask("happy(acme)", facts=write("f.txt", facts)).verdict == "true"
    assert "priority_support" in server.calls[0].text


def test_unknown_names_what_is_missing(write):
    facts = "task(a)\ntask(X) & approved(X) -> ready(X)\nready(X) & funded(X) -> done(X)\nfunded(a)"
    answer = synergy.ask("done(a)", facts=write("f.txt", facts))
    assert (answer.verdict, answer.missing) == ("unknown", ("whether a is approved",))
    assert "It would help to know whether a is approved." in answer.answer


def test_names_counts_and_values(write):
    facts = write(
        "f.txt",
        "seats(acme) = 80\nseats(beta) = 51\nseats(core) = 50\nseats(X) > 50 -> large(X)\n"
        "large(dune)\nnot large(dune)",
    )
    counted = synergy.ask("count: large(X)", facts=facts)
    assert counted.answer.startswith("2 known: acme, beta. In dispute: dune.")
    value = synergy.ask("value: seats(beta)", facts=facts)
    assert (value.names, value.route) == (("51",), "graph")


@pytest.mark.parametrize(
    ("facts", "question", "verdict"),
    [
        ("sensors(X) -> faulty(X)", "faulty(the_sensor)", "true"),
        ("order(X) -> taxed(X)", "taxed(order_17)", "true"),
        ("trial_user(ann)\nuser(X) -> greeted(X)", "greeted(ann)", "true"),
        ("former_user(ann)\nuser(X) -> greeted(X)", "greeted(ann)", "unknown"),
        ("project_manager(ann)\nproject(X) -> funded(X)", "funded(ann)", "unknown"),
        ("late(a)\norder(a)\nlate_orders(X) -> flagged(X)", "flagged(a)", "true"),
    ],
)
def test_a_name_or_compound_says_what_its_words_say(write, facts, question, verdict):
    assert synergy.ask(question, facts=write("f.txt", facts)).verdict == verdict


def test_the_model_names_opposite_scales_and_the_proof_shows_it(server, write):
    server.logic = {"Is Pro more expensive than Basic?": "outranks(pro, basic, expensive)"}
    server.script = lambda call: {"opposite": "expensive"} if call.shape == "Opposite" else None
    facts = write("f.txt", "outranks(basic, pro, cheap)")
    answer = synergy.ask("Is Pro more expensive than Basic?", facts=facts)
    assert answer.verdict == "true" and "assumed" in [step.status for step in answer.proof]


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
    assert [call.shape for call in server.calls] == ["Terms"]  # For the sentence.
    assert "price, large" in server.calls[0].text


@pytest.mark.parametrize("line", ["task(Task) -> done(Task)", "task(X) => done(X)", "done(X)"])
def test_a_line_of_broken_logic_is_named(write, line):
    with pytest.raises(synergy.InputError, match=r"f\.txt:2: "):
        synergy.ask("done(a)", facts=write("f.txt", f"task(a)\n{line}"))


def test_documents_are_searched_even_if_the_graph_has_a_related_row(start, write):
    why = write("why.md", "Energy savings vary between homes because of heat pumps.")
    run = start("We sell thermostats. Energy savings vary between homes, from 2% to 25%.")
    answer = synergy.ask("Why do energy savings vary between homes?", run=run.id, docs=why)
    assert (answer.route, answer.sources[0].source) == ("documents", "why.md")
