"""The form in which names meet, so that "the_sensor" is "Sensor" and "signed" is "did sign"."""

import re
import unicodedata
from functools import lru_cache

from synergy.text.words import stem

_ARTICLES = frozenset({"the", "a", "an"})
_COPULAS = frozenset({"is", "are", "be"})
PREPOSITIONS = frozenset(
    """to in on at by for from with of into about as than within under over before after above
    below behind between during through against via per near inside outside until since""".split()
)
_PAST = dict(
    pair.split(":")
    for pair in """had:have paid:pay got:get bought:buy made:make sold:sell sent:send won:win
    lost:lose held:hold took:take met:meet built:build wrote:write spent:spend gave:give
    kept:keep went:go""".split()
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in """has:have people:person children:child men:man women:woman may:can
    shall:must""".split()
)


def is_past(verb: str) -> bool:
    return verb in _PAST or (verb.endswith("ed") and stem(verb) != verb)  # Not "need".


def ends_in_s(word: str) -> bool:
    """As a plural noun does, or a singular verb."""
    return word.endswith("s") and not word.endswith(("ss", "us"))


def is_variable(term: str) -> bool:
    return len(term) == 1 and "A" <= term <= "Z"


def constant_name(term: str) -> str:
    """The name that a constant or string of a .lp file stands for."""
    name = re.sub(r'\\(["\\])', r"\1", term[1:-1]) if term.startswith('"') else term
    return name.lower() if is_variable(name) else name


@lru_cache(maxsize=2**17)
def key(name: str) -> str:
    if is_variable(name) or re.fullmatch(r"-?[0-9]+", name):
        return name
    return "_".join(_parts(name))


@lru_cache(maxsize=2**17)
def noun_key(noun: str) -> str:
    """The same for both numbers. Names do not meet by it, since Adam is not Adams."""
    # "May" is a name, so only nouns are looked up here.
    parts = [_IRREGULAR[p] if p in ("people", "children") else p for p in _parts(noun)]
    return "_".join(map(_singular, parts))


@lru_cache(maxsize=2**14)
def predicate_key(predicate: str, arity: int) -> str:
    """A relation's words are cut to their stems. A property's are not: a manager is not managed."""
    parts = _parts(predicate)
    # "is charged a fee" is not "charges a fee".
    if parts[0] in _COPULAS and parts[1:] and (arity < 2 or parts[-1] in PREPOSITIONS):
        parts = parts[1:]
    if parts[1:] and (parts[0] == "did" or (parts[0] == "has" and is_past(parts[-1]))):
        parts = ["did", *(stem(_PAST.get(part, part)) for part in parts[1:])]
    elif arity > 1 and is_past(parts[0]):
        parts = ["did", _PAST.get(parts[0], parts[0]), *parts[1:]]
    parts = [_IRREGULAR.get(part, part) for part in parts]
    return "_".join(map(stem if arity > 1 else _singular, parts))


def _parts(name: str) -> list[str]:
    folded = unicodedata.normalize("NFC", name.casefold()).replace("’", "'")
    first, *rest = re.findall(r"[^\s_-]+", folded) or [folded]
    return rest if first in _ARTICLES and rest else [first, *rest]


def _singular(word: str) -> str:
    """Not always a real word, but the same for both numbers: "statuses" and "status"."""
    if len(word) < 4 or not word.isalpha():
        return word
    word = re.sub(r"(?<!s)s$", "", word)
    word = re.sub(r"(?:(?<=..[xzo])|(?<=[aius]s|[cs]h))e$", "", re.sub(r"(?<=..)ie$", "y", word))
    return re.sub(r"(?<=..[aiu])s$", "", word)
