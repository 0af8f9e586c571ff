import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import synergy
from synergy.mcp.folders import Folders
from synergy.scenario.problem import read_problem

GOOD = """\
problem: We sell crêpes. Should we deliver?
boss: lead
roles:
  lead:
    title: lead
  cook:
    title: cook
phases:
  - name: review
    goal: Look closely.
limits:
  turns: 5
"""


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "title: cook",
            "titel: cook",
            ":7: roles.cook.titel: unknown field. Did you mean 'title'?",
        ),
        ("phases:", "phase:", ":8: phase: unknown field. Did you mean 'phases'?"),
        ("boss: lead", "boss: leed", ":2: boss: no role has the key 'leed'. Did you mean 'lead'?"),
        ("    goal: Look closely.\n", "", ":9: phases[0].goal: this field is required"),
        ("turns: 5", "turns: many", ":12: limits.turns: Input should be a valid integer"),
        ("turns: 5", "turns: 0", ":12: limits.turns: Input should be greater than 0"),
        ("  cook:", "  lead:", ":6: roles.lead: appears twice"),
        (
            "title: cook",
            "title: cook\n    name: LEAD",
            ":8: roles.cook.name: the name 'LEAD' is taken",
        ),
        ("title: cook", "title: cook\n    model: gpt", ":8: roles.cook.model: Unknown model"),
        (
            "title: cook",
            "title: cook\n    documents: gone",
            ":8: roles.cook.documents: There is no",
        ),
        ("We sell crêpes. Should we deliver?", "gone.md", ":1: problem: There is no problem file"),
        ("Look closely.", "Look: closely.", ":10: not valid YAML"),
        ("    title: cook", "\ttitle: cook", ":7: not valid YAML"),
        ("limits:", "version: 2\nlimits:", ":11: version: this Synergy reads version 1"),
        ("limits:", "facts: &a [*a]\nlimits:", ":11: facts: too large"),
        (GOOD, "", ":1: scenario: expected fields"),
    ],
)
def test_a_mistake_gets_file_line_field_and_a_suggestion(cli, write, old, new, said):
    done = cli("check", write("s.yaml", GOOD.replace(old, new)))
    assert done.exit_code == 2 and f"s.yaml{said}" in done.stderr


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(GOOD)), st.integers(0, 12), st.text(" \n:-[]{}&*!?|>'\"#~a1", max_size=6))
def test_a_damaged_scenario_loads_or_names_a_line(write, at, length, insert):
    file = write("s.yaml", GOOD[:at] + insert + GOOD[at + length :])
    try:
        assert synergy.load_team(file).scenario.members
    except synergy.InputError as error:
        assert re.search(r"s\.yaml:\d+: ", str(error))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_from_windows_read_the_same(write, encoding):
    clean = synergy.load_team(write("a/scenario.yaml", GOOD)).scenario
    saved = write("a/scenario.yaml", GOOD.replace("\n", "\r\n"), encoding)
    assert synergy.load_team(saved).scenario == clean


@pytest.mark.parametrize("source", [[], ["--from", "lean-startup"]])
def test_a_new_scenario_with_a_new_role_runs(cli, start, server, write, source):
    assert cli("new", "scenario", "mine", *source).exit_code == 0
    before = Path("mine/scenario.yaml").read_text()
    assert cli("new", "role", "finance", "--in", "mine").exit_code == 0
    assert set(before.splitlines()) < set(Path("mine/scenario.yaml").read_text().splitlines())
    assert "Finance" in cli("check", "mine").stdout
    assert cli("new", "role", "Finance", "--in", "mine").exit_code == 2
    assert cli("new", "scenario", "mine").exit_code == 2

    write("mine/rag_corpora/finance/cash.md", "Cash runs out in March.")
    assert "March" in cli("search", "cash", "--role", "finance", "--scenario", "mine").stdout
    result = start(scenario="mine").wait()
    assert result.status == "finished" and "Finance" in {turn.member for turn in result.turns}


@pytest.mark.parametrize(
    "text",
    [
        "We sell kites. 4% are returned. Why? Who buys them?",
        "We sell kites.\n4% are\nreturned.\n\n## Questions\n\n1. Why?\n2. Who buys them?",
        "We sell kites\n4% are returned\nQuestions:\n- Why?\n- Who buys them?",
        "We sell kites. 4% are returned. Wanted: why, and who buys them.",
    ],
)
def test_a_problem_splits_into_facts_and_questions(text):
    problem = read_problem(text)
    assert [fact.text.rstrip(".") for fact in problem.facts] == ["We sell kites", "4% are returned"]
    assert [q.lower().rstrip("?") for q in problem.questions] == ["why", "who buys them"]


def test_the_package_knows_no_name_from_the_scenario():
    files = [
        f for f in Path(synergy.__file__).parent.rglob("*") if f.suffix in (".py", ".txt", ".jinja")
    ]
    names = re.compile(r"\b(Alex|Sam|Jamie|Taylor|persevere|pivot|lean.startup(?!\.lp))\b")
    assert files and [file.name for file in files if names.search(file.read_text())] == []


def test_facts_keep_their_headings_and_are_not_taken_for_questions():
    problem = read_problem(
        "# Lamps\n\nWe sell lamps.\n\n- Questions about billing doubled in Jan. 2024\n\n"
        "## Europe\n\n- 10% churn\n\n## Questions from customers\n\n- 4% ask twice"
    )
    assert problem.questions == ()
    assert [fact.text for fact in problem.facts][1:] == [
        "Questions about billing doubled in Jan. 2024",
        "Europe: 10% churn",
        "Questions from customers: 4% ask twice",
    ]


def test_text_has_the_limit_of_a_file_on_every_way_in(start, build, cli, serve):
    text = "Café au lait. " * 340_000  # Under 5 million characters, and over 5 million bytes.
    for refused in (
        lambda: start(text),
        lambda: start(hypotheses=[text]),
        lambda: build(fields={"facts": [text]}, ann={}),
        lambda: synergy.compare("lean-startup", problem=text),
        lambda: Folders(["."], synergy.Settings.load()).problem(text),
    ):
        with pytest.raises(synergy.InputError, match="larger than 5 MB"):
            refused()
    assert "larger than 5 MB" in cli("run", "lean-startup", "--problem", text).stderr
    served, chat = serve(), {"model": "team", "messages": [{"role": "user", "content": text}]}
    assert "larger than 5 MB" in served.refusal("runs", scenario="team", problem=text)[1]
    assert "larger than 5 MB" in served.send("POST", "/v1/chat/completions", json=chat).text
    assert not synergy.list_runs()
