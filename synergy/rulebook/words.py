"""Formulas in plain words, for proofs and for reading a rule back."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from synergy.rulebook.book import Book
from synergy.rulebook.formulas import (
    ALWAYS,
    BEFORE,
    CONNECTIVES,
    NEVER,
    Amount,
    Formula,
    Name,
    Operation,
    Over,
    Use,
    Variable,
    free_variables,
    parts,
)
from synergy.rulebook.functions import FUNCTIONS
from synergy.rulebook.quantities import Unit, shown
from synergy.rulebook.vocabulary import SLOT, Term, Vocabulary
from synergy.rulebook.written import ACTION, Rule

OPPOSITES = {"=": "!=", "!=": "=", ">": "<=", ">=": "<", "<": ">=", "<=": ">"}

_AMOUNTS = {
    "=": "is", "!=": "is not", ">": "is more than", ">=": "is at least", "<": "is less than",
    "<=": "is at most",
}  # fmt: skip
_MOMENTS = _AMOUNTS | {
    ">": "is after", ">=": "is on or after", "<": "is before", "<=": "is on or before",
}  # fmt: skip
_MODES = {"may": ("may", "may not"), "must": ("must", "need not"), "": ("does", "does not")}
_ARITHMETIC = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_LISTS = {"&": " and ", "|": " or "}


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}{'' if text.endswith(('.', '?')) else '.'}"


def listed(items: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if items[1:] else "".join(items)


def compared(sign: str, of: Unit | None) -> str:
    return (_MOMENTS if of and of.is_moment else _AMOUNTS)[sign]


def stated(term: Term, names: Sequence[str], mode: str = "", holds: bool = True) -> str:
    """A term of these things, as a clause or, for a value, a noun phrase."""
    if term.type == ACTION:
        who = names[0] if names else "one"
        return f"{who} {_MODES[mode][not holds]} {_filled(term.entry.says, term, names)}"
    denies = term.entry.denies or f"it is not so that {term.entry.says}"
    said = _filled(term.entry.says if holds else denies, term, names)
    return f"{said} before the change" if mode == BEFORE else said


def asked(term: Term, names: Sequence[str], mode: str = "") -> str:
    if term.type == ACTION:
        who = names[0] if names else "one"
        return sentence(f"{_MODES[mode][0]} {who} {_filled(term.entry.says, term, names)}?")
    if mode == BEFORE:
        return f"What was {stated(term, names, mode)}?"
    lead = "Is it true that" if term.is_yes_or_no else "What is"
    return sentence(_filled(term.entry.asks or f"{lead} {term.entry.says}?", term, names))


def reading(rule: Rule, book: Book) -> str:
    """All that the solver will take the rule to say."""
    said = []
    for statement in book.statements[rule.id]:
        words = Words.of_variables(book.vocabulary, statement)
        scope = listed([words.introduced("any", v) for v in free_variables(statement)])
        said.append(sentence(f"{scope and f'for {scope}: '}{words(statement)}"))
    if rule.overrides:
        said.append(f"Where it applies, it replaces what is set by {listed(rule.overrides)}.")
    if rule.strict:
        said.append("This has no exception.")
    return "\n".join(said)


class Words:
    """`names` words each variable. `value` may give the figure to show beside a part."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        names: Mapping[str, str],
        value: Callable[[Formula], str] = lambda part: "",
    ) -> None:
        self._vocabulary, self._names, self._value = vocabulary, names, value

    @classmethod
    def of_variables(cls, vocabulary: Vocabulary, formula: Formula) -> "Words":
        """A variable is "the order", unless there are two orders."""
        variables = {part for part in parts(formula) if isinstance(part, Variable)}
        kinds = Counter(variable.kind for variable in variables)
        names = {v.letter: f"the {_spaced(v.kind)}" for v in variables if kinds[v.kind] == 1}
        return cls(vocabulary, names)

    def introduced(self, lead: str, variable: Variable) -> str:
        return f"{lead} {self(variable).removeprefix('the ')}"

    def __call__(self, formula: Formula, holds: bool = True) -> str:
        match formula:
            case Variable(letter, kind):
                return self._names.get(letter, f"{_spaced(kind)} {letter}")
            case Name(name):
                return self._vocabulary.called[name]
            case Amount(value, of):
                return shown(value, of)
            case Use(name, args, mode):
                return stated(self._vocabulary.terms[name], list(map(self, args)), mode, holds)
            case Operation("not", (inner,)):
                return self(inner, not holds)
            case Operation(sign, (left, right), of) if sign in OPPOSITES:
                verb = compared(sign if holds else OPPOSITES[sign], of)
                return f"{self.valued(left)} {verb} {self.valued(right)}".removesuffix(",")
            case Over():
                return self._over(formula, holds)
        if formula in (ALWAYS, NEVER):
            return "this holds" if holds == (formula == ALWAYS) else "that cannot be"
        if formula.unit:
            return self._arithmetic(formula)
        if not holds and formula.sign in _LISTS:
            joint = _LISTS["|" if formula.sign == "&" else "&"]
            return joint.join(self._inner(part, False) for part in formula.args)
        return self._joined(formula) if holds else f"it is not so that [{self._joined(formula)}]"

    def valued(self, formula: Formula) -> str:
        value = "" if isinstance(formula, Amount | Name | Variable) else self._value(formula)
        if value and not isinstance(formula, Use):
            return f"{self(formula)}, which is {value},"
        return f"{self(formula)}{value and f' ({value})'}"

    def _joined(self, formula: Operation) -> str:
        args = formula.args
        match formula.sign:
            case "->":
                return f"if {self._side(args[0])}, then {self._side(args[1])}"
            case "<->":
                return f"{self._side(args[0])} if, and only if, {self._side(args[1])}"
            case "otherwise":
                return f"where no other rule or fact settles it, {self(args[0])}"
            case "^":
                return f"exactly one of these holds: {'; '.join(map(self._inner, args))}"
            case "at_least":
                choices = "; ".join(map(self._inner, args[1:]))
                return f"at least {self(args[0])} of these hold: {choices}"
        return _LISTS[formula.sign].join(map(self._inner, args))

    def _over(self, over: Over, holds: bool) -> str:
        variable = over.variable
        own = {letter: name for letter, name in self._names.items() if letter != variable.letter}
        inside = {part for part in parts(over) if isinstance(part, Variable)} - {variable}
        if all(other.kind != variable.kind for other in inside):
            own[variable.letter] = f"the {_spaced(variable.kind)}"
        words = Words(self._vocabulary, own)
        condition = words._inner(over.args[0])
        match over.sign:
            case "some":
                lead = words.introduced("some" if holds else "no", variable)
                return f"there is {lead} such that {condition}"
            case "every":
                return (
                    f"for {words.introduced('not ' * (not holds) + 'every', variable)}, {condition}"
                )
            case "count":
                return f"the count of {words.introduced('every', variable)} such that {condition}"
        each = words.introduced("every", variable)
        return f"the total of {words(over.args[1])} over {each} such that {condition}"

    def _arithmetic(self, formula: Operation) -> str:
        sign, args = formula.sign, formula.args
        said = [self.valued(arg) if isinstance(arg, Use) else self(arg) for arg in args]
        said = [f"[{s}]" if _binds_less(args[n], sign, n) else s for n, s in enumerate(said)]
        if sign in FUNCTIONS:
            match args:
                case (_, Operation("*", (Amount(value), back))) if value == -1 and "+" in sign:
                    wording = FUNCTIONS[sign].wording.replace("after", "before")
                    return wording.format(said[0], self.valued(back))
            return FUNCTIONS[sign].wording.format(*said)
        if sign in ("min", "max"):
            return f"the {'lesser' if sign == 'min' else 'greater'} of {listed(said)}"
        assert formula.unit
        if formula.unit.is_moment and isinstance(args[1], Amount):
            return f"{said[1]} {'after' if sign == '+' else 'before'} {said[0]}"
        if sign == "-" and (of := unit_of(args[0], self._vocabulary)) and of.is_moment:
            return f"the time from {said[1]} to {said[0]}"
        is_share = sign == "*" and (of := unit_of(args[0], self._vocabulary)) and of.text == "%"
        return f"{said[0]} {'of' if is_share else _ARITHMETIC[sign]} {said[1]}"

    def _inner(self, formula: Formula, holds: bool = True) -> str:
        """In brackets, if it has parts that could be taken for those around it."""
        inner = formula
        while isinstance(inner, Operation) and inner.sign == "not":
            inner = inner.args[0]
        is_joined = isinstance(inner, Operation) and inner.sign in (*CONNECTIVES, "at_least")
        said = self(formula, holds)
        return f"[{said}]" if isinstance(inner, Over) or (is_joined and inner != NEVER) else said

    def _side(self, formula: Formula) -> str:
        is_rule = isinstance(formula, Operation) and formula.sign in ("->", "<->")
        return f"[{self(formula)}]" if is_rule else self(formula)


def unit_of(formula: Formula, vocabulary: Vocabulary) -> Unit | None:
    """Of a formula that gives an amount."""
    found = vocabulary.terms[formula.term].type if isinstance(formula, Use) else None
    return found if isinstance(found, Unit) else getattr(formula, "unit", None)


def times(factor: Fraction, text: str) -> str:
    return text if factor == 1 else f"{shown(factor, Unit())} times {text}"


def _binds_less(arg: Formula, sign: str, place: int) -> bool:
    if isinstance(arg, Over):
        return True
    if not isinstance(arg, Operation) or arg.sign not in (*_ARITHMETIC, "min", "max"):
        return False
    return not (place == 0 and arg.sign in ("+-" if sign in "+-" else "*/") and sign in _ARITHMETIC)


def _filled(wording: str, term: Term, names: Sequence[str]) -> str:
    return SLOT.sub(lambda slot: names[term.letters.index(slot[1])], wording)


def _spaced(name: str) -> str:
    return name.replace("_", " ")
