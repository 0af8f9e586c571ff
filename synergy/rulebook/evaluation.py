"""A formula worked out as far as the facts go. What stays open becomes a node of the circuit.

There may always be more things of a kind than are named. One unnamed thing stands for them in each
`some`, `every`, `count` and `sum`, so that nothing is concluded from a list that may be partial.
"""

import math
import operator
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from synergy.errors import LogicError
from synergy.rulebook.algebra import Sum, Unknown
from synergy.rulebook.book import Book
from synergy.rulebook.circuit import NO, YES, Circuit
from synergy.rulebook.formulas import (
    COMPARISONS,
    Amount,
    Formula,
    Name,
    Operation,
    Over,
    Use,
    Variable,
    free_variables,
    negated,
)
from synergy.rulebook.functions import FUNCTIONS, SHIFTS
from synergy.rulebook.instances import Binding, Case, Ground, Seen, Thing, Truth, Why, joined
from synergy.rulebook.quantities import DATE, NUMBER, Unit, shown
from synergy.rulebook.unknowns import Unknowns
from synergy.rulebook.words import Words, sentence

_MAX_CASES = 256
_UNNAMED = 8
"""For each kind, beside those that a statement with no variable says there are."""
_ONE = Amount(Fraction(1), NUMBER)
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


class Evaluator(ABC):
    def __init__(self, book: Book) -> None:
        self.book, self.circuit = book, Circuit()
        self.unknowns = Unknowns(self.circuit)
        self.unnamed: dict[str, list[Thing]] = defaultdict(list)
        self.others: list[tuple[Over, Binding, int]] = []
        """Each quantifier, and the node that says that it has an unnamed case."""
        self._unnamed_meets: dict[object, Truth] = {}
        self._years: dict[Sum, Sum] = {}
        self._shifts: dict[Sum, tuple[Unit, Sum, Sum]] = {}

    @abstractmethod
    def holds(self, ground: Ground) -> Truth: ...

    @abstractmethod
    def value(self, ground: Ground) -> list[Case]: ...

    def named(self, kind: str) -> list[Thing]:
        return [self.thing(name) for name in self.book.vocabulary.kinds[kind]]

    def thing(self, name: str) -> Thing:
        return Thing(name, self.book.vocabulary.called[name])

    def words(self, binding: Binding, value: Callable[[Formula], str] = lambda _: "") -> Words:
        return Words(self.book.vocabulary, {k: thing.text for k, thing in binding.items()}, value)

    def truth(self, formula: Formula, binding: Binding) -> Truth:
        match formula:
            case Use():
                grounds = self.grounds(formula, binding)
                found = self._either((c, self.holds(ground)) for c, ground in grounds)
            case Operation(sign, (left, right), of) if sign in COMPARISONS:
                pairs = product(self.cases(left, binding), self.cases(right, binding))
                found = self._either(
                    (self._together(pair), Truth(self.test(sign, *pair, of))) for pair in pairs
                )
            case Over(sign, variable, (condition,)):
                over = Over(
                    "some", variable, (condition if sign == "some" else negated(condition),)
                )
                found = self.any(member for member, _ in self._each(over, binding))
                found = found if sign == "some" else _opposite(found)
                if found.node == (YES if sign == "some" else NO):
                    return found
            case Operation(sign, args):
                return self._connected(sign, args, binding)
            case _:
                raise AssertionError(formula)
        if abs(found.node) == YES:
            return Truth(found.node, (Seen(formula, binding, found.node == YES, found.why),))
        return found

    def all(self, truths: Iterable[Truth]) -> Truth:
        """One that is false is the whole reason, and the rest are not looked at."""
        found = []
        for truth in truths:
            if truth.node == NO:
                return truth
            found.append(truth)
        return Truth(self.circuit.all(t.node for t in found), joined(*(t.why for t in found)))

    def any(self, truths: Iterable[Truth]) -> Truth:
        return _opposite(self.all(map(_opposite, truths)))

    def cases(self, formula: Formula, binding: Binding) -> list[Case]:
        match formula:
            case Variable(letter):
                return [Case(YES, binding[letter])]
            case Name(name):
                return [Case(YES, self.thing(name))]
            case Amount(value):
                return [Case(YES, Sum(value))]
            case Use():
                return self.merged(
                    case
                    for chosen, ground in self.grounds(formula, binding)
                    for case in self.under(chosen, self.value(ground))
                )
            case Over():
                return self._total(formula, binding)
        found: list[Case] = []
        for args in self._choices(formula.args, binding):
            found += self.under(self._together(args), self._computed(formula, binding, args))
        return self._bounded(self.merged(found), formula, binding)

    def grounds(self, use: Use, binding: Binding) -> Iterator[tuple[Truth, Ground]]:
        for args in self._choices(use.args, binding):
            things = tuple(arg.value for arg in args if isinstance(arg.value, Thing))
            yield self._together(args), Ground(use.term, use.mode, things)

    def under(self, truth: Truth, cases: Iterable[Case]) -> Iterator[Case]:
        for case in cases if truth.node != NO else ():
            guard = self.circuit.all([truth.node, case.guard])
            yield Case(guard, case.value, joined(truth.why, case.why))

    def merged(self, cases: Iterable[Case]) -> list[Case]:
        by_value: dict[object, list[Case]] = defaultdict(list)
        for case in (case for case in cases if case.guard != NO):
            by_value[case.value].append(case)
        return [
            Case(
                self.circuit.any(case.guard for case in same) if len(by_value) > 1 else YES,
                same[0].value,
                joined(*(case.why for case in same)),
            )
            for same in by_value.values()
        ]

    def _choices(self, args: Sequence[Formula], binding: Binding) -> Iterator[tuple[Case, ...]]:
        for number, chosen in enumerate(product(*(self.cases(arg, binding) for arg in args))):
            if number > _MAX_CASES**2:
                raise LogicError("An amount depends on too many things that are not known.")
            yield chosen

    def _connected(self, sign: str, args: tuple[Formula, ...], binding: Binding) -> Truth:
        truths = (self.truth(arg, binding) for arg in args[sign == "at_least" :])
        if sign in ("&", "|"):
            return self.all(truths) if sign == "&" else self.any(truths)
        if sign in ("not", "->"):
            first = _opposite(next(truths))
            return first if sign == "not" or first.node == YES else self.any([first, next(truths)])
        found = list(truths)
        nodes, circuit = [truth.node for truth in found], self.circuit
        if sign == "at_least":
            assert isinstance(args[0], Amount)
            node = circuit.at_least(int(args[0].value), nodes)
            found = [truth for truth in found if abs(node) != YES or truth.node == node]
        else:
            one = circuit.all([circuit.any(nodes), -circuit.at_least(2, nodes)])
            node = one if sign == "^" else -one
        return Truth(node, joined(*(truth.why for truth in found)))

    def _together(self, cases: Sequence[Case]) -> Truth:
        return self.all(Truth(case.guard, case.why) for case in cases)

    def _either(self, cases: Iterable[tuple[Truth, Truth]]) -> Truth:
        """Each is a case, and what holds in it."""
        found = [(case, result) for case, result in cases if case.node != NO]
        why = joined(*(part.why for pair in found for part in pair))
        if len(results := {result.node for _, result in found}) == 1:
            return Truth(results.pop(), why)
        return Truth(self.circuit.any(self.circuit.all([a.node, b.node]) for a, b in found), why)

    def test(self, sign: str, left: Case, right: Case, of: Unit | None) -> int:
        one, other = left.value, right.value
        if isinstance(one, Sum) and isinstance(other, Sum):
            if one in self._years and not other.parts:
                return self._in_year(sign, self._years[one], other.number)
            if other in self._shifts and (span := self._span(other, one)):
                return self.unknowns.test(sign, *span)
            if one in self._shifts and (span := self._span(one, other)):
                return self.unknowns.test(sign, Sum() - span[0], span[1])
            return self.unknowns.test(sign, one - other, of or NUMBER)
        assert isinstance(one, Thing) and isinstance(other, Thing)
        same = YES if one == other else NO
        if one != other and one.depth and other.depth:
            key, pair = " = ".join(sorted([one.name, other.name])), f"{one.text} and {other.text}"
            same = self.unknowns.yes_or_no(key, "", f"{pair} are one", f"{pair} are two")
        return same if sign == "=" else -same

    def _computed(self, formula: Operation, binding: Binding, args: Sequence[Case]) -> list[Case]:
        values = [arg.value for arg in args if isinstance(arg.value, Sum)]
        sign, of = formula.sign, formula.unit or NUMBER
        if sign in _ARITHMETIC:
            return [Case(YES, _ARITHMETIC[sign](*values))]
        if sign in ("min", "max"):
            found, free, test = [], YES, "<=" if sign == "min" else ">="
            for value in values[:-1]:
                wins = self.circuit.all(self.unknowns.test(test, value - v, of) for v in values)
                found.append(Case(self.circuit.all([free, wins]), value))
                free = self.circuit.all([free, -wins])
            return [*found, Case(free, values[-1])]
        if sign == "/" and values[1].number and not values[1].parts:
            return [Case(YES, values[0] * Sum(1 / values[1].number))]
        if sign != "/" and not any(value.parts for value in values):
            result = FUNCTIONS[sign].compute(*(value.number for value in values))
            return [Case(YES, Sum(Fraction(result)))]
        key = f"{sign}{[(v.number, [([u.key for u in p], n) for p, n in v.parts]) for v in values]}"
        opaque = self._opaque(key, formula, binding, values)
        if sign == "year":
            self._years[opaque] = values[0]
        if sign in SHIFTS and not values[1].parts:
            self._shifts[opaque] = (SHIFTS[sign], values[0], values[1])
        if ends := sign in FUNCTIONS and FUNCTIONS[sign].ends:
            for test, end in zip((">=", "<="), ends, strict=True):
                self.circuit.axioms.append(
                    self.unknowns.test(test, opaque - Sum(Fraction(end)), of)
                )
        return [Case(YES, opaque)]

    def _in_year(self, sign: str, date: Sum, year: Fraction) -> int:
        """As bounds on the date itself, so that "born in 1990" settles "born before 1995-03-01"."""

        def reaches(number: int) -> int:
            start = FUNCTIONS["date"].compute(
                Fraction(min(max(number, 1), 9999)), *[Fraction(1)] * 2
            )
            return self.unknowns.test(">=", date - Sum(Fraction(start)), DATE)

        at_least, above = reaches(math.ceil(year)), reaches(math.floor(year) + 1)
        same = self.circuit.all([at_least, -above])
        return {">=": at_least, ">": above, "<": -at_least, "<=": -above, "=": same}.get(
            sign, -same
        )

    def _span(self, shifted: Sum, end: Sum) -> tuple[Sum, Unit] | None:
        """How far `end` lies past a date plus so many months or business days.

        The time between the two dates is one unknown, so that 3 months and 6 can be compared.
        """
        of, start, steps = self._shifts[shifted]
        if not all(texts := [_moment(start), _moment(end)]):
            return None
        unknowns = [*start.unknowns, *end.unknowns]
        asks = tuple(dict.fromkeys(ask for unknown in unknowns for ask in unknown.asks))
        key = f"{of} {[(at.number, [u.key for u in at.unknowns]) for at in (start, end)]}"
        return Sum.of(Unknown(key, "the time from {} to {}".format(*texts), of, asks)) - steps, of

    def _opaque(
        self, key: str, formula: Operation | Over, binding: Binding, values: Iterable[Sum]
    ) -> Sum:
        """An amount that cannot be computed until its parts are known."""
        asks = dict.fromkeys(q for v in values for unknown in v.unknowns for q in unknown.asks)
        of = formula.unit or NUMBER
        if not (of.is_moment or (formula.sign in FUNCTIONS and FUNCTIONS[formula.sign].gives)):
            of = replace(of, is_whole=False)
        return Sum.of(Unknown(key, self.words(binding)(formula), of, tuple(asks)))

    def _bounded(
        self, cases: list[Case], formula: Operation | Over, binding: Binding
    ) -> list[Case]:
        if len(cases) <= _MAX_CASES:
            return cases
        values = (case.value for case in cases if isinstance(case.value, Sum))
        key = f"{self.circuit.new()}"
        return [Case(YES, self._opaque(key, formula, binding, values))]

    def _total(self, over: Over, binding: Binding) -> list[Case]:
        total, is_positive = [Case(YES, Sum())], True
        for member, inner in self._each(Over("some", over.variable, over.args[:1]), binding):
            if member.node == NO:
                left_out = _without_seen(member.why)
                total = [case._replace(why=joined(case.why, left_out)) for case in total]
                continue
            if inner is None:
                added = [Case(YES, self._rest(over, binding, is_positive))]
            else:
                added = self.cases(over.args[1] if over.args[1:] else _ONE, inner)
                is_positive &= all(isinstance(c.value, Sum) and c.value.number >= 0 for c in added)
            added = [*self.under(member, added), Case(-member.node, Sum())]
            total = self.merged(
                Case(self.circuit.all([a.guard, b.guard]), a.value + b.value, joined(a.why, b.why))
                for a, b in product(total, added)
                if isinstance(a.value, Sum) and isinstance(b.value, Sum)
            )
            total = self._bounded(total, over, binding)
        return total

    def _rest(self, over: Over, binding: Binding, is_positive: bool) -> Sum:
        """What the unnamed things add. It is not negative, unless a named thing's amount is."""
        least = Fraction(over.sign == "count") if is_positive else None
        key = f"rest of {over} {[binding[v.letter].name for v in free_variables(over)]}"
        of = replace(over.unit or NUMBER, is_whole=over.sign == "count")
        lead = "the count of" if over.sign == "count" else "the total from"
        text = f"{lead} any other such {over.variable.kind}".replace("_", " ")
        return Sum.of(Unknown(key, text, of, (f"What is {text}?",), least))

    def _each(self, over: Over, binding: Binding) -> Iterator[tuple[Truth, Binding | None]]:
        """Whether each named thing meets the condition, and last whether any other does."""
        letter, kind = over.variable.letter, over.variable.kind
        for thing in self.named(kind):
            inner = binding | {letter: thing}
            yield self.truth(over.args[0], inner), inner
        if kind not in self.book.vocabulary.closed:
            own = {variable.letter: binding[variable.letter] for variable in free_variables(over)}
            if (key := (over, *own.values())) not in self._unnamed_meets:
                self._unnamed_meets[key] = self._other(over, own)
            yield self._unnamed_meets[key], None

    def _other(self, over: Over, binding: Binding) -> Truth:
        kind, depth = over.variable.kind, max((t.depth for t in binding.values()), default=0)
        found, spaced = Truth(self.circuit.new()), kind.replace("_", " ")
        if not binding or len(self.unnamed[kind]) < _UNNAMED - 3 * bool(depth):
            thing = Thing(f"#{found.node}", f"another {spaced}", 1, found.node)
            self.unnamed[kind].append(thing)
            meets = self.truth(over.args[0], binding | {over.variable.letter: thing})
            found = self.all([found, Truth(meets.node, _without_seen(meets.why))])
        self.others.append((over, binding, found.node))
        if found.node != NO:
            words = self.words(binding)
            says, denies = (words(over, holds) for holds in (True, False))
            if self.named(kind):
                says, denies = (f"{text}, beside those named" for text in (says, denies))
            asks = sentence(f"is there {says.removeprefix('there is ')}?") * (not depth)
            self.unknowns.yes_or_no(f"#{found.node}", asks, says, denies, found.node)
        return found


def _moment(value: Sum) -> str:
    """A date in words, if it is known or is one unknown."""
    if not value.parts:
        return shown(value.number, DATE)
    return "".join(unknown.text for unknown in value.unknowns if value == Sum.of(unknown))


def _opposite(truth: Truth) -> Truth:
    return Truth(-truth.node, truth.why)


def _without_seen(why: Why) -> Why:
    return joined(*(_without_seen(r.why) if isinstance(r, Seen) else (r,) for r in why))
