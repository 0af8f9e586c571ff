"""The edges between one run's entities, in Cypher that suits both engines."""

from collections import defaultdict
from collections.abc import Sequence

from synergy.journal.relations import Entity, Relation
from synergy.knowledge.stores.store import Batch, GraphStore
from synergy.records import Record

LABELS = {"holds": "RELATED", "denied": "DENIED", "planned": "PLANNED", "ended": "ENDED"}

# In the schema's order, which ladybug's COPY goes by.
_FIELDS = "id type state subject since until quote source claim recorded".split()
_NODE = """CREATE (:Entity {synergy_key: row.key, synergy_run: row.scope, id: row.id,
    name: row.name, kind: row.kind})"""
_ENDS = "MATCH (a:Entity {synergy_key: row.tail}), (b:Entity {synergy_key: row.head})"
_PROPERTIES = ", ".join(f"{field}: row.{field}" for field in _FIELDS)


class Edge(Record):
    """A relation, between the entities that stand for its ends after all merges."""

    id: str
    tail: Entity
    head: Entity
    relation: Relation
    source: str
    """Its document and headings, or its claim's author."""


def held(store: GraphStore) -> set[str]:
    """The ids of the store's edges."""
    cypher = "MATCH (:Entity {synergy_run: $scope})-[r]->(:Entity) RETURN r.id"
    return {id for (id,) in store.engine.rows(cypher, {"scope": store.scope})}


def add(store: GraphStore, edges: Sequence[Edge], present: Sequence[str] = ()) -> None:
    """`present` has the ids of the entities that the store holds already."""
    ends = {end.id: end for edge in edges for end in (edge.tail, edge.head)}
    keys = {id: f"{store.scope}/entity/{id}" for id in ends}
    nodes = [
        {
            "key": keys[id],
            "scope": store.scope,
            **ends[id].model_dump(include={"id", "name", "kind"}),
        }
        for id in sorted(ends.keys() - present)
    ]
    rows = defaultdict(list)
    for edge in edges:
        own = {"id": edge.id, "subject": edge.tail.id, "source": edge.source}
        fields = edge.relation.model_dump() | own
        row = {"tail": keys[edge.tail.id], "head": keys[edge.head.id]}
        rows[LABELS[edge.relation.state]].append(row | {name: fields[name] for name in _FIELDS})
    links = (
        Batch(f"{_ENDS} CREATE (a)-[:{label} {{{_PROPERTIES}}}]->(b)", some, label)
        for label, some in rows.items()
    )
    store.engine.write([Batch(_NODE, nodes), *links])


def replace(server: GraphStore, edges: Sequence[Edge]) -> None:
    """Leave the server with these edges, and no entity without one."""
    before, scope = held(server), {"scope": server.scope}
    own = "MATCH (n:Entity {synergy_run: $scope})"
    if gone := sorted(before - {edge.id for edge in edges}):
        rows = server.engine.rows
        rows(f"{own}-[r]->(:Entity) WHERE r.id IN $gone DELETE r", {**scope, "gone": gone})
        rows(f"{own} WHERE n.id IS NOT NULL AND NOT (n)--() DELETE n", scope)
    if new := [edge for edge in edges if edge.id not in before]:
        present = server.engine.rows(f"{own} WHERE n.id IS NOT NULL RETURN n.id", scope)
        add(server, new, [id for (id,) in present])
