import json

import pytest
from standin import calling

import synergy

TOOLS = '''from pathlib import Path

def tide(port: str) -> str:
    """The time of high tide at a port."""
    return f"High tide at {port} is at noon."

def book(port: str) -> str:
    """Book a berth."""
    Path("booked").touch()
    return "Booked."
'''


@pytest.fixture
def ferry(server, team_file, write):
    def ferry(system="agent", **fields):
        write("harbour.py", TOOLS)
        write("depths.csv", "port,depth\nOban,7\nLeith,11\n")
        tools = ["harbour.py:tide", {"function": "harbour.py:book", "side_effects": True}]
        roles = {
            "Ann": {"facts": "The ferry is blue."},
            "Bo": {"facts": "The crane is broken.", "tools": tools},
            "Cy": {"documents": "depths.csv"},
        }
        file = team_file({"questions": "When is high tide at Oban?"}, roles=roles, **fields)
        return synergy.compare(file, systems=[system]).items[0].systems[system]

    return ferry


def test_it_has_every_roles_tools_and_files_but_causes_no_side_effect(ferry, server, tmp_path):
    port = {"port": "Oban"}
    calls = [("tide", port), ("book", port), ("sql", {"query": "SELECT max(depth) FROM depths"})]
    server.script = lambda call: calling(*calls) if call.tools and not call.results else None
    outcome, last = ferry(), server.calls[-1]
    tide, booking, depth = last.results
    assert "at noon" in tide and "side effects" in booking and depth.endswith("11")
    assert outcome.status == "written" and not (tmp_path / "booked").exists()
    assert "ferry is blue" in last.text and "crane" not in last.text


def summing(call):
    is_free = call.tools and call.body.get("tool_choice") != "none"
    return calling(("calculate", {"expression": f"1 + {len(call.results)}"})) if is_free else None


def test_it_has_the_steps_of_all_the_teams_turns(ferry, server):
    server.script = summing
    assert ferry(limits={"turns": 2}).text and len(server.calls[-1].results) == 16


def test_it_answers_before_its_tokens_run_out(ferry, server):
    server.script = summing
    outcome = ferry(limits={"tokens": 12_500})
    assert outcome.text and 2 < outcome.calls < 60 and "near its limit" in outcome.notes[-1]


def test_for_a_small_model_code_calls_the_tool(ferry, server, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    server.script = lambda call: {"port": "Oban"} if call.shape == "Arguments" else None
    assert ferry().text and "High tide at Oban is at noon." in server.calls[-1].text
    assert not any(call.tools for call in server.calls)


def test_with_the_teams_budget_its_tries_vote(server, write):
    answers = iter(["Oban", *["Leith"] * 100])
    server.script = lambda c: f"Answer: {next(answers)}" if "senior analyst" in c.text else None
    item = {"question": "Which port?", "options": ["Oban", "Leith"], "answer": "Leith"}
    suite = write("s.json", json.dumps([item]))
    result = synergy.compare(suite=suite, systems=["team", "agent"], match_budget=True)
    team, agent = result.items[0].systems.values()
    assert (agent.status, agent.text[:8]) == ("right", "Votes of")
    assert team.all_tokens / 2 < agent.all_tokens <= team.all_tokens
