import json

import pytest
from click.testing import CliRunner

import synergy
from synergy.bdi import Agent
from synergy.cli import synergy as command
from synergy.journal.opening import open_journal

PHASE = {"questions": "How many drivers book online?", "members": "ann"}


@pytest.fixture(autouse=True)
def small(workspace, monkeypatch):
    """The stand-in cannot read, so words do. test_model_reader.py scripts a strong model."""
    monkeypatch.setenv("SYNERGY_PROFILE", "small")


def chatting(*lines, options=()):
    typed = "\n".join(lines)
    return CliRunner().invoke(command, ["chat", *options], input=typed, catch_exceptions=False)


def test_a_person_bids_by_chat_and_wins(start):
    run = start(scenario="auction")
    assert run.wait().waiting.person == "Guest"
    done = chatting(
        "Who is here?",
        "@Auctioneer what is the lot?",
        "@Auctioneer sing me a lullaby",
        "@Auctioneer I bid 900",
        "n",
        "@Auctioneer I bid 30 euros",
        "y",
        "I bid 70",
        "y",
        "@Auctioneer who is the winner?",
        "Why?",
        "@Dealer how do you bid above a price?",
        "@Nobody hello",
    )
    for said in (
        "Guest, the bidder, is a person.",
        "Lot: lamp.",
        "did not understand that. The nearest things",
        "Nothing was changed.",
        "Decision: sold",
        "Winner (guest): 70.",
        "after dealer's message: tell pass",
        "Price plus 10 is at most Most",
        "Nobody here is called 'Nobody'",
    ):
        assert said in done.output
    result = run.result()
    assert result.status == "finished" and "sold to guest for 70" in result.turns[-1].response
    assert ("I bid 70", "Guest", "given") in [(c.text, c.by, c.status) for c in result.claims]


def test_plain_words_at_the_auction_are_asked_again_and_only_a_refusal_leaves(start):
    run = start(scenario="auction")
    first = run.wait().waiting.text
    assert "Auctioneer asks you to bid above 0. Reply in chat, starting with @Auctioneer." in first
    assert first.endswith(f"synergy chat {run.id}") and "last answer" not in first
    for words in ("What a lovely lamp.", "What a lovely lamp."):
        again = run.resume(answer=words).wait().waiting
        assert again.person == "Guest" and "bid above 10. Your last answer went as" in again.text
    result = run.resume(approve=False).wait()
    assert result.status == "finished" and "sold to dealer for 10" in result.turns[-1].response


def test_a_sentence_for_nobody_goes_to_the_agent_that_can_answer_it(start):
    start(scenario="auction").wait()
    chat = synergy.open_chat()
    assert chat.say("What is the current price?").reading == "askOne highest_bid(_, _)"
    assert chat.say("I offer 70").reading == chat.say("70").reading == "tell bid(70)"
    assert chat.say("I am out").reading == "tell pass"
    assert chat.say("Please raise my bid to 75").reading == "tell bid(75)"
    assert chat.say("What is the limit?").to == "Dealer"


def test_a_bidder_who_turns_down_one_price_is_asked_again(start):
    start(scenario="auction").wait()
    chat = synergy.open_chat()
    assert chat.say("I won't bid 80").reading == "tell ~bid(80)"
    assert "bid above 10" in chat.confirm().wait().waiting.text


def test_how_is_answered_from_the_plans_for_a_goal_or_for_news(start):
    start(scenario="auction").wait()
    chat = synergy.open_chat()
    assert chat.say("@Dealer how do you bid?").text.splitlines() == [
        "For “bid above”, Dealer follows the first of these plans that applies.",
        "Given Price and Seller (who asks), "
        "if the limit is Most and Price plus 10 is at most Most:",
        "  Tell Seller that the bid is Price plus 10.",
        "Otherwise, given Price and Seller (who asks):",
        "  Tell Seller “pass”.",
    ]
    news = chat.say("@Auctioneer how do you handle a bid?").text
    assert news.startswith("On learning of “bid”") and "Amount is more than Price" in news
    assert chat.say("How do you bake bread?").text == "The team has no plan for that."


def test_a_finished_run_explains_itself_and_takes_a_correction_and_a_task(team, server):
    server.script = lambda call: "31% of drivers book online." if call.is_response else None
    problem = "We run a ferry. 31% of drivers book online."
    run = team(PHASE, problem=problem, hypotheses=["At least 40% of drivers book online."])
    assert run.wait().hypotheses[0].result == "refuted"
    chat, before = synergy.open_chat(), run.events()
    assert "31% of drivers" in chat.say("@Ann What do you believe about drivers?").text
    assert "the problem: “31% of drivers book online.”" in chat.say("Why?").text
    shown = chat.say("52% of drivers book online.")
    assert "Old: “31% of drivers book online.”" in shown.text and run.events() == before
    assert chat.confirm().wait().hypotheses[0].result == "validated"
    with pytest.raises(synergy.InputError, match="nothing to confirm"):
        chat.confirm()

    chat.say("@Bo please look into the tides.")
    result = chat.confirm().wait()
    assert (result.status, result.turns[-1].member) == ("finished", "Bo")
    assert result.turns[-1].task == "look into the tides."
    assert "52% of drivers book online." in result.report.read_text().partition("Said in chat")[2]


def test_a_live_run_hears_it_before_its_next_turn(build):
    def listens(assignment, desk):
        if assignment.turn == 1:
            chat = synergy.open_chat(run)
            chat.say("The pier is closed.")
            assert chat.confirm() is None
        return desk.facts[-1]

    run = build({}, {}, ann=listens).start()
    said = [turn.response for turn in run.wait().turns]
    assert said == ["The ferry carries 120 cars.", "The pier is closed."]


def test_a_python_agent_is_asked_and_set_to_work_and_a_question_runs_no_plan(build):
    pilot, towed = Agent("pilot", {"depth(oban)": 12}), []

    @pilot.plan("tow")
    def tow(me, ship):
        """Tow a ship into the harbour."""
        towed.append((ship, me.asker))
        me.send(me.asker, "tell", "done")

    run = build({"questions": "Who likes jazz?"}, ann=pilot).start()
    run.wait()
    chat = synergy.open_chat(run)
    assert chat.say("What is the depth at Oban?").text == "Depth (oban): 12."
    assert "Tow a ship" in chat.say("@Ann what can you do?").text
    how = chat.say("@Ann how do you tow a ship?").text
    assert how == "For “tow”, Ann follows this plan.\nGiven ship:\n  Tow a ship into the harbour."
    assert not chat.say("@Ann tow").needs_confirmation
    assert chat.say("@Ann tow Puffin").reading == "achieve tow(puffin)" and towed == []
    assert chat.confirm().wait().turns[-1].response == "I told the user that done."
    assert towed == [("puffin", "user")]


def test_an_approval_is_given_in_chat_and_json_has_the_replies(team):
    run = team({"approval": True, "members": "ann"})
    run.wait()
    done = chatting(
        "The fee is $9.", "/approve", "/quit", "Who is here?", options=["--yes", "--json"]
    )
    assert [reply["confirmed"] for reply in json.loads(done.stdout)["replies"]] == [True]
    result = run.result()
    assert result.status == "finished" and "The fee is $9." in [c.text for c in result.claims]


def test_a_request_for_nobody_or_a_bare_name_is_no_fact(team):
    team(PHASE).wait()
    chat = synergy.open_chat()
    for text in ("Please look into the tides.", "@Lee could you look into the tides?"):
        reply = chat.say(text)
        assert not reply.needs_confirmation and "one of: @Ann, @Bo, @Cy." in reply.text
    with pytest.raises(synergy.InputError, match="words after @Ann"):
        chat.say("@Ann")


def test_a_persons_reply_can_end_with_a_question(team):
    team({"members": "robin"}, roles={"Robin": {"kind": "human"}}).wait()
    chat = synergy.open_chat()
    assert not chat.say("Is Oban silted up?").needs_confirmation
    chat.say("Oban is silted up. Who would dredge it?")
    assert chat.confirm().wait().turns[0].future_work == ("Who would dredge it?",)


def test_why_can_name_the_decision(team, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    team(PHASE).wait()
    chat = synergy.open_chat()
    grounds = chat.say("Why?").text
    for text in ("Why did you decide that?", "Why Oban?", "why did the team choose oban"):
        assert chat.say(text).text == grounds
    assert chat.say("Why do ferries need a pier?").text != grounds


def test_an_answer_that_no_passage_backs_is_marked(start, team_file, server, write):
    survey = write("survey.md", "The harbour master of Wick keeps bees on the roof.")
    start(scenario=team_file(PHASE), docs=[survey]).wait()
    server.script = lambda call: "He collects old stamps." if call.shape == "prose" else None
    text = synergy.open_chat().say("What does the harbour master of Wick keep on the roof?").text
    assert "Note: No passage says this in so many words: He collects old stamps" in text


def test_an_approval_is_not_spent_on_a_request_that_was_not_shown(team, monkeypatch):
    run = team(*[{"approval": True, "members": name} for name in ("ann", "bo")])
    run.wait()

    def typing():
        second = run.resume(approve=True).wait().waiting
        yield "/approve"
        assert run.result().waiting == second
        yield from ("/approve", "/quit")

    typed = typing()
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    assert "the run has a new request" in chatting().output
    assert run.result().status == "finished"


def test_words_to_a_run_that_is_writing_its_report_are_not_left_unheard(team):
    run = team(PHASE)
    run.wait()
    chat = synergy.open_chat()
    chat.say("The pier is closed.")
    with open_journal(run.settings).lease(run.id):
        going_on = chat.confirm()
    assert "The pier is closed." in [claim.text for claim in going_on.wait().claims]
