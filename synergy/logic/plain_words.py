"""Logic in plain words, for proofs and for reading a translation back."""

import re
from collections.abc import Sequence

from synergy.logic.names import PREPOSITIONS, ends_in_s, is_past, is_variable
from synergy.logic.statements import (
    GROUP,
    OUTRANKS,
    RANKED,
    SEQUENCE,
    Literal,
    Query,
    Reading,
    Statement,
)

_COMPARISONS = {
    "=": "is", "!=": "is not", ">": "is above", ">=": "is at least", "<": "is below",
    "<=": "is at most",
}  # fmt: skip

_JOINTS = {"&": "{}", "|": "at least one of these holds: {}", "^": "exactly one of these holds: {}"}


def read_back(logic: Reading | Query) -> str:
    """All that the solver will take it to say or ask, with each variable under its letter."""
    if not isinstance(logic, Query):
        return " ".join(map(_statement, logic))
    said = _joined(logic.literals, logic.joint)
    if logic.wants == "value":
        return f"What is {measure_in_words(logic.literals[0])}?".replace("_", " ")
    if not logic.variables:
        return f"Is it true that {said}?"
    which = "how many" if logic.wants else "which"
    return f"For {which} <{min(logic.variables)}>, if any, is it true that {said}?"


def _statement(statement: Statement) -> str:
    result, conditions = _joined(statement.conclusions, statement.joint), statement.conditions
    if not conditions:
        return f"It holds that {result}."
    case = _joined(conditions, "&")
    if variables := sorted({name for literal in conditions for name in literal.variables}):
        case = f"there is any {' and any '.join(f'<{v}>' for v in variables)} such that {case}"
    return f"Whenever {case}, then {result}." if result else f"It never happens that {case}."


def _joined(literals: Sequence[Literal], joint: str) -> str:
    def part(literal: Literal) -> str:
        if literal.predicate == GROUP and not literal.negated:
            return f"{', '.join(literal.args)} are all that there are in their group"
        return in_words(literal.bound({name: f"<{name}>" for name in literal.variables}))

    said = (" and " if joint == "&" else "; ").join(map(part, literals))
    return _JOINTS[joint].format(said).replace("_", " ")


def in_words(literal: Literal) -> str:
    """As a clause. Its names keep their underscores."""
    first, *others = ["anything" if is_variable(arg) else arg for arg in literal.args] or ["it"]
    verb, *rest = literal.predicate.split("_")
    no = " not" * literal.negated
    if compared := literal.comparison:
        return f"{measure_in_words(literal)} {_COMPARISONS[compared.op]} {compared.quantity}"
    if literal.is_order and literal.predicate in (OUTRANKS, RANKED):
        scale = others[literal.predicate == OUTRANKS]
        where = "in order" if scale == SEQUENCE else f'on the scale "{scale}"'
        if literal.predicate == OUTRANKS:
            return f"{first} is{no} ahead of {others[0]} {where}"
        place = others[1].lstrip("-") + " from the end" * others[1].startswith("-")
        return f"{first} is{no} number {place} {where}"
    if others[1:] or not literal.args:
        return f"{literal.opposite() if literal.negated else literal} does{no} hold".replace(
            "does hold", "holds"
        )
    is_perfect = verb == "has" and rest and is_past(rest[-1])
    if is_perfect or verb in ("is", "are", "was", "did", "can", "may", "must", "will"):
        return " ".join([first, verb + no, *rest, *others]).replace("can not", "cannot")
    if not others and verb == "has" and rest:
        return " ".join([first, "does not have" if no else verb, *rest])
    if not others and ends_in_s(literal.predicate) and not ends_in_s(verb * bool(rest)):
        return " ".join([first, f"is{no} among the", verb, *rest])
    is_passive = literal.predicate.rpartition("_")[2] in PREPOSITIONS and not verb.endswith("s")
    if others and not (is_passive and re.search(r"(ed|en|t|d|le|er)$|^(in|on|at|from)$", verb)):
        text = " ".join([first, _agreeing(verb, first), *rest, *others])
        return f"it is not the case that {text}" if literal.negated else text
    return " ".join([first, f"is{no}", verb, *rest, *others])


def _agreeing(verb: str, subject: str) -> str:
    """A rule about customers says "get", and one customer gets."""
    if verb in PREPOSITIONS or verb.endswith("ing"):
        return f"is {verb}"
    if ends_in_s(verb) or is_past(verb) or subject in ("we", "you") or not verb.isalpha():
        return verb
    return (
        "has"
        if verb == "have"
        else re.sub(r"(?<=[^aeiou])y$", "ie", verb)
        + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")
    )


def measure_in_words(literal: Literal) -> str:
    """What the literal gives a figure for."""
    names = " and ".join("anything" if is_variable(arg) else arg for arg in literal.args)
    return f'the figure "{literal.predicate}" for {names}'
