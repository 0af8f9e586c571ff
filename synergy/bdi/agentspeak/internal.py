"""Which internal actions exist, so that a wrong one is found when the program is read."""

from difflib import get_close_matches
from functools import lru_cache
from inspect import signature

from synergy.bdi.agentspeak.actions import ACTIONS
from synergy.bdi.agentspeak.arithmetic import FUNCTIONS
from synergy.bdi.agentspeak.predicates import PREDICATES
from synergy.bdi.agentspeak.requests import REQUESTS

ASKING = {(".send", 4), (".send", 5)}
GATHERING = {(".findall", 3), (".setof", 3), (".count", 2)}
_WAITING = {*ASKING, *REQUESTS, (".wait", 1)}
_FIXED = {*_WAITING, *GATHERING, *FUNCTIONS, (".count", 1), ("math.random", 0)}
NAMES = sorted({*ACTIONS, *PREDICATES, *(name for name, _ in _FIXED if "." in name)})


@lru_cache(maxsize=512)
def objection(name: str, arity: int, is_step: bool) -> str:
    """Empty if there is none."""
    if (name, arity) in _WAITING and not is_step:
        return f"{name} waits, so it must be a step of its own and no part of a condition"
    if (name, arity) in _FIXED:
        return ""
    if name not in NAMES:
        close = get_close_matches(name, NAMES, 1, 0.8)
        return f"unknown internal action {name}" + "".join(f" (is it {c}?)" for c in close)
    try:
        signature((ACTIONS | PREDICATES)[name]).bind(*range(arity + (name in ACTIONS)))
    except (KeyError, TypeError):
        return f"{name} does not take {arity} argument{'s' * (arity != 1)}"
    return ""
