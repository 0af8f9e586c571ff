"""A sentence read with the one before it, whose subject it shares or whose rule it narrows."""

import re
from dataclasses import replace
from itertools import product

from synergy.errors import LogicError
from synergy.logic.names import PREPOSITIONS, ends_in_s, noun_key
from synergy.logic.notation import parse, written
from synergy.logic.statements import Reading
from synergy.logic.translate import PassageLogic
from synergy.small.passages import (
    CONTRAST,
    SUCH,
    may_be_exception,
    passages,
    refers_back,
    with_such,
)
from synergy.text.sentences import sentences

EARLIER = "they"
"""Stands for that subject until the sentences are put together."""

_UNCLEAR = "It is not clear what the sentence refers back to."
_NARROWED = "What follows it may be an exception."
_OWN_VARIABLES = dict(zip("XYZ", "UVW", strict=True))
_RULE = r"(?:this|it|th(?:is|e) (?:rule|policy))"
_NARROWINGS = {
    rf"(?:{_RULE} does not apply to|except(?: for)?|the exception is) (.+)": "unless they are",
    r"(.+) are (?:excluded|exempt|not eligible|an exception)": "unless they are",
    rf"{_RULE} (?:applies only|only applies) to (.+)": "if they are",
}


def parts(passage: str) -> list[str]:
    """Its sentences, or none if it refers to something outside. An exception joins its rule."""
    if quotation := re.fullmatch(r"“([^“”]+)”", passage):
        passage = quotation[1]
    first, *more = sentences(passage) or [passage]
    if refers_back(first):
        return []
    if not more or passages(passage)[1:]:
        return [passage]
    more = [with_such(sentence, first) for sentence in more]
    for pattern, joint in _NARROWINGS.items():
        if found := re.fullmatch(pattern, CONTRAST.sub("", more[0]).rstrip("."), re.I):
            kinds = (found[1][0].lower() + found[1][1:]).replace(" and ", " or ")
            return [f"{first.rstrip('.')}, {joint} {kinds}.", *more[1:]]
    return [first, *more]


def stands_alone(text: str) -> bool:
    """Whether it is one sentence, which refers to nothing before it."""
    return len(sentences(text)) == 1 and not refers_back(text)


def as_translated(part: str) -> str:
    """Without "however", and with a pronoun in the place of "such orders"."""
    return SUCH.sub(lambda m: m["lead"] + ("it" if m["one"] else "they"), CONTRAST.sub("", part))


def together(translated: dict[str, Reading | LogicError]) -> PassageLogic:
    """The logic of a passage's parts, and why any has none."""
    (opening, first), *later = translated.items() or [("", LogicError(_UNCLEAR))]
    if isinstance(first, LogicError):
        return PassageLogic([], str(first))
    logic, failed = {opening: first}, dict[str, object]()
    for part, said in later:
        try:
            if isinstance(said, LogicError):
                raise said
            sentence = CONTRAST.sub("", part)
            logic[part] = resolved(sentence, said, first) if refers_back(sentence) else said
        except LogicError as error:
            failed[part] = error
        for earlier in list(logic):
            is_rule = earlier != part and any(s.conditions for s in logic[earlier])
            if is_rule and (
                may_be_exception(part, earlier) or _denies(logic.get(part, ()), logic[earlier])
            ):
                failed[earlier] = _NARROWED
                del logic[earlier]
    reasons = (f'This concerns "{part}" {reason}' for part, reason in failed.items())
    return PassageLogic(list(logic.values()), " ".join(reasons))


def resolved(sentence: str, said: Reading, before: Reading) -> Reading:
    """After a rule, it holds of those who meet the rule's conditions, and no one wider."""
    cases = list(dict.fromkeys(statement.conditions for statement in before))
    results = [literal for statement in before for literal in statement.conclusions]
    subjects = {case[0].args[0] for case in cases if case} or {lit.args[0] for lit in results}
    if such := SUCH.match(sentence):
        kinds = [lit.predicate for case in cases for lit in case if set(lit.args) == subjects]
        is_clear = any(
            f"_{noun_key(kind)}".endswith(f"_{noun_key(such['noun'])}") for kind in kinds
        )
    else:  # In "Kim manages interns. They are unpaid", the object fits too.
        is_plural = bool(re.match(r"(if |when )?the(y|ir)\b", sentence, re.I))
        is_clear = not any(
            ends_in_s(thing) == is_plural and not (is_plural and literal.negated)
            for literal in results
            for thing in literal.things[1:] * (literal.predicate not in PREPOSITIONS)
        )
    terms = {arg for statement in said for literal in statement.literals for arg in literal.args}
    pronouns = terms & {EARLIER} or terms & {"it", "he", "she"}
    if len(subjects) != 1 or not is_clear or not pronouns:
        raise LogicError(_UNCLEAR)
    names = _OWN_VARIABLES | dict.fromkeys(pronouns, subjects.pop())
    found = []
    for case, statement in product(cases, said):
        own = tuple(literal.bound(names) for literal in statement.conditions)
        # "If they are not members" turns to those whom the rule left out.
        kept = tuple(literal for literal in case if literal.opposite() not in own)
        conclusions = tuple(literal.bound(names) for literal in statement.conclusions)
        found.append(replace(statement, conclusions=conclusions, conditions=kept + own))
    return parse(written(found))


def _denies(said: Reading, rule: Reading) -> bool:
    ends = {(end.relation, end.keys, end.negated) for s in rule for end in s.conclusions}
    return any((e.relation, e.keys, not e.negated) in ends for s in said for e in s.conclusions)
