"""What would settle a query that is unknown."""

from collections.abc import Collection, Iterator, Sequence

from synergy.logic.names import is_variable, key
from synergy.logic.statements import Literal, Query, Statement

_DEPTH = 6
_WAYS = 3


def missing(query: Query, rules: Sequence[Statement], known: Collection[Literal]) -> list[Literal]:
    """Unknown conditions of the rules that lead to the query or its opposite, fewest first."""
    facts: dict[object, list[Literal]] = {}
    for literal in known:
        facts.setdefault(literal.relation, []).append(literal)

    def matches(literal: Literal) -> Iterator[dict[str, str]]:
        for fact in facts.get(literal.relation, ()):
            same = (fact.negated, fact.comparison) == (literal.negated, literal.comparison)
            if same and (binding := unify(literal.args, fact.args)) is not None:
                yield binding

    def ways(goal: Literal, path: tuple[Literal, ...]) -> Iterator[list[Literal]]:
        for rule in rules if len(path) < _DEPTH and goal not in path else ():
            for end in rule.conclusions:
                same = (end.relation, end.negated) == (goal.relation, goal.negated)
                if same and (binding := unify(end.args, goal.args)) is not None:
                    others = [e.opposite() for e in rule.conclusions if e != end]
                    needs = [*rule.conditions, *(others if rule.joint != "&" else ())]
                    if lacking := gaps(needs, binding, (*path, goal)):
                        yield lacking

    def gaps(
        needs: list[Literal], binding: dict[str, str], path: tuple[Literal, ...]
    ) -> list[Literal]:
        """Empty if one of them is known to be false."""
        lacking = []
        for need in needs:
            need = need.bound(binding)
            if (found := next(matches(need), None)) is not None:
                binding = binding | found
            elif not need.variables and next(matches(need.opposite()), None) is not None:
                return []
            else:
                lacking.extend(_fewest(ways(need, path)) or [need])
        return lacking

    unknown = [lit for lit in query.literals if lit.variables or next(matches(lit), None) is None]
    found = [way for lit in unknown for goal in (lit, lit.opposite()) for way in ways(goal, ())]
    best = sorted(found, key=len)[:_WAYS] or [unknown]
    positive = (lit.opposite() if lit.negated else lit for way in best for lit in way)
    return list({(lit.relation, lit.keys, lit.comparison): lit for lit in positive}.values())


def _fewest(ways: Iterator[list[Literal]]) -> list[Literal]:
    return min(ways, key=len, default=[])


def unify(pattern: Sequence[str], args: Sequence[str]) -> dict[str, str] | None:
    """What the pattern's variables stand for. A variable among the arguments fits anything."""
    binding: dict[str, str] = {}
    for slot, arg in zip(pattern, args, strict=True):
        if is_variable(arg):
            continue
        if key(binding.setdefault(slot, arg) if is_variable(slot) else slot) != key(arg):
            return None
    return binding
