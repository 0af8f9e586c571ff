import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synergy.citations.checker import Checker
from synergy.citations.checking import ReplyChecker
from synergy.records import ASSUMED, Source, unmarked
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
        ("Trips are not 30% longer in summer.", "contradicted", True),
        ("Trips are longer in summer because of flat tyres.", "assumed", False),
        ("Renewals met the target of 55%.", "assumed", False),
        ("Step 2 has three parts in Q3.", "assumed", False),
        ("70% of riders reported flat tyres.", "contradicted", True),
        ("Flat tyres make up 71% of repair jobs.", "contradicted", True),
        ("Trips are 30% longer than our rival's.", "assumed", True),
        ("We will increase trips by 30%.", "assumed", False),
        ("Flat tyres matter, as 22% of riders avoid the app.", "assumed", True),
        ("Renewals are at 55%, missing the target.", "assumed", True),
        ("22% of riders did not report flat tyres.", "contradicted", True),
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
    assert (claim.status, claim.marked != claim.text) == (status, is_marked)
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
        ("Northwind did not renew its contract.", "contradicted"),
        ("Couriers rated the lamp 3.1 on average.", "contradicted"),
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
    assert marked(support, sentence) != sentence and marked(support, source) == source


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


@settings(max_examples=30)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_marking_only_adds_marks_and_only_once(text):
    shown = marked(ReplyChecker(SOURCES), text)
    assert unmarked(shown).split() == text.split()
    assert marked(ReplyChecker(SOURCES), shown) == shown


@given(st.lists(st.text(max_size=200)), st.integers(0, 100))
def test_fit_keeps_to_its_budget(lines, tokens):
    assert sum(map(estimate_tokens, fit(lines, tokens))) <= tokens


def test_a_mark_that_a_model_repeats_is_not_stored():
    shown = marked(ReplyChecker(SOURCES), "Flat tyres make up 71% of repair jobs.")
    (claim,) = ReplyChecker(SOURCES).check(shown).claims
    assert "(contradicted)" in shown and claim.text == "Flat tyres make up 71% of repair jobs."


def test_a_time_of_day_is_one_figure():
    support = ReplyChecker([Source.of("problem", "a", "The shop failed at 14:07.")])
    said = [marked(support, f"The shop failed at {time}.") for time in ("14:07", "14:08:30")]
    assert said == ["The shop failed at 14:07.", "The shop failed at 14:08:30 (contradicted)."]


def test_sentences_survive_abbreviations_decimals_and_list_marks():
    assert sentences("1. It rose 2.5%, e.g. in May. Why?\n- Ask") == [
        "It rose 2.5%, e.g. in May.",
        "Why?",
        "Ask",
    ]


def test_a_threshold_is_no_measurement():
    texts = ["At least 55% of riders use the map.", "At most 5% of riders have flat tyres."]
    support = ReplyChecker([Source.of("hypothesis", "h", text) for text in texts])
    moved = "Flat tyres are at 55%, as the hypothesis says."
    assert ASSUMED in marked(support, moved)
    both = "Map use misses the 55% target, and flat tyres are over the limit of 5%."
    assert marked(support, both) == both


def judged(claim, *sources):
    found = [Source.of("document", f"{n}.md", text) for n, text in enumerate(sources)]
    return Checker(found).judge(claim)


SAVED = "Homes saved 12.3% of their energy on average."


@pytest.mark.parametrize(
    ("sources", "claim"),
    [
        (["Our competitor has 9,000 paying customers."], "We have 9,000 paying customers."),
        (["72% of users who finished onboarding renewed."], "72% of users renewed."),
        (["Slow exports cause support tickets."], "Support tickets cause slow exports."),
        (["Until 2023, the Basic plan had phone support."], "The Basic plan has phone support."),
        ([SAVED, "45% of users use the AI feature."], "The AI feature saves energy."),
        ([f"{SAVED} 45% of users use the AI feature."], "The AI feature saves energy."),
        (
            [SAVED, "78% of users use the app every week."],
            "Weekly users saved 12.3% of their energy.",
        ),
        (["The Oslo office has 40 staff.", "Cooks earn $60,000."], "Cooks in Oslo earn $60,000."),
        (["The shop sold 800 bikes in 2019."], "The shop sold 800 bikes in 2022."),
        (["Users of the planner churn less."], "The planner causes users to churn less."),
        (["Refunds and swaps are free if the box is sealed."], "Refunds are free."),
        (
            ["Buyers get a refund if they cancel within 9 days and have not used the ticket."],
            "Buyers get a refund if they cancel within 9 days.",
        ),
        (["She made 45 films."], "She made over 50 films."),
        (
            ["Among firms that paid yearly, churn was 4%.", "The office in Leeds has 30 staff."],
            "Churn was 4%, and the office in Leeds has 30 staff.",
        ),
    ],
)
def test_a_twisted_claim_is_not_supported(sources, claim):
    assert judged(claim, *sources).status != "supported"


@pytest.mark.parametrize(
    ("sources", "claim"),
    [
        (["45% of users use the AI feature."], "Only 45% of users use the AI feature."),
        (["The ferry was built in Gdansk. It carries 120 cars."], "The ferry carries 120 cars."),
        (
            ["Ann leads the Oslo office.", "The Oslo office has 40 staff."],
            "Ann leads an office of 40 staff.",
        ),
        (
            ["Ann is a nurse.", "Oban has a deep harbour."],
            "Ann is a nurse and Oban has a deep harbour.",
        ),
        ([SAVED], "On average, homes saved about 12% of their energy."),
        (["Each seat costs $18 a month and includes 5 GB."], "A seat is $18 per month."),
        (["She made 55 films."], "She made over 50 films."),
        (["Sales rose from 200 to 250 units."], "Sales rose by 25%."),
        (["3 of 4 users log in every week."], "75% of users log in every week."),
    ],
)
def test_a_fair_retelling_is_supported(sources, claim):
    found = judged(claim, *sources)
    assert found.status == "supported" and len({q.source for q in found.evidence}) == len(sources)


@pytest.mark.parametrize("said", ["Invoice {} was sent by post.", "The shop sold 80 bikes in {}."])
def test_a_number_that_names_another_thing_contradicts_nothing(said):
    assert judged(said.format(2019), said.format(2022)).status == "assumed"


def test_a_contradiction_gives_the_right_value():
    found = judged("The Basic plan costs $30.", "The Pro plan costs $30 and the Basic plan $10.")
    assert found.status == "contradicted" and "$10, not $30" in found.reason


def test_each_claim_in_a_sentence_has_its_own_kind():
    sentence = "The fee is $20, so we should cut it to $15; this suggests that buyers are put off."
    checker = Checker([Source.of("document", "a.md", "The fee is $20.")])
    parts = [(judged.kind, judged.status) for _, judged in checker.parts(sentence)]
    assert parts == [("fact", "supported"), ("proposal", "assumed"), ("inference", "assumed")]
    assert checker.judge(sentence).unsourced == ()


@pytest.mark.parametrize(
    "text",
    [
        '{"score": 87, "notes": "It sold 300 units."}',
        "```python\nif slow:\n    timeout = 30\n```",
        "The setting is `timeout = 30`.",
        "Their number is 555-0142.",
        "We should offer 20% off to 500 buyers.",
    ],
)
def test_code_and_proposals_get_no_mark(text):
    assert marked(ReplyChecker(SOURCES), text) == text


def test_the_examples_in_the_docs():
    page = (Path(__file__).parents[2] / "docs" / "how-it-works.md").read_text("utf-8")
    section = page.split("### How a claim is checked")[1].split("\n## ")[0]
    (source,) = re.findall(r'the source is "(.*)"', section)
    rows = dict(re.findall(r"^\| (.*\.) \| `(\w+)`", section, re.M))
    assert len(rows) == 3 and {claim: judged(claim, source).status for claim in rows} == rows
