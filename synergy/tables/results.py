"""A query's rows as text, and sums worked out by code."""

import ast
import math
import operator
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from synergy.errors import QueryError
from synergy.records import Table

_LONGEST_CELL = 300
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": math.sqrt,
    "log": math.log,
    "exp": math.exp,
    "abs": abs,
    "min": min,
    "max": max,
    "p_of_z": lambda z: math.erfc(abs(z) / math.sqrt(2)),
}


def plain(cell: object) -> object:
    """As JSON can hold it."""
    if isinstance(cell, float | Decimal):
        return float(cell) if math.isfinite(cell) else str(cell)
    return cell if isinstance(cell, int | None) else str(cell)


def as_text(table: Table) -> str:
    """A line for each row, with the names in it, so that it makes sense when quoted alone."""
    rows = (
        "; ".join(f"{name}: {written(cell)}" for name, cell in zip(table.columns, row, strict=True))
        for row in table.rows
    )
    more = [f"[Only the first {len(table.rows)} rows are shown.]"] * table.cut
    return "\n".join([*rows, *more]) or "No rows."


def written(cell: object) -> str:
    if isinstance(cell := plain(cell), float):
        return f"{cell:.6g}" if abs(cell) < 10**4 else f"{cell:.2f}".removesuffix(".00")
    return " ".join(("blank" if cell is None else str(cell))[:_LONGEST_CELL].split())


def figure(cell: object, unit: str = "", places: int = 6) -> str:
    """As a sentence has it, with its unit and at most so many decimals."""
    if isinstance(cell, bool) or not isinstance(cell, float | int):
        return " ".join(str(cell).split())
    number = Decimal(f"{cell:.15g}")
    if abs(number) < 10**15:
        # A small figure keeps two digits that are not zero.
        places = max(places, 1 - number.adjusted())
        number = number.quantize(Decimal(10) ** -places, ROUND_HALF_UP).normalize()
    is_year = not unit and places >= 6 and 1900 <= number <= 2100
    digits, sign = f"{abs(number):{'f' if is_year else ',f'}}", "-" * (number < 0)
    if unit in ("$", "€", "£", "¥"):
        return f"{sign}{unit}{digits}"
    return f"{sign}{digits}{'' if unit in ('', '%') else ' '}{unit}"


def calculate(expression: str) -> float:
    """Raises QueryError."""

    def value(node: ast.expr) -> float:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return float(_OPERATORS[type(op)](value(left), value(right)))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return float(_OPERATORS[type(op)](value(operand)))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                return float(_FUNCTIONS[name](*map(value, arguments)))
        raise ValueError(f"use only numbers, + - * / **, and {', '.join(_FUNCTIONS)}")

    try:
        if len(expression) > 500:
            raise ValueError("it is too long")
        if not math.isfinite(result := value(ast.parse(expression.strip(), mode="eval").body)):
            raise ValueError("the result is too large")
    except (ArithmeticError, SyntaxError, TypeError, ValueError, RecursionError) as error:
        raise QueryError(f"That cannot be worked out: {error}.") from None
    return result
