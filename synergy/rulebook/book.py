"""A rulebook once it is checked: its vocabulary, and its rules cut into clauses."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from synergy.errors import LogicError
from synergy.rulebook import syntax
from synergy.rulebook.formulas import (
    ALWAYS,
    BEFORE,
    COMPARISONS,
    Formula,
    Name,
    Operation,
    Over,
    Use,
    Variable,
    both,
    conjuncts,
    free_variables,
    negated,
    uses,
)
from synergy.rulebook.type_check import typed
from synergy.rulebook.vocabulary import Vocabulary
from synergy.rulebook.written import YES_OR_NO, Entry, Rule, Rulebook


@dataclass(frozen=True, eq=False)
class Clause:
    """One conclusion of a rule. Its variables stand for anything of their kinds."""

    rule: Rule
    condition: Formula
    conclusion: Formula
    subject: Use | None
    """The term that it is about, where it concludes that term, its opposite or a bound on it."""
    is_fallback: bool = False
    is_implied: bool = False
    """What one must do, one may. What one must not do, one need not."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return free_variables(Operation("->", (self.conclusion, self.condition)))

    @property
    def is_fact(self) -> bool:
        return self.condition == ALWAYS and not self.variables and not self.is_fallback

    @property
    def sets(self) -> bool | Formula | None:
        """Yes, no or the value, if it settles its subject."""
        match self.conclusion:
            case Use() if self.subject:
                return True
            case Operation("not") if self.subject:
                return False
            case Operation("=", (_, value)) if self.subject:
                return value
        return None

    @property
    def can_be_contested(self) -> bool:
        """Whether it waits until each rule to the contrary is known not to apply."""
        is_plain = isinstance(self.sets, bool) and not (self.subject and self.subject.mode)
        return not self.is_fact and not (self.rule.strict and is_plain)


class Book:
    """`faults` has each entry that is wrong, with the reason. The others are usable."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.written = rulebook
        self.vocabulary = Vocabulary()
        self.faults: list[tuple[Entry, str]] = []
        self.statements: dict[str, list[Formula]] = {}
        self.clauses: list[Clause] = []
        self.about: dict[tuple[str, str], list[tuple[Clause, Use]]] = defaultdict(list)
        """By term and mode, the clauses that conclude something of it."""
        self.beats: dict[str, set[str]] = defaultdict(set)
        """For each rule, those that it overrides, by itself or through others."""
        for kind in rulebook.kinds:
            with self._blaming(kind):
                self.vocabulary.add_kind(kind)
        for thing in rulebook.things:
            with self._blaming(thing):
                name = syntax.as_name(thing.thing)
                self.vocabulary.add_thing(name, thing.kind.lower(), thing.called)
        for term in rulebook.terms:
            with self._blaming(term):
                self.vocabulary.add_term(term)
        for rule in rulebook.rules:
            with self._blaming(rule):
                self._add(rule)
        for left_out in rulebook.untranslated:
            for name in left_out.affects:
                with self._blaming(left_out):
                    self.vocabulary.term(name)
        self._keep_earlier_values()
        self._rank()

    def terms_set_by(self, rule: Rule) -> set[str]:
        return {use.term for c in self.clauses if c.rule is rule for use in concluded(c)}

    @contextmanager
    def _blaming(self, entry: Entry) -> Iterator[None]:
        try:
            yield
        except LogicError as error:
            self.faults.append((entry, str(error)))

    def _add(self, rule: Rule) -> None:
        if rule.id in self.statements:
            raise LogicError(f"Another rule has the id {rule.id!r}.")
        checked = [typed(said, self.vocabulary) for said in syntax.statements(rule.logic)]
        if any(type != YES_OR_NO for _, type in checked):
            raise LogicError("A rule must state something, as in fee(X) = $5.")
        statements = [_as_a_change(said) if rule.supposed else said for said, _ in checked]
        clauses = [clause for said in statements for clause in _clauses(rule, ALWAYS, said)]
        self.statements[rule.id] = statements
        self._index(clauses)

    def _index(self, clauses: list[Clause]) -> None:
        self.clauses += clauses
        for clause in clauses:
            for use in dict.fromkeys(concluded(clause)):
                self.about[use.term, use.mode].append((clause, use))

    def _keep_earlier_values(self) -> None:
        """What a supposition adds to, or takes from, is what the other rules and facts give."""
        changed = {u.term for c in self.clauses for u in uses(c.conclusion) if u.mode == BEFORE}
        self._index(
            [
                replace(
                    c, conclusion=_earlier(c.conclusion, own), subject=replace(own, mode=BEFORE)
                )
                for c in self.clauses
                if (own := c.subject) and own.term in changed and not c.rule.supposed
            ]
        )

    def _rank(self) -> None:
        rules = {rule.id: rule for rule in self.written.rules}
        for rule in rules.values():
            for id in rule.overrides:
                if id not in rules:
                    self.faults.append((rule, f"It overrides {id!r}, but no rule has that id."))
                elif {rule.id, id} <= self.statements.keys() and not self._meet(rule, rules[id]):
                    reason = f"It overrides {id!r}, but the two set no term in common."
                    hint = "An exception that sets nothing is a condition of its rule."
                    self.faults.append((rule, f"{reason} {hint}"))
        try:
            order = TopologicalSorter({id: rule.overrides for id, rule in rules.items()})
            for id in (id for id in order.static_order() if id in rules):
                for lower in rules[id].overrides:
                    self.beats[id] |= {lower, *self.beats[lower]}
        except CycleError as error:
            circle = error.args[1]
            self.faults.append((rules[circle[0]], f"{', '.join(circle[1:])} override in a circle."))

    def _meet(self, *rules: Rule) -> bool:
        one, other = (
            {c.subject.term for c in self.clauses if c.rule is r and c.subject} for r in rules
        )
        return bool(one & other)


def checked(rulebook: Rulebook) -> Book:
    """Raises LogicError for the first entry that is wrong, with its place."""
    book = Book(rulebook)
    for entry, reason in book.faults[:1]:
        raise LogicError(f"{entry.place}: {reason}" if entry.place else reason)
    return book


def concluded(clause: Clause) -> list[Use]:
    """A constraint, which concludes no term, bears on those in its condition."""
    if clause.subject:
        return [clause.subject]
    return uses(clause.conclusion) or uses(clause.condition)


def _clauses(rule: Rule, condition: Formula, said: Formula) -> Iterator[Clause]:
    match said:
        case Operation("->", (more, result)):
            yield from _clauses(rule, both(condition, more), result)
        case Operation("<->", (left, right)):
            if _subject(right) and not _subject(left):
                left, right = right, left
            outer = free_variables(Operation("&", (condition, left)))
            right = _for_some(right, outer) if _subject(left) else right
            yield from _clauses(rule, both(condition, right), left)
            yield from _clauses(rule, both(condition, negated(right)), negated(left))
        case Operation("&", pieces):
            for piece in pieces:
                yield from _clauses(rule, condition, piece)
        case Over("every", variable, (inner,)) if variable not in free_variables(condition):
            yield from _clauses(rule, condition, inner)
        case Operation("otherwise", (inner,)):
            for clause in _clauses(rule, ALWAYS, inner):
                if clause.sets is None:
                    raise LogicError("After 'otherwise', set one term: otherwise not late(X).")
                if not clause.is_implied:
                    yield Clause(rule, clause.condition, clause.conclusion, clause.subject, True)
        case _ if subject := _subject(said):
            condition = _for_some(condition, free_variables(said))
            yield Clause(rule, condition, said, subject)
            if subject.mode == ("must" if said == subject else "may"):
                other = Use(subject.term, subject.args, "may" if said == subject else "must")
                implied = other if said == subject else negated(other)
                yield Clause(rule, condition, implied, other, is_implied=True)
        case _:
            yield Clause(rule, condition, said, None)


def _as_a_change(said: Formula) -> Formula:
    """In `fee(x) = fee(x) + $5`, the second is the fee as it was."""
    match said:
        case Operation("=", (Use() as use, value)) if use in uses(value):
            return replace(said, args=(use, _earlier(value, use)))
        case Operation("&" | "->", args):
            return replace(said, args=tuple(map(_as_a_change, args)))
    return said


def _earlier(formula: Formula, use: Use) -> Formula:
    if formula == use:
        return replace(use, mode=BEFORE)
    if isinstance(formula, Operation):
        return replace(formula, args=tuple(_earlier(arg, use) for arg in formula.args))
    return formula


def _for_some(condition: Formula, outer: tuple[Variable, ...]) -> Formula:
    """A variable that is only in the condition says that there is such a thing."""
    for variable in reversed([v for v in free_variables(condition) if v not in outer]):
        inside = [part for part in conjuncts(condition) if variable in free_variables(part)]
        outside = [part for part in conjuncts(condition) if part not in inside]
        condition = both(*outside, Over("some", variable, (both(*inside),)))
    return condition


def _subject(conclusion: Formula) -> Use | None:
    match conclusion:
        case Operation("not", (Use() as use,)) | (Use() as use):
            pass
        case Operation(sign, (Use() as use, value)) if sign in COMPARISONS:
            if use in uses(value):
                return None
        case _:
            return None
    return use if all(isinstance(arg, Variable | Name) for arg in use.args) else None
