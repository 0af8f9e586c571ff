"""A sentence that opens with "they" or "such orders" is about the subject of the one before."""

import re
from dataclasses import replace

from synergy.errors import LogicError
from synergy.language.passages import SUCH
from synergy.logic.names import PREPOSITIONS, key
from synergy.logic.notation import parse, written
from synergy.logic.statements import Statement

EARLIER = "they"
"""Stands for that subject until the sentences are put together."""
UNCLEAR = "It is not clear what the sentence refers back to."

_OWN_VARIABLES = dict(zip("XYZ", "UVW", strict=True))


def with_pronoun(sentence: str) -> str:
    """The sentence as it is translated: "they" in the place of "such orders"."""
    return SUCH.sub(lambda m: f"{m['lead']}{'it' if m['one'] else 'they'}", sentence, count=1)


def resolved(
    sentence: str, said: tuple[Statement, ...], before: tuple[Statement, ...]
) -> tuple[Statement, ...]:
    """After a rule, it holds of those who meet the rule's conditions, and no one wider."""
    cases = list(dict.fromkeys(statement.conditions for statement in before))
    literals = [literal for statement in before for literal in statement.literals]
    subjects = {case[0].args[0] for case in cases if case} or {lit.args[0] for lit in literals}
    objects = [
        literal
        for statement in before
        for literal in statement.conclusions
        if literal.things[1:] and literal.predicate not in PREPOSITIONS
    ]
    if such := SUCH.match(sentence):
        kinds = [lit.predicate for case in cases for lit in case if set(lit.args) == subjects]
        is_clear = any(f"_{key(kind)}".endswith(f"_{key(such['noun'])}") for kind in kinds)
    else:  # "Kim filed a claim. It is late."
        is_clear = not (objects and re.match(r"(if |when )?its?\b", sentence, re.I))
    terms = {arg for statement in said for literal in statement.literals for arg in literal.args}
    pronouns = terms & {EARLIER} or terms & {"it", "he", "she"}
    if len(subjects) > 1 or not is_clear or not pronouns:
        raise LogicError(UNCLEAR)
    names = _OWN_VARIABLES | dict.fromkeys(pronouns, subjects.pop())
    found = [
        replace(
            statement,
            conclusions=tuple(literal.bound(names) for literal in statement.conclusions),
            conditions=case + tuple(literal.bound(names) for literal in statement.conditions),
        )
        for case in cases
        for statement in said
    ]
    return parse(written(found))
