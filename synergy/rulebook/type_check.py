"""A formula checked against the vocabulary, so that $ never meets days, nor an order a person."""

from dataclasses import replace
from fractions import Fraction

from synergy.errors import LogicError
from synergy.rulebook.formulas import (
    COMPARISONS,
    CONNECTIVES,
    Amount,
    Formula,
    Name,
    Operation,
    Over,
    Use,
    Variable,
    parts,
)
from synergy.rulebook.functions import FUNCTIONS, RESERVED
from synergy.rulebook.quantities import DATE, DAY_SECONDS, NUMBER, TIME, WHOLE, Unit, shown, unit
from synergy.rulebook.vocabulary import Term, Type, Vocabulary
from synergy.rulebook.written import ACTION, YES_OR_NO

Typed = tuple[Formula, Type]

_ZERO = Amount(Fraction(0), NUMBER)


def typed(formula: Formula, vocabulary: Vocabulary) -> Typed:
    """With each variable's kind and each result's unit. A new name joins the vocabulary."""
    return _Checker(formula, vocabulary).check(formula)


class _Checker:
    def __init__(self, whole: Formula, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._kinds: dict[str, str] = {}
        for part in parts(whole):
            if isinstance(part, Use) and part.term not in RESERVED:
                for arg, kind in zip(part.args, vocabulary.term(part.term).kinds, strict=False):
                    self._learn(arg, kind)
            elif isinstance(part, Operation) and part.sign in ("=", "!="):
                for one, other in (part.args, part.args[::-1]):
                    term = vocabulary.terms.get(_term_name(other))
                    if term and term.type in vocabulary.kinds:
                        self._learn(one, str(term.type))

    def check(self, formula: Formula, kind: str = "") -> Typed:
        """`kind` is what a thing in this place must be."""
        match formula:
            case Variable(letter):
                if not (own := self._kinds.get(letter, kind)):
                    raise LogicError(f"No term says what kind of thing {letter} is.")
                if own in self._vocabulary.closed and letter.lower() in self._vocabulary.kinds[own]:
                    how = f'Write "{letter}" in quotes for that one, or take another letter.'
                    raise LogicError(f"{letter} could be any {own} or the {own} {letter}. {how}")
                return Variable(letter, own), own
            case Amount(value, of) if kind and of == NUMBER:
                return self._name(str(value), kind)
            case Amount(_, of):
                return formula, of
            case Name(name):
                return self._name(name, kind)
            case Use(name, args) if name in RESERVED:
                return self._function(name, args)
            case Use():
                return self._use(formula)
            case Over():
                return self._over(formula)
            case Operation(sign, args) if sign in (*CONNECTIVES, "otherwise"):
                return Operation(sign, tuple(map(self._truth, args))), YES_OR_NO
            case Operation(sign, args) if sign in COMPARISONS:
                return self._comparison(sign, *args), YES_OR_NO
        return self._arithmetic(formula.sign, *formula.args)

    def _learn(self, arg: Formula, kind: str) -> None:
        if isinstance(arg, Variable) and self._kinds.setdefault(arg.letter, kind) != kind:
            raise LogicError(f"{arg.letter} is used as {self._kinds[arg.letter]} and as {kind}.")

    def _name(self, name: str, kind: str) -> Typed:
        vocabulary = self._vocabulary
        own = [known for known, things in vocabulary.kinds.items() if name in things]
        if kind not in own and (name in vocabulary.terms or not (kind or own)):
            return self._use(Use(name))
        if kind and kind not in own and set(own) - vocabulary.closed:
            raise LogicError(f"{name} is of the kind {own[0]}, where {kind} is needed.")
        vocabulary.add_thing(name, kind or own[0])
        return Name(name), kind or own[0]

    def _use(self, use: Use) -> Typed:
        term, args = self._vocabulary.term(use.term), []
        if len(use.args) != len(term.kinds):
            raise LogicError(f"{use.term} is declared as {term.entry.term}.")
        if use.mode and term.type != ACTION:
            raise LogicError(f"Only an action follows 'may' or 'must', and {use.term} is none.")
        for arg, kind in zip(use.args, term.kinds, strict=True):
            checked, found = self.check(arg, kind)
            if found != kind:
                raise LogicError(f"{term.entry.term} is given {found} in place of {kind}.")
            args.append(checked)
        return replace(use, args=tuple(args)), YES_OR_NO if term.is_yes_or_no else term.type

    def _over(self, over: Over) -> Typed:
        variable, condition = self.check(over.variable)[0], self._truth(over.args[0])
        assert isinstance(variable, Variable)
        if over.sign == "sum":
            added, of = self._amount(over.args[1])
            if of.is_moment:
                raise LogicError("Dates cannot be summed.")
            return Over("sum", variable, (condition, added), of), of
        is_count = over.sign == "count"
        found = Over(over.sign, variable, (condition,), WHOLE if is_count else None)
        return found, WHOLE if is_count else YES_OR_NO

    def _truth(self, formula: Formula) -> Formula:
        checked, found = self.check(formula)
        if found != YES_OR_NO:
            raise LogicError(f"{_label(formula)} gives {found}. Compare it with something.")
        return checked

    def _amount(self, formula: Formula) -> tuple[Formula, Unit]:
        checked, found = self.check(formula)
        if not isinstance(found, Unit):
            raise LogicError(f"{_label(formula)} gives {found}, where an amount is needed.")
        return checked, found

    def _alike(self, args: tuple[Formula, ...]) -> tuple[tuple[Formula, ...], Unit]:
        """A bare 0 has any unit."""
        found = [self._amount(arg) for arg in args]
        units = [of for arg, of in found if arg != _ZERO] or [NUMBER]
        first = next((of for of in units if of.text), units[0])
        for other in units:
            # Whether a bare 15 is 15% or 1,500% cannot be told.
            is_bare = any(
                isinstance(arg, Amount | Use) and arg != _ZERO and not of.text for arg, of in found
            )
            if not first.fits(other) or (first.text == "%" and is_bare):
                raise LogicError(_mismatch(first, other if other != first else NUMBER))
        same = (
            Amount(arg.value, first) if isinstance(arg, Amount) and not of.text else arg
            for arg, of in found
        )
        return tuple(same), first

    def _comparison(self, sign: str, left: Formula, right: Formula) -> Formula:
        is_first = (
            not isinstance(left, Name | Variable) or _term_name(left) in self._vocabulary.terms
        )
        kind = self.check(left if is_first or isinstance(right, Name) else right)[1]
        if isinstance(kind, Unit):
            args, of = self._alike((left, right))
            if sign == "=" and isinstance(args[0], Use) and isinstance(args[1], Amount):
                _check_value(self._vocabulary.term(args[0].term), args[1])
            return Operation(sign, args, of)
        if kind == YES_OR_NO or sign not in ("=", "!="):
            raise LogicError(f"{_label(left)} gives {kind}, which {sign} cannot compare.")
        (one, first), (other, second) = self.check(left, kind), self.check(right, kind)
        if first != second:
            raise LogicError(f"{first} is compared with {second}.")
        return Operation(sign, (one, other))

    def _arithmetic(self, sign: str, left: Formula, right: Formula) -> Typed:
        (one, first), (other, second) = self._amount(left), self._amount(right)
        if not (first.is_moment or second.is_moment):
            if sign in "+-":
                args, of = self._alike((left, right))
                return Operation(sign, args, of), of
            of = first.times(second, 1 if sign == "*" else -1)
        elif sign == "-" and first == second:
            of = unit("days" if first == DATE else "hours")
        elif sign in "+-" and first.is_moment and second.measures("second"):
            of = first if second.size % DAY_SECONDS == 0 else TIME
        elif sign in "+-" and (second.measures("month") or second.measures("business_days")):
            step = "+ months" if second.measures("month") else "+ business days"
            if sign == "-":
                other = Operation("*", (Amount(Fraction(-1), NUMBER), other), second)
            return Operation(step, (one, other), first), first
        else:
            raise LogicError(_mismatch(first, second))
        return Operation(sign, (one, other), of), of

    def _function(self, name: str, args: tuple[Formula, ...]) -> Typed:
        if name == "at_least":
            if len(args) < 2 or not isinstance(args[0], Amount) or args[0].unit != NUMBER:
                raise LogicError("Write at_least(2, one condition, another, a third).")
            return Operation(name, (args[0], *map(self._truth, args[1:]))), YES_OR_NO
        takes = FUNCTIONS[name].takes if name in FUNCTIONS else "a" * max(2, len(args))
        if len(args) != len(takes):
            raise LogicError(f"{name} takes {len(takes)} arguments. No term can have its name.")
        if "a" in takes:
            checked, of = self._alike(args)
            return Operation(name, checked, of), of
        found = [self._amount(arg) for arg in args]
        if any(of.is_moment != ("d" in takes) for _, of in found):
            raise LogicError(f"{name} takes {'dates' if 'd' in takes else 'plain numbers'}.")
        of = FUNCTIONS[name].gives or found[0][1]
        return Operation(name, tuple(arg for arg, _ in found), of), of


def _check_value(term: Term, amount: Amount) -> None:
    assert isinstance(term.type, Unit)
    number = amount.value / term.type.size
    if (term.type.is_whole and number.denominator != 1) or (
        term.values and number not in term.values
    ):
        raise LogicError(
            f"{term.name} is {term.entry.type}, so it cannot be {shown(amount.value, amount.unit)}."
        )


def _term_name(formula: Formula) -> str:
    return formula.name if isinstance(formula, Name) else getattr(formula, "term", "")


def _label(formula: Formula) -> str:
    return _term_name(formula) or "A part of it"


def _mismatch(one: Unit, other: Unit) -> str:
    hint = "Give each amount its unit."
    if {one, other} == {DATE, TIME}:
        hint = "date_of(a time) gives its date."
    elif one.is_moment or other.is_moment:
        hint = "Write date + 10 days, or date - date."
    elif one.measures("month") or other.measures("month"):
        hint = "A month has no fixed days: write end > start + 3 months, or use months_between."
    return f"{str(one)!r} and {str(other)!r} do not go together. {hint}"
