"""The simple rules and facts of a rulebook, in the logic of claims.

So members' claims are still checked against a policy, and .lp files still see what it says.
Whatever does not fit is left out, which loses conclusions and adds none.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import islice, product

from synergy.errors import LogicError
from synergy.logic.notation import checked, parse
from synergy.logic.statements import Comparison, Joint, Literal, Statement
from synergy.rulebook.book import Book, Clause, concluded
from synergy.rulebook.formulas import (
    COMPARISONS,
    Amount,
    Formula,
    Name,
    Operation,
    Over,
    Use,
    Variable,
    both,
    negated,
    parts,
)
from synergy.rulebook.written import Rule

_WAYS = 16
_ANY_KIND = "thing"


def lowered(book: Book) -> Iterator[tuple[Rule, str]]:
    """Each statement, with the rule that it comes from."""
    doubted = {term for left_out in book.written.untranslated for term in left_out.affects}
    for clause in book.clauses:
        if not clause.is_fallback and doubted.isdisjoint(use.term for use in concluded(clause)):
            with suppress(LogicError):
                for text in [str(checked(statement)) for statement in _statements(clause, book)]:
                    parse(text)
                    yield clause.rule, text


def _statements(clause: Clause, book: Book) -> Iterator[Statement]:
    joint: Joint = "&"
    ends: tuple[Formula, ...] = (clause.conclusion,)
    if isinstance(clause.conclusion, Operation) and clause.conclusion.sign in ("|", "^"):
        joint, ends = "^" if clause.conclusion.sign == "^" else "|", clause.conclusion.args
    condition = both(clause.condition, *(negated(c) for c in _exceptions(clause, book)))
    everything = list(parts(Operation("->", (condition, clause.conclusion))))
    variables = dict.fromkeys(part for part in everything if isinstance(part, Variable))
    kinds = [Literal(v.kind, (v.letter,)) for v in variables if v.kind != _ANY_KIND]
    for way in islice(_ways(condition, True), _WAYS):
        conclusions = tuple(_literal(end, True) for end in ends)
        own = {name for literal in (*way, *conclusions) for name in literal.variables}
        conditions = (*(kind for kind in kinds if kind.variables <= own), *way)
        yield Statement(conclusions, tuple(dict.fromkeys(conditions)), joint if ends[1:] else "&")
    for name in (part.name for part in everything if isinstance(part, Name)):
        for kind, things in book.vocabulary.kinds.items():
            if name in things and kind != _ANY_KIND:
                yield Statement((Literal(kind, (name,)),))


def _exceptions(clause: Clause, book: Book) -> Iterator[Formula]:
    """The conditions of all that override it or may say something else."""
    if not (subject := clause.subject):
        return
    for other, use in book.about[subject.term, subject.mode]:
        is_rival = other.subject and not (other.is_fallback or other.is_fact)
        is_rival = (
            is_rival and other.sets != clause.sets and other.condition != negated(clause.condition)
        )
        is_rival = is_rival and other.rule.id not in book.beats[clause.rule.id]
        if (is_rival and clause.can_be_contested) or clause.rule.id in book.beats[other.rule.id]:
            if not all(isinstance(arg, Variable) for arg in use.args) or other.subject != use:
                raise LogicError("An exception for one thing cannot be made a condition.")
            yield _renamed(other.condition, dict(zip(use.args, subject.args, strict=True)))


def _renamed(formula: Formula, names: dict[Formula, Formula]) -> Formula:
    if isinstance(formula, Over):
        raise LogicError("The logic of claims has no such exception.")
    if isinstance(formula, Use | Operation):
        return replace(formula, args=tuple(_renamed(arg, names) for arg in formula.args))
    return names.get(formula, formula)


def _ways(formula: Formula, holds: bool) -> Iterator[tuple[Literal, ...]]:
    """Sets of literals, each of which is enough."""
    match formula:
        case Operation("not", (inner,)):
            yield from _ways(inner, not holds)
        case Over("some", _, (inner,)) if holds and not any(
            isinstance(p, Over) for p in parts(inner)
        ):
            yield from _ways(inner, True)
        case Operation("&" | "|" as sign, args) if (sign == "&") == holds:
            for chosen in product(*(islice(_ways(arg, holds), _WAYS) for arg in args)):
                yield tuple(literal for way in chosen for literal in way)
        case Operation("&" | "|", args):
            yield from (way for arg in args for way in _ways(arg, holds))
        case _:
            with suppress(LogicError):
                yield (_literal(formula, holds),)


def _literal(formula: Formula, holds: bool) -> Literal:
    match formula:
        case Operation("not", (inner,)):
            return _literal(inner, not holds)
        case Use(term, args, mode) if args:
            found = Literal(f"{mode}_{term}".lstrip("_"), tuple(map(_name, args)))
        case Operation(sign, (Use(term, args), Amount(value, of))) if sign in COMPARISONS and args:
            number = value / of.size
            if of.is_moment or " " in of.text or (number * 10**9).denominator != 1:
                raise LogicError("The logic of claims has no such amount.")
            exact = Decimal(number.numerator) / number.denominator
            compared = Comparison(sign, exact, of.text * (not of.label))
            found = Literal(term, tuple(map(_name, args)), comparison=compared)
        case Operation("=" | "!=" as sign, (Use(term, args), Name() | Variable() as value)):
            found = Literal(term, tuple(map(_name, (*args, value))), negated=sign == "!=")
        case _:
            raise LogicError("The logic of claims cannot say it.")
    return found if holds else found.opposite()


def _name(arg: Formula) -> str:
    if not isinstance(arg, Name | Variable):
        raise LogicError("The logic of claims has no term within a term.")
    return arg.name if isinstance(arg, Name) else arg.letter
