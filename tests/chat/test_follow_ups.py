"""Questions on a run: from its record on a small model, and with the tools on a strong one."""

import re

import pytest
from standin import calling

import synergy

WEEKLY = "78% of users use the app every week."
RUN = {
    "problem": f"We sell a thermostat. {WEEKLY} 45% of users use the AI feature.",
    "vital": ["At least 70% of users use the app every week."],
    "hypotheses": [
        "At least 60% of users use the AI feature.",
        "At most 5% of units are returned.",
    ],
    "decision": {
        "options": ["persevere", "pivot"],
        "derived_by": "next_move(X)",
        "verdicts": {"persevere": "persevere", "test further": "persevere", "pivot": "pivot"},
    },
}
USUAL = {
    "What did you decide?": "Persevere: what the business rests on holds up",
    "Why not pivot?": f"H1 (vital) is validated: {RUN['vital'][0]} Measured: {WEEKLY}",
    "What would change your mind?": "A new measurement against this: At least 70%",
    "Which hypotheses failed?": "H2 is refuted",
    "What are the biggest risks?": "H3 is untested",
    "What are the open disputes?": "No dispute is open.",
    "What do we still not know?": "Does this hold? At most 5%",
    "Summarise this for my CEO": "Persevere",
    "What if only 30% used the app?": "H1: was validated, now refuted",
    **dict.fromkeys(("Thanks", "hello", "yes", "thanks, that makes sense"), "nothing changes"),
}


def test_a_small_model_answers_the_usual_questions_from_the_record(team, server, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    run = team({"members": "ann"}, **RUN)
    run.wait()
    chat, events, calls = synergy.open_chat(), run.events(), len(server.calls)
    for question, expected in USUAL.items():
        reply = chat.say(question)
        assert expected in reply.text and not reply.needs_confirmation, question
    assert "H2" not in chat.say("What did you decide?").text
    assert chat.say("List price is $9.").needs_confirmation
    assert (run.events(), len(server.calls)) == (events, calls)


def test_two_figures_for_one_place_are_not_read_as_the_first(server, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    synergy.load_team("auction").start().wait()
    reply = synergy.open_chat().say("@Auctioneer I bid 40 or 50")
    assert (reply.reading, reply.needs_confirmation) == ("tell bid(_)", False)


@pytest.fixture
def finished(team, write):
    write("sales.csv", "region,amount\nnorth,12\nsouth,30\n")
    roles = {"Cy": {"facts": "The secret code is 4417."}}
    run = team({"members": "ann"}, documents="sales.csv", roles=roles, **RUN)
    run.wait()
    return run


def test_a_strong_model_has_the_record_and_the_tools_and_stores_nothing(finished, server):
    def script(call):
        if "suppose" not in call.tools:
            return None
        if not call.results:
            what_if = {"question": "What is the verdict?", "facts": [WEEKLY.replace("78", "30")]}
            return calling(
                ("sql", {"query": "SELECT sum(amount) FROM sales"}), ("suppose", what_if)
            )
        label = re.search(r"\[S\w+\]", call.results[0])[0]
        return f"Sales total 42 {label}.\n\nChurn was 17% last year."

    server.script, events = script, finished.events()
    chat = synergy.open_chat()
    reply = chat.say("What are total sales, and what if usage fell?")
    asked = [call for call in server.calls if "suppose" in call.tools]
    assert "H2 is refuted" in asked[0].text and "4417" not in asked[0].text
    assert "was validated, now refuted" in asked[1].results[1] and "fail the check" in asked[2].text
    assert reply.text.startswith("Sales total 42.\n\nChurn was 17% (assumed)")
    assert "SELECT sum(amount)" in reply.text and finished.events() == events
    chat.say("And for my CEO?")
    assert "Sales total 42" in [call for call in server.calls if "suppose" in call.tools][3].text
