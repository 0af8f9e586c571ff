"""Operators and functions that stand for a value. Numbers are doubles, as in Jason."""

import math
import operator
import statistics
from collections.abc import Callable

from synergy.bdi.agentspeak.values import PlanError, Struct, Value, as_list, as_number, brief, text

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
