"""Values as other agents see them: the terms of `synergy.bdi.terms`."""

from itertools import count
from typing import Any

from synergy.bdi.agentspeak.values import (
    FALSE,
    TRUE,
    PlanError,
    Struct,
    Value,
    Var,
    brief,
    is_literal,
    parts,
    show,
    substitute,
    variables,
)
from synergy.bdi.terms import CONSTANTS, Quoted, Term, Variable, read, written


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
