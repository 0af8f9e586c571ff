"""Options that the solver rules out before the boss chooses."""

import pytest

import synergy


def ruled_out(team, problem, *facts, **fields):
    roles = {"Ann": {"facts": list(facts)}}
    result = team({}, problem=f"We must pick a port. {problem}", roles=roles, **fields).wait()
    return [option.option for option in result.options if option.verdict == "ruled out"], result


@pytest.mark.parametrize(
    ("requirement", "fact"),
    [
        ("The crossing must take at most 50 minutes.", "The crossing from Oban takes 70 minutes."),
        ("The port must not cost more than $400 a day.", "Oban costs $450 a day."),
        ("It needs to have at least 3 berths.", "Oban has 2 berths."),
        ("We require that over 80% of sailings run.", "At Oban, 80% of sailings run."),
    ],
)
def test_a_figure_that_misses_a_requirement_takes_the_option_off_the_table(
    team, server, requirement, fact
):
    options, result = ruled_out(team, requirement, fact)
    assert (options, result.choice) == (["Oban"], "Leith")
    assert server.shaped("Decision")[0].schema["properties"]["choice"]["enum"] == ["Leith"]
    assert requirement in result.options[0].reason and fact in result.options[0].reason


@pytest.mark.parametrize(
    ("requirement", "facts"),
    [
        ("The port must cost at most $400.", ["Oban costs $400."]),
        ("The port must cost at most $400.", ["Oban's new crane costs $900."]),
        ("The port must cost at most $400.", ["Oban does not cost $900."]),
        ("The port must cost at most $400.", ["Oban could cost $900."]),
        ("The port must cost at most $400.", ["Oban costs £900."]),
        ("The port must cost at most $400.", ["Oban costs $900.", "Oban costs $300."]),
        ("The port must cost at most $400 unless it is new.", ["Oban costs $900."]),
        ("The port must cost at most $400.", ["Oban used to cost $450."]),
        ("The port must cost at most $400.", ["Oban cost $450 in 2019."]),
        ("The port must cost at most $400.", ["Oban costs $450 in storms."]),
        ("Riders have to wait more than 20 minutes.", ["At Oban riders wait 5 minutes."]),
        ("The crossing requires more than 60 minutes.", ["The Oban crossing requires 9 minutes."]),
        ("Leith must cost at most $400.", ["Oban costs $900."]),
        ("The crossing must take at most 2 hours.", ["The crossing from Oban takes 70 minutes."]),
    ],
)
def test_anything_less_plain_rules_nothing_out(team, requirement, facts):
    assert ruled_out(team, requirement, *facts)[0] == []


def test_a_guess_rules_nothing_out(team, server):
    server.script = lambda call: "Oban costs $900." if call.is_response else None
    assert ruled_out(team, "The port must cost at most $400.")[0] == []


def test_the_users_own_rules_count(team, server):
    server.logic = {"Oban is flooded.": "flooded(oban)"}
    rules = ["flooded(X) -> ruled_out(X)"]
    assert ruled_out(team, "", "Oban is flooded.", rules=rules)[0] == ["Oban"]


def test_if_all_are_ruled_out_the_report_says_so(team):
    facts = ("Oban costs $900.", "Leith costs $500.")
    _, result = ruled_out(team, "The port must cost at most $400.", *facts)
    assert result.status == "finished" and "Every option is ruled out" in result.notes[0]


def test_evidence_that_does_not_fit_is_counted_and_reaches_its_options_check(team, server):
    facts = [f"Berth {n} at Oban is closed for repairs to its fenders." for n in range(12)]
    _, result = ruled_out(team, "", *facts, limits={"briefing_tokens": 350})
    assert "did not fit Lee's deciding prompt" in result.notes[-1]
    (decision,) = server.shaped("Decision")
    assert "Berth" in decision.text.partition("More evidence")[2]


def test_shared_facts_counts_only_what_a_claim_brought_to_the_boss(server, monkeypatch):
    systems = ["team", "team-no-beliefs", "direct"]
    found = synergy.compare(suite="decisions", limit=2, systems=systems).systems
    assert [found[name].shared_facts for name in systems] == [1, 0, None]
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    guided = synergy.compare(suite="decisions", limit=2, systems=["team"]).systems["team"]
    assert (found["team"].accuracy, guided.accuracy, guided.shared_facts) == (1, 1, 1)
