"""From the library's syntax trees to plans and rules."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

from agentspeak import parser

from synergy.bdi.agentspeak.internal import objection
from synergy.bdi.agentspeak.program import Place, Plan, ProgramError, Rule, Step
from synergy.bdi.agentspeak.tokens import Tokens
from synergy.bdi.agentspeak.values import (
    CONS,
    FALSE,
    TRUE,
    Struct,
    Value,
    Var,
    brief,
    is_literal,
)
from synergy.bdi.mind import SELF


class Reader:
    """Each method reads one clause, given its first token."""

    def __init__(self, source: str, place: Place) -> None:
        self.file = place.file
        self.tokens = Tokens(source, place.line or 1)
        self._blanks = count()

    def expect(self, word: str, token: Any) -> None:
        if token.lexeme != word:
            raise ProgramError(token.loc.lineno, f"expected '{word}', got '{token.lexeme}'")

    def rule(self, first: Any) -> Rule:
        """A belief or an initial goal reads as a rule whose body is `true`."""
        with self._clause():
            token, node = parser.parse_literal(first, self.tokens, self.tokens)
            head, body = self._literal(node), None
            if token.lexeme == ":-":
                token, body = parser.parse_term(next(self.tokens), self.tokens, self.tokens)
            self.expect(".", token)
            place = Place(self.file, first.loc.lineno)
            return Rule(head.coming_from(SELF), self._value(body) if body else TRUE, place)

    def plan(self, first: Any) -> Plan:
        with self._clause():
            start = len(self.tokens.taken) - 1
            last, node = parser.parse_plan(first, self.tokens, self.tokens)
            self.expect(".", last)
            steps: list[Step] = []
            self._block(node.body.formulas if node.body else [], steps)
            return Plan(
                label=self._literal(node.annotation) if node.annotation else None,
                sign=node.event.trigger.value + node.event.goal_type.value,
                head=self._literal(node.event.head),
                context=self._value(node.context) if node.context else TRUE,
                steps=tuple(steps),
                place=Place(self.file, first.loc.lineno),
                text=self.tokens.between(first, last),
                words=tuple(token.lexeme for token in self.tokens.taken[start:]),
            )

    @contextmanager
    def _clause(self) -> Iterator[None]:
        # A saved plan is parsed again on its own, and its variables must keep their names.
        self._blanks = count()
        try:
            yield
        except RecursionError:
            raise ProgramError(self.tokens.line, "this is nested too deeply") from None

    def _block(self, nodes: list[Any], steps: list[Step]) -> None:
        rest = nodes[::-1]
        while rest:
            node = rest.pop()
            if node.loc in self.tokens.chained:
                raise ProgramError(node.loc.lineno, "'elif' must follow an 'if' without 'else'")
            if isinstance(node, parser.AstIfThenElse):
                self._branch(node, rest, steps)
            elif isinstance(node, parser.AstFormula):
                steps.append(self._formula(node))
            else:
                self._loop(node, steps)

    def _formula(self, node: Any) -> Step:
        kind, line = node.formula_type.value, node.loc.lineno
        term = self._value(node.term, is_step=not kind)
        needs_literal = kind not in ("", "?")
        if not isinstance(term, Var) and (
            not isinstance(term, Struct) or (needs_literal and not is_literal(term))
        ):
            raise ProgramError(line, f"{kind}{brief(term)} cannot be a step of a plan")
        return Step(kind, line, term)

    def _branch(self, node: Any, rest: list[Any], steps: list[Step]) -> None:
        test = len(steps)
        steps.append(Step("if", node.loc.lineno, self._value(node.condition)))
        self._block(node.if_body.formulas, steps)
        leave = len(steps)
        steps.append(Step("goto", node.loc.lineno))
        steps[test] = replace(steps[test], jump=len(steps))
        if node.else_body:
            self._block(node.else_body.formulas, steps)
        elif rest and rest[-1].loc in self.tokens.chained:
            self._branch(rest.pop(), rest, steps)
        steps[leave] = replace(steps[leave], jump=len(steps))

    def _loop(self, node: Any, steps: list[Step]) -> None:
        line = node.loc.lineno
        if isinstance(node, parser.AstWhile):
            steps += [Step("enter", line), Step("while", line, self._value(node.condition))]
        else:
            steps += [Step("for", line, self._value(node.generator)), Step("next", line)]
        test = len(steps) - 1
        self._block(node.body.formulas, steps)
        steps.append(Step("goto", line, jump=test))
        steps[test] = replace(steps[test], jump=len(steps))

    def _literal(self, node: Any) -> Struct:
        if "." in node.functor:
            raise ProgramError(
                node.loc.lineno,
                f"{node.functor} cannot name a belief or goal. Is a ';' or a space missing?",
            )
        return self._struct(node)

    def _struct(self, node: Any) -> Struct:
        args, annots = (tuple(map(self._value, nodes)) for nodes in (node.terms, node.annotations))
        return Struct(node.functor, args, annots)

    def _value(self, node: Any, is_step: bool = False) -> Value:
        match node:
            case parser.AstLiteral():
                if "." in node.functor and (
                    reason := objection(node.functor, len(node.terms), is_step)
                ):
                    raise ProgramError(node.loc.lineno, reason)
                return self._struct(node)
            case parser.AstVariable():
                return Var(node.name if node.name.strip("_") else f"_#a{next(self._blanks)}")
            case parser.AstList():
                return tuple(map(self._value, node.terms))
            case parser.AstLinkedList():
                return Struct(CONS, (self._value(node.head), self._value(node.tail)))
            case parser.AstUnaryOp():
                sign, operand = node.operator.value.lexeme, self._value(node.operand)
                if sign == "-" and isinstance(operand, float):
                    return -operand
                return Struct(sign, (operand,))
            case parser.AstBinaryOp():
                operands = self._value(node.left), self._value(node.right)
                return Struct(node.operator.value.lexeme, operands)
        constant: bool | str | float = node.value
        if isinstance(constant, bool):
            return TRUE if constant else FALSE
        if isinstance(constant, float) and not math.isfinite(constant):
            raise ProgramError(node.loc.lineno, "this number is too large")
        return constant


def read_plans(source: str, place: Place) -> list[Plan]:
    """The last full stop may be left out."""
    reader = Reader(source, place)
    if not reader.tokens.rest or reader.tokens.rest[0].lexeme != ".":
        reader = Reader(f"{source}\n." if "//" in source else f"{source} .", place)
    plans = []
    while reader.tokens.rest:
        plans.append(reader.plan(next(reader.tokens)))
    return plans
