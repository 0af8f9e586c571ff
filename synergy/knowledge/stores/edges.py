"""The edges between one run's entities, in Cypher that suits both engines."""

from collections import defaultdict
from collections.abc import Collection, Sequence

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


def add(store: GraphStore, edges: Sequence[Edge]) -> None:
    """With those of their entities that the store lacks."""
    if not edges:
        return
    ends = {end.id: end for edge in edges for end in (edge.tail, edge.head)}
    keys = {id: f"{store.scope}/entity/{id}" for id in ends}
    known = "MATCH (n:Entity) WHERE n.synergy_key IN $keys RETURN n.id"
    present = {id for (id,) in store.engine.rows(known, {"keys": list(keys.values())})}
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


def remove(server: GraphStore, ids: Collection[str]) -> None:
    """These edges, and each entity that is left with none."""
    own, scope = "MATCH (n:Entity {synergy_run: $scope})", {"scope": server.scope}
    rows = server.engine.rows
    rows(f"{own}-[r]->(:Entity) WHERE r.id IN $ids DELETE r", {**scope, "ids": sorted(ids)})
    rows(f"{own} WHERE n.id IS NOT NULL AND NOT (n)--() DELETE n", scope)
