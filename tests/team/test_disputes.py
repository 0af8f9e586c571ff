import pytest

OPEN, SHUT = "The quay is open.", "The quay is not open."
ROUND = {"questions": ["Can we land?"], "everyone_answers": True, "parallel": True}


@pytest.fixture
def dispute(team, server):
    """Ann and Bo contradict each other, and say so again when they are asked for evidence."""

    def dispute(wrong="2", reflections=None, rounds=1, evidence="", **options):
        def script(call):
            if call.is_response:
                return {"Ann": f"{OPEN} {evidence}", "Bo": SHUT}.get(call.member)
            if call.shape == "Reflection" and "my_claim" in call.text:
                return (reflections or {}).get(call.member)
            if call.shape == "Ruling":
                offered = call.schema["properties"]["wrong"]["enum"]
                return {"wrong": wrong if wrong in offered else "none"}
            return "The harbour master saw it." if "bear out" in call.text else None

        server.script = script
        server.logic = {OPEN: "open(quay)", SHUT: "not open(quay)"}
        return team(*[ROUND] * rounds, **options).wait()

    return dispute


def statuses(result, text):
    return {claim.status for claim in result.claims if claim.text == text}


def test_one_round_ends_in_a_ruling_and_the_report_keeps_the_dissent(dispute):
    result = dispute(reflections={"Bo": {"main_conclusion": "I saw the barrier down."}})
    assert [turn.member for turn in result.turns if turn.kind == "dispute"] == ["Ann", "Bo"]
    assert (statuses(result, OPEN), statuses(result, SHUT)) == ({"assumed"}, {"retracted"})
    report = result.report.read_text()
    assert "**Ruling:** The harbour master saw it.† (Lee)" in report
    assert "**Dissent:** I saw the barrier down. (Bo)" in report and not result.conflicts


def test_a_ruling_holds_when_the_claim_is_made_again(dispute):
    result = dispute(rounds=2)
    assert (len(result.rulings), result.conflicts, statuses(result, SHUT)) == (1, (), {"retracted"})
    assert result.report.read_text().count(f"- {SHUT} (overruled by Lee)") == 1


def test_a_member_may_give_way(dispute, server):
    result = dispute(reflections={"Ann": {"my_claim": "withdrawn"}})
    (ruling,) = result.rulings
    assert ruling.withdrawn and not ruling.dissent and not server.shaped("Ruling")
    assert statuses(result, OPEN) == {"retracted"}


def test_an_unsettled_dispute_is_an_open_question_and_is_not_heard_again(dispute):
    result = dispute(wrong="none")
    assert len(result.turns) == 5 and len(result.conflicts) == 1
    assert result.open_questions[-1].startswith("Who is right on")


def test_the_boss_cannot_overrule_a_source_in_favour_of_a_guess(dispute):
    result = dispute(
        wrong="2", roles={"Bo": {"facts": [SHUT]}}, evidence="We must pick a port for our ferry."
    )
    assert result.rulings[0].overruled is None and "retracted" not in statuses(result, SHUT)


def test_a_dispute_leaves_the_agenda_its_turns(dispute):
    result = dispute(max_turns=4)
    assert (result.status, result.rulings, len(result.conflicts)) == ("finished", (), 1)


def test_a_member_can_challenge_what_logic_cannot_read(team, server):
    def script(call):
        if call.shape == "Reflection" and "my_claim" not in call.text:
            return {
                "Ann": {"main_conclusion": "Most riders would love a night service."},
                "Bo": {"main_conclusion": "Few would ride at night.", "contradicted": "Ann"},
            }.get(call.member)

    server.script = script
    result = team({"questions": ["Should we sail at night?"], "everyone_answers": True}).wait()
    assert [(t.member, t.kind) for t in result.turns[2:]] == [
        ("Ann", "dispute"),
        ("Bo", "dispute"),
        ("Cy", "task"),
    ]
    assert result.rulings[0].about == "Ann's claim of turn 1"
