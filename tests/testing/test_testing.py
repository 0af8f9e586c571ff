import itertools
from contextlib import suppress

import pytest

import synergy
from synergy.bdi import Agent
from synergy.testing import ScriptedModel, check_member, placeholder, take_turn


def asks(assignment, desk):
    return desk.write(f"Answer: {assignment.task}")


@synergy.side_effects
def pay(invoice: int):
    return "The invoice is paid."


def test_the_script_answers_in_order():
    with ScriptedModel(("Answer: Why?", "Because."), lambda prompt, schema: prompt[-4:]) as model:
        replies = [take_turn(asks, task, model=model).response for task in ("Why?", "How?")]
    assert replies == ["Because.", "How?"]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ((), "Call 1 is not in the script"),
        (("Yes.", "No."), "1 of the steps were not used"),
        ((("Where?", "Here."),), "Call 1 lacks 'Where\\?'"),
        ((lambda prompt, schema: 1 / 0,), "raised ZeroDivisionError"),
    ],
)
def test_the_script_is_strict(steps, message):
    with pytest.raises(AssertionError, match=message), ScriptedModel(*steps) as model:
        take_turn(asks, "Why?", model=model)


def test_a_whole_run_with_one_scripted_step():
    with ScriptedModel(("You are Sam, the", "Setup is hard."), otherwise=placeholder) as model:
        result = synergy.load_team("lean-startup", model.settings).start(phase="learn").wait()
    assert result.status == "finished"
    assert "Setup is hard." in [turn.response for turn in result.turns]


def test_a_turn_has_tools_state_and_checked_claims():
    def payer(assignment, desk):
        return {"response": desk.call("pay", invoice=7), "state": assignment.state + 1}

    turn = take_turn(payer, "Pay.", tools=[pay], approve=True, state=1)
    assert (turn.state, turn.claims[0].status, turn.tool_calls[0].status) == (
        2,
        "supported",
        "done",
    )


def test_sound_members_conform():
    for member in (asks, Agent("idle")):
        check_member(member)


def test_the_check_finds_what_a_run_would_trip_on():
    numbers = itertools.count()

    def unsteady(assignment, desk):
        with suppress(synergy.ToolError):
            desk.call("pay", invoice=next(numbers))
        return "Done."

    with pytest.raises(AssertionError, match=r"The share turn failed.*AttributeError"):
        check_member(lambda assignment, desk: assignment.question.upper())
    with pytest.raises(AssertionError, match="UnicodeEncodeError"):
        check_member(lambda assignment, desk: assignment.task.encode("ascii").decode())
    with pytest.raises(AssertionError, match="new approval each time"):
        check_member(unsteady, tools=[pay])
