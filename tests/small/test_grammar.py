from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synergy.errors import LogicError
from synergy.logic.names import noun_key, predicate_key
from synergy.logic.notation import parse, parse_query, written
from synergy.small.grammar import questions, sentences
from synergy.small.translation.fidelity import check_statements


@pytest.mark.parametrize(
    ("sentence", "logic", "reason"),
    [
        ("The gate is not locked.", "not locked(gate)", None),
        ("Teams with more than 50 seats are large.", "team(X) & seats(X) > 50 -> large(X)", None),
        ("Interns can't approve refunds.", "intern(X) -> not can_approve(X, refunds)", None),
        ("The gate is not locked.", "locked(gate)", "'not'"),
        ("The north gate is locked.", "locked(gate)", "'north' is left out"),
        ("The gate is locked.", "safe(gate)", "'safe' is not in"),
        ("Every gate is locked.", "locked(gate)", "is a rule"),
        ("The red gate is locked.", "red(gate) -> locked(gate)", "plain fact"),
        ("Acme has 50 seats.", "seats(acme) = 5", "50 is left out"),
        (
            "Teams with more than 50 seats are large.",
            "team(X) & seats(X) < 50 -> large(X)",
            "with >",
        ),
        ("If a gate is shut then it is safe.", "gate(X) & safe(X) -> shut(X)", "wrong way round"),
        ("Every red gate is safe.", "gate(X) -> red(X) & safe(X)", "wrong way round"),
        ("Ann manages Bob.", "manages(bob, ann)", "order"),
        ("If a gate is not shut then it is unsafe.", "gate(X) & shut(X) -> not unsafe(X)", "'not'"),
        ("The key is lost or stolen.", "lost(key) | stolen(key)", None),
        ("The key is lost or stolen.", "lost(key) & stolen(key)", "says 'or'"),
        ("The key is lost and stolen.", "lost(key) | stolen(key)", "no choice"),
        ("The key is lost or stolen.", "lost(key) ^ stolen(key)", "exactly one"),
        ("Only admins can sign.", "can_sign(X) -> admins(X)", None),
        ("Only admins can sign.", "admins(X) -> can_sign(X)", "wrong way round"),
        ("A van is free unless it is booked.", "van(X) & not booked(X) -> free(X)", None),
        ("A van is free unless it is booked.", "van(X) & booked(X) -> free(X)", "'not'"),
        ("The trial lasts 14 days.", "lasts(trial) = 14 days", None),
        ("The trial lasts 14 days.", "lasts_days(trial) = 14 weeks", "left out"),
        ("Ann is older than Bob.", "outranks(bob, ann, old)", "own scale and direction"),
    ],
)
def test_a_translation_must_say_what_its_sentence_says(sentence, logic, reason):
    if reason is None:
        assert check_statements(sentence, parse(logic)) is None
    else:
        with pytest.raises(LogicError, match=reason):
            check_statements(sentence, parse(logic))


READINGS = """
Every crate sent to Kim is late. = crate(X) & sent_to(X, kim) -> late(X)
Clerks cannot sign leases. = clerks(X) -> not can_sign(X, leases)
No contractor may access production. = contractor(X) -> not can_access(X, production)
Nobody can delete logs. = can_delete(X, logs) -> false
A crate is late if it is lost. = crate(X) & lost(X) -> late(X)
When a ticket is urgent, it goes to Kim. = ticket(X) & urgent(X) -> goes_to(X, kim)
A van is free unless it is booked. = van(X) & not booked(X) -> free(X)
Only admins can delete projects. = can_delete(X, projects) -> admins(X)
A refund is paid only if it is approved. = refund(X) & paid(X) -> approved(X)
The crate B4 is late. = crate(crate_b4) & late(crate_b4)
Kim has 3 vans. = vans(kim) = 3
Acme's rating is 4.5. = rating(acme) = 4.5
Order 17 is 45 days old. = old(order_17) = 45 days
Bids older than 30 days cannot be won. = bids(X) & old(X) > 30 days -> not can_be_won(X)
Orders over $1,200 need approval. = orders(X) & value(X) > 1200$ -> need(X, approval)
Any customer with 50 or more seats is large. = customer(X) & seats(X) >= 50 -> large(X)
Accounts without a card are not billed. = accounts(X) & not has(X, card) -> not billed(X)
45% of users use the AI feature. = share_that_use_ai_feature(users) = 45%
The key is either lost or stolen. = lost(key) | stolen(key)
The key is neither lost nor stolen. = not lost(key) & not stolen(key)
The key is lost or stolen, but not both. = lost(key) ^ stolen(key)
Exactly one of Ann, Bob and Cy is the owner. = owner(ann) ^ owner(bob) ^ owner(cy)
Guests cannot edit or share files. = guests(X) -> not can_edit(X, files) & not can_share(X, files)
Admins and owners can sign. = admins(X) -> can_sign(X); owners(X) -> can_sign(X)
If a user owns a team, the team is billed. = team(Y) & user(X) & owns(X, Y) -> billed(Y)
Billing ships before Search. = outranks(billing, search, ships)
Pro is less expensive than Max. = outranks(max, pro, expensive)
Export is the second most urgent. = ranked(export, urgent, 2)
The depot is to the north of the mill. = outranks(depot, mill, north)
Search is the second from the top. = ranked(search, top, 2)
The firewall is the outermost. = ranked(firewall, outer, 1)
Search ships last. = ranked(search, ships, -1)
We sell two plans: Pro and Max. = group_of(pro, max) & plans(pro) & plans(max)
Guests cannot use single sign-on. = guests(X) -> not can_use(X, single_sign_on)
A user cannot be both an admin and a guest. = user(X) -> not admin(X) | not guest(X)
Accounts with 50+ seats are large. = accounts(X) & seats(X) >= 50 -> large(X)
Claims filed within 30 days are paid. = claims(X) & filed(X) <= 30 days -> paid(X)
Bills between $1 and $5 are small. = bills(X) & value(X) >= 1$ & value(X) <= 5$ -> small(X)
Guests aged 65 or older are seniors. = guests(X) & old(X) >= 65 years -> seniors(X)
Vans without a tax or a key are idle. = vans(X) & not has(X, tax) & not has(X, key) -> idle(X)
An order cannot ship until it is paid. = order(X) & not paid(X) -> not can_ship(X)
An expense must not exceed $500. = expense(X) -> value(X) <= 500$
B4 is big if, and only if, it is full. = full(b4) -> big(b4); big(b4) -> full(b4)
No guest can enter without having paid. = guest(X) & not has_paid(X) -> not can_enter(X)
Bids sent within 2 days of launch win. = bids(X) & sent_after_launch(X) <= 2 days -> win(X)
The bid B1 is for $40. = bid(bid_b1) & value(bid_b1) = 40$
Kim has had 3 vans. = had_vans(kim) = 3
Kim trains every intern who is new. = intern(X) & new(X) -> trains(kim, X)
The gym is open only to members. = open_to(gym, X) -> members(X)
Bids can only be won by firms. = bids(X) & can_be_won_by(X, Y) -> firms(Y)
Our two plans are Pro and Max. = group_of(pro, max) & plans(pro) & plans(max)
Ann and Bo are the two owners. = group_of(ann, bo) & owners(ann) & owners(bo)
The following vans are idle: V1, V2. = idle(v1) & idle(v2)
Guests get the following perks: tea, wifi. = guests(X) -> get(X, tea) & get(X, wifi)
A bid wins if both apply: it is low, it is early. = bid(X) & low(X) & early(X) -> wins(X)
A bid wins if it is low, unless it is late. = bid(X) & low(X) & not late(X) -> wins(X)
A bid wins if it is low, provided it is new. = bid(X) & low(X) & new(X) -> wins(X)
No bid can win without a bond. = bid(X) & not has(X, bond) -> not can_win(X)
All vans are slow, and any bus is big. = vans(X) -> slow(X); bus(X) -> big(X)
Vans are slow; they are cheap. = vans(X) -> slow(X); vans(X) -> cheap(X)
Wet crates are classed as waste. = wet_crates(X) -> waste(X)
Kim does not hire any cook who is late. = cook(X) & late(X) -> not hire(kim, X)
Order 17 was returned after 9 days. = was_returned(order_17) = 9 days
Bids sent after 9 days are void. = bids(X) & sent(X) > 9 days -> void(X)
Kim is a 17-year-old cook. = old(kim) = 17 years & cook(kim)
Cooks under 18 are minors. = cooks(X) & old(X) < 18 years -> minors(X)
Vans are checked every year, regardless of age. = vans(X) -> checked_per(X, year)
Tea is not sold to guests with a dog. = guests(X) & has(X, dog) -> not sold_to(tea, X)
None of the interns are admins. = interns(X) -> not admins(X)
Zoë O'Neil manages 東京. = manages(zoë_o'neil, 東京)
"""


@pytest.mark.parametrize("line", READINGS.strip().splitlines())
def test_the_right_reading_is_among_the_choices(line):
    sentence, _, logic = line.partition(" = ")
    assert logic in map(written, sentences.readings(sentence))


@pytest.mark.parametrize(
    ("sentence", "wrong"),
    [
        ("Forklifts are slow.", "slow(forklifts)"),
        (
            "If a bid is late, a clerk signs it.",
            "bid(X) & clerk(Y) & late(X) -> signs(Y, X)",
        ),
        ("Oversized orders cannot fly.", "not can_fly(oversized_orders)"),
        ("Parcel 92 contains lithium batteries.", "lithium(parcel_92_contains, batteries)"),
        (
            "Bids cannot be sent automatically if they are wet.",
            "bids(X) & wet(X) -> not can_be_sent(X)",
        ),
        ("Acme is large.", "acme(X) -> large(X)"),
        ("Order 17 weighs 2 kg.", "order(X) & value(X) = 17 -> weighs(X) = 2 kg"),
        ("The pump is hot.", "pump(X) -> hot(X)"),
        ("If a pump is hot, it stops.", "hot(pump) -> stops(pump)"),
    ],
)
def test_article_and_number_rule_readings_out(sentence, wrong):
    found = list(map(written, sentences.readings(sentence)))
    assert found and wrong not in found


@pytest.mark.parametrize(
    "sentence",
    [
        "Some customers pay late.",
        "Most customers pay late.",
        "I think that we need a pilot.",
        "If all tests pass, the release is approved.",
        "The release is approved if it is signed and no test fails.",
        "Kim does not train every intern.",
        "The discount does not apply in any other case.",
        "Interns do not have to attend.",
        "Managers are not automatically admins.",
        "Ann and Bob are not both admins.",
        "Contractors cannot access it.",
        "Interns are not required to attend.",
        "Acme will be verified.",
        "All staff other than interns get a bonus.",
        "Customers might pay late.",
        "All plans except Basic include support.",
        "Plans (but not Basic) include support.",
        "Is Acme a customer or is it not",
    ],
)
def test_what_the_logic_cannot_say_has_no_reading(sentence):
    with suppress(LogicError):
        assert sentences.readings(sentence) == []


QUESTIONS = """
Can Kim sign leases? = can_sign(kim, leases)
Is the crate B4 late? = late(crate_b4)
Does Acme have more than 50 seats? = seats(acme) > 50
Is the key lost or stolen? = lost(key) | stolen(key)
Who manages Ann? = manages(X, ann)
Who does Ann manage? = manage(ann, X)
Who is the task assigned to? = assigned_to(task, X)
Which orders are late? = orders(X) & late(X)
How many orders are late? = count: orders(X) & late(X)
How many seats does Acme have? = value: seats(acme)
Is any invoice overdue? = invoice(X) & overdue(X)
Is Kim required to sign? = must_sign(kim)
Was order 17 returned after 9 days? = was_returned(order_17) >= 9 days
Can every admin sign? = can_sign(any_admin)
The north gate is not locked. = not locked(north_gate)
"""


@pytest.mark.parametrize("line", QUESTIONS.strip().splitlines())
def test_the_right_reading_of_a_question_is_among_the_choices(line):
    question, _, logic = line.partition(" = ")
    assert logic in map(str, questions.readings(question))


WORDS = """Kim the crate is not if then , can has 3 more_than 4.5% to zoë No every and or it 's of a
B4 don't " ½ only unless older than first most : ;
that with either neither nor whose its - X""".split()


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(WORDS), max_size=9), st.sampled_from(["", "Who ", "How many ", "Is "])
)
def test_any_words_are_refused_or_read_as_logic_that_parses(words, opening):
    text = " ".join(words).replace("_", " ")
    with suppress(LogicError):
        assert all(
            parse(written(r)) == r and "?" not in written(r) for r in sentences.readings(text)
        )
    with suppress(LogicError):
        assert all(parse_query(str(q)) == q for q in questions.readings(opening + text))


@pytest.mark.parametrize(
    "pair",
    ["Sensors the_sensor", "statuses status", "houses house", "policies policy", "APIs api"],
)
def test_singular_and_plural_meet(pair):
    assert len(set(map(noun_key, pair.split()))) == 1


def test_tenses_voices_and_agents_stay_apart():
    assert predicate_key("signed", 2) == predicate_key("did_sign", 2) != predicate_key("signs", 2)
    assert predicate_key("need", 2) == predicate_key("needs", 2)
    assert predicate_key("is_charged", 2) != predicate_key("charges", 2)
    assert predicate_key("manager", 1) != predicate_key("managed", 1)
