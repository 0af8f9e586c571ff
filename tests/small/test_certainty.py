# ruff: noqa: E501
"""Policies that tempt a wrong answer. Each has a twin that must still be answered."""

import asyncio

import pytest
from test_policies import FirstReading

import synergy
from synergy.journal.events import Learned
from synergy.journal.history import History
from synergy.knowledge.doubts import Doubts
from synergy.knowledge.questions import Knowledge
from synergy.logic.notation import parse_query
from synergy.records import Claim, Source

REFUND = "Customers get a refund. Acme is a customer.//"

# Facts, with / for a line break | question | verdict
CASES = f"""
## Contractors/Staff cannot claim expenses.//## Facts/Ann is staff. | Can Ann claim expenses? | unknown
Ann is a cook.//## Contractors/Cooks cannot claim expenses. | Can Ann claim expenses? | unknown
Ann is a cook.//## Expenses/Cooks cannot claim expenses. | Can Ann claim expenses? | false
# Refund policy/Customers can return goods. Acme is a customer. | Can Acme return goods? | true
# Contractor policy/Cooks cannot claim expenses. Ann is a cook. | Can Ann claim expenses? | unknown
# Draft/Cooks get a hat. Ann is a cook. | Does Ann get a hat? | unknown
# Handbook/## Rules/Cooks get a hat./## Facts/Ann is a cook. | Does Ann get a hat? | true
Acme is a customer.//Enterprise plan:/- Customers get support. | Does Acme get support? | unknown
Acme is a customer.//Enterprise plan:/Customers get support. | Does Acme get support? | unknown
Acme is a customer.//**Enterprise plan**//Customers get support. | Does Acme get support? | unknown
Acme is a customer.//Enterprise plan: Calls are free. Customers get support. | Does Acme get support? | unknown
- Germany/  - Cooks get a hat./- Ann is a cook. | Does Ann get a hat? | unknown
- Germany/  - Cooks get a hat./- Ann is a cook. | Is Ann a cook? | true
The following rules apply:/- Cooks get a hat.//Ann is a cook. | Does Ann get a hat? | true
Acme was a customer. | Is Acme a customer? | unknown
Acme was a customer. | Was Acme a customer? | true
Acme is a customer. | Was Acme a customer? | unknown
Acme was late. Acme is not late. | Is Acme late? | false
Acme was blocked. Blocked firms pay a fee. Acme is a firm. | Does Acme pay a fee? | unknown
Acme spent $500. | Does Acme spend $500? | unknown
Acme spent $500. | Did Acme spend more than $400? | true
Acme spent $500. | How much did Acme spend? | true
Acme had 80 seats. | Does Acme have 80 seats? | unknown
Acme had a permit. | Does Acme have a permit? | unknown
Acme had a permit. | Did Acme have a permit? | true
Acme signed. | Did Acme sign? | true
Acme signed the lease. | Did Acme sign the lease? | true
Acme signed the lease. | Has Acme signed the lease? | true
Acme is paid. | Did Acme pay? | unknown
Acme paid. | Is Acme paid? | unknown
Acme is late. | Will Acme be late? | unknown
Pro was cheaper than Max. | Is Pro cheaper than Max? | unknown
Acme was acquired by Globex. | Did Globex acquire Acme? | true
Globex owned Acme. | Is Acme owned by Globex? | unknown
Anyone who works in Leeds gets a pass. Ann worked in Leeds. | Does Ann get a pass? | unknown
Anyone who signs the lease gets a key. Ann signed the lease. | Does Ann get a key? | true
Anyone who signs the lease gets a key. Ann signed the lease. | Who gets a key? | true
Adam is late. | Is Adams late? | unknown
Adam is late. Adams is not late. | Is Adam late? | true
late(adam) | late(adams) | unknown
Ann fixes the sensors. | Does Ann fix the sensor? | true
The bills are paid. | Is Bill paid? | unknown
The invoice B30 is paid. | Is the order B30 paid? | unknown
B30 is an invoice. B30 is paid. | Is order B30 paid? | unknown
B30 is an order. B30 is paid. | Is order B30 paid? | true
Order B30 is late. B30 is paid. Invoice B30 is new. | Is order B30 paid? | unknown
Customers get a refund. Acme is a lapsed customer. | Does Acme get a refund? | unknown
Customers get a refund. Acme is a trial customer. | Does Acme get a refund? | true
Managers can sign. Ann is a deputy manager. | Can Ann sign? | unknown
Contracts are binding. K1 is a draft contract. | Is K1 binding? | unknown
Cooks get a hat. Tim Cook is late. | Does Tim Cook get a hat? | unknown
Orders are taxed. The order desk phone is new. | Is the order desk phone taxed? | unknown
Depots are locked. | Is the north depot locked? | true
If a clerk signs a lease, it is valid. Ann is a clerk. Ann signs a lease. | Is Ann valid? | unknown
Firms can return items if they are new. Acme is a firm. Acme is new. | Can Acme return items? | unknown
If someone opens the gate and they are late then the gate is shut. Bo opens the gate. Bo is late. | Is the gate shut? | true
If something hits the gate and the gate is old then it is broken. V1 hits the gate. The gate is old. | Is V1 broken? | unknown
Firms get a badge if they are new. Acme is a firm. Acme is new. | Does Acme get a badge? | true
{REFUND}Customers who are late do not get a refund. | Does Acme get a refund? | unknown
{REFUND}Customers who are late do not get a refund. | Is Acme late? | unknown
{REFUND}Customers who are late do not get a refund. Acme is not late. | Does Acme get a refund? | true
{REFUND}Trial customers do not get a refund. | Does Acme get a refund? | unknown
{REFUND}Late customers are denied a refund. | Does Acme get a refund? | unknown
{REFUND}Refunds require a receipt. | Does Acme get a refund? | unknown
{REFUND}Refunds are paid by card. | Does Acme get a refund? | true
{REFUND}Refunds are usually refused in December. | Does Acme get a refund? | unknown
{REFUND}We never reimburse resellers, although we used to. | Does Acme get a refund? | unknown
{REFUND}Bo is a cook. None of this applies in August. | Does Acme get a refund? | unknown
{REFUND}This policy ended in 2020. | Does Acme get a refund? | unknown
{REFUND}Bo is a cook. A manager might overrule any of these. | Does Acme get a refund? | unknown
{REFUND}Acme might no longer be a customer. | Does Acme get a refund? | unknown
{REFUND}The office is usually busy on Mondays. | Does Acme get a refund? | true
{REFUND}Some customers like the blue logo. | Does Acme get a refund? | true
{REFUND}Lunch is free except on Fridays. | Does Acme get a refund? | true
{REFUND}Acme is probably hiring. | Does Acme get a refund? | true
{REFUND}Bolt is probably not a customer. | Does Acme get a refund? | true
Customers get a refund. They should apply by May, though. Acme is a customer. | Does Acme get a refund? | unknown
Acme has 80 seats.//Correction: Acme has 40 seats, not 80. | Does Acme have more than 50 seats? | unknown
Acme has 80 seats. Firms with more than 50 seats are large. Acme is a firm. Trial seats usually do not count. | Is Acme large? | unknown
Ann is a cook.//This section applies to contractors. Cooks get a hat. | Does Ann get a hat? | unknown
Ann is a cook.//Rules for the night shift in Leeds//Cooks get a hat. | Does Ann get a hat? | unknown
Customers get a refund. A receipt is required. Acme is a customer. | Does Acme get a refund? | unknown
- Customers can return goods./- The goods must be unopened./- Acme is a customer. | Can Acme return goods? | unknown
Cooks can take leave. Manager approval is needed first. Ann is a cook. | Can Ann take leave? | unknown
Cooks can park. Cooks must train. Ann is a cook. | Can Ann park? | true
Cooks must train. Guests must sign in. Ann is a cook. | Must Ann train? | true
Customers complained. Acme is a customer. | Did Acme complain? | unknown
Users cancelled the plan. Bo is a user. | Did Bo cancel the plan? | unknown
Invoices are approved by Finance. K1 is an invoice. | Is K1 approved by Finance? | true
All customers complained. Acme is a customer. | Did Acme complain? | true
Ann is a manager until 2019. Managers can sign. | Can Ann sign? | unknown
Ann is a manager on Mondays. | Is Ann a manager? | unknown
Ann is a manager on Mondays. | Is Ann a manager on Mondays? | true
Ann is a manager at Globex. Managers can sign. | Can Ann sign? | true
- [ ] Ann is trained./- Bo is trained. | Is Ann trained? | unknown
❌ Cooks can park.//Ann is a cook. | Can Ann park? | unknown
Acme has <50 seats. | Does Acme have 50 seats? | unknown
Acme has 50 seats. | Does Acme have > 50 seats? | unknown
Acme has 50+ seats. | Does Acme have more than 40 seats? | true
Ann is a cook? | Is Ann a cook? | unknown
Cooks can park. Ann is a cook. Parking is forbidden on Sundays. | Can Ann park? | unknown
Cooks must train. Ann is a cook. Ann is exempt from training. | Must Ann train? | unknown
Members can swim. Bo is a member. Bo's membership expired. | Can Bo swim? | unknown
The fee is $10. Update: the fee is now $12. | Is the fee $10? | unknown
Ann and Bo paid $500. | Did Ann pay $500? | unknown
If a member invites a guest, they must pay. Bo is a member. Bo invites a guest. | Must Bo pay? | unknown
Cooks may not approve and pay bills. Ann is a cook. | Can Ann approve? | unknown
Ann is either late or ill. Ann is late. | Is Ann ill? | unknown
Ann is either late or ill. Ann is not late. | Is Ann ill? | true
Firms with more than 50 seats pay $10. Firms with more than 100 seats pay $8. Acme is a firm with more than 60 seats. | Does Acme pay $10? | unknown
Firms with more than 50 seats pay $10. Firms with more than 100 seats pay $8. Acme is a firm with 60 seats. | Does Acme pay $10? | true
Firms with more than 50 seats are silver. Firms with more than 100 seats are gold. Acme is a firm with 120 seats. | Is Acme silver? | unknown
Firms with more than 50 seats are silver. Firms with more than 100 seats are gold. Acme is a firm with 120 seats. | Is Acme gold? | true
Firms with more than 50 seats are large. Firms with more than 100 seats are audited. Acme is a firm with 120 seats. | Is Acme large? | true
Members get a discount. Bo does not get a discount. | Is Bo a member? | unknown
Cooks can leave. Interns cannot leave. Ann is a cook. | Is Ann an intern? | unknown
Only members can park. Bo is not a member. | Can Bo park? | false
Squares are rectangles. S1 is not a rectangle. | Is S1 a square? | false
"""


@pytest.fixture
def ask(server, write, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    server.logic = FirstReading()
    return lambda question, text: synergy.ask(question, facts=[write("policy.md", text)])


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_an_answer_is_right_or_unknown(ask, case):
    facts, question, verdict = case.split(" | ")
    assert ask(question, facts.replace("/", "\n")).verdict == verdict


def test_the_notes_name_the_unread_sentence_and_the_way_out(ask):
    unread = "Refunds are usually refused in December."
    answer = ask("Does Acme get a refund?", f"{REFUND.rstrip('/')} {unread}")
    assert (answer.verdict, answer.proof) == ("unknown", ())
    assert f'could change the answer: "{unread}"' in answer.notes[-2]
    assert "synergy check FILE --model openai:NAME" in answer.notes[-1]


def test_readings_that_differ_in_more_than_their_cuts_stay_as_text(ask):
    notes = ask("Can Ann pay bills?", "Cooks may not approve and pay bills.").notes
    assert "ways that say different things" in notes[0]


@pytest.mark.parametrize(("scale", "verdict"), [("expensive", "true"), ("heavy", "unknown")])
def test_the_models_opposite_counts_only_if_the_encoder_agrees(server, write, scale, verdict):
    question = f"Is Pro more {scale} than Basic?"
    server.logic = {question: f"outranks(pro, basic, {scale})"}
    server.script = lambda call: {"opposite": scale} if call.shape == "Opposite" else None
    facts = write("f.txt", "outranks(basic, pro, cheap)")
    assert synergy.ask(question, facts=facts).verdict == verdict


BLOCKED, ACQUIRED = "Acme is blocked because it is overdue.", "Acme was acquired by Globex."


@pytest.mark.parametrize(
    ("fact", "logic", "question", "query"),
    [
        (BLOCKED, "blocked(acme) & overdue(acme)", "Is Acme blocked?", "blocked(acme)"),
        *(
            (ACQUIRED, logic, "Did Globex acquire Acme?", f"{verb}(globex, acme)")
            for logic in ("acquired(globex, acme)", "acquired_by(acme, globex)", "was_acquired_by(acme, globex)")
            for verb in ("acquire", "acquired")
        ),
    ],
)  # fmt: skip
def test_a_strong_models_fair_logic_answers(server, write, fact, logic, question, query):
    server.logic = {fact: logic, question: query}
    assert synergy.ask(question, facts=write("f.txt", fact)).verdict == "true"


def test_a_strong_model_is_shown_the_headings_that_may_narrow(server, write):
    rule = "Contractors: Staff cannot claim expenses."
    server.logic = {rule: "staff(X) & contractor(X) -> not can_claim(X, expenses)"}
    text = "# Expense policy\nstaff(ann) & staff(bo) & contractor(bo)\n## Contractors\n"
    facts = write("f.md", text + "Staff cannot claim expenses.")
    answers = [synergy.ask(f"can_claim({who}, expenses)", facts=facts) for who in ("ann", "bo")]
    assert [answer.verdict for answer in answers] == ["unknown", "false"]
    assert "f.md:4" in [source.source for source in answers[1].sources]


def test_a_private_sentence_casts_no_doubt_for_those_who_may_not_see_it(closed):
    history, text = History(""), "Refunds are usually refused in December."
    rule, fact, secret = (
        Source.of("fact", "f", said).model_copy(update=more)
        for said, more in [
            ("Customers get a refund.", {"logic": "customer(X) -> get(X, refund)"}),
            ("Acme is a customer.", {"logic": "customer(acme)"}),
            (text, {"audience": ("Ann",)}),
        ]
    )
    sources = (rule, fact, secret)
    history.record(Learned(claims=tuple(map(Claim.given, sources)), sources=sources))
    reasoner = closed(Knowledge(history, synergy.Settings.load())).reasoner

    async def verdict(viewer):
        answer = await reasoner.solve("", parse_query("get(acme, refund)"), viewer)
        return (await Doubts(answer, history, viewer).weighed(reasoner)).verdict

    assert [asyncio.run(verdict(viewer)) for viewer in ("Ann", "Bo")] == ["unknown", "true"]
