import pytest

import synergy
from synergy.language.passages import with_lists_inline
from synergy.logic.english import questions, sentences
from synergy.logic.english.preference import fittest
from synergy.logic.notation import parse, written
from synergy.logic.vocabulary import Vocabulary


class FirstReading:
    """The stand-in's translations, so that each test shows what code does with them."""

    def get(self, text, default):
        asks = text.endswith("?")
        found = questions.readings(text) if asks else sentences.readings(text)
        return default if not found else str(found[0]) if asks else written(found[0])


@pytest.fixture
def ask(server, write):
    server.logic = FirstReading()
    return lambda question, text: synergy.ask(question, facts=[write("policy.md", text)])


@pytest.mark.parametrize(
    ("second", "question", "verdict"),
    [
        ("They cannot pay by card.", "Can Acme pay by card?", "false"),
        ("They cannot pay by card.", "Can Bolt pay by card?", "unknown"),
        ("Such customers are audited.", "Is Acme audited?", "true"),
        ("If such a customer is late, it is fined.", "Is Acme fined?", "true"),
        ("Such invoices are audited.", "Is Acme audited?", "unknown"),
    ],
)
def test_a_sentence_can_go_on_about_the_subject_before_it(ask, second, question, verdict):
    bullet = f"Any customer with more than 50 seats is large. {second}"
    facts = "Acme is a customer with 80 seats. It is late.\n\nBolt is a customer with 5 seats."
    answer = ask(question, f"- {bullet}\n\n{facts}")
    assert answer.verdict == verdict
    assert verdict == "unknown" or bullet in [step.text for step in answer.proof]


def test_an_unclear_pronoun_stays_text_and_the_sentence_before_it_counts(ask):
    text = "Kim is filing a claim. It is late.\n\nKim has a claim. It is big."
    assert ask("Does Kim have a claim?", text).verdict == "true"
    answer = ask("Is Kim big?", text)
    assert answer.verdict == "unknown"
    assert any('only "It is big."' in note for note in answer.notes)
    assert "refers back to" in ask("Is Kim late?", "They are late.").notes[0]


@pytest.mark.parametrize(("lead", "verdict"), [("any", "true"), ("all", "unknown")])
def test_the_items_of_a_list_are_a_rules_conditions_and_not_facts(ask, lead, verdict):
    text = f"""# Vans
- A van is grounded if {lead} of the following apply:
  - It is wet
  - The van is damaged
- V1 is a van and is wet.
"""
    answer = ask("Is V1 grounded?", text)
    assert answer.verdict == verdict
    assert verdict == "unknown" or "policy.md:2" in [s.source for s in answer.sources]
    assert ask("Is the van damaged?", text).verdict == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        "The following rules apply:\n- Vans are slow.\n- Buses are big.",
        "When you drive these apply:\n- Vans are slow.\n- Buses are big.",
        "- A van is grounded if:\n- V1 is wet.",
    ],
)
def test_whole_rules_and_siblings_stay_on_their_lines(text):
    assert with_lists_inline(text) == text


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("Order B30 is late.", "Is Order B30 late?"),
        ("Order 7 must be reviewed by Finance.", "Must Finance review order 7?"),
        ("Kim has scored 80% on the test.", "Is Kim scoring at least 70% on the test?"),
    ],
)
def test_label_voice_and_tense_do_not_keep_sentences_apart(ask, fact, question):
    assert ask(question, fact).verdict == "true"


def test_a_label_stands_only_for_its_one_bearer():
    known = Vocabulary()
    known.add_names(["a12", "van_b1", "van_c2", "bus_c2"])
    assert [known.meant(name) for name in ("order_a12", "b1")] == ["a12", "van_b1"]
    assert [known.meant(name) for name in ("fee_for_a12", "c2")] == ["fee_for_a12", "c2"]


def test_the_model_chooses_only_among_the_readings_that_fit_the_other_sentences():
    readings, known = sentences.readings("Clara receives free breakfast."), Vocabulary()

    def left():
        return list(map(written, fittest(readings, lambda r: r[0].literals, known)))

    assert len(left()) > 1
    known.add(parse("member(clara) & receive(yusuf, tea)")[0].literals)
    assert left() == ["receives(clara, free_breakfast)"]


def test_what_is_missing_is_named_once_and_in_english(ask):
    text = "Every customer is billed. Customers who are new are billed."
    assert ask("Is Acme billed?", text).missing == (
        "whether Acme is among the customers",
        "whether Acme is new",
    )
