"""A rulebook applied to a case: the rules that bear on a question, on the things that they name.

A rule is only applied once it is known that nothing overrides it. Every instance also goes to the
solver, which finds contradictions and whatever follows only by cases.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, product

from synergy.errors import LogicError
from synergy.rulebook.algebra import Sum, Unknown
from synergy.rulebook.book import Book, Clause
from synergy.rulebook.circuit import NO, YES
from synergy.rulebook.evaluation import Evaluator
from synergy.rulebook.formulas import Name, Operation, Use, Variable
from synergy.rulebook.instances import Binding, Case, Ground, Instance, Thing, Truth, joined
from synergy.rulebook.quantities import Unit
from synergy.rulebook.words import OPPOSITES, asked, stated

_MAX_DEPTH = 25
"""Past this, a chain of rules is left to the solver."""
_MAX_WORK = 200_000
_WIDER = 3_000
_CLASHES = {
    **{("=", sign): opposite for sign, opposite in OPPOSITES.items()},
    **{(lower, upper): ">=" for lower in (">", ">=") for upper in ("<", "<=")},
    (">=", "<="): ">",
}
"""For the signs of two conclusions, how their amounts compare if they cannot both hold."""


class Grounding(Evaluator):
    def __init__(self, book: Book) -> None:
        super().__init__(book)
        self.instances: list[Instance] = []
        """Each after those that it rests on. `finish` gives them their nodes."""
        self.derived: set[str] = set()
        """The keys of the terms that some rule may set."""
        self.replaced: list[Instance] = []
        """What suppositions have taken the place of."""
        self._known: dict[Ground, Truth | list[Case]] = {}
        self._open: set[Ground] = set()
        self._later: list[Ground] = []
        self._general: dict[object, tuple[Clause, Binding]] = {}
        self._linked: set[tuple[int, Thing]] = set()
        self._finished = self._applied = self._work = 0

    @property
    def theory(self) -> list[int]:
        """The nodes of the instances that still say something."""
        return list(dict.fromkeys(i.holds for i in self.instances if i.holds not in (0, YES)))

    def holds(self, ground: Ground) -> Truth:
        found = self._resolved(ground)
        return found if isinstance(found, Truth) else Truth(self.atom(ground))

    def value(self, ground: Ground) -> list[Case]:
        found = self._resolved(ground)
        return found if isinstance(found, list) else self._unknown(ground)

    def atom(self, ground: Ground) -> int:
        term, names, mode = self.book.vocabulary.terms[ground.term], ground.names, ground.mode
        says, denies = (stated(term, names, mode, holds) for holds in (True, False))
        asks = asked(term, names, mode) * (not ground.depth)
        return self.unknowns.yes_or_no(ground.key, asks, says, denies)

    def finish(self) -> None:
        """Follows up all that the formulas so far have touched."""
        while True:
            if self._later:
                self._resolved(self._later.pop())
            elif self._applied < len(self._general):
                for clause, binding in list(self._general.values())[self._applied :]:
                    self._applied += 1
                    self.instances.append(self.instance(clause, binding))
            elif self._finished < len(self.instances):
                self._finished += 1
                self._conclude(self.instances[self._finished - 1])
            elif not self._link():
                return

    def widen(self) -> None:
        """Also the rules that lead away from the question, since they can be used backwards."""
        done = set()
        for _ in range(2):  # The first round may bring unnamed things.
            for clause in sorted(self.book.clauses, key=lambda clause: len(clause.variables)):
                for binding in islice(self.bindings(clause.variables, {}), _WIDER):
                    if len(self.instances) + len(self._general) > _WIDER:
                        return self.finish()
                    if (key := (clause, *binding.values())) in done:
                        continue
                    done.add(key)
                    if clause.subject:
                        self._resolved(next(self.grounds(clause.subject, binding))[1])
                    else:
                        self._general.setdefault(key, (clause, binding))
            self.finish()

    def bindings(self, variables: Sequence[Variable], given: Binding) -> Iterator[Binding]:
        things = [
            [given[v.letter]] if v.letter in given else self.named(v.kind) + self.unnamed[v.kind]
            for v in variables
        ]
        for chosen in product(*things):
            yield {
                variable.letter: thing for variable, thing in zip(variables, chosen, strict=True)
            }

    def instance(self, clause: Clause, binding: Binding) -> Instance:
        self._spend()
        return Instance(clause, binding, *self.truth(clause.condition, binding))

    def rules_on(self, ground: Ground, book: Book) -> list[Instance]:
        """Those of the book that have it as their subject. `applies` heeds their priorities."""
        found = [
            self.instance(clause, binding)
            for clause, use in book.about.get((ground.term, ground.mode), ())
            if clause.subject and (binding := _matched(use, ground)) is not None
        ]
        if any(_clause(i).rule.supposed and i.applies == YES for i in found):
            replaced = [i for i in found if not _clause(i).rule.supposed]
            self.replaced += (i for i in replaced if i.applies == YES and not _clause(i).is_implied)
            found = [i for i in found if i not in replaced]
        # A rule beats all that those below it beat, so this is from the top down.
        found.sort(key=lambda i: (_clause(i).is_fallback, -len(book.beats[_clause(i).rule.id])))
        for place, instance in enumerate(found):
            clause = _clause(instance)
            above = [
                Truth(-self._displaces(other, instance), (other,))
                for other in found[:place]
                if clause.rule.id in book.beats[_clause(other).rule.id]
                or (clause.is_fallback and _is_rival(_clause(other), clause))
            ]
            instance.applies, instance.why = self.all(
                [Truth(instance.applies, instance.why), *above]
            )
        return found

    def leave_contested(self, instances: Sequence[Instance]) -> None:
        """Where two rules on one term may both apply and differ, neither counts.

        Pure logic would conclude that they do not both apply, which is no way to read a policy. If
        both do apply, or one is a stated fact, they stand, and the solver finds any conflict.
        """
        applies = {i: i.applies for i in instances if i.applies != NO and not _clause(i).is_fact}
        if any(_clause(i).is_fact and _clause(i).sets is not None for i in instances):
            return
        for instance in (i for i in applies if _clause(i).can_be_contested):
            rivals = [
                self.circuit.all([node, self.at_odds(instance, other)])
                for other, node in applies.items()
                if other is not instance
            ]
            if instance.applies != YES or YES not in rivals:
                instance.applies = self.circuit.all([instance.applies, *(-n for n in rivals)])

    def at_odds(self, one: Instance, other: Instance) -> int:
        """The node that says that what two rules conclude of one term cannot both hold."""
        first, second = _clause(one).conclusion, _clause(other).conclusion
        if isinstance(sets := _clause(one).sets, bool):
            return YES if sets != _clause(other).sets else NO
        assert isinstance(first, Operation) and isinstance(second, Operation)
        if not (sign := _CLASHES.get((first.sign, second.sign))):
            return self.at_odds(other, one) if (second.sign, first.sign) in _CLASHES else NO
        left, right = (
            self.cases(first.args[1], one.binding),
            self.cases(second.args[1], other.binding),
        )
        return self.circuit.any(
            self.circuit.all([a.guard, b.guard, self.test(sign, a, b, first.unit)])
            for a, b in product(left, right)
        )

    def _displaces(self, above: Instance, below: Instance) -> int:
        """A limit takes the place of a value only if the value breaks it."""
        if above.applies != NO and _clause(above).sets is None and _clause(below).sets is not None:
            return self.circuit.all([above.applies, self.at_odds(above, below)])
        return above.applies

    def _resolved(self, ground: Ground) -> Truth | list[Case] | None:
        """None while it is being worked out: rules may go in a circle."""
        self._spend()
        if ground in self._known or ground in self._open or ground.depth > 1:
            return self._known.get(ground)
        if len(self._open) >= _MAX_DEPTH:
            self._later.append(ground)
            return None
        self._open.add(ground)
        instances = self.rules_on(ground, self.book)
        setting = [i for i in instances if _clause(i).sets is not None and i.applies != NO]
        self.leave_contested(instances)
        if any(not _clause(instance).is_fact for instance in setting):
            self.derived.add(ground.key)
        if self.book.vocabulary.terms[ground.term].is_yes_or_no:
            self._known[ground] = self._decided(ground, setting)
        else:
            self._known[ground] = self._valued(ground, setting)
        self._open.remove(ground)
        self.instances += (instance for instance in instances if instance.applies != NO)
        for clause, use in self.book.about.get((ground.term, ground.mode), ()):
            if not clause.subject and (given := _matched(use, ground)) is not None:
                for binding in self.bindings(clause.variables, given):
                    self._spend()
                    self._general.setdefault((clause, *binding.values()), (clause, binding))
        return self._known[ground]

    def _decided(self, ground: Ground, setting: list[Instance]) -> Truth:
        for instance in sorted(setting, key=lambda instance: not _clause(instance).is_fact):
            if instance.applies == YES:
                return Truth(YES if _clause(instance).sets else NO, (instance,))
        return Truth(self.atom(ground))

    def _valued(self, ground: Ground, setting: list[Instance]) -> list[Case]:
        values = []
        for instance in setting:
            formula = _clause(instance).sets
            assert formula is not None and not isinstance(formula, bool)
            values.append(self.cases(formula, instance.binding))
        found: list[Case] = []
        free = YES
        pairs = zip(setting, values, strict=True)
        for instance, cases in sorted(pairs, key=lambda pair: pair[0].applies != YES):
            instance.why = joined(instance.why, *(case.why for case in cases))
            guard = self.circuit.all([free, instance.applies])
            found += self.under(Truth(guard, (instance,)), (Case(*case[:2]) for case in cases))
            free = self.circuit.all([free, -instance.applies])
        rest = self.under(Truth(free), self._unknown(ground)) if free != NO else ()
        return self.merged([*found, *rest])

    def _unknown(self, ground: Ground) -> list[Case]:
        term = self.book.vocabulary.terms[ground.term]
        text = stated(term, ground.names, ground.mode)
        asks = asked(term, ground.names, ground.mode) * (not ground.depth)
        if isinstance(term.type, Unit) and not term.values:
            return [Case(YES, Sum.of(Unknown(ground.key, text, term.type, (asks,) * bool(asks))))]
        if term.values:
            nodes = self.unknowns.choice(ground.key, asks, text, list(map(str, term.values)))
            return [
                Case(node, Sum(Fraction(n))) for node, n in zip(nodes, term.values, strict=True)
            ]
        things = self.named(kind := str(term.type))
        other = [f"another {kind}".replace("_", " ")] * (kind not in self.book.vocabulary.closed)
        nodes = self.unknowns.choice(ground.key, asks, text, [t.text for t in things] + other)
        things += [Thing(ground.key, text, ground.depth + 1, nodes[-1])] * len(other)
        return [Case(node, thing) for node, thing in zip(nodes, things, strict=True)]

    def _conclude(self, instance: Instance) -> None:
        if not (clause := instance.clause) or instance.applies == NO:
            return
        if isinstance(clause.sets, bool):
            assert clause.subject
            atom = self.atom(next(self.grounds(clause.subject, instance.binding))[1])
            result = atom if clause.sets else -atom
        else:
            result, why = self.truth(clause.conclusion, instance.binding)
            instance.why = instance.why if result == YES else joined(instance.why, why)
        absent = (-thing.exists for thing in instance.binding.values())
        instance.holds = self.circuit.any([-instance.applies, result, *absent])

    def _link(self) -> bool:
        """An unnamed thing from one statement counts in the quantifiers of the others."""
        before = len(self._linked)
        for place, (over, binding, node) in enumerate(list(self.others)):
            is_plain = not any(thing.depth for thing in binding.values())
            for thing in list(self.unnamed[over.variable.kind]):
                if (place, thing) not in self._linked and (is_plain or self._work < _WIDER):
                    self._linked.add((place, thing))
                    meets, why = self.truth(over.args[0], binding | {over.variable.letter: thing})
                    absent = (-other.exists for other in (thing, *binding.values()))
                    holds = self.circuit.any([-meets, node, *absent])
                    self.instances.append(Instance(None, {}, meets, why, holds))
        return len(self._linked) > before

    def _spend(self) -> None:
        self._work += 1
        if self._work > _MAX_WORK:
            raise LogicError("The rules make too many cases of these things. Give fewer facts.")


def _clause(instance: Instance) -> Clause:
    assert instance.clause
    return instance.clause


def _is_rival(rule: Clause, fallback: Clause) -> bool:
    """One that says the same yes or no as the fallback need not be ruled out."""
    return not rule.is_fallback and not (isinstance(rule.sets, bool) and rule.sets == fallback.sets)


def _matched(use: Use, ground: Ground) -> Binding | None:
    binding: Binding = {}
    for arg, thing in zip(use.args, ground.things, strict=True):
        if isinstance(arg, Name) and arg.name != thing.name:
            return None
        if isinstance(arg, Variable) and binding.setdefault(arg.letter, thing) != thing:
            return None
    return binding
