"""Sentences that make sense only after the one before them."""

import re

from synergy.text.sentences import sentences
from synergy.text.words import words

SUCH = re.compile(
    r"^(?P<lead>(?:if |when )?)(?:such (?P<one>an? )?|these )(?P<noun>(?!are\b)[a-z]+)\b", re.I
)
CONTRAST = re.compile(r"^(?:However|But|Nevertheless)\b,? ")

_PRONOUN = re.compile(r"(?:(?:If|When) (?:they|he|she)|They|It|He|She|Their|Its|His|Her)\b", re.I)
_EXCEPTION = re.compile(
    r"^(?:Except|Unless)\b|^Th(?:is|at)\b.*\b(?:not|only|unless|except|excludes|requires)\b"
    r"|\bexceptions?\b|, however,|\b(?:it|this|rule|policy) does not apply\b|\bto qualify\W*$"
    r"|\bdo not\W*$",
    re.I,
)
_LEFT_OUT = re.compile(
    r"(?!.*\b(?:if|when|unless|who|that)\b).* are "
    r"(?:not (?=eligible|included|required))?(excluded|exempt|(?<=not )\w+)(?: from this\b.*)?\W*$"
)
_RELEASED = re.compile(r"\b(?:exempt from|not required to|not (?:have|need) to)\b.*?(\w+)\W*$")


def refers_back(sentence: str) -> bool:
    is_pronoun = _PRONOUN.match(sentence) and not sentence.startswith("IT ")
    return bool(is_pronoun or SUCH.match(sentence))


def may_be_exception(sentence: str, before: str) -> bool:
    released = _RELEASED.search(sentence)
    is_release = released and released[1].lower() in words(before)
    # After a rule on who is eligible, "interns are not eligible" is a rule like any other.
    left_out = _LEFT_OUT.match(sentence)
    is_left_out = left_out and left_out[1] not in words(before)
    return bool(
        is_release or is_left_out or CONTRAST.match(sentence) or _EXCEPTION.search(sentence)
    )


def with_such(sentence: str, before: str) -> str:
    """After "if a van is late", "the van" is such a van."""
    noun = re.match(r"The ([a-z]+)\b", sentence)
    if noun and re.search(rf"\b(?:if|when) an? {noun[1]}\b", before, re.I):
        return f"Such a {sentence[4:]}"
    return sentence


def passages(text: str) -> list[str]:
    """Each sentence, with those after it that refer back to it or may narrow it."""
    found: list[str] = []
    for sentence in sentences(text):
        before = found[-1] if found else ""
        if found and (
            refers_back(with_such(sentence, before)) or may_be_exception(sentence, before)
        ):
            found[-1] = continued(before, sentence)
        else:
            found.append(sentence)
    return found


def continued(before: str, sentence: str) -> str:
    return f"{before}{'' if before[-1] in '.!?' else '.'} {sentence}"
