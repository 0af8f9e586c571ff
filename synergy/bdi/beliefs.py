"""A Python agent's belief as a term, and back. The value is the term's last argument."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from synergy.bdi.terms import Term, Variable, read_term, written


def as_term(key: str, value: Any) -> Term:
    """`door: "open"` is door(open), `bid(ann): 4` is bid(ann, 4), and `wet: False` is ~wet."""
    about = _about(key)
    if isinstance(value, bool):
        return Term(about.name, about.args, not value)
    return Term(about.name, (*about.args, value))


def as_belief(said: Term, known: Mapping[str, Any]) -> tuple[str, Any]:
    """The whole term is the key if the agent already takes it to be true or false."""
    whole = key_of(said.name, *said.args)
    if said.negated or not said.args or isinstance(known.get(whole), bool):
        return whole, not said.negated
    return key_of(said.name, *said.args[:-1]), plain(said.args[-1])


def key_of(name: str, *args: Any) -> str:
    return str(Term(name, tuple(map(plain, args))))


def plain(value: Any) -> Any:
    """As JSON: a term within a term becomes its text."""
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, Term | Variable):
        return written(value)
    return str(value) if isinstance(value, str) else value


def _about(key: str) -> Term:
    with suppress(ValueError):
        return read_term(key)
    name = "_".join(re.findall(r"[a-z0-9]+", key.lower()))
    return Term(name) if key.isascii() and name[:1].isalpha() else Term("belief", (key,))
