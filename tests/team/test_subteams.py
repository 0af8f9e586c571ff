"""A team as a member of another."""

import pytest
import yaml
from standin import refusal

import synergy

CRANE = "The crane at Oban is broken."
ASKED = {"questions": ["What state are the cranes in?"], "everyone_answers": True}


@pytest.fixture
def nested(team, write):
    roles = {"chief": {"title": "chief"}, "rigger": {"title": "rigger", "facts": [CRANE]}}
    inner = {"boss": "chief", "roles": roles, "phases": [{"name": "look", "goal": "Look."}]}
    write("docks/scenario.yaml", yaml.safe_dump(inner))
    return lambda **fields: team(ASKED, roles={"Bo": {"team": "docks"}}, **fields)


def test_a_team_answers_as_one_member_with_its_members_evidence(nested, server, tmp_path):
    run = nested()
    (tmp_path / "docks").rename(tmp_path / "gone")
    result = run.wait()
    assert [turn.member for turn in result.turns] == ["Ann", "Bo", "Cy"]
    assert [source.text for source in result.turns[1].citations] == [CRANE]
    assert CRANE in server.shaped("Decision")[0].text
    assert ASKED["questions"][0] in next(c.text for c in server.responses if c.member == "Rigger")
    assert result.usage.calls == len(server.calls) and len(synergy.list_runs()) == 1
    assert "Within the team, Rigger" in result.report.read_text()


def test_it_spends_the_outer_budget_and_resumes_where_it_stopped(nested, server):
    def script(call):
        return refusal(400, "no") if "Your team was asked" in call.text else None

    server.script = script
    run = nested()
    failed = run.wait()
    assert (failed.status, len(failed.turns)) == ("failed", 1)
    server.script = lambda call: None
    stopped = run.resume(max_tokens=failed.usage.tokens + 50).wait()
    assert "token limit" in stopped.stop_reason and stopped.usage == failed.usage
    assert run.resume(max_tokens=10**6).wait().status == "finished"
    assert [call.member for call in server.responses].count("Rigger") == 1


def test_the_inner_facts_are_dropped_with_the_scenarios_problem(nested, start, server):
    nested()
    start("We sell cranes at Oban.", scenario="team.yaml").wait()
    assert not any(CRANE in call.text for call in server.calls)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"Bo": {"team": "team.yaml"}}, "member of itself"),
        ({"Bo": {"team": "nowhere"}}, "roles.bo.team"),
        ({"Lee": {"team": "lean-startup"}}, "boss cannot be a team"),
    ],
)
def test_a_team_that_cannot_be_a_member_is_refused(team, roles, message):
    with pytest.raises(synergy.InputError, match=message):
        team(ASKED, roles=roles)
