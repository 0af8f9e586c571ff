import json

import pytest

import synergy
from synergy.citations.corrections import rival
from synergy.records import Claim, Source

PERSON = {"kind": "human"}
ASKS = {"questions": "What does the port cost?", "members": "robin"}
OPTIONS = {"question": "Which port?", "options": ["Oban", "Leith", "Ayr"], "approval": True}


def claim(text):
    return Claim.given(Source.of("problem", "a", text))


def test_a_person_takes_a_turn_and_colleagues_can_cite_it(team, server, cli):
    server.script = lambda call: "The port costs $450 a day." if call.is_response else None
    phases = ASKS, {"questions": "What does the port cost a day?", "members": "ann"}
    run = team(*phases, roles={"Robin": PERSON})
    asked = cli("resume", run.id, "--json")
    assert (asked.exit_code, json.loads(asked.stdout)["waiting"]["person"]) == (3, "Robin")
    assert "Robin's turn: What does the port cost?" in cli("show", run.id).stdout
    for wrong in (["--approve"], ["--answer", " "], ["--refuse", "--answer", "No."]):
        assert cli("resume", run.id, *wrong).exit_code == 2

    answer = "The port costs $450 a day. Is Leith cheaper?"
    assert cli("resume", run.id, "--answer", answer).exit_code == 0
    result = run.result()
    assert [(t.member, t.citations[0].source) for t in result.turns] == [
        ("Robin", "Robin's answer 1"),
        ("Ann", "Robin's answer 1"),
    ]
    assert ("Robin", "given") in [(c.by, c.status) for c in result.claims]
    assert result.backlog[0].text == "Is Leith cheaper?"
    assert cli("resume", run.id, "--answer", "More.").exit_code == 2


def test_a_person_can_pass(team):
    run = team(ASKS, {"members": "ann"}, roles={"Robin": PERSON})
    run.wait()
    result = run.resume(approve=False).wait()
    assert result.status == "finished" and "Robin passed." in result.notes[0]


def test_a_cycle_spans_an_experiment_and_a_correction_withdraws_what_followed(team, server, write):
    server.script = lambda call: "31% of drivers book online." if call.is_response else None
    run = team(
        {"approval": True, "members": "ann"},
        {"members": "bo"},
        problem="We run a ferry. 31% of drivers book online.",
        hypotheses=[
            f"At least 40% of {who} book online." for who in ("drivers", "cyclists", "vans")
        ],
    )
    before = run.wait()
    assert [h.result for h in before.hypotheses] == ["refuted", "untested", "untested"]
    answer = "Actually, 52% of drivers book online. 12% of cyclists book online."
    docs = write("trial.md", "In the trial, 64% of vans book online.")
    result = run.resume(approve=True, answer=answer, docs=docs).wait()
    assert [h.result for h in result.hypotheses] == ["validated", "refuted", "validated"]
    assert result.phases[0].summary == before.waiting.details
    old = [c.status for c in result.claims if "31% of" in c.text and c.by != "Bo"]
    assert len(old) > 2 and set(old) == {"retracted"}
    assert {c.unsourced for c in result.claims if "31% of" in c.text and c.by == "Bo"} == {("31%",)}
    briefed, mended = server.responses[-2:]
    assert briefed.member == "Bo" and "31%" not in briefed.text
    assert "The source gives 52%, not 31%" in mended.text
    assert "corrected by user: Actually, 52%" in result.report.read_text()


def test_an_approved_summary_falls_with_the_fact_that_the_approval_corrects(team, server):
    server.script = lambda call: "The fee is $450." if call.shape == "prose" else None
    run = team({"approval": True}, problem="We run a ferry. The fee is $450.")
    run.wait()
    result = run.resume(approve=True, answer="The fee is $500.").wait()
    assert {c.status for c in result.claims if c.text == "The fee is $450."} == {"retracted"}


def test_a_refused_phase_is_worked_on_and_put_again(team):
    run = team({"approval": True, "members": ["ann", "bo"]}, roles={"Bo": {"focus": "Tides."}})
    first = run.wait()
    with pytest.raises(synergy.InputError, match="Approve or refuse"):
        run.resume(answer="Fine.")
    second = run.resume(approve=False, answer="It ignores the tides.").wait()
    assert (second.status, second.turns[-1].member) == ("waiting", "Bo")
    assert (
        "It ignores the tides." in second.turns[-1].task and second.waiting.id != first.waiting.id
    )
    report = run.resume(approve=True).wait().report.read_text()
    assert "**Refused** by user. It ignores the tides." in report and "**Approved**" in report


def test_a_refused_decision_is_not_offered_again_and_the_boss_hears_why(team, server):
    run = team({}, decision=OPTIONS)
    assert run.wait().waiting.text.endswith("the decision: Oban.") and not run.result().choice
    assert (
        run.resume(approve=False, answer="Oban is silted up.")
        .wait()
        .waiting.text.endswith("Leith.")
    )
    assert "Oban is silted up." in server.shaped("Decision")[-1].text
    result = run.resume(approve=True).wait()
    assert (result.choice, len(server.shaped("Decision"))) == ("Leith", 2)


def test_a_person_can_make_the_decision(team):
    run = team(
        {"members": "ann"}, roles={"Robin": PERSON}, decision=OPTIONS | {"approval": "robin"}
    )
    run.wait()
    result = run.resume(answer="ayr. It is nearest.").wait()
    assert (result.status, result.decision) == ("finished", "Ayr: ayr. It is nearest.")
    assert "**Overruled** by Robin" in result.report.read_text()


def test_a_person_in_an_inner_team_is_waited_for(team, build):
    team(ASKS, roles={"Robin": PERSON})
    run = build(crew={"team": "team.yaml"}).start()
    assert run.wait().waiting.person == "Robin"
    result = run.resume(answer="The port costs $450 a day.").wait()
    assert result.status == "finished"
    assert ("Robin", "The port costs $450 a day.") in [(c.by, c.text) for c in result.claims]


def test_a_comparison_does_not_wait(team):
    team(ASKS | {"approval": True}, {"members": "ann"}, roles={"Robin": PERSON}, decision=OPTIONS)
    assert synergy.compare("team.yaml", systems=["team"]).systems["team"].failed == 0


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"roles": {"Lee": PERSON}}, "cannot be the boss"),
        ({"roles": {"Ann": {"kind": "robot"}}}, "'human'"),
        ({"decision": {"approval": "ann"}}, "no human role has the key 'ann'"),
    ],
)
def test_a_wrong_person_is_refused(team, fields, message):
    with pytest.raises(synergy.InputError, match=message):
        team({}, **fields)


@pytest.mark.parametrize(
    ("old", "new", "corrects"),
    [
        ("The NPS is 32.", "Correction: the NPS is now 41.", True),
        ("The ferry carries 120 cars.", "The ferry carries 90 cars.", True),
        ("The port is open.", "No, the port is not open.", True),
        ("Week 1 had 30 orders.", "Week 1 had 45 orders.", True),
        ("Homes saved 12% of their energy.", "Energy savings were 9%, not 12%.", True),
        ("Week 1 had 30 orders.", "Week 2 had 30 orders.", False),
        ("In 2023 churn was 5%.", "In 2024 churn was 6%.", False),
        ("45% of users left.", "52% of customers left.", False),
        ("Oban costs $450.", "Leith costs $300.", False),
        ("The fee is $450.", "The fee is €450.", False),
        ("At least 60% of users stay.", "52% of users stay.", False),
        ("The fee is not $450.", "The fee is not $500.", False),
        ("Plan A costs $450.", "Plan B costs $300.", False),
    ],
)
def test_a_correction_is_on_the_same_point(old, new, corrects):
    found = rival(new, [claim(old)])
    assert bool(found and found.is_sure) == corrects
