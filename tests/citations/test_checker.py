from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synergy.citations.checking import ReplyChecker
from synergy.records import ASSUMED, Source
from synergy.text.figures import figures
from synergy.text.sentences import sentences
from synergy.text.words import estimate_tokens, fit

SOURCES = [
    Source.of(
        "problem", "a", "22% of riders reported flat tyres, which make up 70% of repair jobs."
    ),
    Source.of("problem", "b", "Trips are 30% longer in summer."),
    Source.of("problem", "c", "The six-month pilot earned $1,200."),
    Source.of("hypothesis", "h", "At least 55% of riders renew."),
]


def marked(support, text):
    """As a reader is shown it."""
    return support.check(text, run="r", by="Ann", turn=1).marked


@pytest.mark.parametrize(
    ("sentence", "status", "is_marked"),
    [
        ("Flat tyres make up 70% of repair jobs.", "supported", False),
        ("Trips are 30 percent longer in summer.", "supported", False),
        ("The 6-month pilot earned $1.2k.", "supported", False),
        ("Trips are not 30% longer in summer.", "assumed", True),
        ("Trips are longer in summer because of flat tyres.", "assumed", False),
        ("Renewals met the target of 55%.", "assumed", False),
        ("Step 2 has three parts in Q3.", "assumed", False),
        ("70% of riders reported flat tyres.", "assumed", True),
        ("Flat tyres make up 71% of repair jobs.", "assumed", True),
        ("Trips are 30% longer than our rival's.", "assumed", True),
        ("We will increase trips by 30%.", "assumed", True),
        ("Flat tyres matter, as 22% of riders avoid the app.", "assumed", True),
        ("Renewals are at 55%, missing the target.", "assumed", True),
        ("22% of riders did not report flat tyres.", "assumed", True),
        ("Trips are 30% shorter in summer.", "assumed", True),
        ("22% of riders feared flat tyres.", "assumed", True),
        ("Forty riders left.", "assumed", True),
        ("Track 1) trips and 2) tyres.", "assumed", False),
        ("Churn is 30%.", "assumed", True),
        ("55% of riders renew.", "assumed", True),
        ("Forty percent of riders left.", "assumed", True),
    ],
)
def test_a_figure_needs_a_source_for_the_same_measure(sentence, status, is_marked):
    (claim,) = ReplyChecker(SOURCES).check(sentence, run="r", by="Ann", turn=1).claims
    assert (claim.status, ASSUMED in claim.marked) == (status, is_marked)
    assert ASSUMED not in claim.text


REVIEW = Source.of(
    "document",
    "review.pdf › page 2 › Pilot",
    "Northwind renewed its contract in March after a long review. Contoso asked for a discount. "
    "Couriers rated the lamp 4.6 on average, and commuters rated it 3.1 on average. "
    "The battery does not charge below freezing. Retailers are waiting for new packaging.",
)


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("“Contoso asked for a discount.”", "supported"),
        ("After a long review, Northwind renewed its contract.", "supported"),
        ("According to the passages, Contoso asked for a discount.", "supported"),
        ("Commuters rated the lamp 3.1 on average.", "supported"),
        ("Below freezing, the battery will not charge.", "supported"),
        ("Contoso renewed its contract in March after a long review.", "assumed"),
        ("Northwind renewed its contract in April after a long review.", "assumed"),
        ("Northwind cancelled its contract in March after a long review.", "assumed"),
        ("Couriers rated the lamp 3.1 on average.", "assumed"),
        ("The battery does charge below freezing.", "assumed"),
        ("Couriers are waiting for new packaging.", "assumed"),
        ("Contoso should ask for a discount.", "assumed"),
    ],
)
def test_a_claim_is_supported_only_if_its_source_says_as_much(sentence, status):
    (claim,) = ReplyChecker([*SOURCES, REVIEW]).check(sentence, run="r", by="Ann", turn=1).claims
    assert claim.status == status and (status == "assumed" or claim.sources == (REVIEW.id,))


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("We hope to reach 5,000 paying riders by May.", "We have 5,000 paying riders."),
        ("Our goal is that 40% of trial riders convert.", "40% of trial riders convert."),
        ("Fewer than 10% of riders use the map.", "10% of riders use the map."),
        ("65% of riders said they would pay for a lock.", "65% of riders pay for a lock."),
        ("Renewals rose from 3% to 5% in spring.", "Renewals rose by 5% in spring."),
        ("Churn among student riders was 11% in May.", "Churn among riders was 11% in May."),
        ("Revenue grew 12% in March.", "Revenue grew 12% in April."),
        ("Revenue grew 12% in March.", "Profit grew 12% in March."),
        ("The Pro plan costs $49 per month.", "The Starter plan costs $49 per month."),
        ("Gold churn was 4%. Churn among students was 11%.", "Gold churn was 11%."),
    ],
)
def test_a_figure_is_marked_when_its_source_says_less_or_something_else(source, sentence):
    support = ReplyChecker([Source.of("document", "a.md", source)])
    assert ASSUMED in marked(support, sentence) and ASSUMED not in marked(support, source)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12.3% or 12,3 %", [("12.3", "%")] * 2),
        ("€2 million and 1,500 seats", [("2000000", "€"), ("1500", "")]),
        ("NPS is -12, up 3x.", [("-12", ""), ("3", "x")]),
        ("between 10-15%", [("10", ""), ("15", "%")]),
        ("GPT-4, FY23, v1.2.3 and the 2nd", []),
    ],
)
def test_figures_are_read_with_their_units(text, expected):
    assert [(f.value, f.unit) for f in figures(text)] == [(Decimal(v), u) for v, u in expected]


PIECES = [
    "Trips",
    "30%",
    "1,200",
    "2.",
    "e.g.",
    "of",
    " ",
    " ",
    "\n",
    ". ",
    "- ",
    "$",
    "é",
    "(",
    "?",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_marking_only_adds_marks_and_only_once(text):
    shown = marked(ReplyChecker(SOURCES), text)
    assert shown.replace(ASSUMED, "").split() == text.split()
    assert marked(ReplyChecker(SOURCES), shown) == shown


@given(st.lists(st.text(max_size=200)), st.integers(0, 100))
def test_fit_keeps_to_its_budget(lines, tokens):
    assert sum(map(estimate_tokens, fit(lines, tokens))) <= tokens


def test_a_time_of_day_is_one_figure():
    support = ReplyChecker([Source.of("problem", "a", "The shop failed at 14:07.")])
    said = [marked(support, f"The shop failed at {time}.") for time in ("14:07", "14:08:30")]
    assert said == ["The shop failed at 14:07.", "The shop failed at 14:08:30 (assumed)."]


def test_sentences_survive_abbreviations_decimals_and_list_marks():
    assert sentences("1. It rose 2.5%, e.g. in May. Why?\n- Ask") == [
        "It rose 2.5%, e.g. in May.",
        "Why?",
        "Ask",
    ]


def test_a_threshold_cannot_move_to_another_hypothesis():
    texts = ["At least 55% of riders use the map.", "At most 5% of riders have flat tyres."]
    support = ReplyChecker([Source.of("hypothesis", "h", text) for text in texts])
    moved = "We should fix flat tyres to meet our target of 55% of riders using bikes."
    assert ASSUMED in marked(support, moved)
    both = "Map use misses the 55% target, and flat tyres are over the limit of 5%."
    assert marked(support, both) == both
