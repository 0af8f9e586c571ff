"""What a rulebook's logic gives, through the real solver."""

import datetime
import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synergy.errors import LogicError
from synergy.rulebook import answers, review
from synergy.rulebook.book import Book, checked
from synergy.rulebook.lowering import lowered
from synergy.rulebook.written import Kind, Passage, Rule, Rulebook, Term, Thing, Untranslated

TERMS = {
    **dict.fromkeys("abcd", "yes/no"),
    "enter": "action",
    "cost": "$",
    "fee": "$",
    "worked": "hours",
    "seats": "whole number",
    "age": "whole years",
    "start": "date",
    "end": "date",
    "opened": "time",
    "plan": "plan",
    "owner": "thing",
    "place": "1..3",
}
SUPPOSED = ["cost(x) = cost(x) - $10", "fee(x) = 2 * fee(x)"]


def rulebook(*rules, only=(), strict=False):
    """A rule is its logic, or that and the numbers of those that it overrides."""
    own = [rule if isinstance(rule, tuple) else (rule,) for rule in rules]
    says = {"yes/no": "<X> is {}", "action": "{}"}
    return Rulebook(
        kinds=(Kind(kind="thing", only=only), Kind(kind="plan", only=("basic", "pro"))),
        things=tuple(Thing(thing=name, kind="thing") for name in only),
        terms=(
            Term(term="near(thing X, thing Y)", says="<X> is near <Y>"),
            *(
                Term(term=f"{n}(thing X)", type=t, says=says.get(t, "the {} of <X>").format(n))
                for n, t in TERMS.items()
            ),
        ),
        rules=tuple(
            Rule(
                id=f"{n}",
                quotes=[Passage(text=logic)],
                logic=logic,
                overrides=[*map(str, over)],
                strict=strict,
                supposed=logic in SUPPOSED,
            )
            for n, (logic, *over) in enumerate(own)
        ),
    )


def solve(query, *rules, **how):
    book = checked(rulebook(*rules, **how))
    return answers.answer(book, answers.question(query, book))


def result(query, *rules, **how):
    found = solve(query, *rules, **how)
    return ", ".join(found.names) or found.verdict


TIERS = [
    "fee(X) = $30",
    ("seats(X) > 10 -> fee(X) = $20", 0),
    ("seats(X) > 100 -> fee(X) = $10", 1),
]
CHAIN = "near(X, Y) & near(Y, Z) -> near(X, Z)"
DOOR = ["a(X) -> may enter(X); otherwise must not enter(X)", ("b(X) -> must not enter(X)", 0)]


@pytest.mark.parametrize(
    ("query", "rules", "expected"),
    [
        ("fee(x)", [*TIERS, "seats(x) = 10"], "$30"),
        ("fee(x)", [*TIERS, "seats(x) = 101"], "$10"),
        ("fee(x)", [*TIERS, "seats(x) > 20 & seats(x) < 50"], "$20"),
        ("fee(x)", TIERS, "unknown"),
        ("fee(x) <= $30", TIERS, "true"),
        ("may enter(x)", [*DOOR, "a(x) & not b(x)"], "true"),
        ("may enter(x)", [*DOOR, "a(x)"], "unknown"),
        ("may enter(x)", [*DOOR, "not a(x)"], "false"),
        ("may enter(x)", [*DOOR, "not a(x) & not b(x) & may enter(x)"], "true"),
        ("may enter(x)", [*DOOR, ("c(X) -> may enter(X)", 1), "b(x) & c(x)"], "true"),
        ("must enter(x)", [*DOOR, "b(x)"], "false"),
        ("may enter(x)", ["must enter(X)"], "true"),
        ("enter(x)", ["must not enter(X)", "enter(x)"], "true"),
        ("may enter(x)", ["a(X) -> may enter(X)", "b(X) -> must not enter(X)", "a(x)"], "unknown"),
        ("a(x)", ["fee(X) = $1", "a(X) -> fee(X) = $2", "cost(x) = fee(x)"], "unknown"),
        ("d(x)", ["at_least(2, a(X), b(X), c(X)) <-> d(X)", "a(x) & c(x)"], "true"),
        ("d(x)", ["at_least(2, a(X), b(X), c(X)) <-> d(X)", "not a(x) & not c(x)"], "false"),
        ("d(x)", ["at_least(2, a(X), b(X), c(X)) <-> d(X)", "a(x) & not c(x)"], "unknown"),
        ("fee(x)", ["fee(X) = $18 per hour * worked(X)", "worked(x) = 90 minutes"], "$27"),
        ("round(12.5% * $19.99, $0.01)", [], "$2.50"),
        ("min(cost(x), $50) <= $50", [], "true"),
        ("$3,000,000,000 * 3 + $0.01", [], "$9,000,000,000.01"),
        ("cost(x) / fee(x)", ["cost(x) = $1 & fee(x) = $0"], "unknown"),
        ("2032-01-31 + 1 month", [], "29 February 2032"),
        ("2032-03-31 - 1 month", [], "29 February 2032"),
        ("2031-04-11 + 2 business_days", [], "15 April 2031"),
        ("business_days_between(2031-04-11, 2031-04-15)", [], "2 business days"),
        ("years_between(2013-04-10, 2031-04-09)", [], "17 years"),
        ("opened(x) + 36 hours", ["opened(x) = 2031-04-09T14:30"], "11 April 2031 at 02:30"),
        ("end(x) > start(x) + 29 days", ["end(x) - start(x) >= 30 days"], "true"),
        ("age(x) >= 18 years", ["age(x) > 17 years"], "true"),
        ("cost(x) >= $18", ["cost(x) > $17"], "unknown"),
        ("sum(X, a(X), cost(X)) >= $5", ["a(x) & a(y) & cost(x) = $2 & cost(y) = $3"], "true"),
        ("sum(X, a(X), cost(X)) > $5", ["a(x) & a(y) & cost(x) = $2 & cost(y) = $3"], "unknown"),
        ("sum(X, a(X), cost(X))", ["a(X) <-> X = x | X = y", "cost(x) = $2 & cost(y) = $3"], "$5"),
        ("count(X, a(X)) >= 2", ["a(x) & a(y)"], "true"),
        ("every(X, a(X))", ["a(x) & a(y)"], "unknown"),
        ("some(X, b(X))", ["some(X, a(X))", "a(X) -> b(X)"], "true"),
        ("every(X, a(X) -> c(X))", ["a(X) -> b(X)", "b(X) -> c(X)"], "true"),
        ("a(x)", ["a(X) -> b(X)", "not b(x)"], "false"),
        ("c(x)", ["a(x) | b(x)", "a(X) -> c(X)", "b(X) -> c(X)"], "true"),
        ("plan(x)", ["plan(x) != basic"], "pro"),
        ("a(owner(x))", ["owner(x) = y & a(y)"], "true"),
        ("a(owner(x))", ["a(x) & a(y)"], "unknown"),
        ("place(x)", ["place(x) < place(y) & place(y) < place(z)"], "1"),
        ("near(w, z)", [CHAIN, "near(w, x) & near(x, y) & near(y, z)"], "true"),
        ("a(X)", ["a(x) & not a(y) & b(z)", "b(X) -> a(X)"], "x, z"),
        ("a(adam)", ["a(adams)"], "unknown"),
        ("c(x)", ["c(x)", "a(y) & b(y)", "a(X) -> not b(X)"], "true"),
        ("d(x)", ["a(X) -> d(X)", "b(X) -> not d(X)", "a(x)"], "unknown"),
        ("b(x)", ["a(X) -> d(X)", "b(X) -> not d(X)", "a(x)"], "unknown"),
        ("d(x)", ["a(X) -> d(X)", "b(X) -> not d(X)", "a(x) & not b(x)"], "true"),
        ("fee(x)", ["otherwise fee(X) = $0", "fee(x) > $10"], "unknown"),
        ("fee(x)", ["otherwise fee(X) = $0", "fee(x) < $10"], "$0"),
        ("fee(x) <= $50", ["fee(X) <= $50", ("a(X) -> fee(X) <= $90", 0), "a(x)"], "unknown"),
        ("fee(x) <= $50", ["fee(X) <= $50", ("a(X) -> fee(X) <= $90", 0), "not a(x)"], "true"),
        ("cost(x) > $500", ["fee(X) = cost(X)", "fee(X) <= $50", "cost(y) = fee(x)"], "unknown"),
        ("fee(x)", ["fee(X) = 10% * cost(X)", "cost(x) = $50", SUPPOSED[0]], "$4"),
        ("fee(x)", ["fee(X) = 10% * cost(X)", "cost(x) = $50", *SUPPOSED], "$8"),
        ("cost(x)", [SUPPOSED[0]], "unknown"),
        ("end(x) < start(x) + 6 months", ["start(x) + 3 months >= end(x)"], "true"),
        ("end(x) < start(x) + 3 months", ["end(x) <= start(x) + 3 months"], "unknown"),
        ("month(start(x)) < 13", [], "true"),
        ("start(x) < 1995-03-01", ["year(start(x)) = 1990"], "true"),
        ("start(x) < 1995-03-01", ["year(start(x)) = 1995"], "unknown"),
    ],
)  # fmt: skip
def test_what_follows(query, rules, expected):
    assert result(query, *rules) == expected


def test_a_closed_kind_has_no_others():
    assert result("every(X, a(X))", "a(one) & a(two)", only=("one", "two")) == "true"


def test_a_strict_rule_shows_that_its_opposite_does_not_apply():
    assert result("b(x)", "a(X) -> d(X)", "b(X) -> not d(X)", "a(x)", strict=True) == "false"


def test_a_letter_that_names_a_thing_is_no_variable():
    with pytest.raises(LogicError, match='Write "B" in quotes'):
        checked(rulebook("c(B)", only=("a", "b")))
    assert result("c(a)", 'c("B")', only=("a", "b")) == "unknown"


def test_a_total_rests_on_what_it_leaves_out_too():
    rules = ["c(X) -> not a(X)", "c(two)", "a(one) & cost(one) = $2"]
    book, query = rulebook(*rules, only=("one", "two")), "sum(X, a(X), cost(X))"
    assert rules[0] in [step.text for step in solve(query, *rules, only=("one", "two")).steps]
    left = Untranslated(quotes=[Passage(text="Mostly.")], why="It is vague.", affects=["c"])
    book = checked(book + Rulebook(untranslated=[left]))
    assert answers.answer(book, answers.question(query, book)).verdict == "unknown"


def test_an_unknown_total_asks_for_its_parts():
    costs = [f"cost(t{n}) = ${2**n}" for n in range(6)]
    found = solve("sum(X, a(X), cost(X))", *costs, only=[f"t{n}" for n in range(6)])
    assert sorted(found.missing) == [f"Is it true that t{n} is a?" for n in range(6)]


def test_the_logic_of_claims_gets_no_rule_without_its_rivals():
    book = checked(rulebook("a(X) -> fee(X) = $1", "b(X) -> fee(X) = $2"))
    assert ["not" in text for _, text in lowered(book)] == [True, True]


def test_a_long_chain_and_a_long_sum_are_followed_to_the_end():
    links = [f"near(t{n}, t{n + 1})" for n in range(60)]
    assert result("a(t60)", "a(t0)", "near(X, Y) & a(X) -> a(Y)", *links) == "true"
    costs = [f"b(t{n}) & cost(t{n}) = ${n}" for n in range(40)]
    assert result("sum(X, a(X), cost(X)) >= $780", "b(X) -> a(X)", *costs) == "true"


@pytest.mark.parametrize(
    "rules",
    [
        ["fee(X) = $30", "fee(X) = $14"],
        ["may enter(X)", "must not enter(X)"],
        ["must enter(X)", "must not enter(X)"],
    ],
)
def test_a_contradiction_is_a_conflict_with_both_passages(rules):
    found = solve("fee(x)" if "fee" in rules[0] else "may enter(x)", *rules)
    assert found.verdict == "conflict" and all(rule in found.text for rule in rules)


def test_an_unknown_asks_for_the_fewest_facts():
    found = solve("d(x)", "a(X) & b(X) & cost(X) > $5 -> d(X)", "c(X) & a(X) -> d(X)", "a(x)")
    assert found.missing == ("Is it true that x is c?",)
    found = solve("d(x)", "d(X) <-> a(X) & cost(X) > $5 & cost(X) < $9", "a(x)")
    assert found.missing == ("What is the cost of x?",)
    assert "yes if the cost of x is more than $5 and is less than $9" in found.text
    found = solve("fee(x)", "fee(X) = 10% * cost(X)")
    assert found.missing == ("What is the cost of x?",)


@pytest.mark.parametrize(
    ("logic", "reason"),
    [
        ("cost(X) > 30 days -> a(X)", "do not go together"),
        ("cost(X) > 30 -> a(X)", "Give each amount its unit"),
        ("cost(X) > €30 -> a(X)", "do not go together"),
        ("end(X) - start(X) > 3 months -> a(X)", "no fixed days"),
        ("cost(X) -> a(X)", "Compare it"),
        ("plan(x) = gold", "only basic, pro"),
        ("may a(x)", "Only an action"),
        ("costs(x) = $1", "Did you mean cost"),
        ("near(x)", "is declared as"),
        ("start(x) = 2031-02-30", "no date"),
        ("a(x) &", "Expected a term"),
        ("(" * 50 + "a(x)" + ")" * 50, "nested too deeply"),
        ('#include "x". a(x)', "Expected"),
        ("otherwise a(X) | b(X)", "set one term"),
        ("place(x) = 7", "cannot be 7"),
        ("age(x) = 17.5 years", "cannot be 17.5 years"),
        ("seats(X) > 15% -> a(X)", "do not go together"),
        ("seats(x) = max(1,200)", "one number or two"),
    ],
)
def test_wrong_logic_is_refused_with_its_reason(logic, reason):
    with pytest.raises(LogicError, match=reason):
        checked(rulebook(logic))


def test_priorities_must_meet_and_not_go_in_a_circle():
    for rules, reason in (
        ([("a(X)", 1), ("not a(X)", 0)], "in a circle"),
        (["a(X)", ("b(X)", 0)], "no term in common"),
        ([("a(X)", 7)], "no rule has that id"),
    ):
        with pytest.raises(LogicError, match=reason):
            checked(rulebook(*rules))


def test_review_gives_a_case_for_each_gap_overlap_and_contradiction():
    tiers = ["seats(X) < 10 -> fee(X) = $9", "seats(X) > 10 & seats(X) <= 50 -> fee(X) = $8"]
    doors = ["a(X) -> may enter(X)", "b(X) -> must not enter(X)", "otherwise must not enter(X)"]
    found = review.faults(rulebook(*tiers, "seats(X) >= 50 -> fee(X) = $7", *doors))
    said = {fault.kind: fault for fault in found}
    assert len(found) == 3
    assert "seats of the thing is 10, no rule gives" in said["gap"].text
    assert "seats of the thing is 50, one rule" in said["overlap"].text
    assert said["contradiction"].quotes == tuple(doors[:2])
    assert review.faults(rulebook(*TIERS)) == review.faults(rulebook(*DOOR)) == []
    assert not review.faults(
        rulebook("seats(X) <= 9 -> fee(X) = $9", "seats(X) >= 10 -> fee(X) = $8")
    )


@pytest.mark.parametrize(
    ("rules", "count"),
    [
        (["a(X) -> must enter(X)", "b(X) -> must not enter(X)"], 1),
        (["fee(X) = 10% * cost(X)", "fee(X) <= $50"], 1),
        (["fee(X) = min(10% * cost(X), $50)", "fee(X) <= $50"], 0),
        (["a(x) -> fee(x) = $1", "b(X) -> fee(X) = $2; otherwise fee(X) = $0"], 1),
        (["end(X) < start(X) + 1 month -> a(X)", "end(X) > start(X) + 2 months -> not a(X)"], 0),
    ],
)
def test_review_finds_each_sort_of_clash_and_no_false_one(rules, count):
    assert sum(fault.kind != "gap" for fault in review.faults(rulebook(*rules))) == count
    assert review.differences(rulebook(*rules), rulebook(*rules)) == []


def test_two_translations_differ_by_behaviour_and_not_by_wording():
    flat = [
        "seats(X) >= 101 -> fee(X) = $10",
        "not (seats(X) <= 10 | seats(X) > 100) -> fee(X) = $20",
        "otherwise fee(X) = $30",
    ]
    assert review.differences(rulebook(*TIERS), rulebook(*flat)) == []
    found = review.differences(
        rulebook(*TIERS), rulebook(flat[1], "seats(X) > 101 -> fee(X) = $10", flat[2])
    )
    assert found and all("the seats of the thing is 101" in case for case in found)


def _formula(draw, depth, terms):
    """Its text, and how to work it out in a world."""
    form = draw.choice(
        ["atom"] if not depth else ["atom", "not", "&", "|", "->", "<->", "some", "every"]
    )
    if form == "atom":
        name, term = draw.choice("ab"), draw.choice(terms)
        return f"{name}({term})", lambda world, own: world[name, own[term]]
    if form in ("some", "every"):
        letter = "XYZ"[depth - 1]
        text, holds = _formula(draw, depth - 1, [*terms, letter, letter])
        test, joint = (any, "&") if form == "some" else (all, "|")
        join = (lambda p, q: p and q) if form == "some" else (lambda p, q: p or q)
        return f"{form}({letter}, a({letter}) {joint} ({text}))", lambda world, own: test(
            join(world["a", thing], holds(world, own | {letter: thing})) for thing in world["all"]
        )
    (left, one), (right, other) = (_formula(draw, depth - 1, terms) for _ in range(2))
    if form == "not":
        return f"not ({left})", lambda *args: not one(*args)
    truth = {"&": min, "|": max, "->": lambda p, q: p <= q, "<->": lambda p, q: p == q}[form]
    return f"({left}) {form} ({right})", lambda *args: truth(one(*args), other(*args))


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_agree_with_trying_every_world(seed):
    draw, settled = random.Random(seed), []
    worlds = [
        dict(zip(product("ab", range(size)), values, strict=True)) | {"all": range(size)}
        for size in (2, 3, 4)
        for values in product((False, True), repeat=2 * size)
    ]
    for _ in range(30):
        *said, (query, holds) = (
            _formula(draw, draw.choice([0, 1, 2, 2]), ["x", "y"]) for _ in range(4)
        )
        own = {"x": 0, "y": 1}
        found = {holds(w, own) for w in worlds if all(true(w, own) for _, true in said)}
        if found:
            expected = "unknown" if len(found) == 2 else str(found.pop()).lower()
            verdict = result(query, *(text for text, _ in said), strict=True)
            assert verdict in (expected, "unknown"), (said, query)
            settled += [verdict == expected] * (expected != "unknown")
    assert len(settled) > 5 and settled.count(False) <= 1


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2200, 1, 1)), st.integers(0, 400))
def test_dates_agree_with_the_calendar(day, days):
    later = day + datetime.timedelta(days)
    open_days = sum((day + datetime.timedelta(n + 1)).weekday() < 5 for n in range(days))
    query = f"{day} + {days} days = {later} & business_days_between({day}, {later}) = "
    assert result(f"{query}{open_days} business_days") == "true"


_PIECES = """a cost plan X x ( ) , & | ^ -> <-> not may must otherwise some sum min date
= < + * / - $5 3 days % 2031-04-09 ; true""".split()


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*_PIECES, "a(X)", "cost(x)", "start(x)"]), max_size=9))
def test_any_text_is_a_rule_or_is_refused(pieces):
    book = Book(rulebook(" ".join(pieces)))
    assert bool(book.faults) != bool(book.statements)
