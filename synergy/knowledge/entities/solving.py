"""A path that the graph does not settle, put to clingo with the edges around it and the rules."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from synergy.journal.relations import Entity
from synergy.knowledge import supposing, wording
from synergy.knowledge.entities.answers import Answers, is_against
from synergy.knowledge.entities.network import Network
from synergy.knowledge.entities.paths import Path, literals
from synergy.knowledge.entities.stated import folded, is_link, logic_id
from synergy.knowledge.reasoning import Reasoner
from synergy.knowledge.relevance import MAX_FACTS
from synergy.knowledge.stores.edges import Edge
from synergy.logic.names import key
from synergy.logic.notation import parse
from synergy.logic.proof import prove
from synergy.logic.sandbox import POOL
from synergy.logic.statements import AspRule, Literal, Premise, Query, Statement
from synergy.records import Answer, Claim

_OWN = "synergy_path"
"""Starts the predicates that state the path. A proof does not show them."""


def goals(path: Path) -> list[Literal]:
    found = [literal for hop in path.hops for literal in literals(hop, "X", "Y")]
    return found + [Literal(name, ("X",)) for hop in path.hops for name in hop.properties]


async def solve(
    path: Path, network: Network, reasoner: Reasoner, viewer: str, answers: Answers
) -> Answer | None:
    """None if nothing follows. Raises LogicError if the solver cannot take it."""
    claims, stated = reasoner.bearing_on(goals(path), viewer)
    # The edges stand for what claims say of two things, as only they know names and times.
    as_edges = {edge.relation.claim for edge in network.edges.values()}
    for n, claim in enumerate(claims):
        stated[n] = _without_links(stated[n]) if claim.id in as_edges else stated[n]
    used = {literal.relation for literal in (*goals(path), *literals_in(stated))}
    near = network.around([path.start], "", MAX_FACTS)
    edges = [
        edge
        for edge in {e.id: e for e in (*near, *network.edges.values())}.values()
        if Literal(edge.relation.type, ("X", "Y")).relation in used
    ]
    names = _constants(network)
    facts = dict(_facts(edges[:MAX_FACTS], names))
    steps = {edge.id: answers.step(edge) for edge in facts}
    quoted = [
        Claim(id=id, run="", text=s.text, by=s.by or "", turn=0, status=s.status, logic=(s.logic,))
        for id, s in steps.items()
    ]
    changed = supposing.Overruled([*quoted, *claims], [*facts.values(), *stated])
    query = Query((Literal(_OWN, ("X",)),))
    premises = [*changed.premises, *map(parse, _rules(path, names))]
    outcome = await asyncio.to_thread(prove, premises, query, POOL)
    if not outcome.names and not outcome.disputed_names:
        return None
    proof = wording.answer("", query, outcome, [*quoted, *claims], (), "solver").proof
    kept = [n for n, step in enumerate(proof) if _OWN not in step.logic]
    shown = [
        steps.get(step.claim or "")
        or step.model_copy(
            update={"premises": tuple(kept.index(n) for n in step.premises if n in kept)}
        )
        for step in (proof[n] for n in kept)
    ]
    taken = [network.edges[step.claim] for step in proof if step.claim in steps]
    shown += dict.fromkeys(
        s for a in taken for b in taken if a.id < b.id for s in answers.merges([a, b])
    )
    spelled = {key(name): thing.name for thing, name in names.items()}
    sound, disputed = (
        [
            spelled.get(key(n), n)
            for n in found
            if not (path.others_only and key(n) == key(names[path.start]))
        ]
        for found in (outcome.names, outcome.disputed_names)
    )
    if any(step.status == "disputed" for step in shown):
        sound, disputed = [], [*sound, *disputed]
    answer = answers.answer(sound, disputed, shown, taken, "solver")
    cut = [f"Only {MAX_FACTS:,} of the relations that bear on this were used."]
    notes = (*changed.notes, *cut * bool(edges[MAX_FACTS:]))
    return answer.model_copy(update={"notes": notes}) if sound or disputed else None


def _constants(network: Network) -> dict[Entity, str]:
    """Each thing's name in logic. Things that the logic would take for one are numbered."""
    names, own, numbers = {}, set(), count(1)
    for thing in dict.fromkeys(map(network.thing, network.entities)):
        in_logic = [e for e in network.names_of(thing.id) if e.id == logic_id(e.name)]
        names[thing] = folded((in_logic or [thing])[0].name).replace(" ", "_")
        own |= {thing} if in_logic else set()
    bearers = Counter(map(key, names.values()))
    in_logic_too = Counter(key(names[thing]) for thing in own)
    return {
        thing: name
        if (in_logic_too if thing in own else bearers)[key(name)] == 1
        else f"{name}_#{next(numbers)}"
        for thing, name in names.items()
    }


def _facts(edges: Sequence[Edge], names: dict[Entity, str]) -> Iterator[tuple[Edge, Premise]]:
    """Through the notation's parser, as all that a model wrote. What has ended does not hold."""
    holding = {(e.tail, e.relation.type, e.head): e for e in edges if e.relation.state == "holds"}
    for edge in edges:
        holds = edge.relation.state == "holds"
        rival = holding.get((edge.tail, edge.relation.type, edge.head), edge)
        if holds or is_against(edge, rival):
            ends = (names[edge.tail], names[edge.head])
            yield edge, parse(str(Literal(edge.relation.type, ends, not holds)))


def _rules(path: Path, names: dict[Entity, str]) -> Iterator[str]:
    """One predicate for each hop, and a rule that joins them."""
    ends = [names[path.start]]
    ends += (names[hop.to] if hop.to else "ABCDEF"[n] for n, hop in enumerate(path.hops))
    joined = []
    for n, hop in enumerate(path.hops):
        taken = Literal(f"{_OWN}_{n}", ("X", "Y"))
        yield from (f"{way} -> {taken}" for way in literals(hop, "X", "Y"))
        joined.append(taken.bound({"X": ends[n], "Y": ends[n + 1]}))
        joined += (Literal(name, (ends[n + 1],)) for name in hop.properties)
        if hop.kinds and not hop.to:
            joined.append(fits := Literal(f"{_OWN}_kind_{n}", (ends[n + 1],)))
            fitting = (name for thing, name in names.items() if thing.kind in (*hop.kinds, ""))
            yield from (str(replace(fits, args=(name,))) for name in fitting)
    yield f"{' & '.join(map(str, joined))} -> {Literal(_OWN, (ends[path.asked],))}"


def _without_links(premise: Premise) -> Premise:
    parts = (
        replace(part, conclusions=tuple(c for c in part.conclusions if not is_link(c)))
        if isinstance(part, Statement) and part.is_fact
        else part
        for part in premise
    )
    return tuple(part for part in parts if isinstance(part, AspRule) or part.literals)


def literals_in(premises: Sequence[Premise]) -> Iterator[Literal]:
    for part in (part for premise in premises for part in premise):
        yield from part.patterns if isinstance(part, AspRule) else part.literals
