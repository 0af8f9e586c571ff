"""The parts of a formula."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from synergy.rulebook.quantities import Unit

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
CONNECTIVES = ("not", "&", "|", "^", "->", "<->")
QUANTIFIERS = ("some", "every", "count", "sum")
BEFORE = "before"


@dataclass(frozen=True)
class Variable:
    letter: str
    kind: str = ""


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Amount:
    value: Fraction
    unit: Unit


@dataclass(frozen=True)
class Use:
    """A term with its arguments."""

    term: str
    args: tuple["Formula", ...] = ()
    mode: str = ""
    """For an action: "may", "must", or nothing if it is done. For a value: BEFORE it is changed."""


@dataclass(frozen=True)
class Operation:
    sign: str
    args: tuple["Formula", ...] = ()
    unit: Unit | None = None
    """Of the result or, for a comparison, of what is compared."""


@dataclass(frozen=True)
class Over:
    """`some`, `every`, `count` or `sum`, with a condition and, for a sum, what is added."""

    sign: str
    variable: Variable
    args: tuple["Formula", ...]
    unit: Unit | None = None


Formula = Variable | Name | Amount | Use | Operation | Over
ALWAYS, NEVER = Operation("&"), Operation("|")


def negated(formula: Formula) -> Formula:
    if isinstance(formula, Operation) and formula.sign == "not":
        return formula.args[0]
    return Operation("not", (formula,))


def both(*parts: Formula) -> Formula:
    flat = tuple(piece for part in parts for piece in conjuncts(part))
    return flat[0] if len(flat) == 1 else Operation("&", flat)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, Operation) and formula.sign == "&":
        return tuple(piece for part in formula.args for piece in conjuncts(part))
    return (formula,)


def parts(formula: Formula) -> Iterator[Formula]:
    """It, and all that is within it."""
    yield formula
    if isinstance(formula, Use | Operation | Over):
        for arg in formula.args:
            yield from parts(arg)


def uses(formula: Formula) -> list[Use]:
    return [part for part in parts(formula) if isinstance(part, Use)]


def free_variables(formula: Formula) -> tuple[Variable, ...]:
    if isinstance(formula, Variable):
        return (formula,)
    if isinstance(formula, Name | Amount):
        return ()
    own = formula.variable if isinstance(formula, Over) else None
    return tuple(dict.fromkeys(v for arg in formula.args for v in free_variables(arg) if v != own))
