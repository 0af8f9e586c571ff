"""Conflicts, the derived decision, retraction, memory and the kb commands, in real runs."""

import json
import re
from pathlib import Path

import pytest

import synergy

PROBLEM = "We sell lights. 31% of couriers reorder. 12% of lights are returned. The shop is open."
KEPT, BROKEN = "At least 25% of couriers reorder.", "At most 5% of lights are returned."
UNTESTED = "At least 20% of couriers tip."


def first_reply(server, text):
    server.script = lambda call: text if call.is_response and len(server.responses) == 1 else None


@pytest.mark.parametrize(
    ("hypotheses", "expected", "choice", "wording"),
    [
        ([KEPT], "persevere", "persevere", "Alex agrees"),
        ([BROKEN], "pivot", "pivot", "Alex disagrees with the rules, and would persevere"),
        ([KEPT, BROKEN], "test further", "persevere", "Alex agrees"),
        ([UNTESTED], "test further", "persevere", "H1 is untested"),
    ],
)
def test_the_rules_decide_with_a_proof_and_the_boss_can_only_object(
    start, hypotheses, expected, choice, wording
):
    result = start(PROBLEM, hypotheses=hypotheses, phase="pivot").wait()
    assert (result.recommendation.names, result.choice) == ((expected,), choice)
    report = result.report.read_text()
    assert f"The rules recommend: {expected}." in report and wording in report
    assert f"H1: {hypotheses[0]}" in [step.text for step in result.recommendation.proof]


def test_without_verdicts_the_rules_recommend_beside_the_boss(start):
    file = synergy.new_scenario("mine", "lean-startup")
    file.write_text(re.sub(r"  verdicts:.*\n(    .*\n)+", "", file.read_text()))
    result = start(PROBLEM, scenario=file, hypotheses=[BROKEN], phase="pivot").wait()
    assert (result.recommendation.names, result.choice) == (("pivot",), "persevere")
    assert "The rules recommend: pivot.** Alex decided otherwise" in result.report.read_text()


def test_what_a_member_assumes_validates_nothing(start, server, write):
    server.logic = {"H1 is validated.": "validated(h1)"}
    first_reply(server, "H1 is validated.")
    rule = write("rule.txt", "validated_idea(X) -> funded(X)")  # So the reply is put into logic.
    result = start(PROBLEM, hypotheses=[UNTESTED], facts=[rule], phase="pivot").wait()
    assert "validated(h1)" in [claim.logic for claim in result.claims]
    assert (result.hypotheses[0].result, result.recommendation.names) == (
        "untested",
        ("test further",),
    )


def test_a_users_rule_joins_the_derivation(start, write):
    rules = write("veto.lp", "% One refuted hypothesis is enough.\nnext_move(stop) :- refuted(_).")
    result = start(PROBLEM, hypotheses=[BROKEN], phase="pivot", facts=rules).wait()
    assert result.recommendation.names == ("pivot", "stop")


@pytest.fixture
def disputed(start, server):
    server.logic = {"The shop is open.": "open(shop)", "The shop is not open.": "not open(shop)"}
    server.script = lambda call: (
        "The shop is not open." if call.is_response and not server.responses[2:] else None
    )
    return start(PROBLEM, hypotheses=[KEPT], phase="pivot", id="lights", max_turns=3).wait()


def test_a_conflict_is_found_after_the_turn_and_both_sides_stay(disputed):
    (conflict,) = disputed.conflicts
    assert [(c.text, c.status) for c in conflict.claims] == [
        ("The shop is open.", "disputed"),
        ("The shop is not open.", "disputed"),
    ]
    assert "On whether shop is open, these cannot all be true" in disputed.report.read_text()
    assert disputed.recommendation.names == ("persevere",)


def test_retracting_one_side_restores_the_other(disputed, cli):
    assert "In conflict with: The shop is not open." in cli("kb", "why", "shop is open").stdout
    assert cli("kb", "retract", "shop is not open", "--reason", "A slip.").exit_code == 0
    result = synergy.open_run("lights").result()
    assert (result.status, result.conflicts) == ("finished", ())
    assert synergy.open_kb().why("The shop is open.").status == "given"
    assert synergy.ask("open(shop)", run="lights").verdict == "true"
    assert "(A slip.)" in result.report.read_text()


def test_retracting_a_measurement_withdraws_what_was_derived(disputed):
    kb = synergy.open_kb()
    derived = kb.why("meets the target")
    assert derived.status == "derived" and derived.proof[-1].text == derived.text
    assert "31% of couriers reorder." in [step.text for step in derived.proof]
    assert derived.id in [claim.id for claim in kb.retract("31% of couriers reorder.")]
    result = synergy.open_run("lights").result()
    assert (result.hypotheses[0].result, result.recommendation.names) == (
        "untested",
        ("test further",),
    )
    assert kb.retract("31% of couriers reorder.") == []


def test_a_claim_that_is_not_there_or_not_alone_is_bad_input(disputed, cli):
    assert "has no claim" in cli("kb", "why", "submarines").stderr
    several = cli("kb", "retract", "shop")
    assert several.exit_code == 2 and "2 claims fit" in several.stderr


def test_an_export_comes_back_whole_in_another_workspace(disputed, cli, monkeypatch):
    synergy.open_kb().retract("12% of lights")
    before = synergy.open_run("lights").result()
    assert cli("kb", "export", "kb.json").exit_code == 0
    assert cli("kb", "import", "kb.json").exit_code == 2
    monkeypatch.setenv("SYNERGY_HOME", "elsewhere")
    assert cli("kb", "import", "kb.json").exit_code == 0
    after = synergy.open_run("lights").write_report()
    assert (after.claims, after.conflicts) == (before.claims, before.conflicts)
    assert synergy.ask("validated(h1)", run="lights").verdict == "true"
    assert json.loads(cli("kb", "export").stdout) == json.loads(Path("kb.json").read_text())
    assert [cli(*args).exit_code for args in (["resume", "lights"], ["kb", "rebuild"])] == [0, 0]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data.update(format=3), "Upgrade Synergy"),
        (lambda data: data.pop("claims"), "not from `kb export`"),
        (lambda data: data.update(sources=[]), "rests on what is not there"),
        (lambda data: data["claims"][0].update(logic=["p("]), "cannot be read"),
        (lambda data: data["claims"][0].update(logic=['asp: #include "x".']), "#include"),
    ],
)
def test_a_damaged_export_imports_nothing(disputed, write, damage, reason):
    data = json.loads(synergy.open_kb().export())
    damage(data)
    with pytest.raises(synergy.InputError, match=reason):
        synergy.import_kb(write("kb.json", json.dumps(data)), "copy")
    assert [run.id for run in synergy.list_runs()] == ["lights"]


TEAM = """
memory: {memory}
boss: lead
roles:
  lead: {{title: lead}}
  design: {{title: designer, facts: The vault code is secret.}}
phases:
  - {{name: learn, goal: Learn., questions: ["Is the shop ready?"]}}
  - {{name: act, goal: Act.}}
"""


def test_a_memory_carries_public_standing_claims_to_later_runs(start, write):
    def run(id, problem, memory="lights"):
        scenario = write("team.yaml", TEAM.format(memory=memory) + f"problem: {problem}")
        if id != "one":
            scenario.write_text(scenario.read_text().replace("vault", "door"))
        return {(c.text, c.run) for c in start(scenario=scenario, id=id).wait().claims}

    first = run("one", "We sell lights. Couriers buy them. The shop is open.")
    assert ("The vault code is secret.", "one") in first
    synergy.open_kb("one").retract("The shop is open.")
    second = run("two", "We sell bells.")
    assert ("Couriers buy them.", "one") in second
    assert not {("The shop is open.", "one"), ("The vault code is secret.", "one")} & second
    assert ("Couriers buy them.", "one") not in run("other", "We sell kites.", "kites")
    synergy.open_run("one").forget()
    assert {origin for _, origin in run("three", "We sell horns.")} == {"two", "three"}


def test_a_turn_can_cite_a_memory_only_once_an_answer_has_recalled_it(start, server, write):
    said = "The shop is open. Couriers ride 40 km."
    team = write("team.yaml", TEAM.format(memory="m").replace("ready", "open"))
    start(f"We sell lights. {said}", scenario=team, id="one").wait()
    server.logic = {"Is the shop open?": "open(shop)", "The shop is open.": "open(shop)"}
    server.script = lambda call: said if call.is_response else None
    result = start("We sell bells.", scenario=team, id="two").wait()
    statuses = {c.text: c.status for c in result.claims if c.run == "two"}
    assert statuses["The shop is open."] == "supported"
    assert statuses["Couriers ride 40 km."] == "assumed"


def test_a_memory_holds_a_repeated_claim_once_and_tests_no_later_hypothesis(start, server, write):
    server.script = lambda call: "Bells are the future." if call.is_response else None
    team = write("team.yaml", TEAM.format(memory="m"))
    facts = write("facts.txt", "measurement(h1) = 90%")
    start("We sell lights.", scenario=team, facts=facts, id="one").wait()
    start("We sell lights.", scenario=team, id="two").wait()
    server.script = lambda call: None
    result = start("We sell bells.", hypotheses=[UNTESTED], id="three", scenario=write(
        "more.yaml", TEAM.format(memory="m").replace("Learn.,", "Learn., with_hypotheses: true,")
    )).wait()  # fmt: skip
    assert {c.run for c in result.claims if c.text == "Bells are the future."} == {"one"}
    assert result.hypotheses[0].result == "untested"


def test_a_private_fact_disputes_nothing_in_public(start, server, write):
    server.logic = {"Is the shop ready?": "ready(shop)"}
    team = TEAM.format(memory="m").replace("The vault code is secret.", "not ready(shop)")
    team += "facts: [ready(shop)]\nproblem: We sell lights."
    result = start(scenario=write("team.yaml", team)).wait()
    assert result.answers[0].verdict == "conflict"
    assert result.conflicts == () and "disputed" not in {claim.status for claim in result.claims}


def test_a_private_rule_does_not_reach_the_boss_as_what_is_missing(start, server, write):
    server.logic = {"Is the shop ready?": "ready(shop)"}
    team = TEAM.format(memory="m").replace("The vault code is secret.", "paid(X) -> ready(X)")
    team += "decision: {question: 'Is the shop ready?', options: [go, wait]}\n"
    result = start(scenario=write("team.yaml", team + "problem: We sell lights.")).wait()
    assert "shop is paid" in result.answers[0].missing[0]
    assert not any("shop is paid" in call.text for call in server.calls)


def test_a_retracted_fact_does_not_come_back_on_resume(start, server):
    fact = "31% of couriers reorder."
    server.script = lambda call: f"{fact[:-1]} because of luck." if call.is_response else None
    run = start(PROBLEM, phase="learn", hypotheses=[BROKEN], max_turns=1)
    run.wait()
    synergy.open_kb().retract(next(c.id for c in run.result().claims if c.text == fact))
    server.calls.clear()
    server.script = lambda call: fact if call.is_response else None
    result = synergy.open_run(run.id).resume(max_turns=2).wait()
    assert fact not in server.calls[0].text + server.responses[0].text
    assert {c.status for c in result.claims if c.turn == 2 and "31%" in c.text} == {"assumed"}


def test_an_imported_conflict_is_not_found_twice(disputed, write):
    synergy.import_kb(write("kb.json", synergy.open_kb().export()), "copy")
    synergy.open_kb("copy").retract("12% of lights")
    assert len(synergy.open_run("copy").result().conflicts) == 1


def test_the_boss_is_told_what_an_unknown_lacks(start, server, write):
    server.logic = {"Is the shop ready?": "ready(shop)"}
    scenario = TEAM.format(memory="m").replace(", facts: The vault code is secret.", "")
    scenario += 'rules: ["stocked(X) -> ready(X)"]\n'
    start("We sell lights.", scenario=write("team.yaml", scenario)).wait()
    assert "find out whether shop is stocked" in server.shaped("Routing")[-1].text


def test_a_model_may_write_the_cypher_behind_the_allow_list(start, server, monkeypatch):
    run = start(PROBLEM)
    monkeypatch.setenv("SYNERGY_CYPHER", "model")
    tries = ["MATCH (c) DELETE c", "MATCH (c:Claim) WHERE c.text CONTAINS 'returned' RETURN c.id"]
    server.script = lambda call: {"cypher": tries.pop(0)} if call.shape == "Cypher" else None
    answer = synergy.ask("Why do things come back?", run=run.id)
    assert (answer.answer, answer.route) == ("12% of lights are returned.", "graph")
    assert "DELETE is not allowed" in server.calls[1].text

    server.script = lambda call: {"cypher": "RETURN 'invented'"}
    answer = synergy.ask("Why are lights returned?", run=run.id)
    assert "returned" in answer.answer and "Cypher was not used" in answer.notes[0]
