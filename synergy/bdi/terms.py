"""What agents say to each other: terms such as `bid(ann, 42)`, in AgentSpeak's syntax.

A Python agent's belief is a term too, with the value as its last argument.
"""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

ATOM = re.compile(r"[a-z][A-Za-z0-9_]*")
CONSTANTS = {"true": True, "false": False, "null": None}
_TOKEN = re.compile(
    r"""\s*(?:(?P<string>"(?:[^"\\]|\\.)*")|(?P<number>-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)
    |(?P<name>[A-Za-z_][A-Za-z0-9_]*)|(?P<sign>[~()\[\],]))""",
    re.VERBOSE | re.DOTALL,
)
_MAX_DEPTH = 40


class Quoted(str):
    """Text that came in quotes. AgentSpeak tells `"red"` from `red`."""


@dataclass(frozen=True)
class Variable:
    name: str = "_"


@dataclass(frozen=True)
class Term:
    name: str
    args: tuple[Any, ...] = ()
    """Numbers, truth values, None, text, lists, variables and terms."""
    negated: bool = False

    def __str__(self) -> str:
        args = f"({', '.join(map(written, self.args))})" if self.args else ""
        return f"{'~' * self.negated}{self.name}{args}"


def term(name: str, *args: Any) -> str:
    """The content of a message, with any text in it quoted.

    Args:
        name: The term's name, which starts with a-z.
        *args: Numbers, truth values, None, text, and lists or dicts of these.
    """
    if not ATOM.fullmatch(name):
        raise ValueError(f"{name!r} cannot name a term. Start with a-z, then letters, digits, _.")
    return str(Term(name, args))


def written(value: Any) -> str:
    """Plain text that looks like an atom becomes one, and a dict a list of pairs."""
    match value:
        case Term():
            return str(value)
        case Variable():
            return value.name
        case bool() | None:
            return json.dumps(value)
        case int() | float() if math.isfinite(value):
            return repr(int(value) if value == int(value) and abs(value) < 2**53 else value)
        case str():
            is_atom = ATOM.fullmatch(value) and value not in CONSTANTS
            plain = is_atom and not isinstance(value, Quoted)
            return value if plain else json.dumps(value, ensure_ascii=False)
        case dict():
            return written(list(value.items()))
        case list() | tuple():
            return f"[{', '.join(map(written, value))}]"
    raise ValueError(f"{value!r:.60} cannot be part of a term.")


def read(text: str) -> Any:
    """The value that `written` gives this text for. Annotations are left out."""
    tokens, end = [], 0
    while found := _TOKEN.match(text, end):
        tokens.append((str(found.lastgroup), found[str(found.lastgroup)]))
        end = found.end()
    rest = [("end", ""), *reversed(tokens)]
    try:
        value = _value(rest, 0)
        if rest == [("end", "")] and not text[end:].strip():
            return value
    except (ValueError, IndexError):
        pass
    raise ValueError(f"{text!r:.80} is not a term such as price(lamp, 42).")


def read_term(text: str) -> Term:
    value = read(text)
    if isinstance(value, Term):
        return value
    if type(value) is str:
        return Term(value)
    raise ValueError(f"{text!r:.80} is not a term such as price(lamp, 42).")


def matches(pattern: Any, value: Any, bound: dict[str, Any] | None = None) -> bool:
    """A variable in the pattern stands for anything, and for the same thing each time."""
    bound = {} if bound is None else bound
    if isinstance(pattern, Variable):
        return pattern.name == "_" or bool(bound.setdefault(pattern.name, value) == value)
    if isinstance(pattern, Term) and isinstance(value, Term):
        is_alike = (pattern.name, pattern.negated) == (value.name, value.negated)
        return is_alike and matches(pattern.args, value.args, bound)
    if isinstance(pattern, list | tuple) and isinstance(value, list | tuple):
        pairs = zip(pattern, value, strict=False)
        return len(pattern) == len(value) and all(matches(*pair, bound) for pair in pairs)
    return bool(pattern == value)


def _value(rest: list[tuple[str, str]], depth: int) -> Any:
    kind, text = rest.pop()
    if depth > _MAX_DEPTH:
        raise ValueError(text)
    if kind == "string":
        return Quoted(json.loads(text, strict=False).encode(errors="replace").decode())
    if kind == "number" and math.isfinite(float(text)):
        return int(text) if text.lstrip("-").isdigit() else float(text)
    if text == "[":
        return _listed(rest, "]", depth)
    if negated := text == "~":
        kind, text = rest.pop()
    if kind != "name":
        raise ValueError(text)
    if not ATOM.fullmatch(text):
        return Variable(text)
    args = []
    if rest[-1][1] == "(":
        rest.pop()
        args = _listed(rest, ")", depth)
    if rest[-1][1] == "[":
        _value(rest, depth + 1)
    return Term(text, tuple(args), negated) if args or negated else CONSTANTS.get(text, text)


def _listed(rest: list[tuple[str, str]], closing: str, depth: int) -> list[Any]:
    items: list[Any] = []
    while rest[-1][1] != closing:
        if items and rest.pop()[1] != ",":
            raise ValueError(closing)
        items.append(_value(rest, depth + 1))
    rest.pop()
    return items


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
