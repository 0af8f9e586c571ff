"""The claims that a person's sentence corrects. A wrong match costs more than a missed one."""

import re
from collections.abc import Iterable

from synergy.records import ASSUMED, Claim
from synergy.small.claims.measures import Measure, measures, topic
from synergy.text.words import is_negated, terms

_LEAD_IN = re.compile(r"^((correction|no|update)[,:]|(actually|in fact),?) ", re.I)
_NOW = terms("now actually really only")
_BEFORE_A_VALUE = re.compile(r"(^|\b(is|are|was|were|ha(s|ve|d)|of|at|to|now|only|\w+(s|ed)) )$")


def without_lead_in(sentence: str) -> str:
    """Members quote a fact word for word, and would repeat its "Actually,"."""
    rest = _LEAD_IN.sub("", sentence).strip()
    if rest == sentence or not terms(rest):
        return sentence
    return rest[0].upper() + rest[1:] if rest.split()[0].islower() else rest


def corrected(sentence: str, claims: Iterable[Claim]) -> list[Claim]:
    """Those in the same words, but for one figure or for a "not"."""
    new = _LEAD_IN.sub("", sentence)
    about = _subject(new)
    return [
        claim
        for claim in claims
        if about
        and _subject(claim.text) == about
        and _differs(new, _LEAD_IN.sub("", claim.text).replace(ASSUMED, ""))
    ]


def _subject(text: str) -> frozenset[str]:
    """`topic` takes users and customers for the same, and a correction must not."""
    return (terms(text.replace(ASSUMED, "")) - _NOW) if topic(text) else frozenset()


def _differs(new: str, old: str) -> bool:
    ours, theirs = measures(new), measures(old)
    if len(ours) != len(theirs) or any(
        a.bound or b.bound for a, b in zip(ours, theirs, strict=True)
    ):
        return False
    changed = [(a, b) for a, b in zip(ours, theirs, strict=True) if not a.equals(b)]
    if is_negated(new) != is_negated(old):
        return not changed
    if len(changed) != 1 or is_negated(new):
        return False
    ((mine, other),) = changed
    return mine.unit == other.unit and _is_value(mine, new)


def _is_value(figure: Measure, sentence: str) -> bool:
    """Unlike the number in "Week 2" or "in 2024"."""
    return bool(figure.unit or _BEFORE_A_VALUE.search(sentence[: figure.start]))
