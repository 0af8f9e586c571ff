"""What bars an option, and a choice by its figures, on the small profile."""

import asyncio
import math
from types import SimpleNamespace

import pytest
from experiments import exact, save

from synergy.models.calls import Completion
from synergy.small.odds import log_odds

TEAM = """
problem: brief.md
boss: lead
roles:
  lead: {title: lead}
  analyst: {title: analyst}
  buyer: {title: buyer, name: Bea, facts: %s}
phases: [{name: look, goal: Look., problem_questions: true, decides: true}]
decision:
  question: Which cleaner should we hire?
  options: {Hire Sparkle: '', Hire Neatly: '', Hire Gleam: ''}
"""
BRIEF = (
    "We need a cleaner. We want the lowest cost over two years.\n\nWhich cleaner should we hire?"
)
QUOTES = "firm,setup_fee,monthly_fee\nSparkle,$900,$400\nNeatly,$100,$450\nGleam,$0,$600\n"
TEST = "In an A/B test, visitors saw the old banner or the new one at random. We want more bought."


@pytest.fixture(autouse=True)
def small_profile(monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")


@pytest.mark.parametrize(
    ("note", "facts", "choice", "said"),
    [
        (
            "Sparkle mistyped its quote. The right price is $700 a month.",
            [],
            "Hire Neatly",
            "The figure for Sparkle was corrected from $400 to $700 a month.",
        ),
        (
            "Sparkle sent a nice brochure.",
            ["Sparkle has gone bankrupt and has stopped trading."],
            "Hire Neatly",
            "Sparkle is ruled out. Bea says: “Sparkle has gone bankrupt",
        ),
        ("Sparkle sent a nice brochure.", [], "Hire Sparkle", "$10,500 ($900 + $400 × 24)"),
    ],
)
def test_code_chooses_by_the_figures_that_stand(start, server, write, note, facts, choice, said):
    docs = [write("quotes.csv", QUOTES), write("note.md", note)]
    write("brief.md", BRIEF)
    result = start(scenario=write("s.yaml", TEAM % facts), docs=docs).wait()
    assert result.choice == choice and said in result.memo.text.replace("\\", "")
    assert "(assumed)" not in result.memo.text and not server.calls


@pytest.mark.parametrize(
    ("deed", "verdict"),
    [("shares email addresses with advertisers", "keep control"), ("is blue", "ship")],
)
def test_a_rule_bars_the_arm_that_breaks_it(start, write, deed, verdict):
    rule = "Email addresses may never be passed to advertisers."
    docs = [save(exact({"old": (400, 4000), "new": (520, 4000)})), write("rules.md", rule)]
    memo = start(f"{TEST} The new banner {deed}.", docs=docs).wait().memo
    assert memo.verdict == verdict and (rule in memo.text) == (verdict != "ship")


def test_options_that_begin_alike_are_told_apart_by_the_next_token():
    odds = {'It is "': {"plan": 0.6, "Bid": 0.2, "the": 0.2}, 'It is "plan': {"_a": 0.9, "_b": 0.1}}

    async def call(purpose, request):
        found = odds[request.messages[-1].text]
        return Completion(text="", cut_short=True, prompt_tokens=1, completion_tokens=1, odds=found)

    model = SimpleNamespace(endpoint=SimpleNamespace(is_local=True), call=call)
    found = asyncio.run(log_odds("design", [], "It is", ["plan_a", "plan_b", "bid"], model))
    assert list(map(math.exp, found.values())) == pytest.approx([0.675, 0.075, 0.25], abs=0.001)


def test_a_question_on_trust_is_answered_with_the_fault_first(start):
    asked = "\n1. Are there problems with the data?\n2. Can we trust the result?"
    memo = (
        start(TEST + asked, docs=[save(exact({"old": (400, 4000), "new": (390, 3000)}))])
        .wait()
        .memo
    )
    assert all(q.answer.startswith("The split is too uneven") for q in memo.questions)
    assert len(memo.questions) == 2


def test_a_fee_is_never_set_against_a_rate(start, write):
    quotes = (("Sparkle", 9000, 400), ("Neatly", 100, 450), ("Gleam", 50, 600))
    said = (f"{name} asks ${fee} to set up and ${rate} a month." for name, fee, rate in quotes)
    goal = "Of those that we can use, take the cheapest for year one (set-up plus 12 months)."
    write("brief.md", f"We need a cleaner. {goal}\n\nWhich cleaner should we hire?")
    docs = [write("quotes.md", "\n\n".join(said))]
    result = start(scenario=write("s.yaml", TEAM % []), docs=docs).wait()
    assert result.choice == "Hire Neatly" and "$5,500" in result.memo.text
