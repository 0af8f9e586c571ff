# ruff: noqa: E501
import pytest

import synergy
from synergy.errors import LogicError
from synergy.logic.notation import parse, written
from synergy.logic.vocabulary import Vocabulary
from synergy.small.grammar import questions, sentences
from synergy.small.grammar.preference import fittest
from synergy.small.passages import with_lead_ins


class FirstReading:
    """The stand-in's translations, so that each test shows what code does with them."""

    def get(self, text, default):
        text = text.strip("“”")
        asks = text.endswith("?")
        try:
            found = questions.readings(text) if asks else sentences.readings(text)
        except LogicError:
            return default
        found = fittest(found, lambda r: r.literals if asks else [x for s in r for x in s.literals])
        return default if not found else str(found[0]) if asks else written(found[0])


@pytest.fixture
def ask(server, write, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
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
    text = "Kim has a claim. It is big."
    assert ask("Does Kim have a claim?", text).verdict == "true"
    answer = ask("Is Kim big?", text)
    assert answer.verdict == "unknown"
    assert any('concerns "It is big."' in note for note in answer.notes)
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
        "Facts:\n- Vans are slow.\n- Buses are big.",
        "- A van is grounded if:\n- V1 is wet.",
    ],
)
def test_whole_rules_and_siblings_stay_on_their_lines(text):
    assert with_lead_ins(text) == text


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("Order B30 is late.", "Is Order B30 late?"),
        ("Order 7 must be reviewed by Finance.", "Must Finance review order 7?"),
        ("Kim has scored 80% on the test.", "Did Kim score at least 70% on the test?"),
    ],
)
def test_label_voice_and_auxiliary_do_not_keep_sentences_apart(ask, fact, question):
    assert ask(question, fact).verdict == "true"


def test_a_label_stands_only_for_its_one_bearer():
    known = Vocabulary()
    known.add_names(["a12", "van_b1", "van_c2", "bus_c2"])
    assert [known.meant(name) for name in ("order_a12", "b1")] == ["order_a12", "van_b1"]
    known.add(parse("order(a12)")[0].literals)
    assert known.meant("order_a12") == "a12"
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


# Facts, with / for a line break | question | verdict
CASES = """
Cooks are hired if all apply://- they are fast//- they are neat//Ann is a fast cook. Ann is fast. | Is Ann hired? | unknown
Cooks are hired if all apply:/- they are fast/  at night/- they are neat//Ann is a cook. Ann is fast. | Is Ann hired? | unknown
Cooks are hired if all apply://- they are fast/- /- they are neat//Ann is a cook. Ann is fast and neat. | Is Ann hired? | true
A van is idle unless:/- it is paid/- it is new//V1 is a van. V1 is not paid. V1 is new. | Is V1 idle? | unknown
If a van is wet:/- The van is idle./- The depot is shut.//V1 is a van. | Is the depot shut? | unknown
If a van is wet:/- The van is idle./- The depot is shut.//V1 is a van. V1 is wet. | Is V1 idle? | true
A van is idle in these cases:/- The van is wet./- The depot is shut. | Is the depot shut? | unknown
For night shifts:/- Cooks get a taxi.//Ann is a cook. | Does Ann get a taxi? | unknown
Cooks must not:/- open the safe/- sign leases//Ann is a cook. | Can Ann sign leases? | false
Cooks must either:/- sign/- pay//Ann is a cook. | Must Ann pay? | unknown
3.1 Cooks can leave regardless of age if they are done. Ann is a cook. | Can Ann leave? | unknown
3.1 Cooks can leave regardless of age if they are done. Ann is a cook. Ann is done. | Can Ann leave? | true
Cooks never have to travel. Ann is a cook. | Can Ann travel? | unknown
Cooks can leave. This does not apply to interns. Ann is a cook. | Can Ann leave? | unknown
Cooks can leave. Interns are excluded. Ann is a cook. Ann is not an intern. | Can Ann leave? | true
Cooks can leave. This applies only to seniors. Ann is a cook. | Can Ann leave? | unknown
Cooks can leave. However, interns cannot leave. Ann is a cook and is an intern. | Can Ann leave? | false
Cooks can leave. There are exceptions. Ann is a cook. | Can Ann leave? | unknown
Cooks are paid. They are not paid if they are late. Ann is a cook. | Is Ann late? | unknown
Ann is a cook. However, she is late. | Is Ann late? | true
So billing needs research. | Does billing need research? | true
Therefore, Ann is late. | Is Ann late? | true
As a result, cooks are paid. Ann is a cook. | Is Ann paid? | true
Moreover cooks are paid. Ann is a cook. | Is Ann paid? | true
So many cooks are paid. Ann is a cook. | Is Ann paid? | unknown
So long as Ann is late, Bob is paid. | Is Bob paid? | unknown
Cooks are paid. So he is a cook. | Who is paid? | unknown
Cooks supervise interns. They are unpaid. Ann is a cook. | Is Ann unpaid? | unknown
Ann manages Bob. He is a cook. | Is Ann a cook? | unknown
Ann bought vans that are red. V1 is a van. V1 is red. | Did Ann buy V1? | unknown
Ann was paid $500. | Did Ann pay $500? | unknown
Invoice B30 is paid. | Is order B30 paid? | unknown
Invoice B30 is paid. | Is B30 paid? | true
Invoice B30 is paid. | paid(b30) | true
Cooks cannot sell vans without a roof. Ann is a cook. Ann has no roof. | Can Ann sell vans? | unknown
Ann is not late. | Is Ann never late? | unknown
Cooks can get a taxi. Ann is a night cook. | Can Ann get a taxi? | true
Neither interns nor cooks may sign. Ann is a cook. | Can Ann sign? | false
Cooks are prohibited from signing leases. Ann is a cook. | Can Ann sign leases? | false
Cooks can spend up to $500. Ann is a cook. | Can Ann spend up to $5,000? | unknown
Cooks cannot sign bids over $500. Ann is a cook. | Can Ann sign bids up to $500? | unknown
Cooks cannot sign bids over $500. Ann is a cook. | Can Ann sign bids over $500? | false
Cooks cannot sign bids over $500. Ann is a cook. Bid 7 is worth $600. | Can Ann sign bid 7? | false
Cooks cannot sign bids over $500. Ann is a cook. Bid 7 is worth $500. | Can Ann sign bid 7? | unknown
Approval is required for bids over $500. | Is approval required for bids over $100? | unknown
Cooks get a bonus, subject to approval and budget. Ann is a cook. | Does Ann get a bonus? | unknown
Cooks can leave, with approval. Ann is a cook. | Can Ann leave? | unknown
Cooks can leave. Interns and temps are excluded. Ann is a cook. Ann is not a temp. | Can Ann leave? | unknown
If a cook is late, HR is told. The cook must pay. Ann is a cook. | Must Ann pay? | unknown
If a cook is late, HR is told. The cook must pay. Ann is a cook. Ann is late. | Must Ann pay? | true
If a van is wet, it is idle; cooks cannot leave. Ann is a cook. | Can Ann leave? | unknown
Cooks must attend training. Interns are exempt from training. Ann is a cook. | Must Ann attend training? | unknown
- Cooks can leave/- This does not apply to interns//Ann is a cook. | Can Ann leave? | unknown
Cooks cannot have both a van and a bike. Ann is a cook. | Can Ann have a van? | unknown
Cooks may not approve and pay bills. Ann is a cook. | Can Ann pay bills? | unknown
Bid 7 is worth $900. | Is bid 7 not between $100 and $500? | unknown
- If a van is wet/  - Cooks cannot leave//Ann is a cook. | Can Ann leave? | unknown
Cooks can leave. Ann is a retired cook. | Can Ann leave? | unknown
Red and blue vans are idle. V1 is a red van. | Is V1 idle? | true
Firms with 10-50 seats are small. Acme is a firm with 20 seats. | Is Acme small? | true
All cooks, including interns, get a hat. Ann is a cook. | Does Ann get a hat? | true
Cooks can rest if they are done. If they are not done, they must work. Ann is a cook. Ann is not done. | Must Ann work? | true
If any of the following apply, a van is idle:/- it is wet/- it is old//V1 is a van. V1 is old. | Is V1 idle? | true
Cooks must train unless they are exempt. Ann is exempt. Bo is a cook. Bo is not exempt. | Must Bo train? | true
Cooks are eligible. Interns are not eligible. Ann is an intern. | Is Ann eligible? | false
Orders are refundable. Gifts are not included. Bid 7 is an order. | Is bid 7 refundable? | unknown
Gold firms earn 15% commission. Acme is a gold firm. | Does Acme earn 15% commission? | true
When a firm is new, we waive the fee. Acme is a firm. Acme is new. | Do we waive the fee for Acme? | true
When a firm is new, we waive the fee. Acme is a firm. Acme is new. | Do we waive the fee for Bolt? | unknown
Ann is a certified cook. | Is Ann certified? | true
Ann is a night cook. | Is Ann a cook? | true
Old files are deleted. F1 is an old file. | Does F1 get deleted? | true
Billing ships sooner than Search. Export ships later than Search. | Does Export ship before Billing? | false
Login is a higher priority than Export. | Is Export a higher priority than Login? | false
Pro is cheaper than Max. | Is Max the cheapest of the three? | false
The gym is not open to anyone who is ill. Ann is ill. | Is the gym open to Ann? | false
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_a_policy_says_no_more_than_its_words(ask, case):
    facts, question, verdict = case.split(" | ")
    assert ask(question, facts.replace("/", "\n")).verdict == verdict


@pytest.mark.parametrize("question", ["How many cooks are late?", "How many cooks are there?"])
def test_how_many_is_counted_by_the_solver(ask, question):
    assert ask(question, "Ann is a cook. Ann is late. Bo is late.").answer.startswith(
        "1 known: Ann."
    )


def test_a_proof_words_one_thing_in_the_singular(ask):
    answer = ask("Does Ann get a taxi?", "All cooks get a taxi. Ann is a cook.")
    assert answer.proof[-1].text == "So Ann gets taxi."
