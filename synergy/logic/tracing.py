"""A user's ASP, checked and given rules that record each step. For the solver's process only."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import clingo
from clingo import ast
from clingo.ast import AST, ASTType, Sign

from synergy.errors import LogicError

_ORIGIN = "__origin__"  # `asp.ORIGIN`, repeated so that this process need not load the stemmer.
_IGNORED = (ASTType.ShowSignature, ASTType.ShowTerm, ASTType.Defined, ASTType.Comment)
_SIMPLE_FACT = re.compile(r"([a-z]\w*)\(((?:[a-z]\w*|[0-9]+)(?:,(?:[a-z]\w*|[0-9]+))*)\)\.")


def read(program: str) -> list[dict[str, Any]]:
    statements: list[AST] = []
    errors: list[str] = []
    try:
        ast.parse_string(program, statements.append, logger=lambda _, text: errors.append(text))
    except RuntimeError as error:
        raise LogicError(" ".join((errors[0] if errors else str(error)).split())) from error
    found = []
    for statement in statements:
        kind, text = statement.ast_type, str(statement)
        if kind in _IGNORED or text == "#program base.":
            continue
        line = statement.location.begin.line
        if kind not in (ASTType.Rule, ASTType.Definition):
            raise LogicError(f"<string>:{line}: only facts, rules and #const are supported.")
        if fact := _SIMPLE_FACT.fullmatch(text):  # Most of a large file, and the AST is slow.
            args = fact[2].split(",")
            traced = f'{text} _step({_ORIGIN}, (raw({text[:-1]}), "yes"), (), ()).'
            parts = {"signatures": [(fact[1], len(args))], "constants": args, "traced": traced}
        else:
            parts = _traced(statement, line)
        found.append({"text": text, "line": line, **parts})
    return found


class _Inspection(ast.Transformer):
    """Collects names, and turns -p into a predicate of its own, so that p and -p can both stay."""

    def __init__(self, line: int) -> None:
        self.signatures: set[tuple[str, int]] = set()
        self.constants: set[str] = set()
        self._line = line

    def visit_SymbolicAtom(self, atom: AST) -> AST:
        negated = atom.symbol.ast_type == ASTType.UnaryOperation
        function = atom.symbol.argument if negated else atom.symbol
        if function.ast_type != ASTType.Function or function.name.startswith("_"):
            raise self._refusal("a predicate must start with a letter")
        self.signatures.add((function.name, len(function.arguments)))
        self.visit(function)
        return atom.update(symbol=function.update(name="_no_" * negated + function.name))

    def visit_Function(self, function: AST) -> AST:
        if function.external:
            raise self._refusal("@ functions are not allowed")
        return function.update(**self.visit_children(function))

    def visit_SymbolicTerm(self, term: AST) -> AST:
        if _ORIGIN in str(term):
            raise self._refusal(f"{_ORIGIN} is reserved")
        self.constants.add(str(term))
        return term

    def visit_TheoryAtom(self, atom: AST) -> AST:
        raise self._refusal("theory atoms are not supported")

    def _refusal(self, reason: str) -> LogicError:
        return LogicError(f"<string>:{self._line}: {reason}.")


class _Naming(ast.Transformer):
    """Gives each _ a name, so that a step can say what it stood for."""

    def __init__(self, constant: bool = False) -> None:
        self.variables: set[str] = set()
        self._constant = constant
        self._count = 0

    def visit_Variable(self, variable: AST) -> AST:
        if variable.name == "_" and self._constant:
            return ast.SymbolicTerm(variable.location, clingo.Function("anything"))
        if variable.name == "_":
            self._count += 1
            return variable.update(name=f"Any_{self._count}")
        self.variables.add(variable.name)
        return variable


def _traced(statement: AST, line: int) -> dict[str, Any]:
    inspection = _Inspection(line)
    rules = [inspection(rule) for rule in statement.unpool()]
    is_rule = statement.ast_type == ASTType.Rule
    lines = [text for rule in rules for text in _steps(rule)] if is_rule else [str(statement)]
    return {
        "traced": " ".join(lines),
        "signatures": sorted(inspection.signatures),
        "constants": sorted(inspection.constants),
        "outline": _outline(rules[0]) if is_rule else None,
    }


def _steps(rule: AST) -> Iterator[str]:
    naming = _Naming()
    body = [naming(part) if _is_atom(part, Sign.NoSign) else part for part in rule.body]
    premises = _tuple([_term(part) for part in body if _is_atom(part, Sign.NoSign)])
    absent = _tuple([_term(_Naming(True)(p)) for p in body if _is_atom(p, Sign.Negation)])
    when = f" :- {'; '.join(map(str, body))}." if body else "."
    head = rule.head
    if str(head) == "#false":
        broken = f'(broken({_ORIGIN}, {premises}), "yes")'
        yield f"_step({_ORIGIN}, {broken}, {premises}, {absent}){when}"
    else:
        yield str(rule)
    if _is_atom(head, Sign.NoSign):
        yield f"_step({_ORIGIN}, {_term(head)}, {premises}, {absent}){when}"
    for element in head.elements if head.ast_type == ASTType.Aggregate else ():
        if _is_atom(element.literal, Sign.NoSign):
            # An option that no answer set picks is ruled out.
            parts = "; ".join(map(str, [*body, *element.condition, f"not {element.literal}"]))
            yield f"_unpicked({_term(element.literal)}) :- {parts}."
    for atoms in map(_counted, body):
        # What an aggregate counts belongs in the proof too.
        for counted in ([naming(atom) for atom in group] for group in atoms):
            found = ", ".join([f"_step({_ORIGIN}, L_, {premises}, _)", *map(str, counted)])
            yield from (f"_also({_ORIGIN}, L_, {_term(atom)}) :- {found}." for atom in counted)


def _counted(part: AST) -> list[list[AST]]:
    """The positive atoms of each element of an aggregate or a conditional literal."""
    if part.ast_type == ASTType.ConditionalLiteral:
        elements = [part]
    elif part.atom.ast_type in (ASTType.Aggregate, ASTType.BodyAggregate):
        elements = list(part.atom.elements)
    else:
        return []
    groups = [[*e.condition, *([e.literal] if "literal" in e.child_keys else [])] for e in elements]
    return [[atom for atom in group if _is_atom(atom, Sign.NoSign)] for group in groups]


def _outline(rule: AST) -> list[tuple[str, bool, list[str]]] | None:
    """The head and then the body, if they are plain atoms over names and variables."""
    atoms = [rule.head, *(part for part in rule.body if not _is_atom(part, Sign.Negation))]
    if not all(_is_atom(atom, Sign.NoSign) for atom in atoms):
        return None
    functions = [atom.atom.symbol for atom in atoms]
    plain = (ASTType.Variable, ASTType.SymbolicTerm)
    if any(arg.ast_type not in plain for function in functions for arg in function.arguments):
        return None
    return [
        (f.name.removeprefix("_no_"), f.name.startswith("_no_"), list(map(str, f.arguments)))
        for f in functions
    ]


def _is_atom(part: AST, sign: Sign) -> bool:
    is_literal = part.ast_type == ASTType.Literal
    return is_literal and part.sign == sign and part.atom.ast_type == ASTType.SymbolicAtom


def _term(literal: AST) -> str:
    text = str(literal.atom)
    return f'(raw({text.removeprefix("_no_")}), "{"no" if text.startswith("_no_") else "yes"}")'


def _tuple(terms: Sequence[str]) -> str:
    return f"({''.join(f'{term},' for term in terms)})"
