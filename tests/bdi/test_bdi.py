import asyncio
import runpy
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import synergy
from synergy import Message
from synergy.bdi import Agent, Environment, load_agentspeak, oldest_wins, priority, term
from synergy.bdi.terms import Term, as_belief, as_term, read, read_term, written
from synergy.logic.notation import parse
from synergy.members.minds import published

EXAMPLES = Path(__file__).parents[2] / "examples"
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3), max_leaves=6)


def hears(agent, sender, act, content, **more):
    agent.receive(Message(agent.name, act, content, sender=sender, **more))
    return agent.cycle()


@given(VALUES)
def test_any_value_comes_back_from_its_term(value):
    assert read_term(term("p", value)) == Term("p", (value,))


@given(st.text('ab_X1.,()[]~"\\ -e'))
def test_reading_any_text_gives_a_value_or_a_clear_error(text):
    try:
        value = read(text)
    except ValueError as error:
        assert "is not a term" in str(error)
    else:
        assert read(written(value)) == value


@given(VALUES)
def test_a_belief_survives_being_told_and_its_logic_parses(value):
    said = read_term(str(as_term("fee(oban)", value)))
    assert as_belief(said, {"fee(oban)": False} if value is True else {}) == ("fee(oban)", value)
    (held,) = published([said])
    assert not held.logic or parse(held.logic)[0].is_fact


def test_revision_is_replaceable():
    rules = {"old": oldest_wins, "ranked": priority({"percept": 2, "pilot": 3})}
    agents = [Agent("new"), *(Agent(name, revise=rule) for name, rule in rules.items())]
    seen = []
    for agent in agents:
        agent.cycle({"tide": "low"})
        hears(agent, "gossip", "tell", "tide(high)")
        middle = agent.beliefs["tide"]
        hears(agent, "pilot", "tell", "tide(turning)")
        seen.append((middle, agent.beliefs["tide"]))
    assert seen == [("high", "turning"), ("low", "low"), ("low", "turning")]


def test_derived_beliefs_desires_and_deliberation_lead_to_one_plan():
    agent = Agent("pilot", {"draught": 4}, deliberate=lambda me, options: options[:1])

    @agent.derived
    def afloat(me):
        return me.beliefs["depth"] > me.beliefs["draught"]

    @agent.desire
    def safety(me):
        return not me.beliefs["afloat"]

    @agent.desire
    def progress(me):
        return True

    agent.plan("safety", when=lambda me: me.beliefs["depth"] < 1)(lambda me: "abandon")
    agent.plan("safety")(lambda me: "anchor")
    agent.plan("progress")(lambda me: ["steer", "sail"])
    acted = [agent.cycle({"depth": depth}) for depth in (0, 3, 9)]
    assert acted == [["abandon"], ["anchor"], ["steer", "sail"]]


def test_a_goal_is_intended_until_a_plan_applies_or_it_is_given_up():
    agent = Agent("a", {"open": False})
    agent.plan("dock", when=lambda me, port: me.beliefs["open"])(lambda me, port: (port, me.asker))
    for port in ("oban", "ayr"):
        hears(agent, "b", "achieve", f"dock({port})")
    hears(agent, "b", "unachieve", "dock(ayr)")
    assert agent.pending() == ["Achieve dock(oban)."]
    assert (agent.cycle({"open": True}), agent.pending()) == ([("oban", "b")], [])


def test_questions_and_untell():
    agent = Agent("a", {"fee(oban)": 450, "fee(ayr)": 90, "_secret": 1})

    def answers(*asked, **more):
        return [message.content for message in hears(agent, "b", *asked, **more)]

    assert answers("askOne", "fee(ayr, X)") == ["fee(ayr, 90)"]
    assert answers("askAll", "fee(P, X)", thread="1") == ["[fee(oban, 450), fee(ayr, 90)]"]
    assert answers("askOne", "secret(X)", thread="2") == ["false"]
    hears(agent, "b", "tell", "fee(troon, 10)")
    hears(agent, "b", "untell", "fee(_, _)")  # Only what b itself has told.
    assert [*agent.beliefs] == ["fee(oban)", "fee(ayr)", "_secret"]
    assert "not understood" in hears(agent, "b", "tell", "fee(")[0]


def test_a_plan_is_taught_to_python_and_to_agentspeak(write):
    teacher, pupil = Agent("teacher"), Agent("pupil")
    teacher.plan("moor")(lambda me, port: f"{me.name} moors at {port}")
    other = load_agentspeak(
        write("other.asl", '!ask. +!ask <- .send(teacher, askHow, "+!moor(P)").')
    )
    world = Environment(
        [teacher, pupil, other], [], lambda log, a: [*log, *chain(*a.values())], lambda *_: {}
    )
    pupil.plan("learn")(lambda me: me.send("teacher", "askHow", "+!moor"))
    pupil.achieve("learn")
    world.run(3)
    pupil.achieve("moor", "oban")
    other.receive(Message("other", "achieve", "moor(ayr)", sender="pupil"))
    assert sorted(world.run(2)) == ["pupil moors at oban", "teacher moors at ayr"]
    hears(pupil, "teacher", "untellHow", "@plan_lambda")
    assert hears(pupil, "teacher", "achieve", "moor(troon)") == []


def test_a_missing_belief_is_asked_of_the_model_once(server):
    server.script = lambda call: {"answer": "yes"}
    agent = Agent("a")

    @agent.plan()
    async def check(me):
        return await me.find_out("tidal(oban)", "Is Oban tidal?", ["no", "yes"])

    with pytest.raises(synergy.InputError, match="acycle"):
        agent.cycle()
    assert [asyncio.run(agent.acycle()) for _ in range(2)] == [["yes"]] * 2
    assert (len(server.calls), agent.source("tidal(oban)")) == (1, "model")


def test_a_slow_agent_holds_up_nobody_when_they_run_freely():
    async def main():
        fast, slow, ahead = Agent("fast"), Agent("slow"), asyncio.Event()
        fast.plan()(lambda me: ahead.set() if len(me.beliefs["log"]) == 2 else "step")

        @slow.plan()
        async def wait(me):
            await ahead.wait()
            return "step"

        def update(state, actions):
            return {"log": [*state["log"], *(name for name in ("slow", "fast") if actions[name])]}

        return await Environment([slow, fast], {"log": []}, update).arun_freely(3)

    assert asyncio.run(main())["log"] == ["fast"] * 2 + ["slow"] * 3


def test_the_porter_serves_each_colleague_in_turn():
    hall = runpy.run_path(EXAMPLES / "porter.py")["hall"]
    expected = ["unlocked for the claustrophobe", "locked for the paranoid"] * 2
    assert hall().run(8)["log"] == expected
    assert asyncio.run(hall().arun_freely(12))["log"][:4] == expected


def test_a_glider_moves_one_cell_diagonally_in_four_generations():
    life = runpy.run_path(EXAMPLES / "life.py")
    glider, world = life["GLIDER"], life["world"](8, life["GLIDER"])
    assert world.run(4) == {(x + 1, y + 1) for x, y in glider}
    assert world.run(28) == glider  # Once round the torus.


@pytest.fixture
def clerk():
    clerk = Agent("clerk", {"fee(oban)": 450, "_notes": []})

    @clerk.plan("revise")
    def revise(me):
        """Bring the harbour fees up to date."""
        me.beliefs["fee(oban)"] += 10
        me.achieve("publish", "oban")
        return "I raised the fee."

    return clerk


def test_the_reply_is_the_agents_state_and_its_beliefs_are_claims(build, clerk):
    phase = {"questions": ["Bring the fees up to date."]}
    team = build(phase, phase, ann=clerk)
    run = team.start(max_turns=1)
    (turn,) = run.wait().turns
    assert (turn.beliefs.own, turn.response, turn.future_work) == (
        "Fee (oban): 460.",
        "I raised the fee.",
        ("Achieve publish(oban).",),
    )
    result = team.open_run(run.id).resume(max_turns=2).wait()
    fees = [(claim.logic, claim.status) for claim in result.claims if "fee(" in (claim.logic or "")]
    assert fees == [("fee(oban) = 460", "retracted"), ("fee(oban) = 470", "assumed")]
    assert "Fee (oban): 470 (assumed)." in result.report.read_text()
    assert synergy.ask("fee(oban) > 465", run=run.id).verdict == "true"
    believed = synergy.ask("What does Ann believe about the fee?", run=run.id).answer
    assert believed.startswith("Ann believes (turn 2): Fee (oban): 470.")
    assert "Turn 1: Fee (oban): 460. (given up)" in result.report.read_text()
    assert clerk.beliefs["fee(oban)"] == 450  # The next run starts afresh.


def test_the_solver_finds_that_two_agents_disagree(build, clerk):
    result = build(ann=clerk, bo=Agent("rival", {"fee(oban)": 90})).start().wait()
    assert [turn.member for turn in result.turns if turn.kind == "dispute"] == ["Ann", "Bo"]


def test_messages_pass_between_every_kind_of_member_and_across_a_resume(
    build, clerk, write, server
):
    buyer = write(
        "buyer.asl",
        """!start.
        +!start <- .set_public(buy, 0, "Buy a berth.").
        +!buy <- .send(ann, askOne, fee(oban, _), fee(_, Fee));
                 .send(cy, askOne, opinion(oban), reply(View));
                 .send("Di", tell, paid(Fee)); .send(nobody, tell, x);
                 .print(View).""",
    )
    server.script = lambda call: "Oban is pretty." if call.is_response else None
    team = build(
        {"questions": "Buy a berth.", "members": "bo"},
        ann=clerk,
        bo=buyer,
        cy={},
        di=lambda assignment, desk: "{0.sender} says {0.content}".format(*assignment.messages),
    )
    run = team.start()
    for event in run.stream():
        if event.type == "contributed":
            break
    assert "once ann answers" in run.result().turns[0].future_work[0]
    result = team.open_run(run.id).wait()
    assert [turn.member for turn in result.turns] == ["Bo", "Ann", "Bo", "Cy", "Bo", "Di"]
    assert result.turns[4].response.startswith("Oban is pretty. I told Di that paid(450).")
    assert result.turns[5].response.startswith("bo says paid(450")
    assert "Bo wrote to 'nobody', who is not in the team." in result.notes


def test_an_endless_exchange_leaves_the_agenda_its_turns(build):
    def echo(assignment, desk):
        return {"messages": [Message("everyone", "tell", "ping")]}

    result = build({}, {}, ann=echo, bo=echo).start(max_turns=6).wait()
    assert (result.status, len(result.turns), result.turns[-1].phase) == ("finished", 6, "phase 2")
    assert any("No turn was left to deliver" in note for note in result.notes)


def test_a_looping_agent_costs_its_turn(build, write):
    restless = Agent("restless", {"n": 0})
    restless.plan()(lambda me: me.beliefs.update(n=me.beliefs["n"] + 1))
    team = build(ann=restless, bo=write("loop.asl", "!a.\n+!a <- !a."), cy={})
    result = team.start().wait()
    notes = " ".join(result.notes)
    assert result.status == "finished" and "1,000 cycles" in notes and "loop.asl:2" in notes


@pytest.mark.parametrize(("price", "orders"), [(40, 1), (400, 0)])
def test_a_task_does_not_override_a_desire(build, price, orders):
    buyer, made = Agent("buyer"), []
    buyer.beliefs["price"] = price

    @buyer.desire
    def own_a_lamp(me):
        return me.beliefs["price"] < 50

    @buyer.plan("own_a_lamp")
    def buy(me):
        made.append(me.beliefs.update(price=99))
        return "I bought it."

    result = build({"questions": "Should we own a lamp?"}, ann=buyer).start().wait()
    assert len(made) == orders
    assert result.open_questions == ("Should we own a lamp? Ann had no answer.",) * (1 - orders)


def test_an_agent_reads_its_messages_before_it_acts(build):
    shipper = Agent("shipper", {"go": True})
    shipper.plan(when=lambda me: me.beliefs["go"])(lambda me: "Shipped a crate.")
    stop = {"response": "Stop.", "messages": [Message("bo", "tell", "~go")]}
    result = build({"members": "ann"}, ann=lambda a, d: stop, bo=shipper).start().wait()
    assert result.turns[1].response == "I took no action."


def test_a_colleague_cannot_ask_for_an_agents_private_facts(build, write):
    def asks(assignment, desk):
        questions = [Message("everyone", "askAll", q, thread=q) for q in ("given(X)", "X")]
        return {"response": "Well?", "messages": [] if assignment.messages else questions}

    secret = {"facts": ["The captain keeps bees."]}
    team = build(
        {"members": "ann"},
        ann=asks,
        bo={"member": Agent("bo")} | secret,
        cy={"member": write("cy.asl", "calm.")} | secret,
        fields={"without": ["beliefs"]},
    )
    answers = [m.content for turn in team.start().wait().turns[1:] for m in turn.messages]
    assert answers == ["[]"] * 4


def test_a_percept_is_not_changed_behind_the_agents_back():
    agent, seen = Agent("a", revise=oldest_wins), [1]
    agent.cycle({"seen": seen})
    seen.append(2)
    assert agent.beliefs["seen"] == [1]


def test_a_python_plan_is_outlined_from_its_docstrings():
    pilot = Agent("pilot")

    def is_calm(me):
        """The sea is calm."""

    @pilot.plan("tow", when=is_calm)
    def by_rope(me, ship):
        """Throw a rope. Pull slowly."""

    @pilot.plan("tow", when=lambda me: True)
    def by_tug(me, ship): ...

    rope, tug = pilot.plans_for("tow")
    assert (rope.given, rope.condition) == (("ship",), "“The sea is calm” holds")
    assert rope.steps == ("Throw a rope.", "Pull slowly.")
    assert tug.condition == "a condition in its code holds" and "no description" in tug.steps[0]
