"""Mistakes in inputs, outputs, needs and conditions, and what a condition gives."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synergy
from synergy.scenario.conditions import Condition
from synergy.scenario.inputs import fill

HEAD = """\
inputs: {city: , days: 3}
decision: null
roles: {ann: {title: writer}}
phases:
  - name: first look
    goal: Look at {city}.
    output: {properties: {fit: {type: integer}, kind: {enum: [bug, idea]}}}
  - name: second
    goal: Go on.
"""


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("expects: See {cty}.", "no input 'cty'. Did you mean 'city'"),
        ("needs: frist look", "Did you mean 'first look'"),
        ("needs: second", "a cycle: second needs second"),
        ("output: {type: objet}", "Did you mean 'object'"),
        ("output: {fit: integer}", "no JSON schema"),
        ("output: {$ref: 'http://127.0.0.1:9/a.json'}", "is not in the schema"),
        ("output: gone.json", "no schema gone.json"),
        ("output: ../out.md", "it has no path"),
        ("output: json:dumps", "expected a pydantic model"),
        ("when: first_look.fitt > 3", "Did you mean 'fit'"),
        ("when: first_look.kind == bug", "Put text in quotes"),
        ("when: first_look.kind == 'bugs'", "Did you mean 'bug'"),
        ("when: first_look.fit > 'high'", "compares number with string"),
        ("when: first_look.fit = 3", "no condition"),
        ("when: __import__('os').getcwd()", "cannot hold"),
        ("when: inputs.days", "compare the input"),
        ("output: model.py", "as in model.py:NAME"),
        ("expected_output: A list.", "Did you mean 'expects'"),
        ("context: first look", "Did you mean 'needs'"),
        ("expects: {city}", "starts with {"),
        ("reviewer: ann", "its own draft"),
        ("revisions: 1", "goes with a 'reviewer'"),
    ],
)
def test_a_mistake_is_named_by_its_line(write, line, said):
    write("model.py", "")
    with pytest.raises(synergy.InputError) as caught:
        synergy.load_team(write("s.yaml", f"{HEAD}    {line}\n"))
    assert "s.yaml:10: phases[1]." in str(caught.value) and said in str(caught.value)


@pytest.mark.parametrize(
    ("inputs", "said"),
    [({}, "'city' is missing"), ({"city": " "}, "is missing"), ({"cty": "a"}, "Did you mean")],
)
def test_a_wrong_input_is_refused_before_a_run_is_stored(server, write, inputs, said):
    with pytest.raises(synergy.InputError, match=f"s.yaml:1: .*{said}"):
        synergy.load_team(write("s.yaml", HEAD)).start(inputs=inputs)
    assert not (server.calls or synergy.list_runs())


@pytest.mark.parametrize(
    ("when", "value", "said"),
    [
        ("inputs.days > 2", "a few", "needs a number"),
        ("first_look.fit >= inputs.days", "1,5", "needs a number"),
        ("inputs.days == true", "perhaps", "needs true or false"),
    ],
)
def test_an_input_that_a_condition_cannot_compare_is_refused(server, write, when, value, said):
    team = synergy.load_team(write("s.yaml", f"{HEAD}    when: {when}\n"))
    with pytest.raises(synergy.InputError, match=f"s.yaml:1: inputs.days: .*{said}"):
        team.start(inputs={"city": "Hull", "days": value})
    assert not synergy.list_runs()


def test_a_word_that_the_condition_names_may_stand_for_a_number(server, write):
    text = f"{HEAD}    when: inputs.days == 'any' or inputs.days > 2\n"
    run = synergy.load_team(write("s.yaml", text)).start(inputs={"city": "Hull", "days": "Any"})
    assert "second" in run.wait().outputs


def test_a_text_is_not_true_just_because_it_has_words(write):
    text = HEAD + "  - {name: third, goal: End., when: second}\n"
    with pytest.raises(synergy.InputError, match=r's.yaml:10: .*second == "yes"'):
        synergy.load_team(write("s.yaml", text))


def test_braces_in_a_scenario_with_no_inputs_stay_as_they_are(server, write):
    text = "boss: a\nproblem: Keep {this}.\ndecision:\nroles: {a: {title: t}, b: {title: t}}\n"
    team = synergy.load_team(write("s.yaml", text + "phases: [{name: p, goal: Talk.}]"))
    assert team.scenario.decides and team.start().events()[0].problem == ("Keep {this}.",)
    assert team.start(inputs={"this": "it"}).events()[0].problem[0] == "Keep it."


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text(alphabet="{}ab\\ 1g<>"))
def test_a_value_is_put_in_as_it_is(value):
    assert fill(r"{a}|{{ a }}|\{a}", {"a": value, "b": "x"}) == f"{value}|{value}|{{a}}"


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a.kind == 'BUG' and a.fit >= inputs.bar", True),
        ("a.kind in ['idea', 'task']", False),
        ("'urgent' in note and not a.gone", True),
        ("skipped.fit < 3 or skipped != null", False),
        ("inputs.rush == true", True),
        ("inputs.keen == true and reply == false and reply == 'no'", True),
        ("inputs.bar > inputs.big", False),
        ("inputs.big == 1500 and inputs.big > 1000", True),
        ("inputs.blank > 1 or inputs.blank <= 1", False),
    ],
)
def test_what_a_condition_gives(text, holds):
    values = {"a": {"kind": "bug", "fit": 10}, "note": "It is Urgent.", "reply": "No."}
    inputs = {"bar": "9", "rush": "True", "keen": "Yes", "big": "1,500", "blank": ""}
    assert Condition(text).holds(values | {"inputs": inputs}) is holds


def test_conditions_on_numbers_agree_with_python():
    draw = random.Random(0)

    def formula(depth):
        if not depth:
            sign = draw.choice(["<", "<=", "==", "!=", ">"])
            return f"{draw.choice('xy')} {sign} {draw.randint(-2, 2)}"
        lead, joint = draw.choice(["", "not "]), draw.choice(["and", "or"])
        return f"{lead}({formula(depth - 1)} {joint} {formula(depth - 1)})"

    for _ in range(200):
        text, values = formula(draw.randint(0, 3)), {name: draw.randint(-2, 2) for name in "xy"}
        assert Condition(text).holds(values) == eval(text, {}, values)
