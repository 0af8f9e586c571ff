import pytest

import synergy
from synergy.bdi import Agent
from synergy.errors import BadReplyError

BID = "auctioneer.bid/1"


def meaning(act, entry="", *arguments, negated=False, topic=""):
    return {"act": act, "entry": entry, "arguments": arguments, "negated": negated, "topic": topic}


@pytest.fixture
def say(server):
    """The model gives each of the meanings in turn, and then the last again."""

    def say(chat, sentence, *meanings):
        server.calls.clear()
        server.script = lambda call: (
            meanings[min(len(server.calls), len(meanings)) - 1]
            if call.shape == "SentenceMeaning"
            else None
        )
        return chat.say(sentence)

    return say


@pytest.fixture
def auction(start):
    start(scenario="auction").wait()
    return synergy.open_chat()


def test_one_call_reads_a_bid_in_any_words(auction, say, server):
    reply = say(auction, "Siebzig, mehr nicht", meaning("tell", BID, "70"))
    assert (reply.to, reply.reading) == ("Auctioneer", "tell bid(70)")
    (call,) = server.calls
    assert f"- {BID} is bid" in call.text and "auctioneer is waiting" in call.text
    assert "sold to guest for 70" in auction.confirm().wait().turns[-1].response


def test_an_agent_is_asked_told_a_denial_and_explains_its_plans(auction, say, server):
    asked = say(auction, "@Auctioneer up for grabs", meaning("askOne", "auctioneer.lot/1", "_"))
    assert asked.text == "Lot: lamp." and "dealer." not in server.calls[0].text
    assert say(auction, "80? No way", meaning("tell", BID, "80", negated=True)).reading == (
        "tell ~bid(80)"
    )
    assert not say(auction, "I'll bid", meaning("tell", BID, "_")).needs_confirmation
    assert say(auction, "What if I bid?", meaning("how", BID)).text.startswith("On learning of")
    assert "has no plan" in say(auction, "How do you bake?", meaning("how")).text
    unclear = say(auction, "@Auctioneer what a lot of rain", meaning("unclear")).text
    assert "did not understand that. The nearest things that it knows: lot" in unclear


@pytest.mark.parametrize(
    ("wrong", "problem"),
    [
        (meaning("tell", "auctioneer.offer/1", "70"), "no entry"),
        (meaning("tell", BID, "70", "euros"), "takes 1 arguments"),
        (meaning("achieve", BID, "70"), "takes only tell"),
        (meaning("tell", BID, "Seventy"), "has a variable"),
        (meaning("tell", BID, "70); sold(1"), "is not a term"),
        (meaning("fact"), "only acts on its entries"),
    ],
)
def test_code_checks_the_reading(auction, say, server, wrong, problem):
    assert say(auction, "@Auctioneer 70", wrong, meaning("tell", BID, "70")).needs_confirmation
    assert problem in server.calls[1].body["messages"][-1]["content"]


def test_a_goal_is_set_or_called_off_and_a_bad_reading_changes_nothing(build, say):
    pilot, towed = Agent("pilot", {"depth(oban)": 12}), []
    pilot.plan("tow")(lambda me, ship: towed.append(ship))
    run = build({"questions": "Who likes jazz?"}, ann=pilot).start()
    run.wait()
    chat, tow = synergy.open_chat(run), "ann.!tow/1"
    stop = meaning("unachieve", tow, "tern")
    denial = meaning("achieve", tow, "tern", negated=True)
    assert say(chat, "Leave Tern be", denial, stop).reading == "unachieve tow(tern)"
    with pytest.raises(BadReplyError, match="is a number"):
        say(chat, "Oban is deep", meaning("tell", "ann.depth/2", "oban", "deep"))
    with pytest.raises(synergy.InputError, match="nothing to confirm"):
        chat.confirm()
    say(chat, "Puffin needs a pull", meaning("achieve", tow, "puffin"))
    chat.confirm().wait()
    assert towed == ["puffin"]


def test_the_model_tells_facts_tasks_and_questions_to_the_team_apart(team, say, server):
    server.script = lambda call: "31% of drivers book online." if call.is_response else None
    phase = {"questions": "How many drivers book online?", "members": "ann"}
    team(phase, problem="We run a ferry. 31% of drivers book online.").wait()
    chat = synergy.open_chat()
    assert say(chat, "Please note that the pier is closed.", meaning("fact")).needs_confirmation
    assert not say(chat, "Lovely work, all.", meaning("unclear")).needs_confirmation
    assert not say(chat, "Look into the tides.", meaning("task")).needs_confirmation
    assert "31% of" in say(chat, "@Ann your take?", meaning("believe", topic="drivers")).text
    assert "the problem: “31%" in say(chat, "Says who?", meaning("why")).text
    assert "Ann, the analyst" in say(chat, "Who is here?").text and not server.calls
    say(chat, "@Bo look into the tides.", meaning("task"))
    last = chat.confirm().wait().turns[-1]
    assert (last.member, last.task) == ("Bo", "look into the tides.")


def test_any_words_may_be_a_persons_reply(team, say):
    team({"members": "robin"}, roles={"Robin": {"kind": "human"}}).wait()
    chat = synergy.open_chat()
    assert say(chat, "Oban.", meaning("unclear")).needs_confirmation
    assert chat.confirm().wait().turns[0].response == "Oban."
