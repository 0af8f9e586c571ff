"""Premises and a query compiled to ASP for kb/derive.lp."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import combinations, permutations
from typing import Any

from synergy.files import bundled
from synergy.logic import ordering
from synergy.logic.names import constant_name, is_variable, key
from synergy.logic.statements import AspRule, Comparison, Literal, Premise, Query, Statement
from synergy.logic.units import in_base_unit

Term = tuple[Any, ...]
"""A symbol from the solver: its name, which is empty for a tuple, and then its arguments."""

ARITHMETIC, BRIDGE = -1, -2
ORIGIN = "__origin__"
_PREMISES = "\0"

# Past this many instances of a literal, its rule is only applied forwards.
_OPEN_INSTANCES = 400
_TESTS = {"=": ("eq", 0), "!=": ("eq", 0), ">=": ("ge", 0), "<": ("ge", 0)}
_TESTS |= {">": ("ge", 1), "<=": ("ge", 1)}


class Program:
    """Names travel as quoted strings, so that no text can become ASP syntax.

    clingo has only 32-bit integers, so a number travels as its rank among the program's numbers.
    That keeps every comparison exact.
    """

    def __init__(self, premises: Sequence[Premise], query: Query | None) -> None:
        self._query = query
        parts = [(origin, part) for origin, premise in enumerate(premises) for part in premise]
        self._statements = [(n, part) for n, part in parts if isinstance(part, Statement)]
        self._rules = [(n, part) for n, part in parts if isinstance(part, AspRule)]
        self._literals = [lit for _, said in self._statements for lit in said.literals]
        self._literals += query.literals if query else ()
        self._constants = {c: constant_name(c) for _, rule in self._rules for c in rule.constants}
        # A .lp file may well mean two things by `adam` and `adams`.
        names = {*self._constants.values(), *(s[0] for _, r in self._rules for s in r.signatures)}
        keys = Counter(map(key, names))
        self._exact = {name for name in names if keys[key(name)] > 1}
        compared = [lit.comparison for lit in self._literals if lit.comparison]
        compared += [Comparison("=", n) for n in _whole_numbers(self._constants)]
        numbers = {in_base_unit(c.number, c.unit): c for c in reversed(compared)}
        self._ranks = {number: 2 * n + 1 for n, number in enumerate(sorted(numbers))}
        self._numbers = {self._ranks[number]: written for number, written in numbers.items()}
        self._spelling = {self._key(name): name for name in self._constants.values()}
        for literal in reversed(self._literals):
            self._spelling |= {self._key(name): name for name in literal.args}
        self._predicates = {self._relation(lit): lit.predicate for lit in reversed(self._literals)}

    def __str__(self) -> str:
        lines = [_library("derive.lp"), *self._open(), *self._matches()]
        for origin, statement in self._statements:
            lines += self._compiled(origin, statement)
        if self._rules:
            lines += [rule.traced.replace(ORIGIN, str(origin)) for origin, rule in self._rules]
            lines += self._bridges()
        if scales := ordering.scales(self._literals):
            lines += [_library("order.lp"), *ordering.facts(scales, self._name, self._atom)]
        return "\n".join(lines)

    def literal(self, term: Term) -> Literal:
        """A ground literal from the solver, spelled as it was first written."""
        _, (kind, *parts), sign = term
        if kind == "raw":
            name, *args = parts[0]
            found = Literal(name, tuple(map(_text, args)))
        elif kind == "broken":
            found = Literal("broken", ("constraint",))
        else:
            args, compared = parts[1][1:], None
            if kind == "cmp":
                test, rank = parts[3:]
                number = self._numbers[rank - 1 + rank % 2]
                op = "=" if test == "eq" else ">=" if rank % 2 else ">"
                compared = Comparison(op, number.number, number.unit)
            predicate = self._predicates.get((parts[0], len(args)), parts[0])
            found = Literal(predicate, tuple(map(self.name, args)), comparison=compared)
        return found if sign == "yes" else found.opposite()

    def name(self, term: Any) -> str:
        return self._spelling.get(term, term) if isinstance(term, str) else _text(term)

    def _compiled(self, origin: int, statement: Statement) -> Iterator[str]:
        conditions, conclusions = statement.conditions, statement.conclusions
        guards = [
            f"{_tuple(v for v, _ in case)} != {_tuple(self._name(name) for _, name in case)}"
            for case in statement.unless
        ]

        def step(literal: Literal, premises: Sequence[Literal]) -> str:
            head = f"_step({origin}, {self._term(literal)}, {_PREMISES}, ())"
            return self._rule(head, premises, *guards)

        if not conclusions:
            broken = f'(broken({origin}, {_PREMISES}), "yes")'
            yield self._rule(f"_step({origin}, {broken}, {_PREMISES}, ())", conditions)
        elif statement.joint == "&":
            yield from (step(literal, conditions) for literal in conclusions)
        else:
            choices = "; ".join(f"_holds({self._term(literal)})" for literal in conclusions)
            yield self._rule(f"1 {{ {choices} }}", conditions)
        if statement.joint == "^":
            for one, other in permutations(conclusions, 2):
                yield step(other.opposite(), [*conditions, one])
        is_all = statement.joint == "&" and conclusions
        for ends in [(literal,) for literal in conclusions] if is_all else [conclusions]:
            # These cannot all hold, so each is ruled out by the others.
            excluded = [*conditions, *(literal.opposite() for literal in ends)]
            for n, literal in enumerate(excluded[: len(conditions)] if is_all else excluded):
                term = self._term(literal.opposite())
                rest = excluded[:n] + excluded[n + 1 :]
                head = f"_back({origin}, {term}, {_PREMISES})"
                yield self._rule(head, rest, f"_holds({term})", *guards)

    def _open(self) -> Iterator[str]:
        """What a rule speaks of is true or false. A .lp file's predicates keep their own logic."""
        closed = {pattern.relation for _, rule in self._rules for pattern in rule.patterns}
        things = {self._name(a) for lit in self._literals for a in lit.things if not is_variable(a)}
        yield from (f"_thing({thing})." for thing in sorted(things))
        ruled = [lit for _, said in self._statements if not said.is_fact for lit in said.literals]
        ruled += self._query.literals if self._query else ()
        for literal in dict.fromkeys(ruled):
            fits = len(things) ** len(literal.variables) <= _OPEN_INSTANCES
            if fits and literal.relation not in closed and not literal.is_order:
                body = "".join(f", _thing({name})" for name in sorted(literal.variables))
                yield f"_open({self._atom(literal)}) :- #true{body}."
        bounds = [lit for lit in self._literals if lit.comparison and lit.comparison.op != "="]
        for literal in dict.fromkeys([*ruled, *bounds]):
            if literal.comparison:
                measure = _quoted(self._relation(literal)[0])
                yield f"_compared({measure}, {self._test(literal.comparison)})."

    def _matches(self) -> Iterator[str]:
        if (query := self._query) is None:
            return
        if query.wants == "value":
            value = f'(cmp({self._head(query.literals[0])}, U, "eq", R), "yes")'
            yield f'_match("for", (U, R), ({value},)) :- _holds({value}).'
            return
        held, denied = list(query.literals), [literal.opposite() for literal in query.literals]
        ways = {
            "&": ([held], [[literal] for literal in denied]),
            "|": ([[literal] for literal in held], [denied]),
            "^": (
                [[*denied[:n], literal, *denied[n + 1 :]] for n, literal in enumerate(held)],
                [denied, *map(list, combinations(held, 2))],
            ),
        }[query.joint]
        for literals in ways[0]:
            yield self._rule(f'_match("for", {_tuple(query.variables)}, {_PREMISES})', literals)
        for literals in () if query.variables else ways[1]:
            yield self._rule(f'_match("against", (), {_PREMISES})', literals)

    def _bridges(self) -> Iterator[str]:
        """Rules that let a .lp file and the sentences see what the other concludes."""
        names = {self._name(name): c for c, name in self._constants.items()}
        for name in {a for lit in self._literals for a in lit.args if not is_variable(a)}:
            plain = re.fullmatch(r"(?!not$)[a-z][a-z0-9_]*|-?[0-9]{1,9}", name)
            names.setdefault(self._name(name), name if plain else _quoted(name))
        yield from (f"_name({term}, {name}). _named({term})." for name, term in names.items())
        yield "_name(T, T) :- _term(T), not _named(T)."
        for rank, number in self._numbers.items():
            unit, value = in_base_unit(number.number, number.unit)
            if unit in ("", "%", "$", "€", "£") and value.denominator == 1 and abs(value) < 2**31:
                yield f"_number({value}, {_quoted(unit)}, {rank})."
        said = {(*self._relation(lit), bool(lit.comparison)) for lit in self._literals}
        if self._query and self._query.wants == "value":
            said.add((*self._relation(self._query.literals[0]), True))
        signatures = {signature for _, rule in self._rules for signature in rule.signatures}
        for name, arity in sorted(signatures):
            terms, keys = ([f"{letter}{n}" for n in range(arity)] for letter in "AK")
            native = f"{name}({', '.join(terms)})"
            named = [f"_name({term}, {k})" for term, k in zip(terms, keys, strict=True)]
            yield f'_holds((raw({native}), "yes")) :- {native}.'
            yield f'_holds((raw({native}), "no")) :- _no_{native}.'
            predicate, _ = self._relation(Literal(name, tuple(terms)))
            if (predicate, arity, False) in said:
                atom = f"is({_quoted(predicate)}, {_tuple(keys)})"
                for prefix, sign in (("", "yes"), ("_no_", "no")):
                    yield from (f"_term({term}) :- {prefix}{native}." for term in terms)
                    yield from _bridge(prefix, native, atom, sign, named)
                yield (
                    f'_holds(({atom}, "no")) :- _unpicked((raw({native}), "yes"))'
                    f"{''.join(f', {part}' for part in named)}."
                )
                yield from (f'_term({t}) :- _unpicked((raw({native}), "yes")).' for t in terms)
            measure, _ = self._relation(Literal(name, ("",)))
            if arity == 2 and (measure, 1, True) in said:
                atom = f'cmp({_quoted(measure)}, (K0,), U, "eq", R)'
                yield from _bridge("", native, atom, "yes", [named[0], "_number(A1, U, R)"])
        if ("amount", 4) in signatures:
            for term, name in self._constants.items():
                atom = f'cmp({_quoted(self._relation(Literal(name, ("",)))[0])}, (K,), U, "eq", R)'
                native = f"amount({term}, A, U, R)"
                yield _bridge("", native, atom, "yes", ["_name(A, K)"])[0]

    def _rule(self, head: str, conditions: Sequence[Literal], *more: str) -> str:
        """A NUL in the head stands for the conditions. No name can hold one."""
        terms = list(map(self._term, conditions))
        body = ", ".join([*(f"_holds({term})" for term in terms), *more])
        return f"{head.replace(_PREMISES, _tuple(terms))}{' :- ' if body else ''}{body}."

    def _term(self, literal: Literal) -> str:
        denied = literal.comparison.op in ("!=", "<", "<=") if literal.comparison else False
        return f'({self._atom(literal)}, "{"no" if literal.negated or denied else "yes"}")'

    def _atom(self, literal: Literal) -> str:
        if literal.comparison:
            return f"cmp({self._head(literal)}, {self._test(literal.comparison)})"
        return f"is({self._head(literal)})"

    def _head(self, literal: Literal) -> str:
        return f"{_quoted(self._relation(literal)[0])}, {_tuple(map(self._name, literal.args))}"

    def _test(self, compared: Comparison) -> str:
        number = in_base_unit(compared.number, compared.unit)
        test, above = _TESTS[compared.op]
        return f'{_quoted(number[0])}, "{test}", {self._ranks[number] + above}'

    def _relation(self, literal: Literal) -> tuple[str, int]:
        if literal.is_order or literal.predicate in self._exact:
            return literal.predicate, len(literal.args)
        return literal.relation

    def _name(self, name: str) -> str:
        is_term = is_variable(name) or re.fullmatch(r"0|-?[1-9][0-9]{0,8}", name)
        return name if is_term else _quoted(self._key(name))

    def _key(self, name: str) -> str:
        return name if name in self._exact else key(name)


def _bridge(prefix: str, native: str, atom: str, sign: str, named: list[str]) -> list[str]:
    """Into the .lp file, and out of it."""
    ours, theirs = f'({atom}, "{sign}")', f'(raw({native}), "{sign}")'
    also = "".join(f", {part}" for part in named)
    # A bare number in a .lp file has no unit.
    bare = ', U = ""' * atom.startswith("cmp")
    return [
        f"{prefix}{native} :- _holds({ours}){also}. "
        f"_step({BRIDGE}, {theirs}, ({ours},), ()) :- _holds({ours}){also}.",
        f"_step({BRIDGE}, {ours}, ({theirs},), ()) :- {prefix}{native}{also}{bare}.",
    ]


def _whole_numbers(constants: Iterable[str]) -> list[Decimal]:
    return [Decimal(term) for term in constants if term.isdecimal()]


@cache
def _library(name: str) -> str:
    return (bundled("kb") / name).read_text("utf-8")


def _text(term: Any) -> str:
    if not isinstance(term, tuple):
        return str(term)
    name, *args = term
    return f"{name}({', '.join(map(_text, args))})" if args else str(name)


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _tuple(terms: Iterable[str]) -> str:
    return f"({''.join(f'{term},' for term in terms)})"
