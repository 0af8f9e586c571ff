"""The part of a run's graph that is small enough to draw."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Literal

from synergy.journal.relations import Entity, State
from synergy.journal.views import ClaimLog
from synergy.knowledge.entities.network import Network, in_words, spellings
from synergy.knowledge.entities.stated import folded
from synergy.knowledge.stores import edges as stored
from synergy.logic.programs import statements_of
from synergy.models.embedder import similarity
from synergy.records import Claim, ClaimStatus, Record, content_id
from synergy.text.words import spaced, stem, words

_FIRST = ("disputed", "contradicted", "derived", "supported", "given", "assumed", "retracted")
_NEAR = 0.35
"""Cosine similarity under MiniLM."""


class Node(Record):
    id: str
    kind: Literal["member", "claim", "source", "entity"]
    text: str
    status: ClaimStatus | None = None
    by: str | None = None


class Relation(Record):
    type: str
    state: State
    quote: str
    source: str
    claim: str | None


class Edge(Record):
    kind: Literal["asserted", "cites", "follows_from", "about", "disputes", "relation"]
    tail: str
    head: str
    relation: Relation | None = None


class Drawing(Record):
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    claims: int
    """How many there are to draw, before the limit."""
    relations: int


def searchable(history: ClaimLog) -> set[str]:
    return {*map(_said, _claims(history)), *map(_related, Network(history).edges.values())}


def search(query: str, texts: Iterable[str]) -> dict[str, float]:
    """Those that have all its words or are near it in meaning, each with how well it fits."""
    wanted = set(map(stem, words(query)))
    scores = {
        text: similarity(query, text.partition("\n")[2])
        + 2 * (bool(wanted) and wanted <= set(map(stem, words(text))))
        for text in texts
    }
    return {text: score for text, score in scores.items() if score >= _NEAR}


def draw(
    history: ClaimLog, found: Mapping[str, float] | None, around: str | None, most: int
) -> Drawing:
    """What a search has found, best first, or else all, with disputed claims first."""
    graph, claims = _Graph(history), _claims(history)
    relations = list(graph.network.edges.values())
    claims.sort(key=lambda claim: (claim.id != around, _FIRST.index(claim.status)))
    if found is not None:
        claims = sorted((c for c in claims if _said(c) in found), key=lambda c: -found[_said(c)])
        relations = [r for r in relations if _related(r) in found]
        relations.sort(key=lambda relation: -found[_related(relation)])
    if around:
        edges = [*graph.disputes(), *(edge for claim in claims for edge, _ in graph.links(claim))]
        near = {id for e in edges if around in (e.tail, e.head) for id in (e.tail, e.head)}
        claims = [claim for claim in claims if claim.id in near]
        relations = [r for r in relations if around in (r.relation.claim, *map(_id, _ends(r)))]
    nodes = {
        c.id: Node(id=c.id, kind="claim", text=c.text, status=c.status, by=c.by)
        for c in claims[:most]
    }
    links = [link for claim in claims[:most] for link in graph.links(claim)]
    nodes |= {node.id: node for _, node in links if node}
    nodes |= {_id(end): _entity(end) for relation in relations[:most] for end in _ends(relation)}
    edges = [*(edge for edge, _ in links), *graph.disputes(), *map(_edge, relations[:most])]
    return Drawing(
        nodes=tuple(nodes.values()),
        edges=tuple(dict.fromkeys(e for e in edges if e.tail in nodes and e.head in nodes)),
        claims=len(claims),
        relations=len(relations),
    )


class _Graph:
    def __init__(self, history: ClaimLog) -> None:
        self._history, self.network = history, Network(history)
        entities = self.network.entities.values()
        self._called = {name: self.network.thing(e.id) for e in entities for name in spellings(e)}
        self._ends: dict[str, list[Entity]] = {}
        for edge in self.network.edges.values():
            self._ends.setdefault(edge.relation.claim, []).extend(_ends(edge))

    def disputes(self) -> Iterator[Edge]:
        for conflict in self._history.conflicts:
            for a, b in combinations(conflict.claims, 2):
                yield Edge(kind="disputes", tail=a, head=b)

    def links(self, claim: Claim) -> Iterator[tuple[Edge, Node | None]]:
        """Each edge, with its other end unless that is a claim."""
        member = Node(id=f"member:{claim.by}", kind="member", text=claim.by)
        yield Edge(kind="asserted", tail=member.id, head=claim.id), member
        for id in claim.premises:
            yield Edge(kind="follows_from", tail=claim.id, head=id), None
        for id in claim.sources:
            place = self._history.sources[id].source
            if id not in self._history.claims:
                source = Node(id=f"source:{content_id(place)}", kind="source", text=place)
                yield Edge(kind="cites", tail=claim.id, head=source.id), source
            elif id != claim.id:  # A given sentence is its own source, and is drawn once.
                yield Edge(kind="cites", tail=claim.id, head=id), None
        for entity in (*map(_entity, self._ends.get(claim.id, ())), *self._in_logic(claim)):
            yield Edge(kind="about", tail=claim.id, head=entity.id), entity

    def _in_logic(self, claim: Claim) -> Iterator[Node]:
        facts = (statement for statement in statements_of(claim.logic) if statement.is_fact)
        for said in (said for fact in facts for said in fact.conclusions):
            for name, key in zip(said.args, said.keys, strict=True):
                if thing := self._called.get(folded(name)):
                    yield _entity(thing)
                else:
                    yield Node(id=f"entity:{key}", kind="entity", text=name.replace("_", " "))


def _claims(history: ClaimLog) -> list[Claim]:
    """Newest first. One made for the solver is drawn only where a proof or a dispute has it."""
    premises = {id for claim in history.claims.values() for id in claim.premises}
    return [
        claim
        for claim in reversed(history.claims.values())
        if not claim.internal
        or claim.premises
        or claim.id in premises
        or claim.status == "disputed"
    ]


def _said(claim: Claim) -> str:
    """The first line is matched by its words alone."""
    return f"{claim.by}\n{claim.text}"


def _related(edge: stored.Edge) -> str:
    return f"{spaced(f'{edge.tail.kind} {edge.head.kind}')}\n{in_words(edge)}"


def _ends(edge: stored.Edge) -> tuple[Entity, Entity]:
    return edge.tail, edge.head


def _id(entity: Entity) -> str:
    return f"entity:{entity.id}"


def _entity(entity: Entity) -> Node:
    """A group's name may be a bare "yes", and its kind is its column."""
    kind = f" ({spaced(entity.kind)})" if entity.kind not in ("", "measure", "table") else ""
    return Node(id=_id(entity), kind="entity", text=entity.name.replace("_", " ") + kind)


def _edge(edge: stored.Edge) -> Edge:
    said = edge.relation
    relation = Relation(
        type=said.type.replace("_", " "),
        state=said.state,
        quote=said.quote,
        source=edge.source,
        claim=said.claim or None,
    )
    return Edge(kind="relation", tail=_id(edge.tail), head=_id(edge.head), relation=relation)
