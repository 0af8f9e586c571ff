"""Reading a program's text. This is the one module that imports the GPL library, for its parser."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, count
from pathlib import Path
from typing import Any, NoReturn, Self

from agentspeak import StringSource, parse_string, parser
from agentspeak.lexer import TokenType, tokenize

from synergy.bdi.agentspeak.actions import objection
from synergy.bdi.agentspeak.program import Place, Plan, Program, ProgramError, Rule, Step
from synergy.bdi.agentspeak.values import (
    CONS,
    FALSE,
    TRUE,
    Struct,
    Value,
    Var,
    brief,
    is_literal,
    variables,
)
from synergy.bdi.mind import SELF
from synergy.errors import InputError
from synergy.files import read_text

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", '"': '"', "'": "'", "\\": "\\"}


class Tokens:
    """The library's tokens, adjusted where its parser would refuse or garble what Jason accepts.

    This also stands in for the library's log, which would print.
    """

    def __init__(self, source: str, line: int) -> None:
        self.source, self.first_line, self.line = source, line, line
        self.chained: set[Any] = set()
        """The place of each `if` that was written `elif` or `else if`."""
        self.taken: list[Any] = []
        self._starts = [0, *accumulate(len(row) + 1 for row in source.split("\n"))]
        # The lexer widens tabs, after which its columns would not fit the source.
        found = list(tokenize(StringSource("", source.replace("\t", " ")), self, line))
        self.rest = self._adjusted(found)[::-1]

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not self.rest:
            raise ProgramError(self.line, "unexpected end of the text. Is a full stop missing?")
        self.taken.append(token := self.rest.pop())
        self.line = token.loc.lineno
        return token

    def error(self, message: str, *args: Any, loc: Any, **_: Any) -> NoReturn:
        reason = message % args
        if reason == "illegal character '\"'":
            reason = "a string is not closed on its line"
        raise ProgramError(loc.lineno, reason)

    def between(self, first: Any, last: Any) -> str:
        start = self._starts[first.loc.lineno - self.first_line] + first.loc.startcol
        end = self._starts[last.loc.lineno - self.first_line] + last.loc.endcol
        return self.source[start:end]

    def _adjusted(self, found: list[Any]) -> list[Any]:
        kept: list[Any] = []
        groups: list[tuple[str, list[int]]] = []
        for token in found:
            word, before = token.lexeme, kept[-1].lexeme if kept else ""
            if token.token.string:
                token = token._replace(lexeme=_in_ascii(self.between(token, token)))
            elif word in ("begin", "end", "include"):
                token = token._replace(token=TokenType.functor.value)
            elif (before, word) in (("}", "elif"), ("else", "if")):
                del kept[len(kept) - (before == "else") :]
                self.chained.add(token.loc)
                token = token._replace(lexeme="if")
            elif (before, word) == (";", "."):
                kept.pop()
            elif word in ("(", "["):
                groups.append((word, []))
            elif word in (")", "]") and groups:
                groups.pop()
            elif word == "," and groups:
                groups[-1][1].append(len(kept))
            elif word == "|" and groups and groups[-1][0] == "[":
                # The parser reads [A, B|T] only as [A|B|T].
                for comma in groups[-1][1]:
                    kept[comma] = kept[comma]._replace(lexeme="|")
            kept.append(token)
        return kept


def _in_ascii(quoted: str) -> str:
    """The parser reads a string as Latin-1 with Python's escapes."""

    def unescape(found: re.Match[str]) -> str:
        code = found[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, found[0])

    units = _ESCAPE.sub(unescape, quoted[1:-1]).encode("utf-16", "surrogatepass")
    return f'"{units.decode("utf-16", "replace").encode("unicode_escape").decode()}"'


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


def read_program(path: Path) -> Program:
    """With the files that it includes."""
    program = Program(path.name)
    _read(path, read_text(path), Place(path.name), program, [path.parent.resolve() / path.name])
    return program


def _read(path: Path, source: str, place: Place, program: Program, seen: list[Path]) -> None:
    try:
        reader = Reader(source, place)
        while reader.tokens.rest:
            token = next(reader.tokens)
            if token.lexeme == "{":
                _include(reader, path, program, seen)
            elif token.lexeme in ("@", "+", "-"):
                program.plans.append(reader.plan(token))
            elif token.lexeme == "!":
                goal = reader.rule(next(reader.tokens))
                if goal.body != TRUE:
                    raise ProgramError(goal.place.line, "a goal cannot be the head of a rule")
                program.goals.append((goal.head, goal.place))
            elif token.token.functor:
                rule = reader.rule(token)
                if rule.body != TRUE or variables(rule.head):
                    program.rules.append(rule)
                else:
                    program.beliefs.append((rule.head, rule.place))
            else:
                reason = f"expected a belief, rule, goal or plan, got '{token.lexeme}'"
                raise ProgramError(token.loc.lineno, reason)
    except ProgramError as error:
        raise InputError(f"{path}:{error.line}: {error}.") from None


def _include(reader: Reader, path: Path, program: Program, seen: list[Path]) -> None:
    tokens, line, folder = reader.tokens, reader.tokens.line, seen[0].parent
    if next(tokens).lexeme != "include":
        raise ProgramError(line, 'the only directive is { include("file.asl") }')
    reader.expect("(", next(tokens))
    if not (token := next(tokens)).token.string:
        raise ProgramError(line, "include takes the name of a file in quotes")
    reader.expect(")", next(tokens))
    reader.expect("}", next(tokens))
    name = parse_string(token.lexeme)
    try:
        real = (path.parent / name).resolve()
        if not real.is_relative_to(folder):
            raise ProgramError(line, f"{name} is not in or below the program's folder")
        if real in seen:
            return
        source = read_text(path.parent / name)
    except (InputError, OSError, RuntimeError, ValueError) as error:
        raise ProgramError(line, str(error)) from None
    seen.append(real)
    _read(path.parent / name, source, Place(real.relative_to(folder).as_posix()), program, seen)
