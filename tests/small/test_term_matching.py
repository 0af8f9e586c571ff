"""A compiled rulebook asked in English on the small profile."""

import asyncio

import pytest
import yaml
from test_policies import FirstReading

import synergy
from synergy.errors import LogicError
from synergy.rulebook import files
from synergy.rulebook.cases import Said
from synergy.rulebook.written import Passage
from synergy.small.policies.reader import TermMatcher


def term(name, says, type="yes/no", denies="", asks=""):
    return {"term": name, "type": type, "says": says, "denies": denies, "asks": asks}


def rule(id, text, logic):
    return {"id": id, "quotes": [{"text": text}], "logic": logic}


HIRE = yaml.safe_dump(
    {
        "rulebook": 1,
        "kinds": [{"kind": "driver"}, {"kind": "vehicle"}],
        "things": [
            {"thing": "omar", "kind": "driver", "called": "Omar"},
            {"thing": "lena", "kind": "driver", "called": "Lena"},
            {"thing": "van", "kind": "vehicle", "called": "the van"},
        ],
        "terms": [
            term("hire(driver D, vehicle V)", "hire <V>", "action"),
            term(
                "banned(driver D)",
                "<D> is banned",
                denies="<D> is not banned",
                asks="Is <D> banned?",
            ),
            term("trains(driver A, driver B)", "<A> trains <B>", asks="Does <A> train <B>?"),
            term("age(driver D)", "the age of <D>", "years"),
            term("deposit(driver D, vehicle V)", "the deposit that <D> pays for hiring <V>", "$"),
            term("price(vehicle V)", "the price of <V>", "$"),
            term("due(vehicle V)", "the due date of <V>", "date"),
        ],
        "rules": [
            rule(
                "hire",
                "Only drivers of 21 or over who are not banned may hire a vehicle.",
                "age(D) >= 21 years & not banned(D) -> may hire(D, V); "
                "otherwise must not hire(D, V)",
            ),
            rule("deposit", "The deposit is 10% of the price.", "deposit(D, V) = 10% * price(V)"),
            rule("omar", "Omar is 30 and not banned.", "age(omar) = 30 years & not banned(omar)"),
            rule("lena", "Lena, who trains Omar, is banned.", "banned(lena) & trains(lena, omar)"),
            rule("van", "The van costs $400.", "price(van) = $400"),
        ],
    }
)
MAY = "Can Omar hire the van?"


def read(question):
    said = [Said("question", Passage(text=question))]
    return asyncio.run(TermMatcher().read(said, "", files.loaded(HIRE, "hire"), None))


@pytest.fixture
def ask(server, write):
    def ask(question, case="", **options):
        facts = [write("hire.rulebook.yaml", HIRE), *([write("case.txt", case)] if case else [])]
        small = synergy.Settings.load(profile="small")
        return synergy.ask(question, facts=facts, settings=small, **options)

    return ask


@pytest.mark.parametrize(
    ("question", "logic"),
    [
        (MAY, "may hire(omar, van)"),
        ("Does Omar have to hire the van?", "must hire(omar, van)"),
        ("How old is Omar?", "age(omar)"),
        ("What is Omar's deposit?", "deposit(omar, van)"),
        ("Is the price of the van more than $300?", "price(van) > 300 $"),
        ("Is the due date of the van on or before 9 April 2031?", "due(van) <= 2031-04-09"),
        ("Who is banned?", "banned(X)"),
        ("Who is not banned?", "not banned(X)"),
        ("Does Omar train Lena?", "trains(omar, lena)"),
        ("Who trains Omar?", "trains(X, omar)"),
        ("Who does Omar train?", "trains(omar, X)"),
        ("Can Priya hire the van?", "may hire(priya, van)"),
        ("Can Omar hire the truck?", "may hire(omar, truck)"),
        ("What is the capital of Peru?", ""),
    ],
)
def test_a_question_is_put_into_the_notation(question, logic):
    assert read(question).query == logic


@pytest.mark.parametrize(
    "question",
    [
        "Can Omar hire the van for 70 days?",
        "Can Omar hire the van abroad?",
        "Can Omar hire the van if he is banned?",
        "Can Omar's son hire the van?",
        "Can Omar and Lena hire the van?",
        "Can Omar hire the van for Priya?",
        "Isn't Omar banned?",
        "Is the price of the van > $400?",
        "Is the price of the van != $400?",
        "Is the price of the van $300+?",
        "When was Lena banned?",
        "Is Lena trained by Omar?",
        "Who is Omar trained by?",
        "Did Lena train Omar?",
        "What is the deposit?",
        "Is the due date of the van 03/04/2031?",
    ],
)
def test_a_question_that_a_reading_would_change_is_refused(question):
    with pytest.raises(LogicError, match="stronger model"):
        read(question)


def test_a_refusal_shows_what_can_be_asked(ask):
    answer = ask("Can Omar hire the van abroad?")
    assert answer.verdict == "unknown"
    assert "“May Omar hire the van?” `may hire(omar, van)`" in answer.answer


def test_an_answer_needs_no_chat_model(ask, server):
    assert (ask(MAY).verdict, ask("Can Lena hire the van?").verdict) == ("true", "false")
    assert ask("What is Omar's deposit?").names == ("$40",)
    assert server.calls == []


def test_a_supposition_replaces_a_fact(ask):
    assert ask(MAY, suppose=["Omar is banned."]).verdict == "false"
    assert ask(MAY, suppose=["Omar is 19 years old."]).verdict == "false"
    assert ask("deposit(omar, van)", suppose=["The van costs $900."]).names == ("$90",)
    assert (
        ask("deposit(omar, van)", suppose=["The price of the van is more than $900."]).verdict
        == "unknown"
    )


@pytest.mark.parametrize(
    "supposed",
    ["Omar may be banned.", "Everyone is banned.", "Omar is 12 years younger.", "It is snowing."],
)
def test_a_supposition_that_is_not_read_gives_unknown(ask, supposed):
    answer = ask(MAY, suppose=[supposed])
    assert answer.verdict == "unknown" and supposed in answer.answer


@pytest.mark.parametrize("sign", ["[ ]", "❌", "~~"])
def test_a_fact_under_an_empty_box_or_a_cross_is_not_read(ask, sign):
    assert ask("Is Priya banned?", f"- {sign} Priya is banned.").verdict == "unknown"


def test_a_case_may_be_about_someone_new(ask):
    case = "Priya is 25 years old.\nPriya is not banned."
    assert ask("Can Priya hire the van?", case).verdict == "true"
    assert ask(f"{case} Can Priya hire the van?").verdict == "true"
    assert ask("Priya is 19 years old. Can Priya hire the van?").verdict == "false"


@pytest.mark.parametrize(
    "known",
    [
        "Omar lost his licence in May.",
        "No vehicle can be hired on a Sunday.",
        "He moved abroad.",
        "This policy was withdrawn.",
        "None of this applies in August.",
    ],
)
def test_an_unread_sentence_that_bears_on_the_answer_gives_unknown(ask, known):
    assert ask(MAY, known).verdict == "unknown"


def test_the_sentence_logic_does_not_get_round_the_rulebooks_doubt(ask, server):
    server.logic = FirstReading()
    answer = ask(MAY, "All hires are suspended.")
    assert answer.verdict == "unknown" and "suspended" in answer.answer


def test_a_sentence_about_something_else_changes_no_answer(ask):
    case = "Retention fell by 3% in March.\nDecide whether to launch the new pricing page."
    answer = ask(MAY, case)
    assert answer.verdict == "true" and "Retention" not in " ".join(answer.notes)
