"""Sentences and lines that make sense only together."""

import re
from itertools import takewhile

from synergy.language.words import sentences

SUCH = re.compile(
    r"^(?P<lead>(?:if |when )?)(?:such (?P<one>an? )?|these )(?P<noun>(?!are\b)[a-z]+)\b", re.I
)

_PRONOUN = re.compile(r"(?:(?:If|When) (?:they|he|she)|They|It|He|She|Their|Its|His|Her)\b")
_ITEM = re.compile(r"(\s*)(?:[-*+•]|\(?(?:\d{1,2}|[a-z])[.)])\s+(.*)")
_OPENS_CONDITIONS = re.compile(r"\b(?:if|when|unless)\b[^.,]*:\s*$", re.I)
_OPENS_THINGS = re.compile(r"\bthe following\b[^.]*:\s*$", re.I)
_THING_WORDS = 4


def refers_back(sentence: str) -> bool:
    return bool(_PRONOUN.match(sentence) or SUCH.match(sentence))


def passages(text: str) -> list[str]:
    """Each sentence, with those after it that refer back to it."""
    found: list[str] = []
    for sentence in sentences(text):
        if found and refers_back(sentence) and found[-1].endswith("."):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def with_lists_inline(text: str) -> str:
    """A list that ends a sentence moves up to that sentence's line. Other lines keep their place.

    Left alone, each of a rule's conditions would be read as a fact.
    """
    lines = text.splitlines()
    for n, line in enumerate(lines):
        has_conditions = _OPENS_CONDITIONS.search(line) and not line.lstrip().startswith("#")
        if not (has_conditions or _OPENS_THINGS.search(line)):
            continue
        start = n + 1 + (lines[n + 1 : n + 2] == [""])
        items = _items(lines[start:], _ITEM.match(line))
        are_things = all(len(i.split()) <= _THING_WORDS and i[-1] != "." for i in items[:-1])
        # "When you travel, these rules apply:" opens whole rules.
        are_parts = not re.match(r"\W*(?:if|when)\b", sentences(line)[-1], re.I)
        if items and (are_parts if has_conditions else are_things and items[1:]):
            parts = ", ".join(item.rstrip(".,;") for item in items)
            parts = re.sub(r"[,;]? (and|or),(?= )", r", \1", parts)
            lines[n] = f"{line.rstrip()} {parts}."
            lines[start : start + len(items)] = [""] * len(items)
    return "\n".join(lines)


def _items(lines: list[str], parent: re.Match[str] | None) -> list[str]:
    marked = [item for item in takewhile(bool, map(_ITEM.match, lines)) if item]
    if not marked or (parent and len(marked[0][1]) <= len(parent[1])):
        return []
    level = takewhile(lambda item: len(item[1]) >= len(marked[0][1]) and item[2].strip(), marked)
    return [_lowered(item[2].strip()) for item in level]


def _lowered(item: str) -> str:
    return re.sub(r"^(The|An?|It|Its|They|Their|Has|Have|Is|Are)\b", lambda m: m[0].lower(), item)
