"""Relations for a small model. It reads none, and code finds the path that a question names."""

from collections.abc import Iterator, Sequence

from synergy.journal.relations import Entity
from synergy.knowledge.entities.network import Network, spellings
from synergy.knowledge.entities.paths import Hop, Path
from synergy.knowledge.entities.reader import Plan, RuleWords
from synergy.knowledge.stores.edges import Edge
from synergy.models.gateway import Gateway
from synergy.text.words import has_phrase, names, terms

_HOPS = 3
_EDGES = 200


class WordPathFinder:
    """Shared words cannot tell what was asked, so its path is shown and nothing is concluded."""

    async def starts(self, question: str, model: Gateway) -> list[str]:
        return names(question)

    async def plan(
        self,
        question: str,
        names: Sequence[str],
        network: Network,
        rules: RuleWords,
        model: Gateway,
    ) -> Plan:
        named = (
            e
            for e in network.entities.values()
            if any(has_phrase(question, s) for s in spellings(e))
        )
        starts = list(dict.fromkeys(network.thing(entity.id) for entity in named))
        edges = [e for e in network.around(starts, question, _EDGES) if e.relation.state == "holds"]
        found = [
            (len(terms(start.name)), len(hops), Path(start, hops, len(hops), is_guess=True))
            for start in starts
            for hops in _chains(start, edges, terms(question) - terms(start.name), _HOPS)
            if hops[1:]
        ]
        return Plan(max(found, key=lambda ranked: ranked[:2])[2] if found else None)


def _chains(
    here: Entity, edges: Sequence[Edge], wanted: frozenset[str], most: int
) -> Iterator[tuple[Hop, ...]]:
    """Those in which each type is named by other words of the question."""
    for edge in edges if most else ():
        type, is_forward = edge.relation.type, edge.tail.id == here.id
        own = terms(type.replace("_", " "))
        if (is_forward or edge.head.id == here.id) and own and own <= wanted:
            yield (hop := Hop(forward=(type,)) if is_forward else Hop(backward=(type,)),)
            there = edge.head if is_forward else edge.tail
            yield from ((hop, *rest) for rest in _chains(there, edges, wanted - own, most - 1))
