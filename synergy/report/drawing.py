"""The part of a run's graph that is small enough to draw."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal

from synergy.journal.views import ClaimLog
from synergy.logic.programs import statements_of
from synergy.records import Claim, ClaimStatus, Record

_FIRST = ("disputed", "contradicted", "derived", "supported", "given", "assumed", "retracted")


class Node(Record):
    id: str
    kind: Literal["member", "claim", "source", "entity"]
    text: str
    status: ClaimStatus | None = None
    by: str | None = None


class Edge(Record):
    kind: Literal["asserted", "cites", "follows_from", "about", "disputes"]
    tail: str
    head: str


class Drawing(Record):
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    claims: int
    """How many there are to draw, before the limit."""


def draw(history: ClaimLog, words: str, around: str | None, most: int) -> Drawing:
    """The claims with all these words, or those next to a node. Disputed ones come first."""
    claims = history.claims
    premises = {id for claim in claims.values() for id in claim.premises}
    found = [
        claim
        for claim in reversed(claims.values())
        if (not claim.internal or claim.premises or claim.id in premises)
        or claim.status == "disputed"
    ]
    for word in words.casefold().split():
        found = [claim for claim in found if word in f"{claim.text} {claim.by}".casefold()]
    disputes = [
        Edge(kind="disputes", tail=a, head=b)
        for conflict in history.conflicts
        for a, b in combinations(conflict.claims, 2)
    ]
    if around:
        edges = [*disputes, *(edge for claim in found for edge, _ in _links(claim, history))]
        near = {id for e in edges if around in (e.tail, e.head) for id in (e.tail, e.head)}
        found = [claim for claim in found if claim.id in near]
    found.sort(key=lambda claim: (claim.id != around, _FIRST.index(claim.status)))
    nodes = {
        c.id: Node(id=c.id, kind="claim", text=c.text, status=c.status, by=c.by)
        for c in found[:most]
    }
    links = [link for claim in found[:most] for link in _links(claim, history)]
    nodes |= {node.id: node for _, node in links if node}
    edges = [*(edge for edge, _ in links), *disputes]
    return Drawing(
        nodes=tuple(nodes.values()),
        edges=tuple(dict.fromkeys(e for e in edges if e.tail in nodes and e.head in nodes)),
        claims=len(found),
    )


def _links(claim: Claim, history: ClaimLog) -> Iterator[tuple[Edge, Node | None]]:
    """Each edge, with its other end unless that is a claim."""
    member = Node(id=f"member:{claim.by}", kind="member", text=claim.by)
    yield Edge(kind="asserted", tail=member.id, head=claim.id), member
    for id in claim.premises:
        yield Edge(kind="follows_from", tail=claim.id, head=id), None
    for id in claim.sources:
        if id not in history.claims:
            source = Node(id=f"source:{id}", kind="source", text=history.sources[id].source)
            yield Edge(kind="cites", tail=claim.id, head=source.id), source
        elif id != claim.id:  # A given sentence is its own source, and is drawn once.
            yield Edge(kind="cites", tail=claim.id, head=id), None
    facts = (statement for statement in statements_of(claim.logic) if statement.is_fact)
    for name in (name for fact in facts for said in fact.conclusions for name in said.keys):
        entity = Node(id=f"entity:{name}", kind="entity", text=name.replace("_", " "))
        yield Edge(kind="about", tail=claim.id, head=entity.id), entity
