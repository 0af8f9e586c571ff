"""The compiler, the solver and the proofs, against brute force."""

import itertools
import operator
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import NAMES, literals, theories

from synergy.errors import LogicError
from synergy.logic.notation import parse, parse_query, written
from synergy.logic.proof import contradictions, prove
from synergy.logic.statements import Comparison, Literal, Query, Statement

OPS = {"=": operator.eq, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
OPS["!="] = operator.ne


def ask(lines, query, sandbox):
    return prove([parse(line) for line in lines], parse_query(query), sandbox)


def holds(statement, true):
    """Whether it is true in a world, given how to tell that of a literal."""
    if not all(map(true, statement.conditions)):
        return True
    count = sum(map(true, statement.conclusions))
    needed = {"&": count == len(statement.conclusions), "|": count > 0, "^": count == 1}
    return bool(statement.conclusions) and needed[statement.joint]


def worlds(statements):
    """Every assignment of truth values in which the statements hold."""
    atoms = [(p, (a,)) for p in "pq" for a in NAMES]
    atoms += [("r", pair) for pair in itertools.product(NAMES, repeat=2)]
    bindings = [{"X": x, "Y": y} for x, y in itertools.product(NAMES, repeat=2)]
    for values in itertools.product([False, True], repeat=len(atoms)):
        world = dict(zip(atoms, values, strict=True))

        def true(literal, names, world=world):
            return (
                world[literal.predicate, tuple(names.get(a, a) for a in literal.args)]
                != literal.negated
            )

        if all(holds(s, lambda lit, b=b: true(lit, b)) for s in statements for b in bindings):
            yield lambda literal, true=true: true(literal, {})


def verdict_in(found, literal):
    values = {true(literal) for true in found}
    return "unknown" if len(values) == 2 else str(values.pop()).lower()


# Says nothing, but names everyone, as brute force does.
EVERYONE = (Statement(tuple(Literal("here", (name,)) for name in NAMES)),)


@settings(max_examples=120)
@given(theories, literals(NAMES))
def test_verdicts_proofs_and_blame_agree_with_brute_force(sandbox, statements, goal):
    assert [parse(str(statement))[0] for statement in statements] == statements
    premises = [*((statement,) for statement in statements), EVERYONE]
    outcome = prove(premises, Query((goal,)), sandbox)
    found = list(worlds(statements))

    def picked(origins):
        return [statements[n] for n in origins if n < len(statements)]

    blames = contradictions(premises, sandbox)
    assert bool(blames) == (not found)
    for blame in blames:
        assert not any(worlds(picked(blame.origins)))
    if found:
        assert outcome.verdict == verdict_in(found, goal)
        for place, step in enumerate(outcome.steps):
            assert all(earlier < place for earlier in step.uses)
            grounds = [Statement(outcome.steps[n].literals) for n in step.uses]
            assert verdict_in(worlds(grounds + picked(step.origins)), step.literals[0]) == "true"
    if outcome.verdict in ("true", "false"):
        used = picked({n for step in outcome.steps for n in step.origins})
        assert verdict_in(worlds(used), goal) == outcome.verdict


def test_blame_is_minimal_and_a_conflict_spoils_nothing_else(sandbox):
    lines = ["bird(tweety)", "bird(X) -> flies(X)", "not flies(tweety)", "bird(polly)", "cat(tom)"]
    (found,) = contradictions(list(map(parse, lines)), sandbox)
    assert (found.origins, str(found.about)) == ((0, 1, 2), "flies(tweety)")
    asked = ["flies(tweety)", "flies(polly)", "bird(tweety)", "cat(tom)", "flies(tom)"]
    verdicts = [ask(lines, query, sandbox).verdict for query in asked]
    assert verdicts == ["conflict", "true", "true", "true", "unknown"]


@pytest.mark.parametrize(
    "lines",
    [
        ["price(pro) = 30$", "price(pro) = 35$"],
        ["price(pro) = 30$", "price(pro) > 40$"],
        ["open(t)", "shut(t)", "open(X) & shut(X) -> false"],
        ["open(t)", "shut(t)", "open(t) ^ shut(t)"],
        ["not open(t)", "not shut(t)", "open(t) | shut(t)"],
        ["outranks(a, b, old)", "outranks(b, c, old)", "outranks(c, a, old)"],
    ],
)
def test_each_kind_of_conflict_blames_just_its_claims(sandbox, lines):
    premises = [parse(line) for line in [*lines, "open(u)", "price(max) = 9$"]]
    assert [c.origins for c in contradictions(premises, sandbox)] == [tuple(range(len(lines)))]


numbers = st.decimals(-(10**12), 10**12, places=3) | st.just(Decimal("12.3"))


@settings(max_examples=40)
@given(numbers, st.sampled_from(list(OPS)), numbers)
def test_numbers_compare_exactly_beyond_32_bits(sandbox, value, op, bound):
    fact, expected = [f"rate(a) = {value:f}%"], str(OPS[op](value, bound)).lower()
    assert ask(fact, f"rate(a) {op} {bound:f}%", sandbox).verdict == expected
    assert ask(fact, f"rate(a) {op} {bound:f}$", sandbox).verdict == "unknown"


bounds = st.builds(Comparison, st.sampled_from(list(OPS)), st.integers(1, 3).map(Decimal)).map(
    lambda compared: Literal("size", ("a",), comparison=compared)
)


@given(st.lists(bounds, max_size=3), bounds)
def test_bounds_agree_with_brute_force(sandbox, stated, goal):
    def at(size):
        return lambda literal: OPS[literal.comparison.op](size, literal.comparison.number)

    found = [at(n / 2) for n in range(9) if all(map(at(n / 2), stated))]
    premises = [(Statement((literal,)),) for literal in stated]
    assert bool(contradictions(premises, sandbox)) == (not found)
    if found:
        assert prove(premises, Query((goal,)), sandbox).verdict == verdict_in(found, goal)


def test_units_convert_only_where_that_is_exact(sandbox):
    facts = ["wait(a) = 90 minutes", "term(a) = 1 month"]
    asked = ["wait(a) > 1.5 hours", "wait(a) >= 1.5 hours", "term(a) > 2 days", "term(a) < 1 year"]
    assert [ask(facts, q, sandbox).verdict for q in asked] == ["false", "true", "unknown", "true"]


things, ways = st.sampled_from("abcd"), st.sampled_from(["old", "new"])
orders = st.builds(Literal, st.just("outranks"), st.tuples(things, things, ways), st.booleans())
orders |= st.builds(
    Literal,
    st.just("ranked"),
    st.tuples(things, ways, st.sampled_from(["1", "2", "-1"])),
    st.booleans(),
)


@given(st.lists(orders, max_size=4), orders)
def test_orders_agree_with_brute_force(sandbox, stated, goal):
    def along(oldest_first):
        def true(literal):
            row = oldest_first if "old" in literal.args else oldest_first[::-1]
            if literal.predicate == "outranks":
                return (row.index(literal.args[0]) < row.index(literal.args[1])) != literal.negated
            place = int(literal.args[2])
            return (row[place - (place > 0)] == literal.args[0]) != literal.negated

        return true

    found = [along(row) for row in itertools.permutations("abcd") if all(map(along(row), stated))]
    lines = ["group_of(a, b, c, d)", "opposite_scales(old, new)", *map(str, stated)]
    if found:
        assert ask(lines, str(goal), sandbox).verdict == verdict_in(found, goal)
    else:
        assert contradictions(list(map(parse, lines)), sandbox)


def test_without_a_group_there_may_be_others_and_ties(sandbox):
    lines = ["outranks(a, b, old)", "outranks(b, c, old)", "not outranks(c, d, old)"]
    asked = ["outranks(a, c, old)", "ranked(c, old, 1)", "ranked(a, old, 1)", "outranks(d, c, old)"]
    assert [ask(lines, q, sandbox).verdict for q in asked] == [
        "true",
        "false",
        "unknown",
        "unknown",
    ]


PIECES = [*'p()Xé,"#=1\0|^;\\%', " & ", "->", "not ", "p(a)", "q(X)", "false", "ranked(a, b, 1)"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_whatever_parses_also_solves(sandbox, text):
    try:
        statements = parse(text)
    except LogicError:
        return
    assert prove([statements], parse_query("other(thing)"), sandbox).verdict == "unknown"


names = st.text(st.characters(exclude_categories=["Cc", "Cs"]), min_size=2, max_size=8)


@given(names | st.sampled_from(['"). #include "x".', "O'Neil", "हिन्दी", "a & b", "%* x"]))
def test_any_name_round_trips(sandbox, name):
    fact = Statement((Literal("here", (name,)),))
    with suppress(LogicError):
        assert not name.strip() or parse(written([fact])) == (fact,)
    assert prove([(fact,)], parse_query("here(X)"), sandbox).names == (name,)
