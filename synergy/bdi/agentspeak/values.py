"""The values of a running program: their unification, their text, and their form in messages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeAlias

from synergy.bdi.terms import ATOM, CONSTANTS, Quoted, Term, Variable, read, written

CONS = "[|]"
"""Names a list whose tail is not yet known."""


class PlanError(Exception):
    """A step cannot be taken. Its plan fails, and a `-!goal` plan may recover."""

    def __init__(self, reason: str, kind: str = "ia_failed") -> None:
        super().__init__(reason.rstrip("."))
        self.kind = kind


@dataclass(frozen=True, slots=True)
class Var:
    name: str
    """What follows a `#` tells copies of a variable apart."""

    @property
    def shown(self) -> str:
        return self.name.partition("#")[0]


@dataclass(frozen=True, slots=True)
class Struct:
    """An atom, a literal, an action or an operation. Strong negation is part of the name."""

    name: str
    args: "tuple[Value, ...]" = ()
    annots: "tuple[Value, ...]" = ()

    @property
    def key(self) -> tuple[str, int]:
        return self.name, len(self.args)

    @property
    def bare(self) -> "Struct":
        return Struct(self.name, self.args)

    @property
    def sources(self) -> "list[Value]":
        return [a.args[0] for a in self.annots if isinstance(a, Struct) and a.key == ("source", 1)]

    def noting(self, *annots: "Value") -> "Struct":
        return Struct(self.name, self.args, tuple(dict.fromkeys((*self.annots, *annots))))

    def coming_from(self, source: str) -> "Struct":
        """Unless it already says where it comes from."""
        return self if self.sources else self.noting(Struct("source", (named(source),)))


Value: TypeAlias = "Struct | Var | str | float | tuple[Value, ...]"
Bindings: TypeAlias = "dict[str, Value]"
"""In the order in which they were made, so that backtracking only has to drop the last ones."""

TRUE, FALSE = Struct("true"), Struct("false")


def named(name: str) -> Value:
    return Struct(name) if written(name) == name else name


def is_literal(value: Value) -> bool:
    is_named = isinstance(value, Struct) and ATOM.fullmatch(value.name.removeprefix("~"))
    return bool(is_named) and value not in (TRUE, FALSE)


def as_literal(value: Value) -> Struct:
    if isinstance(value, Struct) and is_literal(value):
        return value
    raise PlanError(f"{brief(value)} is not a literal such as price(lamp, 42)")


def as_list(value: Value) -> tuple[Value, ...]:
    if isinstance(value, tuple):
        return value
    raise PlanError(f"{brief(value)} is not a list")


def as_number(value: Value) -> float:
    if isinstance(value, int | float):
        return value
    raise PlanError(f"{brief(value)} is not a number")


def each(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)


def walk(value: Value, bound: Bindings) -> Value:
    while isinstance(value, Var) and value.name in bound:
        value = bound[value.name]
    return value


def undo(bound: Bindings, size: int) -> None:
    while len(bound) > size:
        bound.popitem()


def unify(left: Value, right: Value, bound: Bindings) -> bool:
    """Annotations are ignored. A failure leaves no binding behind."""
    size = len(bound)
    if _unify(left, right, bound):
        return True
    undo(bound, size)
    return False


def _unify(left: Value, right: Value, bound: Bindings) -> bool:
    left, right = walk(left, bound), walk(right, bound)
    match left, right:
        case Var(name), _:
            if left != right:
                bound[name] = right
            return True
        case (_, Var()) | (tuple(), Struct()):
            return _unify(right, left, bound)
        case Struct() as partial, tuple() as items if partial.name == CONS and items:
            return _unify(partial.args, (items[0], items[1:]), bound)
        case Struct() as one, Struct() as other:
            return one.name == other.name and _unify(one.args, other.args, bound)
        case tuple() as ones, tuple() as others if len(ones) == len(others):
            return all(_unify(a, b, bound) for a, b in zip(ones, others, strict=True))
    return left == right


def parts(value: Value) -> Iterator[Value]:
    """The value and everything in it."""
    rest = [value]
    while rest:
        yield (part := rest.pop())
        if isinstance(part, Struct):
            rest += reversed(part.args + part.annots)
        elif isinstance(part, tuple):
            rest += reversed(part)


def variables(value: Value) -> tuple[Var, ...]:
    return tuple(dict.fromkeys(part for part in parts(value) if isinstance(part, Var)))


def substitute(value: Value, change: Callable[[Var], Value]) -> Value:
    if isinstance(value, Var):
        return change(value)
    if isinstance(value, tuple):
        return tuple(substitute(item, change) for item in value)
    if isinstance(value, Struct) and (value.args or value.annots):
        args = tuple(substitute(arg, change) for arg in value.args)
        return Struct(value.name, args, tuple(substitute(a, change) for a in value.annots))
    return value


def rank(value: Value) -> tuple[Any, ...]:
    """Numbers sort before strings, then come lists, structures and variables."""
    match value:
        case str():
            return 1, value
        case tuple():
            return 2, [rank(item) for item in value]
        case Struct():
            return 3, len(value.args), value.name, rank(value.args)
        case Var():
            return 4, value.name
    return 0, value


def text(*values: Value) -> str:
    """As `.print` joins them."""
    return "".join(value if isinstance(value, str) else show(value) for value in values)


def brief(value: Value) -> str:
    shown = show(value)
    return shown if len(shown) <= 120 else f"{shown[:117]}..."


def show(value: Value) -> str:
    match value:
        case Var():
            return value.shown
        case str():
            return written(Quoted(value))
        case tuple():
            return f"[{', '.join(map(show, value))}]"
        case Struct(name, (head, tail)) if name == CONS:
            return f"[{show(head)}|{show(tail)}]"
        case Struct("not" | "-" | "+" as name, (operand,)):
            return f"{name} {_operand(operand)}"
        case Struct(name, (left, right)) if _is_operation(value):
            return f"{_operand(left)} {name} {_operand(right)}"
        case Struct(name, args, annots):
            listed = f"({', '.join(map(show, args))})" if args else ""
            return f"{name}{listed}{show(annots) if annots else ''}"
    return written(value)


def _is_operation(value: Value) -> bool:
    if not isinstance(value, Struct) or value.name == CONS:
        return False
    return value.name in ("div", "mod") or not any(map(str.isalpha, value.name))


def _operand(value: Value) -> str:
    return f"({show(value)})" if _is_operation(value) else show(value)


def to_plain(value: Value) -> Any:
    """What has no term of its own, such as `a & b`, becomes its text."""
    match value:
        case Var():
            return Variable(value.shown)
        case str():
            return Quoted(value)
        case tuple():
            return [to_plain(item) for item in value]
        case Struct(name, ()) if name in CONSTANTS:
            return CONSTANTS[name]
        case Struct() if not is_literal(value):
            return Quoted(show(value))
        case Struct(name, args):
            return to_term(value) if args or name.startswith("~") else name
    return int(value) if value == int(value) and abs(value) < 2**53 else value


def to_term(literal: Struct) -> Term:
    name = literal.name.removeprefix("~")
    return Term(name, tuple(map(to_plain, literal.args)), name != literal.name)


def to_content(value: Value) -> str:
    for part in parts(value):
        if isinstance(part, Struct) and not is_literal(part) and part not in (TRUE, FALSE):
            raise PlanError(f"{brief(part)} cannot be part of a message")
    names: dict[Var, str] = {}
    for variable in variables(value):
        # Two variables of one name would arrive as the same variable.
        name = variable.shown
        while name != "_" and name in names.values():
            name += "_"
        names[variable] = name
    return written(to_plain(substitute(value, lambda variable: Var(names[variable]))))


def from_content(content: str) -> Value:
    blanks = count()

    def convert(value: Any) -> Value:
        match value:
            case Term():
                return Struct("~" * value.negated + value.name, tuple(map(convert, value.args)))
            case Variable(name):
                return Var(f"_#a{next(blanks)}" if name == "_" else name)
            case Quoted():
                return str(value)
            case str() | bool() | None:
                return Struct(written(value))
            case int() | float():
                return value
        return tuple(map(convert, value))

    try:
        return convert(read(content))
    except ValueError as error:
        raise PlanError(str(error)) from error
