"""What a phrase says: alternatives, each of which is literals that all hold."""

from collections.abc import Iterable
from functools import reduce
from itertools import product

from synergy.errors import LogicError
from synergy.logic.statements import Literal

Formula = tuple[tuple[Literal, ...], ...]

TRUE: Formula = ((),)
_MOST = 64


def only(literal: Literal) -> Formula:
    return ((literal,),)


def both(*formulas: Formula) -> Formula:
    return reduce(lambda a, b: _kept(x + y for x, y in product(a, b)), formulas, TRUE)


def either(*formulas: Formula) -> Formula:
    return _kept(case for formula in formulas for case in formula)


def negation(formula: Formula) -> Formula:
    return both(*(tuple((literal.opposite(),) for literal in case) for case in formula))


def clauses(formula: Formula) -> Formula:
    """The other way round: groups that all hold, each of which is alternatives."""
    return both(*(tuple((literal,) for literal in case) for case in formula))


def literals(formula: Formula) -> list[Literal]:
    return [literal for case in formula for literal in case]


def renamed(formula: Formula, names: dict[str, str]) -> Formula:
    return _kept(tuple(literal.bound(names) for literal in case) for case in formula)


def _kept(cases: Iterable[tuple[Literal, ...]]) -> Formula:
    found = list(dict.fromkeys(tuple(dict.fromkeys(case)) for case in cases))
    if len(found) > _MOST:
        raise LogicError("It has too many alternatives.")
    return tuple(case for case in found if not any(set(other) < set(case) for other in found))
