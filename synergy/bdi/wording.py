"""Beliefs, goals and messages in plain English. Only a term's name says how it is meant."""

import re
from collections.abc import Sequence
from typing import Any

from synergy.bdi.terms import Quoted, Term, Variable, written
from synergy.text.words import AUXILIARIES, spaced

ANYTHING = "anything"
_PREPOSITIONS = frozenset("above at below by for from in into of on over to under with".split())
# Most names of one argument are nouns. These are told from them by their endings, or are common.
_STATE = re.compile(
    r"([^e]ed|[ai]ble|ful|less|ous"
    r"|\b(active|alive|busy|clean|clear|dirty|done|empty|free|full|idle|open|ready|safe|valid))$"
)
_ACTS = {
    "tell": "tell {} that",
    "untell": "tell {} to forget that",
    "achieve": "ask {} to",
    "unachieve": "ask {} not to",
    "askOne": "ask {} whether",
    "askAll": "ask {} for each case where",
    "tellHow": "teach {} the plan",
    "untellHow": "tell {} to forget the plan",
    "askHow": "ask {} for the plans for",
}


def name_in_words(name: str) -> str:
    return " ".join(spaced(name).lower().split())


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def belief(name: str, args: Sequence[str], negated: bool = False) -> str:
    """A clause, from arguments that are in words already."""
    label, be = name_in_words(name), "is not" if negated else "is"
    first, *rest = label.split() or [name]
    if not args:
        return f"“{label}” {be} true"
    subject, *others = args
    if first in AUXILIARIES:
        return " ".join(filter(None, [subject, first, "not" * negated, *rest, listed(others)]))
    is_state = _STATE.search(label)
    if first in _PREPOSITIONS or [first, *rest][-1] in _PREPOSITIONS or (is_state and not others):
        return f"{subject} {be} {label} {listed(others)}".strip()
    about = listed([arg for arg in args[:-1] if arg != ANYTHING])
    label += f" for {about}" * bool(about)
    if args[-1] == ANYTHING:
        return f"there is {'no' if negated else 'some'} {label}"
    return f"the {label} {be} {args[-1]}"


def goal(name: str, args: Sequence[str]) -> str:
    return f"{name_in_words(name)} {listed(args)}".strip()


def sending(act: str, to: str, content: str) -> str:
    """In the imperative."""
    return f"{_ACTS.get(act, f'send {{}} a message of the kind {act}:').format(to)} {content}"


def value(plain: Any) -> str:
    match plain:
        case Variable(name):
            return ANYTHING if name.startswith("_") else name
        case Quoted():
            return f"“{plain}”"
        case str():
            return name_in_words(plain) or plain
        case list() | tuple():
            return listed([value(item) for item in plain]) or "none"
        case Term(name, (int() | float() as amount,)):
            return f"{written(amount)} {name_in_words(name)}"
        case Term(name, args):
            return f"{name_in_words(name)} ({', '.join(map(value, args))})"
    return written(plain)


def worded(term: Term, is_goal: bool = False) -> str:
    args = [value(arg) for arg in term.args]
    return goal(term.name, args) if is_goal else belief(term.name, args, term.negated)
