import itertools
import operator
import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synergy.errors import LogicError
from synergy.logic.fidelity import check_statement
from synergy.logic.grammar import grammar
from synergy.logic.notation import Literal, Statement, parse_query, parse_statement
from synergy.logic.proof import prove
from synergy.logic.sandbox import Sandbox

NAMES = ["ann", "zoë", "東京"]


@pytest.fixture(scope="module")
def sandbox():
    sandbox = Sandbox()
    yield sandbox
    sandbox.close()


def literals(terms):
    term = st.sampled_from(terms)
    unary = st.builds(Literal, st.sampled_from("pq"), st.tuples(term), st.booleans())
    return unary | st.builds(Literal, st.just("r"), st.tuples(term, term), st.booleans())


facts = st.builds(Statement, st.tuples(literals(NAMES)))
rules = st.builds(
    Statement,
    st.tuples(literals(["X", "ann"])),
    st.lists(literals(["X", "Y", "zoë"]), min_size=1, max_size=2, unique=True).map(tuple),
).filter(
    lambda rule: (
        rule.conclusions[0].variables <= {v for c in rule.conditions for v in c.variables}
        and rule.conclusions[0] not in rule.conditions
    )
)


def closure(statements):
    known = set()
    while True:
        before = len(known)
        for statement, x, y in itertools.product(statements, NAMES, NAMES):
            bind = {"X": x, "Y": y}
            ground = [
                Literal(p.predicate, tuple(bind.get(a, a) for a in p.args), p.negated)
                for p in statement.literals
            ]
            if known.issuperset(ground[:-1]):
                known.add(ground[-1])
        if len(known) == before:
            return known


@settings(max_examples=200)
@given(st.lists(facts, min_size=3, max_size=8), st.lists(rules, max_size=5), literals(NAMES))
def test_verdicts_and_proofs_agree_with_brute_force(sandbox, stated, ruled, query):
    statements = stated + ruled
    assert [parse_statement(str(statement)) for statement in statements] == statements
    known = closure(statements)
    outcome = prove(statements, [query], sandbox)

    def opposite(literal):
        return Literal(literal.predicate, literal.args, not literal.negated)

    proven = []
    for step in outcome.steps:
        assert step.literal in known and set(step.premises) <= set(proven)
        proven.append(step.literal)
    expected = "true" if query in known else "false" if opposite(query) in known else "unknown"
    assert outcome.verdict == (
        "conflict" if any(opposite(p) in known for p in proven) else expected
    )
    assert (query in proven or opposite(query) in proven) == (expected != "unknown")


numbers = st.decimals(-(10**12), 10**12, places=3) | st.just(Decimal("12.3"))
OPS = {"=": operator.eq, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


@given(numbers, st.sampled_from(list(OPS)), numbers)
def test_numbers_compare_exactly_beyond_32_bits(sandbox, value, op, bound):
    fact = [parse_statement(f"rate(a) = {value:f}%")]
    assert (
        prove(fact, parse_query(f"rate(a) {op} {bound:f}%"), sandbox).verdict
        == str(OPS[op](value, bound)).lower()
    )
    assert prove(fact, parse_query(f"rate(a) {op} {bound:f}$"), sandbox).verdict == "unknown"


@given(
    st.lists(
        st.sampled_from(
            [
                "p",
                "(",
                ")",
                "X",
                "é",
                ",",
                " & ",
                "->",
                "not ",
                '"',
                "#",
                "=",
                "1",
                "\0",
                "p(a)",
                "q(X)",
            ]
        )
    ).map("".join)
)
def test_whatever_parses_also_solves(sandbox, text):
    try:
        statement = parse_statement(text)
    except LogicError:
        return
    assert prove([statement], parse_query("other(thing)"), sandbox).verdict == "unknown"


def test_names_meet_across_case_number_and_articles(sandbox):
    statements = [parse_statement("needs(the_sensor, Batteries)")]
    assert prove(statements, parse_query("need(sensors, battery)"), sandbox).verdict == "true"


@pytest.mark.parametrize("program", ["n(0). n(X+1) :- n(X).", "p(-2147483648/-1).", "p("])
def test_the_sandbox_outlives_a_bad_program(program):
    sandbox = Sandbox(seconds=2, megabytes=300)
    with pytest.raises(LogicError):
        sandbox.solve(program)
    assert sandbox.solve("ok(1).") == [["ok", 1]]
    sandbox.close()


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
    ],
)
def test_a_translation_must_say_what_its_sentence_says(sentence, logic, reason):
    if reason is None:
        assert check_statement(sentence, parse_statement(logic)) is None
    else:
        with pytest.raises(LogicError, match=reason):
            check_statement(sentence, parse_statement(logic))


def readings(sentence, form):
    """Every string that the grammar allows."""
    rules = dict(line.split(" ::= ") for line in grammar(sentence, form).splitlines())

    def expand(rule):
        for literals, onward in re.findall(r'\((".*?")\) \((".*?(?:\d|""|"))\)', rules[rule]):
            for literal, option in itertools.product(literals.split(" | "), onward.split(" | ")):
                sign, _, following = option[1:].partition('"')
                for rest in expand(following.strip()) if following else [""]:
                    yield literal.strip('"') + sign + rest

    return set(expand(rules["root"].split()[-2])) if rules else set()


@pytest.mark.parametrize(
    ("sentence", "form", "right", "wrong"),
    [
        (
            "Every crate sent to Kim is late.",
            "rule",
            "crate(X) & sent_to(X, kim) -> late(X)",
            "crate(X) & sent(X) & to(X, kim) -> late(X)",
        ),
        (
            "Clerks cannot sign leases.",
            "rule",
            "clerks(X) -> not can_sign(X, leases)",
            "clerks(X) & not can_sign(X) -> leases(X)",
        ),
        (
            "A crate is late if it is lost.",
            "rule",
            "crate(X) & lost(X) -> late(X)",
            "lost(crate) -> late(X)",
        ),
        ("The crate B4 is late.", "facts", "crate(b4) & late(b4)", "late(crate_b4)"),
        ("Can Kim sign leases?", "facts", "can_sign(kim, leases)", "sign(can_kim, leases)"),
        ("Kim has 3 vans.", "facts", "vans(kim) = 3", "vans(kim) > 3"),
    ],
)
def test_the_grammar_allows_the_right_reading_only(sentence, form, right, wrong):
    assert right in readings(sentence, form) and wrong not in readings(sentence, form)


WORDS = """Kim the crate is not if then , can has 3 more than 4.5% to zoë No every and
B4 don't " ½""".split()


@given(
    st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join), st.sampled_from(["facts", "who"])
)
def test_every_reading_that_the_grammar_allows_parses(sentence, form):
    assert all(parse_query(logic) for logic in readings(sentence, form))
