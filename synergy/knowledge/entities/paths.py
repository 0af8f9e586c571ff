"""A question as a typed path, and the Cypher that walks it. Its words are parameters."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from synergy.errors import LogicError
from synergy.journal.relations import Entity, State
from synergy.knowledge.entities.network import Network
from synergy.knowledge.entities.stated import is_link
from synergy.knowledge.stores.allowed import MAX_HOPS
from synergy.knowledge.stores.edges import LABELS
from synergy.logic.names import is_variable
from synergy.logic.notation import parse
from synergy.logic.statements import Literal

MAX_ROWS = 1000


@dataclass(frozen=True)
class Hop:
    """One step, along any of the `forward` types or against any of the `backward` ones."""

    forward: tuple[str, ...] = ()
    backward: tuple[str, ...] = ()
    to: Entity | None = None
    kinds: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()
    """What the facts or rules must say of the thing that it reaches."""
    state: State = "holds"
    on: str = ""
    """A year, month or day on which it held."""


@dataclass(frozen=True)
class Path:
    start: Entity
    hops: tuple[Hop, ...]
    asked: int
    """After how many hops the answer stands. 0 asks whether there is such a path."""
    others_only: bool = False
    is_guess: bool = False
    """It may not be what was asked, so it is shown and nothing is concluded."""

    def __str__(self) -> str:
        free = iter("YZWVUT")
        names = [self.start.name]
        for n, hop in enumerate(self.hops, 1):
            names.append(hop.to.name if hop.to else "X" if n == self.asked else next(free))
        said = []
        for hop, here, there in zip(self.hops, names, names[1:], strict=False):
            ways = list(map(str, literals(hop, here, there)))
            when = f" on {hop.on}" if hop.on else f" {hop.state}" * (hop.state != "holds")
            said.append((f"({' | '.join(ways)})" if ways[1:] else ways[0]) + when)
            said += (f"{name}({there})" for name in hop.properties)
        return " & ".join(said)


def literals(hop: Hop, here: str, there: str) -> Iterator[Literal]:
    """The ways in which it can be taken."""
    yield from (Literal(type, (here, there)) for type in hop.forward)
    yield from (Literal(type, (there, here)) for type in hop.backward)


def cypher(path: Path) -> tuple[str, dict[str, Any]]:
    """The query and its parameters. Each row has the ids of one path's edges."""
    values: dict[str, Any] = {}

    def given(value: object) -> str:
        values[name := f"p{len(values)}"] = list(value) if isinstance(value, tuple) else value
        return f"${name}"

    clauses = [f"MATCH (n0:Entity {{id: {given(path.start.id)}}})"]
    for n, hop in enumerate(path.hops, 1):
        here, edge, there = f"n{n - 1}", f"r{n}", f"n{n}"
        label = "" if hop.on else f":{LABELS[hop.state]}"
        link = f"{'<' * (not hop.forward)}-[{edge}{label}]-{'>' * (not hop.backward)}"
        where = [_typed(hop, here, edge, there, given)]
        if hop.to:
            where.append(f"{there}.id = {given(hop.to.id)}")
        elif hop.kinds:
            where.append(f"{there}.kind IN {given((*hop.kinds, ''))}")
        if path.others_only and n == path.asked:
            where.append(f"{there}.id <> n0.id")
        if hop.on:  # "~" sorts after every digit, so a year takes in its months.
            where += (
                f"{edge}.state IN ['holds', 'ended'] AND {edge}.since <> ''",
                f"{edge}.since < {given(hop.on + '~')}",
                f"(({edge}.state = 'holds' AND {edge}.until = '')"
                f" OR {edge}.until >= {given(hop.on)}"
                f" OR {edge}.until IN {given((hop.on[:4], hop.on[:7]))})",
            )
        clauses.append(f"MATCH ({here}){link}({there}:Entity) WHERE {' AND '.join(where)}")
    shown = [f"r{n}.id" for n in range(1, len(clauses))] + [f"n{path.asked}.name"]
    return f"{' '.join(clauses)} RETURN {', '.join(shown)} LIMIT {MAX_ROWS}", values


def shown(path: Path) -> str:
    """The query with its values in place, for a reader and for `kb cypher`."""

    def written(value: str | list[str]) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(written, value))}]"
        return "'" + re.sub(r"['\\]", r"\\\g<0>", value) + "'"

    query, values = cypher(path)
    return re.sub(r"\$(p\d+)", lambda found: written(values[found[1]]), query)


def in_notation(question: str) -> Sequence[Literal]:
    """The literals of a question such as `owns(Y, billing) & leads(X, Y)`, if it is one."""
    try:
        (statement,) = parse(f"{question.strip().rstrip('?.')} -> false")
    except (LogicError, ValueError):
        return ()
    said = statement.conditions
    is_plain = all(not (lit.negated or lit.comparison) and len(lit.args) < 3 for lit in said)
    return said if is_plain and any(map(is_link, said)) else ()


def has_several_unknowns(question: str) -> bool:
    """It is in the notation, and only a path can answer it."""
    return len({name for literal in in_notation(question) for name in literal.variables}) > 1


def of_literals(said: Sequence[Literal], network: Network) -> Path:
    """Raises LogicError unless they make one chain from a name that one thing has."""

    def thing(name: str) -> Entity:
        found = network.called(name)
        if len(found) != 1:
            several = f"{len(found)} things are called {name}: {', '.join(e.label for e in found)}."
            raise LogicError(several if found else f"No relation of {name} is known.")
        return found[0]

    def types(literal: Literal) -> tuple[str, ...]:
        used = {edge.relation.type for edge in network.edges.values()} | {literal.predicate}
        return tuple(sorted(t for t in used if Literal(t, ("X", "Y")).relation == literal.relation))

    links = list(filter(is_link, said))
    names = [name for link in links for name in link.args]
    chain = [name for name in names if names.count(name) == 1 and not is_variable(name)][:1]
    hops = []
    while chain and len(onward := [link for link in links if chain[-1] in link.args]) == 1:
        links.remove(link := onward[0])
        is_forward = link.args[0] == chain[-1]
        chain.append(there := link.args[is_forward])
        forward, backward = (types(link), ()) if is_forward else ((), types(link))
        own = tuple(literal.predicate for literal in said if literal.args == (there,))
        hops.append(Hop(forward, backward, None if is_variable(there) else thing(there), (), own))
    if len(said) != sum(1 + len(hop.properties) for hop in hops) or len(hops) > MAX_HOPS:
        raise LogicError(
            f"Write one chain of up to {MAX_HOPS} relations that starts at a name, with X for what "
            "is asked, as in owns(Y, billing) & leads(X, Y)."
        )
    if len(set(chain)) < len(chain):
        raise LogicError("A chain cannot come back to where it has been.")
    return Path(thing(chain[0]), tuple(hops), chain.index("X") if "X" in chain else 0)


def _typed(hop: Hop, here: str, edge: str, there: str, given: Callable[[object], str]) -> str:
    if not (hop.forward and hop.backward):
        return f"{edge}.type IN {given(hop.forward or hop.backward)}"
    along, against = (
        f"({edge}.subject = {subject}.id AND {edge}.type IN {given(types)})"
        for subject, types in ((here, hop.forward), (there, hop.backward))
    )
    return f"({along} OR {against})"
