"""Paths and proofs as answers. Code writes them, from the edges' own quotations."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal as Choice

from synergy.journal.relations import Entity
from synergy.journal.views import ClaimLog
from synergy.knowledge.entities import paths
from synergy.knowledge.entities.network import Network, in_words
from synergy.knowledge.entities.paths import Hop, Path
from synergy.knowledge.stores.edges import Edge
from synergy.logic.statements import Literal
from synergy.records import Answer, ProofStep, Source

_SPOKEN = 12


class Answers:
    def __init__(self, question: str, path: Path, network: Network, history: ClaimLog) -> None:
        self._question, self._path = question, path
        self._network, self._history = network, history

    def walked(self, rows: Sequence[Sequence[Edge]]) -> Answer:
        """Each answer with one path to it, and with whatever speaks against that."""
        best: dict[Entity, tuple[Sequence[Edge], list[Edge]]] = {}
        for row in sorted(rows, key=lambda row: [(e.source, e.relation.quote) for e in row]):
            things = [self._path.start]
            for edge in row:
                things.append(edge.head if edge.tail.id == things[-1].id else edge.tail)
            hops = zip(self._path.hops, things, things[1:], row, strict=False)
            against = [rival for hop in hops for rival in self._against(*hop)]
            if (found := things[self._path.asked]) not in best or (best[found][1] and not against):
                best[found] = (row, against)
        steps: dict[ProofStep, int] = {}
        for row, against in best.values():
            own = [*map(self.step, row), *self.merges(row), *map(self.step, against)]
            places = sorted({steps.setdefault(step, len(steps)) for step in own})
            if not against and not self._path.is_guess:
                said = ", and ".join(in_words(edge) + _when(edge) for edge in row)
                steps[ProofStep(text=f"So {said}.", premises=tuple(places))] = len(steps)
        edges = [edge for row, against in best.values() for edge in (*row, *against)]
        sound = [thing.name for thing, (_, against) in best.items() if not against]
        disputed = [thing.name for thing, (_, against) in best.items() if against]
        return self.answer(sound, disputed, list(steps), edges, "graph")

    def answer(
        self,
        names: Sequence[str],
        disputed: Sequence[str],
        steps: Sequence[ProofStep],
        edges: Sequence[Edge],
        route: Choice["graph", "solver"],
    ) -> Answer:
        path, history = self._path, self._history
        head = f"{', '.join(names)}." if path.asked else "Yes."
        if path.is_guess:
            head = "The graph holds this:"
        elif not names:
            head = "The sources contradict each other."
        elif disputed and path.asked:
            head += f" In dispute: {', '.join(disputed)}."
        quoted = (step for step in steps if step.status != "derived" and (step.logic or step.claim))
        said = list(dict.fromkeys(f"“{step.text}”" for step in quoted))
        spoken = " ".join(said) if len(said) <= _SPOKEN else f"The proof has {len(steps)} steps."
        cited = [self._network.sources.get(edge.relation.source) for edge in edges]
        claims = (history.claims[step.claim] for step in steps if step.claim)
        cited += (history.sources[id] for claim in claims for id in claim.sources)
        sources: dict[str, Source] = {source.id: source for source in cited if source}
        return Answer(
            question=self._question,
            answer=f"{head} {spoken}",
            verdict=None if path.is_guess else "true" if names else "conflict",
            route=route,
            logic=str(path),
            names=tuple(names) if path.asked and not path.is_guess else (),
            proof=tuple(steps),
            sources=tuple(sources.values()),
            query=paths.shown(path),
        )

    def step(self, edge: Edge) -> ProofStep:
        relation, claim = edge.relation, self._history.claims.get(edge.relation.claim)
        said = Literal(relation.type, (edge.tail.name, edge.head.name), relation.state == "denied")
        return ProofStep(
            text=relation.quote,
            logic=f"{said}{_when(edge)}",
            claim=claim.id if claim else None,
            by=edge.source,
            status=claim.status if claim else "supported",
        )

    def merges(self, edges: Sequence[Edge]) -> Iterator[ProofStep]:
        """Those by which one edge meets the next."""
        network = self._network
        for one, other in pairwise(edge.relation for edge in edges):
            for start in (one.subject, one.object):
                routes: dict[str, list[ProofStep]] = {start: []}
                for _ in network.names_of(start):
                    for merge in network.merges:
                        for a, b in (
                            (merge.one.id, merge.other.id),
                            (merge.other.id, merge.one.id),
                        ):
                            if a in routes and b not in routes:
                                text = (
                                    f"{network.entities[a].label} is {network.entities[b].label}."
                                )
                                step = ProofStep(
                                    text=text, by=f"merge {merge.id}", status="assumed"
                                )
                                routes[b] = [*routes[a], step]
                yield from (s for end in (other.subject, other.object) for s in routes.get(end, ()))

    def _against(self, hop: Hop, here: Entity, there: Entity, taken: Edge) -> Iterator[Edge]:
        """The edge itself if its claim is disputed, and any that denies it or says it has ended."""
        if self.step(taken).status == "disputed":
            yield taken
        ways = {(way.predicate, *way.args) for way in paths.literals(hop, here.id, there.id)}
        for edge in self._network.edges.values() if hop.state == "holds" or hop.on else ():
            relation = edge.relation
            if edge == taken or (hop.on and relation.until and relation.until + "~" > hop.on):
                continue
            if (relation.type, edge.tail.id, edge.head.id) in ways and is_against(edge, taken):
                yield edge


def is_against(edge: Edge, holding: Edge) -> bool:
    """Of two edges of one relation. What ended before the other began is not against it."""
    relation = edge.relation
    is_earlier = bool(relation.until) and relation.until < holding.relation.since
    return relation.state in ("denied", "ended") and not is_earlier


def _when(edge: Edge) -> str:
    relation = edge.relation
    said: list[str] = [relation.state] * (relation.state in ("planned", "ended"))
    said += [f"since {relation.since}"] * bool(relation.since)
    said += [f"until {relation.until}"] * bool(relation.until)
    return f" ({', '.join(said)})" if said else ""
