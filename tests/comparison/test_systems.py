import itertools
import json

import pytest

import synergy
from synergy.comparison.systems import BUILT_IN

SPLIT = {
    "id": "SECRET-id",
    "name": "SECRET-name",
    "rationale": "SECRET-why",
    "description": "We must pick a port.",
    "shared_information": ["Both ports are near."],
    "hidden_information": ["The crane at Oban is broken.", "The pilots at Leith work all night."],
    "possible_answers": ["Oban", "Leith"],
    "correct_answer": "Leith",
}
RULES = {
    "context": "Kit is red. If something is red then it is loud.",
    "question": "Is this statement true, false or unknown? Kit is loud.",
    "options": ["A) False", "B) True", "C) Unknown"],
    "answer": "B",
}
LOGIC = {
    "Kit is red.": "red(kit)",
    "If something is red then it is loud.": "red(X) -> loud(X)",
    "Kit is loud.": "loud(kit)",
    "Is it true that Kit is loud?": "loud(kit)",
    "Kit is shy.": "shy(kit)",
}


def translator(call):
    if call.shape.startswith("Translation"):
        logic = [LOGIC.get(sentence, "?") for sentence in call.sentences]
        return {"logic": logic if call.shape == "Translations" else logic[0]}


@pytest.fixture
def answer(server, write):
    def answer(item, *systems, **options):
        suite = write("s.json", json.dumps([item]))
        outcomes = synergy.compare(suite=suite, systems=systems, **options).items[0].systems
        return outcomes if systems[1:] else next(iter(outcomes.values()))

    return answer


def test_no_system_is_shown_an_answer_a_rationale_or_an_id(answer, server):
    free = {"id": "SECRET-id", "question": "Who?", "answer": "SECRET", "explanation": ["SECRET"]}
    for item in (SPLIT, free):
        outcomes = answer(item, *BUILT_IN)
        assert {outcome.status for outcome in outcomes.values()} <= {"right", "wrong"}
    assert server.calls and not any("SECRET" in json.dumps(call.body) for call in server.calls)


@pytest.mark.parametrize(
    ("system", "sees_all"),
    [("direct", False), ("cot", False), ("tot", False), ("pooled", True), ("rag", True)],
)
def test_who_sees_which_share(answer, server, system, sees_all):
    answer(SPLIT, system)
    assert all("crane at Oban" in call.text for call in server.calls)
    assert {"pilots at Leith" in call.text for call in server.calls} == {sees_all}


def test_a_private_fact_reaches_the_boss_only_if_its_member_says_it(answer, server):
    crane, pilots = SPLIT["hidden_information"]

    def script(call):
        if call.shape == "Sharing":
            return {"leave_out": [1]}
        return crane if call.is_response and call.member == "Member 1" else None

    server.script = script
    answer(SPLIT, "team")
    told = [call for call in server.calls if pilots in call.text]
    assert told and all("You are Member 2" in call.text for call in told)
    assert crane in server.shaped("Decision")[0].text
    assert server.calls[-1].shape == "Decision"


def test_a_small_team_brings_every_share_to_the_decision(answer, server, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    answer(SPLIT, "team")
    assert all(fact in server.shaped("Decision")[0].text for fact in SPLIT["hidden_information"])


@pytest.mark.parametrize("profile", ["small", "strong"])
def test_every_member_and_the_boss_read_the_whole_item(answer, server, monkeypatch, profile):
    monkeypatch.setenv("SYNERGY_PROFILE", profile)
    context = " ".join(f"Invoice {n} was sent by post." for n in range(200))
    question = "Terms are net 30. Is it overdue? Answer yes or no."
    private = {"Ann": ["Acme:\n- Pays late"], "Bo": ["Zeta:\n- Pays late"]}
    item = {"context": context, "question": question, "options": ["Yes", "No"], "answer": "No"}
    answer(item | {"private": private}, "team")
    (decision,) = server.shaped("Decision")
    for call in (*server.responses, decision):
        assert context in call.text and question in call.text
    assert all("Question: Is it overdue?\n" in call.text for call in server.responses)
    assert all(fact in decision.text for (fact,) in private.values())


def test_the_solver_reads_facts_in_the_question_and_never_picks_a_stray_option(answer, server):
    server.script = translator
    inline = {"question": f"{RULES['context']} Kit is loud. Answer true or false.", "context": ""}
    assert "So Kit is loud." in answer(RULES | inline, "solver").text
    listed = {"question": "So, is Kit red?", "options": ["Yes", "No", "Maybe"]}
    assert answer(RULES | listed, "solver").answer != "Maybe"


def test_a_strong_model_says_which_sentences_are_instructions(answer, server):
    server.script = lambda call: {"numbers": [3]} if call.shape == "Instructions" else None
    question = "Select customers pay late. Is Acme overdue? One word will do."
    answer({"question": question, "options": ["Yes", "No"], "answer": "No"}, "team")
    assert "Question: Is Acme overdue?\n" in server.responses[0].text


def test_chain_of_thought_asks_again_only_if_it_gave_no_answer(answer, server):
    server.script = lambda call: "Red things are loud.\nAnswer: True"
    assert (answer(RULES, "cot").status, len(server.calls)) == ("right", 1)
    server.script = lambda call: None if call.schema else "Hard to say."
    outcome = answer(RULES | {"context": "Kit."}, "cot")
    assert (outcome.calls, outcome.text) == (2, "Hard to say.\nAnswer: False")


def test_self_consistency_votes_on_separate_samples_even_from_the_cache(answer, server):
    votes = iter(["False", "True", "Unknown", "True", "True"])
    server.script = lambda call: f"Answer: {next(votes)}"
    first, again = answer(RULES, "self-consistency"), answer(RULES, "self-consistency")
    assert (first.answer, first.calls, again.calls, again.cached_calls) == ("True", 5, 0, 5)
    assert again.text == first.text and "true 3" in first.text
    assert all(call.body["temperature"] > 0 for call in server.calls)


def test_the_tree_keeps_the_best_paths_and_can_drop_an_early_leader(answer, server):
    ideas = itertools.count()
    values = {0: "unlikely", 1: "sure", 2: "likely", 8: "sure", 10: "sure"}

    def script(call):
        if call.shape == "Value":
            last = int(call.text.rpartition("Idea ")[2].split(".")[0])
            return {"value": values.get(last, "unlikely")}
        return None if call.schema else f"Idea {next(ideas)}."

    server.script = script
    outcome = answer(RULES, "tot")
    assert outcome.text.startswith("Step 1: Idea 2.\nStep 2: Idea 8.\nStep 3: Idea 10.")
    assert not any("Idea 0." in call.text for call in server.shaped("prose"))


def test_the_solver_answers_by_proof_and_says_when_it_cannot(answer, server):
    server.script = translator
    proved = answer(RULES, "solver")
    assert (proved.status, proved.notes) == ("right", ()) and "So Kit is loud." in proved.text
    assert answer(RULES | {"question": "Kit is shy."}, "solver").answer == "Unknown"
    by_option = {"question": "Which holds?", "options": ["Kit is shy.", "Kit is loud."]}
    assert answer(RULES | by_option, "solver").status == "right"
    assert server.shaped("Choice") == []
    guessed = answer(RULES | {"question": "Kit is odd."}, "solver")
    assert guessed.notes == ("The solver did not settle it, so the model answered as in direct.",)
    # With a sentence left as text, an unknown may be the translation's fault.
    partly = {"context": f"{RULES['context']} Kit is fairly timid.", "question": "Kit is shy."}
    assert guessed.notes[0] in answer(RULES | partly, "solver").notes


def test_the_team_decides_with_the_solvers_proof_in_view(answer, server):
    server.script = translator
    answer(RULES, "team")
    assert "So Kit is loud." in server.shaped("Decision")[0].text


@pytest.mark.parametrize("system", ["team", "team-no-logic", "team-no-rag", "team-no-beliefs"])
def test_each_ablation_removes_its_part_and_no_other(server, system):
    synergy.compare("lean-startup", phase="learn", systems=[system])
    sent = "\n".join(call.text for call in server.calls)
    used = {
        "logic": ["misses the target" in sent, "ask" in server.responses[0].tools],
        "rag": ["A method from your notes" in sent, "search" in server.responses[0].tools],
        "beliefs": ["believes that" in sent, "Your colleagues" in sent],
    }
    for part, signs in used.items():
        assert set(map(bool, signs)) == {part not in system}
    assert "At least 60%" in sent or "target of 60%" in sent


def test_rag_and_the_team_search_a_suites_documents(answer, server, write):
    docs = [write("d.md", "Refunds take nine days to arrive.")]
    item = {"question": "How long do refunds take?", "answer": "nine days"}
    for system, finds in (("direct", False), ("rag", True), ("team", True)):
        server.calls.clear()
        answer(item, system, docs=docs)
        assert any("nine days" in call.text for call in server.calls) == finds


def test_baselines_spend_up_to_the_teams_budget(answer):
    first, again = (answer(SPLIT, "cot", "direct", "team", match_budget=True) for _ in "12")
    budget = first["team"].all_tokens
    for name in ("cot", "direct"):
        assert 0.7 * budget < first[name].all_tokens <= 1.05 * budget
        assert (again[name].calls, again[name].all_tokens) == (0, first[name].all_tokens)


def test_a_users_system_is_one_function_plain_or_async(answer, server):
    def plain(task, model):
        return model(task.prompt(pooled=True), system="Be brief.")

    async def awaited(task, model):
        return await model(task.question, temperature=0.5)

    def broken(task, model):
        raise KeyError("port")

    def mute(task, model):
        pass

    server.script = lambda call: "Leith" if "pilots" in call.text else "Ask a pilot."
    outcomes = answer(SPLIT, plain, awaited, broken, mute)
    assert [(o.status, o.calls, o.error) for o in outcomes.values()] == [
        ("right", 1, None),
        ("unreadable", 1, None),
        ("failed", 0, "KeyError: 'port'"),
        ("failed", 0, "TypeError: mute returned NoneType, not text"),
    ]
