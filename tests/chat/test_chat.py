import asyncio
import json
from itertools import pairwise

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import synergy
from synergy.api.profiles import open_gateway
from synergy.bdi import Agent
from synergy.bdi.terms import read_term
from synergy.chat.acts import speech_act
from synergy.chat.lexicon import lexicon
from synergy.chat.mentions import mentions
from synergy.chat.reading import read
from synergy.cli import synergy as command
from synergy.journal.opening import open_journal

HARBOUR = [
    "berth(Ship, BerthNumber)",
    "berth(osprey, 4)",
    "cargo(osprey, barrel, 20)",
    'arrival("Osprey", "01/02/2031", "09:30")',
    "toll(osprey, pounds(40))",
    "gate_open",
    "hold(osprey, size(30, tonnes), [coal, salt_fish])",
    "road(oban, perth)",
    "road(perth, leith)",
    "crane(dock_1)",
    'crew("Al Reed", "al@sea.org")',
]
PHASE = {"questions": "How many drivers book online?", "members": "ann"}


def chatting(*lines, options=()):
    typed = "\n".join(lines)
    return CliRunner().invoke(command, ["chat", *options], input=typed, catch_exceptions=False)


def reading(sentence):
    entries = lexicon([*((read_term(t), False) for t in HARBOUR), (read_term("tow(Ship)"), True)])
    model = open_gateway("openai:stand-in", synergy.Settings.load())
    found = asyncio.run(read(sentence, entries, model))
    return found and f"{found.act} {found.term}"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Puffin has berth 7", "tell berth(puffin, 7)"),
        ("Which berth does the osprey have?", "askOne berth(osprey, _)"),
        ("Show me the berths", "askAll berth(_, _)"),
        ("The osprey has a cargo of 12 crates", "tell cargo(osprey, crate, 12)"),
        ("Tern's arrival is on 3 May 2031 at 4pm", 'tell arrival("Tern", "03/05/2031", "16:00")'),
        ("The toll for the osprey is 55 dollars", "tell toll(osprey, dollars(55))"),
        (
            "Put 12 tonnes of salt fish in Tern's hold",
            "tell hold(tern, size(12, tonnes), [salt_fish])",
        ),
        ("The gate is open", "tell gate_open"),
        ("The gate is not open", "tell ~gate_open"),
        ("Please tow Puffin", "achieve tow(puffin)"),
        ("Do not tow Puffin", "unachieve tow(puffin)"),
        ("I love jazz", None),
        ("n", None),
        ("OK, thanks", None),
        ("Tern must pay a fee of 12 pounds", "tell toll(tern, pounds(12))"),
        ("Which ships have a berth?", "askAll berth(_, _)"),
        ("How heavy is the osprey's hold?", "askOne hold(osprey, _, _)"),
        (
            "Tern's hold has 5 tonnes of coal, timber and rope",
            "tell hold(tern, size(5, tonnes), [coal, timber, rope])",
        ),
        ("The road goes from Perth to Wick", "tell road(perth, wick)"),
        ("The crane is at dock 4", "tell crane(dock_4)"),
        ("Add Ida Moss to the crew, ida@sea.org", 'tell crew("Ida Moss", "ida@sea.org")'),
    ],
)
def test_a_sentence_is_read_in_the_agents_own_terms(server, sentence, expected):
    assert reading(sentence) == expected


def test_the_model_chooses_where_several_values_fit(server):
    server.script = lambda call: {"berth_number_1": "9"}
    assert reading("After 3 hours the osprey got a berth, which is 9") == "tell berth(osprey, 9)"
    assert server.calls[0].schema["properties"]["berth_number_1"]["enum"] == ["3", "9", "not said"]


@pytest.mark.parametrize(
    ("sentence", "act"),
    [
        ("Show the tolls", "askAll"),
        ("I would like to see Tern's cargoes", "askAll"),
        ("What must I load before crates?", "askOne"),
        ("Which ship leaves?", "askOne"),
    ],
)
def test_a_plural_asks_for_all(sentence, act):
    assert speech_act(sentence) == act


@pytest.mark.parametrize("sentence", ["When it rains, the quay floods.", "Will Smith owns it."])
def test_a_statement_may_open_as_a_question_does(sentence):
    assert (speech_act(sentence), speech_act(sentence[:-1] + "?")) == ("tell", "askOne")


@given(st.text("aA1 .:/'\"“é@-?pm", max_size=30))
def test_mentions_never_overlap_and_any_text_has_an_act(text):
    found = mentions(text)
    assert all(a.end <= b.start for a, b in pairwise(found))
    assert speech_act(text) in ("tell", "askOne", "askAll")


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
    assert "It withdraws “31% of drivers book online.”" in shown.text and run.events() == before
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


def test_why_can_name_the_decision(team):
    team(PHASE).wait()
    chat = synergy.open_chat()
    grounds = chat.say("Why?").text
    for text in ("Why did you decide that?", "Why Oban?", "why did the team choose oban"):
        assert chat.say(text).text == grounds
    assert chat.say("Why did you choose a ferry?").text != grounds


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
