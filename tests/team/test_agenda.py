"""The backlog, stalls, parallel turns, large teams and long runs."""

import itertools
import threading

import pytest
from standin import PROSE, refusal

import synergy

THREE = {"questions": ["Who rides?", "What does fuel cost?", "When is it windy?"], "parallel": True}


@pytest.mark.parametrize(
    ("quote", "outcome"),
    [(PROSE[2], ("done", 2)), ("Diesel is cheap.", ("open", None)), ("", ("open", None))],
    ids=["in the reply", "not in the reply", "none"],
)
def test_future_work_gets_an_owner_and_is_done_once_its_result_is_quoted(
    team, server, quote, outcome
):
    proposals = iter(["Get a quote for diesel.", "Get a diesel quote.", "Count the cyclists."])
    tasks = iter(["Look around.", "Get a quote for diesel fuel.", "Say hello."])

    def script(call):
        if call.shape == "Reflection":
            result = {"result_1": quote} if "result_1" in call.schema["properties"] else {}
            return {"next_task": next(proposals)} | result
        if call.shape == "Routing":
            return {"member": call.schema["properties"]["member"]["enum"][0], "task": next(tasks)}

    server.script = script
    result = team({}, {}, {}, roles={"Cy": {"focus": "Fuel and its price."}}).wait()
    assert "For Cy: Get a quote for diesel." in server.shaped("Routing")[1].text
    assert "diesel" not in server.shaped("Routing")[2].text
    assert [(item.text, item.status, item.turn) for item in result.backlog] == [
        ("Get a quote for diesel.", *outcome),
        ("Count the cyclists.", "open", None),
    ]
    assert ("; done in turn 2;" in result.report.read_text()) == ("done" in outcome)


def test_replies_that_add_no_claim_end_the_phase_and_are_reported_once(team, server):
    tasks = iter(PROSE)

    def script(call):
        if call.shape == "Routing":
            return {"member": call.schema["properties"]["member"]["enum"][0], "task": next(tasks)}
        return "The tide is the main risk." if call.is_response else None

    server.script = script
    result = team({"follow_ups": 20}).wait()
    assert (result.status, len(result.turns)) == ("finished", 3)
    assert "added no new claim" in result.notes[0]
    findings = result.report.read_text().partition("## Transcript")[0]
    assert findings.count("The tide is the main risk.") == 1


def test_another_name_or_figure_is_a_new_claim(team, server):
    said = iter(["The fee at Oban is $40.", "The fee at Leith is $40.", "The fee at Oban is $45."])
    server.script = lambda call: next(said) if call.is_response else None
    problem = "The fee at Oban is $40. The fee at Leith is $40. The fee at Oban is $45."
    run = team(THREE, problem=problem, without=["logic"])
    run.wait()
    firsts = [set(e.repeats) - {e.stance.id} for e in run.events() if e.type == "contributed"]
    assert firsts == [set()] * 3


def test_independent_turns_run_at_once_and_merge_in_the_order_given(team, server):
    together, done = threading.Barrier(3, timeout=60), [threading.Event() for _ in range(4)]
    done[3].set()

    def script(call):
        if call.is_response:
            together.wait()
        if call.shape == "Reflection":  # The last turn ends first.
            place = next(n for n, asked in enumerate(THREE["questions"]) if asked in call.text)
            assert done[place + 1].wait(60)

    server.script, order = script, []
    run = team(THREE)
    for event in run.stream():
        if event.type in ("replied", "contributed"):
            order.append(event.turn)
            done[event.turn - 1].set()
    assert order == [3, 2, 1, 1, 2, 3]
    assert len({turn.member for turn in run.result().turns}) == 3


def test_a_fault_in_one_parallel_turn_loses_none_of_the_others(team, server):
    together = threading.Barrier(3, timeout=60)

    def script(call):
        if call.is_response:
            together.wait()
            return refusal(400, "no") if "When is it windy?" in call.text else None

    server.script = script
    run = team(THREE)
    assert run.wait().status == "failed"
    server.script = lambda call: None
    result = run.resume().wait()
    assert [turn.question for turn in result.turns] == THREE["questions"]
    assert len(server.responses) == 4
    assert server.responses[3].text in [call.text for call in server.responses[:3]]


def test_parallel_calls_keep_to_the_token_limit(team):
    for limit in (1200, 1800, 2400):
        result = team(THREE, limits={"tokens": limit}).wait()
        assert result.status == "stopped" and result.usage.tokens <= limit


def test_turn_1_reaches_turn_60_in_a_prompt_that_has_not_grown(team, server):
    early = "The diesel supplier wants to be paid in advance."
    things = "ramps tides crews maps radios ropes cafes dogs bikes lamps seats flags".split()
    aspects = "colour age smell weight owner".split()
    questions = [f"What is the {a} of the {t}?" for a, t in itertools.product(aspects, things)]
    questions[59] = "How do we finance our fuel?"

    def script(call):
        if call.is_response:
            asked = call.text.rpartition("Question: What is")[2].partition("?")[0][:40]
            is_first = f"Question: {questions[0]}" in call.text
            return early if is_first else f"Nobody has checked{asked}."

    server.script = script
    run = team({"questions": questions}, max_turns=60, without=["logic"])
    assert run.wait().status == "finished"
    assert early in server.responses[-1].text
    assert sum(early in call.text for call in server.responses) < 5
    sizes = [len(call.text) for call in server.responses]
    assert max(sizes[-20:]) < 1.2 * max(sizes[:20])


def test_a_team_of_30_has_few_profiles_in_any_prompt(team, server):
    roles = {f"Expert{n}x": {"focus": f"Harbour number {n}."} for n in range(27)}
    roles["Expert26x"] = {"focus": "Marine insurance."}
    run = team({"questions": ["Which insurance do we need?"], "parallel": True}, roles=roles)
    result = run.wait()
    assert result.turns[0].member == "Expert26x"
    assert (result.status, len({turn.member for turn in result.turns})) == ("finished", 30)
    # The memo's writer reads the replies, each after its author's name, but no profile.
    (memo,) = server.shaped("Memo")
    assert "Harbour number" not in memo.text
    assert max(sum(name in c.text for name in roles) for c in server.calls if c is not memo) <= 6
    assert synergy.ask("What does Expert26x believe?", run=run.id).proof
