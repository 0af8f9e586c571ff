import asyncio
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import synergy
from synergy.api.profiles import open_gateway
from synergy.bdi.terms import read_term
from synergy.chat.lexicon import lexicon
from synergy.chat.reading import Situation
from synergy.small.chat.acts import speech_act
from synergy.small.chat.mentions import mentions
from synergy.small.chat.reader import WordSentenceReader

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


def reading(sentence):
    entries = lexicon([*((read_term(t), False) for t in HARBOUR), (read_term("tow(Ship)"), True)])
    model = open_gateway("openai:stand-in", synergy.Settings.load())
    situation = Situation({"harbour": entries}, "harbour")
    said = asyncio.run(WordSentenceReader().read(sentence, situation, model)).speech_act
    return said and str(said)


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
