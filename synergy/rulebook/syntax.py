"""The notation read into formulas. `type_check` then checks them against the vocabulary."""

import re
from collections.abc import Callable
from datetime import datetime
from fractions import Fraction

from synergy.errors import LogicError
from synergy.rulebook import quantities
from synergy.rulebook.formulas import (
    ALWAYS,
    COMPARISONS,
    NEVER,
    QUANTIFIERS,
    Amount,
    Formula,
    Name,
    Operation,
    Over,
    Use,
    Variable,
    negated,
    parts,
    uses,
)

KEYWORDS = ("not", "may", "must", "otherwise", "true", "false", "per", *QUANTIFIERS)
WORD = r"[^\W\d]\w*"

_MAX_CHARACTERS = 4000
_MAX_DEPTH = 20
_TOKEN = re.compile(
    rf"""\s*(?:(?P<date>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:T[0-9]{{2}}:[0-9]{{2}})?)
    |(?P<number>[$€£]?[0-9]{{1,20}}(?:,[0-9]{{3}}(?![0-9])){{0,6}}(?:\.[0-9]{{1,20}})?)
    |(?P<word>{WORD})|(?P<quoted>"[^"\n]+")|(?P<sign><->|->|[<>!]=|[-+*/()<>=&|^,;%$€£])
    |(?P<other>\S))""",
    re.VERBOSE,
)


def statements(text: str) -> list[Formula]:
    """Those joined by ';'. One that starts with `otherwise` is an operation of that name."""
    reader, found = _Reader(text), list[Formula]()
    while not found or (reader.take(";") and reader.next):
        is_fallback = reader.take("otherwise")
        formula = reader.formula()
        found.append(Operation("otherwise", (formula,)) if is_fallback else formula)
    reader.expect("")
    return found


def formula(text: str) -> Formula:
    reader = _Reader(text)
    found = reader.formula()
    reader.expect("")
    return found


def goes_beyond_claims(text: str) -> bool:
    """Whether it is in this notation, and uses what the logic of claims lacks."""

    def is_beyond(part: Formula) -> bool:
        match part:
            case Operation(sign, (left, right)) if sign in COMPARISONS:
                return not isinstance(right, Amount) or " " in right.unit.text or not uses(left)
            case Operation(sign):
                return sign in ("+", "-", "*", "/", "<->")
            case Amount(_, of):
                return of.is_moment
        return isinstance(part, Over) or bool(getattr(part, "mode", ""))

    try:
        return any(is_beyond(part) for said in statements(text) for part in parts(said))
    except LogicError:
        return False


def as_name(text: str) -> str:
    return "_".join(text.strip('"').lower().split())


class _Reader:
    def __init__(self, text: str) -> None:
        if len(text) > _MAX_CHARACTERS:
            raise LogicError(f"A rule's logic can have {_MAX_CHARACTERS:,} characters at most.")
        found = _TOKEN.finditer(text.strip().removesuffix("."))
        self._tokens = [(str(t.lastgroup), t[0].strip()) for t in found] + [("", "")]
        self._place = self._depth = self._calls = 0

    @property
    def next(self) -> str:
        return self._tokens[self._place][1]

    def take(self, *wanted: str) -> str:
        if (token := self.next) in wanted and token:
            self._place += 1
            return token
        return ""

    def expect(self, wanted: str) -> None:
        if self.next != wanted:
            raise self._unexpected(repr(wanted) if wanted else "the end")
        self.take(wanted)

    def formula(self) -> Formula:
        return self._deeper(self._implication)

    def _deeper(self, read: Callable[[], Formula]) -> Formula:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise LogicError("It is nested too deeply. Give a part of it a term of its own.")
        found = read()
        self._depth -= 1
        return found

    def _implication(self) -> Formula:
        left = self._choices()
        sign = self.take("->", "<->")
        return Operation(sign, (left, self.formula())) if sign else left

    def _choices(self) -> Formula:
        found, signs = [self._all()], set()
        while sign := self.take("|", "^"):
            signs.add(sign)
            found.append(self._all())
        if len(signs) > 1:
            raise LogicError("Use brackets where | and ^ meet.")
        return Operation(signs.pop(), tuple(found)) if signs else found[0]

    def _all(self) -> Formula:
        found = [self._negation()]
        while self.take("&"):
            found.append(self._negation())
        return Operation("&", tuple(found)) if found[1:] else found[0]

    def _negation(self) -> Formula:
        if self.take("not"):
            return negated(self._deeper(self._negation))
        if mode := self.take("may", "must"):
            is_forbidden, action = self.take("not"), self._operand()
            action = Use(action.name) if isinstance(action, Name) else action
            if not isinstance(action, Use):
                raise LogicError(f"An action must follow {mode!r}.")
            permitted = Use(action.term, action.args, "may" if is_forbidden else mode)
            return negated(permitted) if is_forbidden else permitted
        left = self._sum()
        sign = self.take(*COMPARISONS)
        return Operation(sign, (left, self._sum())) if sign else left

    def _sum(self) -> Formula:
        return self._chain(self._product, "+", "-")

    def _product(self) -> Formula:
        return self._chain(self._operand, "*", "/")

    def _chain(self, read: Callable[[], Formula], *signs: str) -> Formula:
        left, length = read(), 0
        while sign := self.take(*signs):
            left, length = Operation(sign, (left, read())), length + 1
            if length > 2 * _MAX_DEPTH:
                raise LogicError("It has too many parts. Give some of them a term of their own.")
        return left

    def _operand(self) -> Formula:
        if self.take("("):
            inner = self.formula()
            self.expect(")")
            return inner
        if self.take("-"):
            amount = self._deeper(self._operand)
            if isinstance(amount, Amount):
                return Amount(-amount.value, amount.unit)
            return Operation("*", (Amount(Fraction(-1), quantities.NUMBER), amount))
        form, token = self._tokens[self._place]
        if form not in ("date", "number", "word", "quoted"):
            raise self._unexpected("a term, a name or an amount")
        self._place += 1
        if form == "date":
            return _date(token)
        if form == "number":
            return self._amount(token)
        if token in ("true", "false"):
            return ALWAYS if token == "true" else NEVER
        if form == "word" and self.take("("):
            return self._call(token.lower())
        return Variable(token) if re.fullmatch("[A-Z]", token) else Name(as_name(token))

    def _call(self, term: str) -> Formula:
        self._calls += 1
        args = [] if self.next == ")" else [self.formula()]
        while self.take(","):
            args.append(self.formula())
        self._calls -= 1
        self.expect(")")
        if term not in QUANTIFIERS:
            return Use(term, tuple(args))
        if len(args) != 2 + (term == "sum") or not isinstance(args[0], Variable):
            raise LogicError(f"Write {term}(X, a condition on X{', an amount' * (term == 'sum')}).")
        return Over(term, args[0], tuple(args[1:]))

    def _amount(self, token: str) -> Amount:
        words = [token[0]] if not token[0].isdigit() else []
        if self._calls and "," in token and not words:
            raise LogicError(f"{token} could be one number or two. Drop the comma, or add a space.")
        while (word := self.next) and (word in "%$€£" or self._tokens[self._place][0] == "word"):
            words.append(self.take(word))
        of = quantities.unit(" ".join(words)) if words else quantities.NUMBER
        if of.is_moment:
            raise LogicError("Write a date as 2031-04-09, and a time as 2031-04-09T14:30.")
        return Amount(Fraction(token.lstrip("$€£").replace(",", "")) * of.size, of)

    def _unexpected(self, wanted: str) -> LogicError:
        before = " ".join(token for _, token in self._tokens[: self._place][-4:])
        found = repr(self.next) if self.next else "the end"
        return LogicError(f"Expected {wanted}{before and f' after {before!r}'}, but found {found}.")


def _date(token: str) -> Amount:
    try:
        at = datetime.fromisoformat(token)
    except ValueError:
        raise LogicError(f"There is no date {token}.") from None
    return Amount(quantities.seconds(at), quantities.TIME if "T" in token else quantities.DATE)
