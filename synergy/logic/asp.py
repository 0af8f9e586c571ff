"""Statements and a query compiled to ASP for kb/derive.lp."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from synergy.files import bundled
from synergy.logic.notation import Comparison, Literal, Statement, is_variable, key

_OPPOSITE = {"=": "!=", ">": "<=", ">=": "<", "<": ">=", "<=": ">"}


class Program:
    """Names travel as quoted strings, so that no text can become ASP syntax.

    clingo has only 32-bit integers, so a number travels as its rank among the program's numbers.
    That keeps every comparison exact.
    """

    def __init__(self, statements: Sequence[Statement], query: Sequence[Literal]) -> None:
        self._statements = statements
        self._query = query
        literals = [*(lit for statement in statements for lit in statement.literals), *query]
        self._numbers = sorted({lit.comparison.number for lit in literals if lit.comparison})
        self._ranks = {number: rank for rank, number in enumerate(self._numbers)}
        self._spelling = {
            key(n): n for lit in reversed(literals) for n in (lit.predicate, *lit.args)
        }

    def __str__(self) -> str:
        lines = [(bundled("kb") / "derive.lp").read_text("utf-8")]
        for number, statement in enumerate(self._statements):
            for literal in statement.conclusions:
                lines.append(
                    self._rule(f"step({number}, {self._term(literal)}", statement.conditions)
                )
        variables = {name for literal in self._query for name in literal.variables}
        lines.append(self._rule(f'match("for", {_tuple(sorted(variables))}', self._query))
        for literal in () if variables else self._query:
            lines.append(self._rule('match("against", ()', [opposite(literal)]))
        return "\n".join(lines)

    def literal(self, term: list[Any]) -> Literal:
        """A ground `lit(...)` from the solver, spelled as it was first written."""
        _, predicate, (_, *args), value = term
        measured = (
            None if isinstance(value, str) else Comparison("=", self._numbers[value[2]], value[1])
        )
        return Literal(self.name(predicate), tuple(map(self.name, args)), value == "no", measured)

    def name(self, term: str) -> str:
        return self._spelling[term]

    def _rule(self, head: str, conditions: Sequence[Literal]) -> str:
        premises, tests = [], []
        for position, literal in enumerate(conditions):
            premises.append(self._term(literal, rank=f"R{position}"))
            if compared := literal.comparison:
                tests.append(f"R{position} {compared.op} {self._ranks[compared.number]}")
        body = ", ".join([*(f"holds({premise})" for premise in premises), *tests])
        return f"{head}, {_tuple(premises)}){' :- ' if body else ''}{body}."

    def _term(self, literal: Literal, rank: str | None = None) -> str:
        args = [arg if is_variable(arg) else _quoted(key(arg)) for arg in literal.args]
        if compared := literal.comparison:
            value = f"({_quoted(compared.unit)}, {rank or self._ranks[compared.number]})"
        else:
            value = '"no"' if literal.negated else '"yes"'
        return f"lit({_quoted(key(literal.predicate))}, {_tuple(args)}, {value})"


def opposite(literal: Literal) -> Literal:
    if compared := literal.comparison:
        return replace(literal, comparison=replace(compared, op=_OPPOSITE[compared.op]))
    return replace(literal, negated=not literal.negated)


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _tuple(terms: Sequence[str]) -> str:
    return f"({''.join(f'{term},' for term in terms)})"
