"""Who knows what, what the rules derive from that, and what the boss does about it."""

import json

import pytest
from standin import calling, refusal

import synergy

CRANE = "The crane at Oban is broken."
PILOTS = "The pilots at Leith work all night."
CHORES = [f"The office {it} is on shelf {n}." for it in ("kettle", "stapler") for n in range(100)]
ROUND = {"questions": ["What should a ticket cost?"], "everyone_answers": True}


def says(server, replies, beliefs=None):
    """Each member's response, and the fields of its reflection."""

    def script(call):
        said = (replies if call.is_response else beliefs or {}).get(call.member)
        if call.is_response or call.shape == "Reflection":
            return said.pop(0) if isinstance(said, list) else said

    server.script = script


def holder(*facts):
    return {"facts": list(facts)}


@pytest.mark.parametrize("profile", ["small", "strong"])
def test_the_boss_draws_out_what_bears_on_the_decision_and_no_more(
    team, server, monkeypatch, profile
):
    monkeypatch.setenv("SYNERGY_PROFILE", profile)
    roles = {"Ann": holder(*CHORES, CRANE), "Bo": holder(PILOTS), "Cy": holder(*CHORES)}
    result = team(ROUND, roles=roles).wait()
    (decision,) = server.shaped("Decision")
    assert CRANE in decision.text and PILOTS in decision.text
    assert not any("office" in call.text for call in server.calls)
    shares = {turn.member: turn for turn in result.turns if turn.kind == "share"}
    assert "Cy" not in shares and [s.text for s in shares["Ann"].citations] == [CRANE]
    assert [option.option for option in result.options] == ["Oban", "Leith"]


def test_without_beliefs_nobody_is_asked(team, server):
    result = team(ROUND, roles={"Ann": holder(CRANE)}, without=["beliefs"]).wait()
    assert {turn.kind for turn in result.turns} == {"task"}
    assert CRANE not in server.shaped("Decision")[0].text


def test_a_fact_that_its_holder_keeps_back_reaches_no_prompt_but_its_own(team, server):
    def script(call):
        if call.shape == "Sharing":
            return {"leave_out": [1]}
        if "ask" in call.tools and not call.results:
            return calling(("ask", {"question": "What does Ann know about the crane?"}))
        # It draws on the fact's words, but is not what the fact says.
        return "The crane at Oban may well be old." if call.is_response else None

    server.script = script
    run = team(ROUND, ROUND, roles={"Ann": holder(CRANE)}, rules=["old(X) -> slow(X)"])
    result = run.wait()
    assert {call.member for call in server.calls if CRANE in call.text} == {"Ann"}
    told = [e.answer for e in run.events() if e.type == "asked" and e.by != "Ann"]
    assert "What does Ann know about the crane?" in [answer.question for answer in told]
    assert not any(CRANE in answer.model_dump_json() for answer in told)
    assert [turn.kind for turn in result.turns].count("share") == 1
    assert "What else does Ann know?" in result.open_questions[0]
    assert synergy.ask("Who holds unshared evidence?", run=run.id).names == ("Ann",)


def test_a_private_document_is_drawn_out_too(team, server, write):
    write("own/ports.md", "Our ferry cannot use the port of Oban, since its ramp is too short.")
    team(ROUND, roles={"Bo": {"documents": ["own"]}}).wait()
    assert "its ramp is too short" in server.shaped("Decision")[0].text


@pytest.mark.parametrize("profile", ["small", "strong"])
def test_a_list_reaches_the_boss_with_each_line_under_its_heading(
    team, server, monkeypatch, profile
):
    monkeypatch.setenv("SYNERGY_PROFILE", profile)
    fact = "Oban:\n- Ramp: yes\n- Fuel: no\nLeith:\n- Ramp: yes\n- Fuel: yes"
    run = team(ROUND, roles={"Ann": holder(fact)})
    run.wait()
    assert fact in server.shaped("Decision")[0].text
    assert synergy.ask("Who holds unshared evidence?", run=run.id).answer == "Nobody."


def test_half_a_fact_is_not_the_whole(team, server):
    fact = "Oban has a fine cafe for passengers, but its ramp is too short for our ferry."
    says(server, {"Ann": "Oban has a fine cafe for passengers."})
    team(ROUND, roles={"Ann": holder(fact)}).wait()
    assert fact in server.shaped("Decision")[0].text


def test_a_passage_that_is_kept_back_is_still_known_and_unshared(team, server, write):
    write("own/ports.md", "Our ferry cannot use the port of Oban, since its ramp is too short.")
    server.script = lambda call: {"leave_out": [1]} if call.shape == "Sharing" else None
    run = team(ROUND, roles={"Bo": {"documents": ["own"]}})
    run.wait()
    assert synergy.ask("Who holds unshared evidence?", run=run.id).names == ("Bo",)
    assert "too short" in synergy.ask("What does Bo know about the ramp?", run=run.id).answer


def test_a_call_for_evidence_that_fails_is_made_again(team, server):
    server.script = lambda c: (
        "?" if c.shape == "Sharing" and len(server.shaped("Sharing")) < 4 else None
    )
    team(ROUND, roles={"Ann": holder(CRANE)}).wait()
    assert CRANE in server.shaped("Decision")[0].text


def test_the_words_of_a_private_fact_are_no_hint_for_anothers_translation(team, server):
    secret = "Oban is bribing Macleod."
    server.logic = {secret: "bribing(oban, macleod)"}

    def script(call):
        if "ask" in call.tools and not call.results:
            return calling(("ask", {"question": "Who is Oban bribing?"}))
        return {"leave_out": [1]} if call.shape == "Sharing" else None

    server.script = script
    result = team(ROUND, roles={"Ann": holder(secret)}, rules=["old(X) -> slow(X)"]).wait()
    assert "bribing(oban, macleod)" in [claim.logic for claim in result.claims]
    assert not any("macleod" in call.text for call in server.calls if secret not in call.text)


def test_drawing_out_takes_no_turn_that_the_limit_does_not_leave(team):
    result = team(ROUND, roles={"Ann": holder(CRANE)}, max_turns=3).wait()
    assert result.status == "finished" and "No turn was left to ask Ann" in result.notes[0]


def test_a_member_cannot_cite_what_it_has_not_heard(team, server):
    says(server, {"Ann": CRANE, "Bo": CRANE, "Cy": CRANE})
    crane = {"questions": ["Is there a working crane?"], "everyone_answers": True, "parallel": True}
    result = team(crane, crane, roles={"Ann": holder(CRANE)}).wait()
    statuses = [claim.status for claim in result.claims if claim.text == CRANE and claim.turn]
    assert statuses == ["supported", "assumed", "assumed"] + ["supported"] * 3


def test_beliefs_are_state_that_changes_and_can_be_asked(team, server, cli):
    low, high = "A ticket should be priced low.", "Premium pricing would earn us more."
    says(
        server,
        {},
        {
            "Ann": [{"main_conclusion": low}, {"main_conclusion": high}],
            "Bo": {"main_conclusion": "Dogs need their own deck.", "Ann believes that": low},
            "Cy": {"Ann believes that": "Dogs need their own deck."},
        },
    )
    run = team(ROUND, ROUND, max_turns=4)
    result = run.wait()
    first, second = result.beliefs["Ann"].stances
    assert (first.holds, second.holds, second.replaces) == (False, True, first.claim)
    picture = result.beliefs["Bo"].colleagues["Ann"]
    assert (picture.claim, picture.intends) == (first.claim, "some next task")
    assert first.claim in picture.seen and second.claim not in picture.seen
    assert f"Turn 4, **changed** since turn 1: {high}" in result.report.read_text()

    calls = len(server.calls)
    asked = json.loads(
        cli("ask", "What does Ann believe about pricing?", "--run", run.id, "--json").stdout
    )
    assert asked["answer"].startswith(f"Ann believes (turn 4): {high}")
    assert f"since replaced): {low}" in asked["answer"] and asked["proof"][0]["by"] == "Ann"

    def ask(question):
        return synergy.ask(question, run=run.id)

    assert ask("what does bo think about pricing").verdict == "unknown"
    assert "Bo still takes Ann to believe" in ask("What does Bo think Ann believes?").answer
    mistaken = ask("Who holds an outdated or wrong belief?")
    assert mistaken.names == ("Bo", "Cy") and "Cy credits Ann with what Bo said" in mistaken.answer
    assert ask("Who has not heard that premium pricing would earn more?").names == ("Bo", "Cy")
    assert ask("Who has not heard about volcanoes?").verdict == "unknown"
    assert len(server.calls) == calls

    says(server, {})
    run.resume(max_turns=9).wait()
    assert f"You wrongly took the view to be: {low}" in server.responses[4].text


def test_a_member_is_told_once_that_what_it_heard_is_withdrawn(team, server):
    says(server, {"Ann": ["A ticket costs too much for families.", "Dogs ride free.", "Cats too."]})
    run = team(ROUND, ROUND, ROUND, max_turns=3)
    run.wait()
    synergy.open_kb(run.id).retract("too much for families")
    assert "Bo" in synergy.ask("Who holds an outdated belief?", run=run.id).names
    server.script = lambda call: refusal(400, "no") if call.is_response else None
    run.resume(max_turns=9).wait()
    says(server, {})
    run.resume(max_turns=9).wait()
    told = [c.member for c in server.responses[4:] if "too much for families" in c.text]
    assert told == ["Ann", "Bo", "Cy"]
    assert synergy.ask("Who holds an outdated belief?", run=run.id).answer == "Nobody."


def test_those_who_favoured_another_option_are_kept_as_dissent(team, server):
    says(server, {}, {"Bo": {"choice": "Leith", "main_conclusion": "Leith is nearer."}})
    run = team({"questions": ["Which port should we use?"], "everyone_answers": True})
    result = run.wait()
    assert result.choice == "Oban"
    assert "Bo favoured Leith (turn 2): Leith is nearer." in result.report.read_text()
    assert synergy.ask("Who disagrees with Bo?", run=run.id).names == ("Ann", "Cy")
    for question, expected in {
        "Which port does Bo favour?": "Bo favours Leith (turn 2)",
        "What does Bo think about Oban?": "(It favours Leith.)",
        "What do Ann and Bo disagree about?": "Ann favours Oban, and Bo Leith.",
        "Do Ann and Cy disagree?": "They do not.",
        "Who disagrees about pricing?": "Nobody.",
        "Does Cy know that Leith is nearer?": "Cy knows, from Bo (turn 2)",
        "Who doesn't know that Leith is nearer?": "Ann has not heard",
        "What does Bo think Ann believes about dogs?": "Bo has no view",
        "Has Bo changed his mind?": "Bo has changed no stance.",
        "What does the boss believe?": "Lee said",
        "What does Zed believe about pricing?": "not in the team, which is Lee, Ann, Bo, Cy.",
    }.items():
        assert expected in synergy.ask(question, run=run.id).answer
