"""The path that local models take, on a stand-in."""

import pytest

import synergy


@pytest.fixture(autouse=True)
def small_profile(monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")


def begun(call):
    last = call.body["messages"][-1]
    return last["content"] if last["role"] == "assistant" else ""


def test_a_reply_quotes_its_evidence_and_the_model_concludes(start, server):
    inferences = iter([" 65% of users gave up.", " we beat CodeRival.", " setup is hard.\nMore."])

    def script(call):
        if begun(call).endswith("suggests that"):
            return begun(call) + next(inferences)  # llama.cpp sends the beginning back.
        return " fix setup" if begun(call) else None

    server.script = script
    file = synergy.new_scenario("mine", "lean-startup")  # Findings would come before hypotheses.
    file.write_text(file.read_text().replace("documents: generated_trial.csv\n", ""))
    result = start(scenario=file, phase="learn", max_turns=1).wait()
    (turn,) = result.turns
    assert turn.task == turn.question
    assert turn.response.startswith("Homes saved 12.3% of their energy on average, which meets")
    assert turn.response.endswith(
        "10%. This suggests that setup is hard. I recommend that we fix setup."
    )
    assert [c.status for c in result.claims if c.turn == 1] == ["derived"] * 4 + ["assumed"] * 3


def test_an_ungrounded_sentence_is_left_out_and_reported(start, server):
    plan = "Keep monitoring. 65% of users want games. Drop the rest."
    server.script = lambda call: plan if call.is_response else None
    result = start(phase="build", max_turns=1).wait()
    assert result.turns[0].response == "Keep monitoring. Drop the rest."
    assert "65% (assumed) of users want games." in result.notes[0]


def test_a_reworded_priority_is_listed_once(start, server):
    actions = [
        "Invest in making the battery last longer.",
        "Open a shop in the north.",
        "Prioritise battery life in the next release.",
    ]
    server.script = lambda call: {"priorities": actions} if call.shape == "Priorities" else None
    assert start("We sell lights.", phase="learn").wait().priorities == tuple(actions[:2])


def test_the_boss_decides_on_evidence_that_members_gave(start, server, write):
    ours = "Couriers return lights because the clip breaks in the rain."
    other = "The evidence shows that customers get real value from our helmets."
    docs = [write("lights.md", f"{ours}\n"), write("helmets.md", f"{other}\n")]
    file = write(
        "s.yaml",
        "boss: a\nroles: {a: {title: lead}, b: {title: analyst}}\n"
        "phases: [{name: look, goal: Look., questions: ['Why does the clip break in the rain?']}]\n"
        "decision: {question: 'Does the evidence show that customers get real value?'}",
    )
    decision = start("We sell lights.", scenario=file, docs=docs).wait().decision
    assert ours in decision and other not in decision


def test_members_quote_different_sentences_from_the_documents(start, write):
    lines = [
        f"Couriers return lights because the {part} breaks in the rain."
        for part in ("clip", "lens", "strap", "switch")
    ]
    problem = "We sell lights. Why do couriers return lights? What breaks in the rain?"
    result = start(
        problem, docs=[write("d.md", " ".join(lines))], phase="learn", max_turns=2
    ).wait()
    assert [sum(line in turn.response for turn in result.turns) for line in lines] == [1] * 4


def test_a_yes_or_no_question_in_the_problem_gets_its_proof(start, server, write):
    problem = write(
        "p.md", "We sell kites.\n\n- red(kite)\n- red(X) -> visible(X)\n\nIs the kite visible?"
    )
    server.script = lambda call: {"logic": "visible(kite)"} if call.shape == "Translation" else None
    result = start(problem, phase="learn", max_turns=1).wait()
    assert (result.answers[-1].route, result.answers[-1].verdict) == ("solver", "true")
    assert "So kite is visible." in result.turns[0].response


@pytest.mark.parametrize(
    ("conclusion", "choice"),
    [("Leith is best.", "Leith"), ("Oban is best.", None), ("We must not use Leith.", None)],
)
def test_a_member_favours_an_option_only_if_its_conclusion_does(team, server, conclusion, choice):
    reply = {"main_conclusion": conclusion, "choice": "Leith"}
    server.script = lambda call: reply if call.shape == "Reflection" else None
    assert team({"decides": True}, max_turns=1).wait().turns[0].beliefs.choice == choice


def test_the_reflection_sees_no_quotation_mark_that_would_end_its_string(team, server):
    server.script = lambda call: 'Try the "north" pier.' if call.is_response else None
    team({"planning": True}, max_turns=1).wait()
    assert "Try the 'north' pier." in server.shaped("Reflection")[0].text


def test_a_hypothesis_that_names_no_action_is_asked_for_again(start, server):
    actions = iter(["do this", "renew"])

    def script(call):
        if call.shape == "Proposals":
            one = {"at_least_percent": 20, "of_these_people": "riders", "will": next(actions)}
            return {"hypotheses": [one, one]}

    server.script = script
    (hypothesis,) = start("We rent bikes.", max_turns=1).wait().hypotheses
    assert hypothesis.text.endswith("of riders will renew.")


def test_a_finding_that_answers_two_questions_is_given_again_in_short(start, server):
    def script(call):
        if call.shape == "Lookup":
            return {"question": "What is the average engagement in minutes?"}
        return " act on it" if begun(call) else None

    server.script = script
    memo = start(phase="learn").wait().memo
    _, why, _, position, *_ = memo.questions
    assert why.question.startswith("Why") and "energy savings is lower" in why.answer
    assert "competitive" in position.question and "engagement" not in position.answer
