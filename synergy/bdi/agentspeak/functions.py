"""Arithmetic, and the internal actions that depend on their arguments alone.

Numbers are doubles, as in Jason.
"""

import math
import operator
import statistics
from collections.abc import Callable, Iterable
from itertools import count, takewhile
from typing import TypeAlias

from synergy.bdi.agentspeak.values import (
    CONS,
    PlanError,
    Struct,
    Value,
    Var,
    as_list,
    as_literal,
    as_number,
    brief,
    from_content,
    is_literal,
    rank,
    show,
    text,
    unify,
    variables,
)

_OF_NUMBERS: dict[tuple[str, int], Callable[..., float]] = {
    ("+", 1): operator.pos,
    ("-", 1): operator.neg,
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): operator.truediv,
    ("**", 2): math.pow,
    ("div", 2): lambda a, b: math.trunc(a / b),
    ("mod", 2): math.fmod,
    ("math.abs", 1): abs,
    ("math.ceil", 1): math.ceil,
    ("math.floor", 1): math.floor,
    ("math.round", 1): lambda a: math.floor(a + 0.5),
    ("math.sqrt", 1): math.sqrt,
    ("math.log", 1): math.log,
    ("math.min", 2): min,
    ("math.max", 2): max,
    ("math.pi", 0): lambda: math.pi,
    ("math.e", 0): lambda: math.e,
}
_OF_LISTS: dict[tuple[str, int], Callable[[list[float]], float]] = {
    ("math.sum", 1): math.fsum,
    ("math.average", 1): statistics.fmean,
    ("math.min", 1): min,
    ("math.max", 1): max,
}
FUNCTIONS = {*_OF_NUMBERS, *_OF_LISTS, (".length", 1)}


def length(value: Value) -> int:
    return len(value if isinstance(value, str) else as_list(value))


def compute(call: Struct) -> Value:
    if call.key == (".length", 1):
        return length(call.args[0])
    if call.key == ("+", 2) and any(isinstance(arg, str) for arg in call.args):
        return text(*call.args)
    try:
        if call.key in _OF_LISTS:
            result = _OF_LISTS[call.key]([as_number(item) for item in as_list(call.args[0])])
        else:
            result = _OF_NUMBERS[call.key](*(float(as_number(arg)) for arg in call.args))
        if math.isfinite(result):
            return result
    except (ArithmeticError, ValueError):
        pass
    raise PlanError(f"{brief(call)} has no value")


Outcome: TypeAlias = bool | Iterable[tuple[Value, Value]]
"""Whether it holds, or for each solution two values to unify."""


def _concat(first: Value, second: Value, *more: Value) -> Outcome:
    *pieces, whole = first, second, *more
    if all(isinstance(piece, tuple) for piece in pieces):
        return [(whole, tuple(item for piece in pieces for item in as_list(piece)))]
    return [(whole, text(*pieces))]


def _nth(index: Value, items: Value, item: Value) -> Outcome:
    pairs = list(enumerate(items if isinstance(items, str) else as_list(items)))
    return (((index, item), pair) for pair in pairs if isinstance(index, Var) or pair[0] == index)


def _range(item: Value, first: Value, last: "Value | None" = None, step: Value = 1) -> Outcome:
    start, end = (0, as_number(first) - 1) if last is None else (as_number(first), as_number(last))
    if not (by := as_number(step)):
        raise PlanError("the step of .range cannot be 0")
    return ((item, n) for n in takewhile(lambda n: (end - n) * by >= 0, count(start, by)))


def _substring(part: Value, whole: Value, position: "Value | None" = None) -> Outcome:
    needle, hay = text(part), text(whole)
    if position is None:
        return needle in hay
    return ((position, at) for at in range(len(hay) + 1) if hay.startswith(needle, at))


def _delete(what: Value, whole: Value, rest: Value) -> Outcome:
    """A number is a position. Anything else is deleted wherever it occurs."""
    items = whole if isinstance(whole, str) else as_list(whole)
    if isinstance(what, int | float):
        kept = tuple(item for at, item in enumerate(items) if at != what)
        return [(rest, text(*kept) if isinstance(whole, str) else kept)]
    if isinstance(items, str):
        return [(rest, items.replace(text(what), ""))]
    return [(rest, tuple(item for item in items if not unify(what, item, {})))]


def _term2string(term: Value, string: Value) -> Outcome:
    return [(term, from_content(string)) if isinstance(string, str) else (string, show(term))]


def _of_sets(combine: Callable[[set[Value], set[Value]], set[Value]]) -> Callable[..., Outcome]:
    return lambda a, b, c: [(c, ordered(combine(set(as_list(a)), set(as_list(b)))))]


def ordered(items: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(sorted(items, key=rank))


PREDICATES: dict[str, Callable[..., Outcome]] = {
    ".fail": lambda: False,
    ".concat": _concat,
    ".nth": _nth,
    ".range": _range,
    ".substring": _substring,
    ".delete": _delete,
    ".term2string": _term2string,
    ".length": lambda items, size: [(size, length(items))],
    ".empty": lambda items: items in ((), ""),
    ".member": lambda item, items: ((item, one) for one in as_list(items)),
    ".sort": lambda items, result: [(result, ordered(as_list(items)))],
    ".reverse": lambda x, result: [(result, (x if isinstance(x, str) else as_list(x))[::-1])],
    ".min": lambda items, least: [(least, one) for one in ordered(as_list(items))[:1]],
    ".max": lambda items, most: [(most, one) for one in ordered(as_list(items))[-1:]],
    ".union": _of_sets(set.union),
    ".intersection": _of_sets(set.intersection),
    ".difference": _of_sets(set.difference),
    ".upper_case": lambda string, result: [(result, text(string).upper())],
    ".lower_case": lambda string, result: [(result, text(string).lower())],
    ".add_annot": lambda literal, annot, result: [(result, as_literal(literal).noting(annot))],
    ".atom": lambda x: isinstance(x, Struct) and x == Struct(x.name.removeprefix("~")),
    ".literal": is_literal,
    ".structure": lambda x: isinstance(x, Struct | tuple),
    ".list": lambda x: isinstance(x, tuple) or (isinstance(x, Struct) and x.name == CONS),
    ".number": lambda x: isinstance(x, int | float),
    ".string": lambda x: isinstance(x, str),
    ".ground": lambda x: not variables(x),
}
