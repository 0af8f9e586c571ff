"""An agent's beliefs in words and in the graph's logic."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from synergy.bdi.terms import Term, written
from synergy.errors import LogicError
from synergy.logic import notation
from synergy.logic.statements import Comparison, Literal
from synergy.records import Held
from synergy.text.words import fit, spaced

_NAME = 60
_TOKENS = 120


def published(beliefs: Sequence[Term]) -> tuple[Held, ...]:
    values = Counter(_subject(belief) for belief in beliefs)
    return tuple(
        Held(term=str(b), text=in_words(b), logic=_logic(b, values[_subject(b)] == 1))
        for b in beliefs
    )


def in_words(belief: Term) -> str:
    """A label and a value, since a predicate may be a noun, a verb or neither."""
    *about, value = (*belief.args, not belief.negated) if _is_flag(belief) else belief.args
    label = spaced(belief.name).strip().capitalize()
    label += f" ({', '.join(map(_plain, about))})" * bool(about)
    text = "".join(fit([" ".join(f"{label}: {_plain(value)}".split())], _TOKENS))
    return text if text.rstrip('”"')[-1] in ".!?…" else f"{text}."


def _is_flag(belief: Term) -> bool:
    return belief.negated or not belief.args


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return "; ".join(_plain(item).rstrip(".") for item in value) or "none"
    return value if isinstance(value, str) else "none" if value is None else written(value)


def _subject(belief: Term) -> str:
    return str(Term(belief.name, belief.args[:-1]))


def _logic(belief: Term, has_one_value: bool) -> str:
    """Nothing for a belief with a list, a term or a long text in it."""
    if not all(isinstance(a, str | int | float) and len(str(a)) <= _NAME for a in belief.args):
        return ""
    name, names = "_".join(spaced(belief.name).lower().split()), tuple(map(_plain, belief.args))
    literal = Literal(name, names, belief.negated)
    if not names:
        literal = Literal("holds", (name,), belief.negated)
    elif names[1:] and has_one_value and not belief.negated:
        *things, value = belief.args
        if type(value) in (int, float) and all(isinstance(thing, str) for thing in things):
            literal = Literal(name, names[:-1], comparison=Comparison("=", Decimal(str(value))))
    try:
        return notation.written(notation.parse(str(literal)))
    except LogicError:
        return ""
