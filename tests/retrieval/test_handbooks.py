"""The roles' notes on method: their sums are right, and a question finds its section."""

import math
import re

import pytest

import synergy
from synergy import reading
from synergy.files import bundled
from synergy.models.embedder import chosen_embedder
from synergy.retrieval.passages import cut

PAGES = sorted(bundled("rag_corpora").glob("*/*.md"))
SUM = re.compile(r"([(√\d][\d.,%()√²^×÷+− ]*) = (−?\$?[\d,]*\d(?:\.\d+)?)(%?)")
PYTHON = str.maketrans(
    {"×": "*", "÷": "/", "−": "-", "²": "**2", "^": "**", "√": "sqrt", "%": "e-2", ",": "", "$": ""}
)


def sections():
    return [section for page in PAGES for section in reading.read(page).sections]


def test_each_worked_example_says_that_it_is_invented_and_its_sums_are_right():
    examples = [p for section in sections() for p in section.paragraphs if " = " in p]
    assert len(examples) > 40
    for example in examples:
        assert example.startswith("Invented example:") and "made-up" in example
        sums = SUM.findall(example)
        assert len(sums) == example.count(" = "), example
        for left, right, percent in sums:
            worked = eval(left.split(", ")[-1].translate(PYTHON), {"sqrt": math.sqrt})
            shown = round(worked * (100 if percent else 1), len(right.partition(".")[2]))
            assert shown == float(right.translate(PYTHON)), left


def test_each_section_is_one_passage_so_no_example_is_parted_from_its_label():
    embedder = chosen_embedder(synergy.Settings.load())
    places = [p.locator for page in PAGES for p in cut(reading.read(page), page.name, embedder)]
    assert [place for place in places if places.count(place) > 1] == []


QUESTIONS = {
    "product_manager": {
        "Does the evidence show that customers get real value from the product?": "to persevere",
        "Which of the issues that customers face should we fix first?": "What to fix first",
        "Why do our customers leave, and what should we do first?": "Why customers leave",
        "How many months of cash do we have left?": "runway",
    },
    "market_research": {
        "How many users does an A/B test need?": "Sample size",
        "What are the top insights from the evidence?": "top insights",
        "How do I find the common complaints in app reviews?": "Finding themes",
        "Which privacy regulations constrain this product, and how do we comply?": "Privacy and",
    },
    "design": {
        "Which features must the minimum viable product include?": "What to include",
        "Where do users struggle most, and why?": "Where users struggle",
        "Can blind people use the app?": "Accessibility",
    },
    "sales": {
        "positioning against a competitor": "Stating a competitive position",
        "How much is a customer worth over their lifetime?": "lifetime value",
        "Should we raise our prices?": "Raising prices",
    },
}


@pytest.mark.parametrize("role", QUESTIONS)
def test_a_question_of_the_trade_finds_its_section(role):
    for question, heading in QUESTIONS[role].items():
        best = synergy.search(question, role=role).passages[0]
        assert best.kind == "note" and heading in best.source.split(" › ")[-1], question
