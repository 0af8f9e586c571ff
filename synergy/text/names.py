"""The proper names in a text."""

import re

from synergy.text.words import content_words, words

_WORD = re.compile(r"[^\W_][\w-]*|\S|\n")
_JOINERS = frozenset("of the de von van".split())


def names(text: str) -> list[str]:
    """Runs of capitalised words. A sentence's first word counts, unless it is a function word."""
    found: list[list[str]] = [[]]
    for word in _WORD.findall(re.sub(r"['’]s\b", " '", text)):
        goes_on = found[-1] and (word[0].isupper() or word[0].isdigit() or word in _JOINERS)
        if goes_on or (word[0].isupper() and content_words(word)):
            found[-1].append(word)
        elif found[-1]:
            found.append([])
    for name in found:
        while name and name[-1] in _JOINERS:
            name.pop()
    return list(dict.fromkeys(" ".join(name) for name in found if name))


def has_phrase(text: str, phrase: str) -> bool:
    wanted = " ".join(words(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "
