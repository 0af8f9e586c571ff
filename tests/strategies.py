"""Random logic that is small enough for brute force."""

from hypothesis import strategies as st

from synergy.logic.statements import Literal, Statement

NAMES = ["zoë", "東京"]


def literals(terms):
    term = st.sampled_from(terms)
    unary = st.builds(Literal, st.sampled_from("pq"), st.tuples(term), st.booleans())
    return unary | st.builds(Literal, st.just("r"), st.tuples(term, term), st.booleans())


def _some(terms, least, most):
    return st.lists(literals(terms), min_size=least, max_size=most, unique=True).map(tuple)


def _is_valid(rule):
    bound = {name for literal in rule.conditions for name in literal.variables}
    return all(end.variables <= bound and end not in rule.conditions for end in rule.conclusions)


def _distinct_when_ground(rule):
    """Exactly one of two ways to say the same thing has no plain meaning."""
    return rule.joint != "^" or len({end.predicate for end in rule.conclusions}) == 2


facts = st.builds(Statement, _some(NAMES, 1, 1))
choices = st.builds(Statement, _some(NAMES, 2, 2), st.just(()), st.sampled_from("|^"))
plain_rules = st.builds(
    Statement, _some(["X", NAMES[0]], 1, 1), _some(["X", "Y", NAMES[1]], 1, 2)
).filter(_is_valid)
other_rules = st.one_of(
    st.builds(Statement, st.just(()), _some(["X", "Y"], 1, 2)),
    st.builds(Statement, _some(["X"], 2, 2), _some(["X"], 1, 1), st.sampled_from("|^")),
).filter(lambda rule: _is_valid(rule) and _distinct_when_ground(rule))
theories = st.lists(st.one_of(facts, facts, choices, plain_rules, other_rules), max_size=6)
