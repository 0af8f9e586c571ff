from unittest.mock import AsyncMock

import pytest

import synergy
from synergy.knowledge.policies import Policies
from synergy.logic.notation import parse, parse_query
from synergy.logic.plain_words import read_back

RULE = "All plans except Basic include support."
RIGHT = "plans(X) & not basic(X) -> include(X, support)"
WRONG = "plans(X) -> include(X, support)"
DIFFERS = {"difference": "It drops the exception.", "same": False}


@pytest.fixture
def ask(server, write, monkeypatch):
    """The file is not compiled, so it is read as a member's claims are."""
    monkeypatch.setattr(Policies, "load", AsyncMock(return_value=[]))

    def ask(*said, question="include(pro, support)"):
        facts = "\n\n".join(["plans(pro) & not basic(pro)", *said])
        return synergy.ask(question, facts=[write("f.txt", facts)])

    return ask


def shapes(server):
    return [call.shape for call in server.calls]


def test_no_word_keeps_a_sentence_from_the_model_and_one_call_checks_a_batch(ask, server):
    late = "Support is late because many agents left."
    server.logic = {RULE: RIGHT, late: "late(support)"}
    assert ask(RULE, late).verdict == "true"
    assert shapes(server) == ["Translations", "Judgements"]
    check = server.calls[1].text
    assert RULE in check and late in check and read_back(parse(RIGHT)) in check
    assert "->" not in check


def test_a_reading_that_the_grammar_has_too_needs_no_check(ask, server):
    server.logic = {"Plans include support.": WRONG}
    assert ask("Plans include support.").verdict == "true"
    assert shapes(server) == ["Translation"]


def test_a_pronoun_is_checked_although_the_grammar_reads_it(ask, server):
    server.logic = {"They include support.": "include(they, support)"}
    ask("They include support.")
    assert shapes(server) == ["Translation", "Judgements"]


def test_a_rule_and_its_exception_are_translated_together(ask, server):
    passage = "Plans include support. This does not apply to Basic."
    server.logic = {passage: RIGHT}
    assert passage in [step.text for step in ask(passage).proof]


def test_logic_that_says_something_else_is_mended_with_the_reason(ask, server):
    replies = [{"logic": WRONG}, {"pairs": [DIFFERS]}, {"logic": RIGHT}, None]
    server.script = lambda call: replies.pop(0)
    assert RIGHT in [step.logic for step in ask(RULE).proof]
    assert shapes(server) == ["Translation", "Judgements"] * 2
    assert DIFFERS["difference"] in server.calls[2].text


@pytest.mark.parametrize("second", [WRONG, "include(pro, support)", ""])
def test_logic_that_is_not_mended_proves_nothing(ask, server, second):
    written = [WRONG, second]
    server.script = lambda call: (
        {"pairs": [DIFFERS]} if call.shape == "Judgements" else {"logic": written.pop(0)}
    )
    answer = ask(RULE)
    assert answer.verdict == "unknown" and DIFFERS["difference"] in answer.notes[0]


@pytest.mark.parametrize("reply", [{"pairs": []}, "I agree."])
def test_logic_that_cannot_be_checked_proves_nothing(ask, server, reply):
    server.logic = {RULE: RIGHT}
    server.script = lambda call: reply if call.shape == "Judgements" else None
    answer = ask(RULE)
    assert answer.verdict == "unknown" and "could not be checked" in answer.notes[0]


def test_a_question_is_checked_too(ask, server):
    question = "Is Pro cheap, even though it is new?"
    server.logic = {question: "plans(pro)"}
    assert ask(question=question).verdict == "true"
    server.script = lambda call: {"pairs": [DIFFERS]} if call.shape == "Judgements" else None
    answer = ask(question=question)
    assert answer.verdict == "unknown" and "The question was not formalised" in answer.notes[0]


@pytest.mark.parametrize(
    ("logic", "reason"),
    [
        ("cost(pro) = 5$", "5$ is not in the sentence"),
        ("cost(pro) = 50%", "50% is not in the sentence"),
        ("costly(pro)", "$50 is left out"),
        ("cost(pro", "is not of the form"),
    ],
)
def test_code_checks_the_form_and_the_figures_and_feeds_errors_back_singly(
    ask, server, logic, reason
):
    said, right = "Pro costs $50.", "costs(pro) = 50$"
    server.logic = {said: logic, "Pro is new.": "new(pro)"}
    assert reason in " ".join(ask(said, "Pro is new.", question=right).notes)
    server.calls.clear()
    server.script = lambda call: {"logic": right} if call.shape == "Translation" else None
    assert ask(said, "Pro is new.", question=right).verdict == "true"
    assert shapes(server) == ["Translations", "Translation", "Judgements"]
    assert reason in server.calls[1].text


@pytest.mark.parametrize(
    ("logic", "said"),
    [
        (
            "van(X) & not booked(X) -> can_enter(X, north_depot)",
            "Whenever there is any <X> such that <X> is van and <X> is not booked, "
            "then <X> can enter north depot.",
        ),
        (
            "approves(X, Y) & wrote(Y, X) -> false",
            "It never happens that there is any <X> and any <Y> such that "
            "<X> approves <Y> and <Y> wrote <X>.",
        ),
        ("lost(k) ^ sold(k)", "It holds that exactly one of these holds: k is lost; k is sold."),
        ("seats(acme) >= 50", 'It holds that the figure "seats" for acme is at least 50.'),
        ("count: late(X)", "For how many <X>, if any, is it true that <X> is late?"),
    ],
)
def test_a_reading_keeps_variables_signs_and_joints(logic, said):
    assert read_back((parse_query if logic.startswith("count") else parse)(logic)) == said
