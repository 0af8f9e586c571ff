"""The check as members and the memo meet it."""

import re

import pytest

ASK = {"members": "ann", "questions": ["Who renews?"]}
PROBLEM = "We run a ferry. 72% of drivers who booked online renewed. The fee is $450."
DROPPED = "72% of drivers renewed."
KEPT = "Of the drivers who booked online, 72% renewed."


def verdict(facts, quotation="", kind="fact", reason=""):
    quotations = [quotation] * bool(quotation)
    return {"kind": kind, "quotations": quotations, "reason": reason, "facts": facts}


@pytest.fixture
def replying(team, server, write):
    """Ann gives these replies in turn, each citing the note. `judge` gives a claim's verdict."""

    def replying(*replies, judge):
        left = list(replies)

        def script(call):
            if call.is_response:
                (id,) = re.findall(r"\[(S\w{4})\] “[^”]*booked online", call.text)[:1]
                return f"{left.pop(0) if left[1:] else left[0]} [{id}]"
            if call.shape == "Verdicts" and call.claims[0][0] in replies:
                said = judge(call.claims[0][0])
                return {"verdicts": [said]} if isinstance(said, dict) else said

        server.script = script
        note = write("note.md", "Who renews? 72% of drivers who booked online renewed.")
        result = team(ASK, documents=[str(note)]).wait()
        return next(claim for claim in result.claims if claim.by == "Ann")

    return replying


def test_a_failed_fact_is_explained_once_and_may_be_mended(replying, server):
    verdicts = {
        DROPPED: verdict("unsupported", reason="It holds only for those who booked online."),
        KEPT: verdict("supported", "72% of drivers who booked online renewed"),
    }
    claim = replying(DROPPED, KEPT, judge=verdicts.get)
    assert (claim.text, claim.status, claim.kind) == (KEPT, "supported", "fact")
    assert len(server.responses) == 2 and "only for those who booked" in server.responses[1].text


def test_the_judge_sees_only_the_claim_and_its_sources_and_is_asked_once(replying, server):
    claim = replying(
        DROPPED, judge=lambda _: verdict("contradicted", "booked online", reason="No.")
    )
    assert (claim.status, claim.reason, len(server.responses)) == ("contradicted", "No.", 2)
    (asked,) = (call for call in server.shaped("Verdicts") if call.claims[0][0] == DROPPED)
    assert "Ann" not in asked.text and "ferry" not in asked.text


@pytest.mark.parametrize("quotation", ["72% of drivers renewed", "", "…"])
def test_a_verdict_whose_quotation_is_not_in_the_source_supports_nothing(replying, quotation):
    assert replying(KEPT, judge=lambda _: verdict("supported", quotation)).status == "assumed"


def test_no_verdict_passes_a_figure_that_the_source_lacks(replying):
    claim = replying("81% renewed.", judge=lambda _: verdict("supported", "booked online"))
    assert (claim.status, claim.unsourced) == ("assumed", ("81%",))


def test_a_fact_may_be_offered_as_an_inference(replying, server):
    said = "Booking online may keep drivers loyal."
    claim = replying(said, judge=lambda _: verdict("none stated", kind="inference"))
    assert (claim.kind, len(claim.sources), len(server.responses)) == ("inference", 1, 1)


@pytest.mark.parametrize(("said", "status"), [(KEPT, "supported"), (DROPPED, "assumed")])
def test_the_encoder_judges_where_the_model_gives_no_verdict(replying, said, status):
    assert replying(said, judge=lambda _: "I cannot say.").status == status


def test_the_memo_marks_an_unbacked_fact_and_nothing_else(team, server):
    summary = "The harbour at Oban is closed on Sundays. We should charge $500. The fee is $450."

    def script(call):
        if call.shape == "Verdicts":
            kinds = ("proposal" if "should" in claim else "fact" for claim, _ in call.claims)
            facts = {"fact": "unsupported", "proposal": "none stated"}
            return {"verdicts": [verdict(facts[kind], kind=kind) for kind in kinds]}
        return {"summary": summary} if call.shape == "Memo" else None

    server.script = script
    text = team(ASK, problem=PROBLEM).wait().memo.text
    assert "closed on Sundays (assumed)." in text and "500. The fee" in text
    assert "The fee is $450. ⟨" in text and len(server.shaped("Memo")) == 2


@pytest.mark.parametrize(
    ("second", "conflicts"),
    [("A crossing to Oban lasts 90 minutes.", 1), ("The crossing to Leith takes 90 minutes.", 0)],
)
def test_two_facts_conflict_by_their_meaning(build, second, conflicts):
    first = "The crossing to Oban takes 45 minutes."
    result = build(ann=lambda *_: first, bo=lambda *_: second).start().wait()
    assert sum(turn.kind == "dispute" for turn in result.turns) == 2 * conflicts


def test_a_reason_shows_colleagues_no_private_fact(build):
    ann = {"member": lambda *_: "The Oban fee is $300.", "facts": ["The Oban fee is $987."]}
    seen = []

    def bo(assignment, desk):
        seen.append(repr(assignment.briefing.heard) + repr(assignment.briefing.colleagues))
        return "I agree."

    result = build({"members": "ann"}, {"members": "bo"}, ann=ann, bo=bo).start().wait()
    assert {claim.status for claim in result.claims if "$300" in claim.text} == {"contradicted"}
    assert "$300" in seen[0] and "987" not in seen[0]
