"""The logic's one-line notation. docs/policies.md has examples."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import cast

from synergy.errors import LogicError
from synergy.logic.names import is_variable
from synergy.logic.statements import (
    BARE_NAME,
    GROUP,
    OPPOSITE,
    OUTRANKS,
    RANKED,
    Comparison,
    Joint,
    Literal,
    Query,
    Statement,
)

MAX_PARTS = 24

_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\])*"'
_NAME = rf"(?:{_STRING}|{BARE_NAME})"
_LITERAL = re.compile(
    rf"""\s*(?P<negated>not\s+|-)?(?P<predicate>\w[^\s(),&|^;"<>=!:\x00-\x1f\x7f]*)
    (?:\(\s*(?P<args>{_NAME}(?:\s*,\s*{_NAME})*)\s*\))?
    (?:\s*(?P<op>[<>]=?|!?=)\s*(?P<currency>[$€£])?
       (?P<number>-?[0-9]{{1,30}}(?:,[0-9]{{3}})*(?:\.[0-9]{{1,30}})?)
       \s*(?P<unit>[%$€£]|[A-Za-z]+)?)?\s*""",
    re.VERBOSE,
)


@lru_cache(maxsize=2**15)
def parse(text: str) -> tuple[Statement, ...]:
    """Statements joined by ';'. Conditions joined by '|' give one rule each."""
    found = [statement for part in _split(text, ";") for statement in _statements(part)]
    if len(found) > MAX_PARTS:
        raise LogicError(f"A line can hold {MAX_PARTS} statements at most.")
    return tuple(dict.fromkeys(found))


def written(statements: Sequence[Statement]) -> str:
    return "; ".join(map(str, statements))


def parse_query(text: str) -> Query:
    wants, rest = re.fullmatch(r"\s*(?:(count|value):)?(.*)", text, re.S).groups("")  # type: ignore[union-attr]
    query = Query(*_joined(rest, bare=True), wants=wants)  # type: ignore[arg-type]
    first, variables = query.literals[0], query.variables
    if len(variables) > 1:
        raise LogicError("A question can have one variable at most.")
    if variables and query.joint != "&" and not all(lit.variables for lit in query.literals):
        raise LogicError(f"Every choice must be about {min(variables)}.")
    if wants == "count" and not variables:
        raise LogicError("Use X for what is counted.")
    if wants == "value" and (variables or query.literals[1:] or first.comparison or first.negated):
        raise LogicError("Ask for a value as value: measure(thing).")
    return query


def checked(statement: Statement) -> Statement:
    bound = {name for literal in statement.conditions for name in literal.variables}
    for literal in statement.conclusions:
        if loose := literal.variables - bound:
            raise LogicError(f"{min(loose)} must be a name, or appear before '->'.")
        if literal in statement.conditions:
            raise LogicError(f"{literal} stands on both sides of '->'.")
    return statement


def _statements(text: str) -> list[Statement]:
    *before, after = _split(text, "->")
    if before[1:]:
        raise LogicError("A statement has one '->' at most. Join statements with ';'.")
    if before and (name := re.search(r"[(,]\s*([A-Z]\w+)", before[0])) and name[1] in after:
        raise LogicError(f"Write {name[1]} as one capital letter for a variable, or in lower case.")
    conclusions, joint = ((), "&") if before and after.strip() == "false" else _joined(after)
    cases = [_literals(case, "&") for case in _split(before[0], "|")] if before else [()]
    return [checked(Statement(conclusions, case, joint)) for case in cases]


def _joined(text: str, bare: bool = False) -> tuple[tuple[Literal, ...], Joint]:
    joints = [joint for joint in "&|^" if len(_split(text, joint)) > 1] or ["&"]
    if len(joints) > 1:
        raise LogicError(f"Do not mix {joints[0]} and {joints[1]} here. Join statements with ';'.")
    literals = _literals(text, joints[0], bare)
    return literals, cast(Joint, joints[0] if literals[1:] else "&")


def _split(text: str, sign: str) -> list[str]:
    """At each sign outside quotes."""
    if '"' not in text:
        return text.split(sign)
    found = re.finditer(rf"{_STRING}|{re.escape(sign)}", text)
    cuts = [match.start() for match in found if match[0] == sign]
    starts = [0, *(cut + len(sign) for cut in cuts)]
    return [text[start:end] for start, end in zip(starts, [*cuts, len(text)], strict=True)]


def _literals(text: str, joint: str, bare: bool = False) -> tuple[Literal, ...]:
    parts = _split(text, joint)
    if len(parts) > MAX_PARTS:
        raise LogicError(f"A statement can join {MAX_PARTS} parts at most.")
    return tuple(dict.fromkeys(_literal(part, bare) for part in parts))


def _literal(text: str, bare: bool) -> Literal:
    match = _LITERAL.fullmatch(text)
    if not match or not (match["args"] or (bare and not match["op"])):
        raise LogicError(
            f"{text.strip()[:80]!r} is not of the form property(thing). Join with & and ->."
        )
    args = tuple(map(_name, re.findall(_NAME, match["args"] or "")))
    if len(args) > MAX_PARTS:
        raise LogicError(f"A predicate can have {MAX_PARTS} arguments at most.")
    comparison = None
    if match["op"]:
        unit = (match["currency"] or match["unit"] or "").lower()
        comparison = Comparison(match["op"], Decimal(match["number"].replace(",", "")), unit)
    literal = Literal(match["predicate"].lower(), args, comparison=comparison)
    if literal.is_order:
        _check_order(literal)
    return literal.opposite() if match["negated"] else literal


def _name(text: str) -> str:
    if not text.startswith('"'):
        return text if is_variable(text) else text.lower()
    name = str(json.loads(text))
    if not name.strip():
        raise LogicError("A name is empty.")
    return name.lower() if is_variable(name) else name


def _check_order(literal: Literal) -> None:
    named = literal.args[len(literal.things) :] if literal.predicate != GROUP else literal.args
    is_place = literal.predicate != RANKED or re.fullmatch(r"-?[1-9][0-9]?", literal.args[2])
    if literal.comparison or any(map(is_variable, named)) or not is_place:
        raise LogicError(
            f"Write an order as {OUTRANKS}(a, b, scale), {RANKED}(a, scale, 2), "
            f"{OPPOSITE}(scale, other) or {GROUP}(a, b, c)."
        )
