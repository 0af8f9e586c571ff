"""Internal actions that depend on their arguments alone."""

from collections.abc import Callable, Iterable
from itertools import count, takewhile
from typing import TypeAlias

from synergy.bdi.agentspeak.arithmetic import length
from synergy.bdi.agentspeak.values import (
    CONS,
    PlanError,
    Struct,
    Value,
    Var,
    as_list,
    as_literal,
    as_number,
    is_literal,
    rank,
    show,
    text,
    unify,
    variables,
)
from synergy.bdi.agentspeak.wire import from_content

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
