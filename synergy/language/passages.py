"""Sentences that make sense only after the one before them."""

import re

from synergy.language.words import sentences

SUCH = re.compile(
    r"^(?P<lead>(?:if |when )?)(?:such (?P<one>an? )?|these )(?P<noun>(?!are\b)[a-z]+)\b", re.I
)
CONTRAST = re.compile(r"^(?:However|But|Nevertheless)\b,? ")

_PRONOUN = re.compile(r"(?:(?:If|When) (?:they|he|she)|They|It|He|She|Their|Its|His|Her)\b", re.I)
_EXCEPTION = re.compile(
    r"^(?:Except|Unless)\b|^Th(?:is|at)\b.*\b(?:not|only|unless|except|excludes)\b"
    r"|\bexceptions?\b|\b(?:is|are) (?:excluded|exempt)(?: from this\b.*)?\.?$|, however,",
    re.I,
)


def refers_back(sentence: str) -> bool:
    return bool(
        not sentence.startswith("IT ") and (_PRONOUN.match(sentence) or SUCH.match(sentence))
    )


def may_be_exception(sentence: str) -> bool:
    return bool(CONTRAST.match(sentence) or _EXCEPTION.search(sentence))


def passages(text: str) -> list[str]:
    """Each sentence, with those after it that refer back to it or may narrow it."""
    found: list[str] = []
    for sentence in sentences(text):
        goes_on = refers_back(sentence) or may_be_exception(sentence)
        if found and goes_on and found[-1].endswith("."):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found
