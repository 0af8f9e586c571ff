import re
import sys

import pytest
from small.test_policies import FirstReading
from standin import calling

import synergy

SPECIFICATION = """The gate has a light and a bell.
The code has at least 6 digits.
The gate has a light.
The code has at most 4 digits.
The gate opens within 5 seconds.
The kiosk prints a ticket.
The roof is red."""
DRAFTS = {
    "The gate has a light and a bell.": [
        ["The gate must have a light and a bell."],
        ["The gate must have a light.", "The gate must have a bell."],
    ],
    "The code has at least 6 digits.": [["The code must have at least 6 digits."]],
    "The gate has a light.": [["The gate must have a light."]],
    "The code has at most 4 digits.": [["The code must have at most 4 digits."]],
    "The gate opens within 5 seconds.": [["The gate must open within 5 seconds."]],
    "The kiosk prints a ticket.": [["The kiosk must print a free ticket."]] * 2,
    "The roof is red.": [[]] * 3,
}


@pytest.mark.parametrize("scenario", ["requirements", "requirements/agentspeak"])
def test_a_specification_becomes_atomic_requirements(server, scenario):
    drafts = {sentence: iter(tries) for sentence, tries in DRAFTS.items()}

    def script(call):
        if call.shape == "Arguments":
            return {"requirements": next(drafts[re.findall("Sentence: (.*)", call.text)[-1]])}

    server.script, server.logic = script, FirstReading()
    run = synergy.load_team(synergy.new_scenario("mine", scenario)).start(SPECIFICATION)
    result = run.wait()
    assert (result.status, result.notes) == ("finished", ())
    listed = " ".join(turn.response for turn in result.turns[-2:])
    assert result.turns[-1].beliefs.choice == "revise"
    assert (
        "- The gate must have a bell." in result.report.read_text().partition("### Priorities")[0]
    )
    last = [claim.text for claim in result.claims if claim.by == "Manager"]
    last = [text.replace(" (assumed)", "") for text in last if text in listed]
    assert sorted(text for text in last if re.match(r"The \w+ must", text)) == [
        "The code must have at least 6 digits.",
        "The gate must have a bell.",
        "The gate must have a light.",
        "The gate must open within 5 seconds.",
    ]
    assert any(text.startswith("By the solver") and "at most 4" in text for text in last)
    assert any("does not say “The kiosk must print a free ticket" in text for text in last)
    assert "No draft has a verdict for “The roof is red.”" in last
    kinds = [(e.type, getattr(e, "member", "")) for e in run.events()]
    validators = ("Correctness", "Redundancy", "Satisfiability")
    assert max(kinds.index(("assigned", v)) for v in validators) < min(
        kinds.index(("contributed", v)) for v in validators
    )


def test_the_incidents_tool_lets_the_solver_rule_causes_out(server):
    def script(call):
        if "check_health" in call.tools and call.member == "Kim" and not call.results:
            return calling(("check_health", {}))
        if call.is_response and call.member == "Kim":
            return " ".join(f"“{s}”" for s in re.findall(r"The \w+ is healthy\.", call.text))

    server.script, server.logic = script, FirstReading()
    result = synergy.load_team("incident-review").start().wait()
    assert [turn.member for turn in result.turns[:4]] == ["Kim", "Dana", "Noor", "Ravi"]
    assert [o.option for o in result.options if o.verdict != "ruled out"] == ["release"]
    shown = {call.member: call.text for call in server.responses}
    assert [name for name, text in shown.items() if "190 free connections" in text] == ["Dana"]


def test_the_examples_tools_stay_out_of_your_own_incident(server):
    synergy.load_team("incident-review").start("Our mail was down for an hour.").wait()
    offered = {tool for call in server.responses for tool in call.tools}
    assert offered == {"calculate", "ask"}


def test_without_the_extras_only_what_needs_them_is_refused(monkeypatch):
    for extra in ("agentspeak", "mcp"):
        monkeypatch.setitem(sys.modules, extra, None)
    assert synergy.search("positioning against a competitor", role="sales").grade == "correct"
    for scenario in ("lean-startup", "requirements", "incident-review"):
        synergy.load_team(scenario).check_rules()
    with pytest.raises(synergy.InputError, match=r"synergy-mas\[agentspeak\]"):
        synergy.load_team("auction")
