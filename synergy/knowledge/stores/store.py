"""One run's claims in a graph. The Cypher is fixed, has parameters, and suits both engines."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from synergy.logic.programs import statements_of
from synergy.logic.statements import Literal
from synergy.records import Claim, Source, Table
from synergy.text.words import terms

LABELS = ("Member", "Claim", "Entity", "Source")
FORMAT = 2
ORDER = "order"
"""The predicate under which every statement of order is filed."""

_BATCH = 20_000
_VISIBLE = (
    "c.status <> 'retracted' AND ($viewer = '' OR size(c.audience) = 0 OR $viewer IN c.audience)"
)
_OWN = "synergy_key: row.name, synergy_run: row.scope"
_EDGES = {
    "ASSERTED": ("Member", "Claim", ""),
    "CITES": ("Claim", "Source", ""),
    "FOLLOWS_FROM": ("Claim", "Claim", ""),
    "MENTIONS": ("Claim", "Entity", ""),
    "STATES": ("Claim", "Entity", "{predicate: row.predicate, args: row.args}"),
    "ABOUT": ("Claim", "Entity", "{predicate: row.predicate, args: row.args, place: row.place}"),
}
_SOURCE_FIELDS = {"id", "kind", "source", "text", "audience"}
_WRITES = {
    "Member": f"CREATE (:Member {{{_OWN}, name: row.label}})",
    "Entity": f"CREATE (:Entity {{{_OWN}, name: row.label}})",
    "Source": f"""CREATE (:Source {{{_OWN}, id: row.id, kind: row.kind, source: row.source,
        text: row.text, audience: row.audience}})""",
    "Claim": f"""CREATE (:Claim {{{_OWN}, synergy_format: {FORMAT}, id: row.id, run: row.run,
        text: row.text, turn: row.turn, status: row.status, logic: row.logic,
        audience: row.audience}})""",
    "change": """MATCH (c:Claim {synergy_key: row.claim})
        SET c.status = row.status, c.logic = row.logic""",
} | {
    edge: f"""MATCH (a:{tail} {{synergy_key: row.tail}}), (b:{head} {{synergy_key: row.head}})
        CREATE (a)-[:{edge} {properties}]->(b)"""
    for edge, (tail, head, properties) in _EDGES.items()
}


class Batch(NamedTuple):
    """Cypher that speaks of `row`, and the rows to run it for."""

    cypher: str
    rows: Sequence[Mapping[str, object]]
    edge: str = ""
    """If it makes edges, their type. A row then has the two keys and the schema's properties."""


class Engine(Protocol):
    """What the store needs of a graph database."""

    def rows(self, cypher: str, values: Mapping[str, object]) -> list[Any]: ...

    def write(self, batches: Sequence[Batch]) -> None:
        """On a server, all of them or none."""

    def table(self, cypher: str, values: Mapping[str, object], most: int, seconds: float) -> Table:
        """For Cypher from outside, once it has passed the allow-list."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Fact:
    """A claim that says something, for or against, of these names."""

    claim: str
    predicate: str
    args: tuple[str, ...]


def filed_under(literal: Literal) -> str:
    return ORDER if literal.is_order else "{}/{}".format(*literal.relation)


class GraphStore:
    """Every node carries the scope, and no edge leaves it. One process at a time may write."""

    def __init__(self, engine: Engine, scope: str) -> None:
        self.engine = engine
        self.scope = scope
        self._nodes: set[tuple[str, str]] | None = None
        rows = self._own("Claim", "n.id, n.status, n.logic, n.synergy_format")
        self.outdated = any(row[3] != FORMAT for row in rows)
        self._held = {} if self.outdated else {row[0]: (row[1], row[2]) for row in rows}

    def holds(self, claim: Claim) -> bool:
        return self._held.get(claim.id) == _state(claim)

    def put(self, claims: Sequence[Claim], sources: Mapping[str, Source]) -> None:
        """Add the new claims, and bring the status and logic of the others up to date."""
        if self.outdated:
            self.clear()
        claims = [claim for claim in claims if not self.holds(claim)]
        for start in range(0, len(claims), _BATCH):
            self._put(claims[start : start + _BATCH], sources)

    def clear(self) -> None:
        for label in LABELS:
            delete = f"""MATCH (n:{label} {{synergy_run: $scope}}) WITH n LIMIT {_BATCH // 4}
                DETACH DELETE n RETURN count(*)"""
            while self.engine.rows(delete, {"scope": self.scope})[0][0]:
                pass
        self._held, self._nodes, self.outdated = {}, set(), False

    def mentioning(self, term: str, viewer: str, most: int) -> list[str]:
        """An empty viewer sees everything."""
        return [row[0] for row in self._linked(term, "MENTIONS", "", "c.id", viewer, most)]

    def mentioning_both(self, term: str, other: str, viewer: str, most: int) -> list[str]:
        rows = self.engine.rows(
            f"""MATCH (:Entity {{synergy_key: $a}})<-[:MENTIONS]-(c:Claim)-[:MENTIONS]->
            (:Entity {{synergy_key: $b}}) WHERE {_VISIBLE} RETURN c.id LIMIT {most:d}""",
            {"a": self._key(term), "b": self._key(other), "viewer": viewer},
        )
        return [row[0] for row in rows]

    def stating(self, predicate: str, viewer: str, most: int) -> list[Fact]:
        return self._facts(predicate, "STATES", "", viewer, most)

    def about(
        self, name: str, place: int | None, predicate: str | None, viewer: str, most: int
    ) -> list[Fact]:
        wanted = {"place": place, "predicate": predicate}
        values = {field: value for field, value in wanted.items() if value is not None}
        where = "".join(f" AND e.{field} = ${field}" for field in values)
        return self._facts(name, "ABOUT", where, viewer, most, **values)

    def _facts(
        self, name: str, edge: str, where: str, viewer: str, most: int, **values: object
    ) -> list[Fact]:
        rows = self._linked(name, edge, where, "c.id, e.predicate, e.args", viewer, most, **values)
        return [Fact(claim, predicate, tuple(json.loads(args))) for claim, predicate, args in rows]

    def _linked(
        self, name: str, edge: str, where: str, shown: str, viewer: str, most: int, **values: object
    ) -> list[list[str]]:
        return self.engine.rows(
            f"""MATCH (:Entity {{synergy_key: $entity}})<-[e:{edge}]-(c:Claim)
            WHERE {_VISIBLE}{where} RETURN {shown} LIMIT {most:d}""",
            {"entity": self._key(name), "viewer": viewer, **values},
        )

    def _put(self, claims: Sequence[Claim], sources: Mapping[str, Source]) -> None:
        if self._nodes is None:
            self._nodes = {(k, row[0]) for k in LABELS for row in self._own(k, "n.synergy_key")}
        rows: dict[str, list[dict[str, object]]] = defaultdict(list)
        nodes, added = self._nodes, set()

        def node(label: str, name: str, /, **fields: object) -> str:
            key = self._key(name)
            if (label, key) not in nodes and (label, key) not in added:
                added.add((label, key))
                rows[label].append(
                    {"name": key, "scope": self.scope, **(fields or {"label": name})}
                )
            return key

        def link(edge: str, targets: Iterable[str], **fields: object) -> None:
            rows[edge] += ({"tail": own, "head": target, **fields} for target in targets)

        for claim in claims:
            status, logic = _state(claim)
            fields = claim.model_dump(
                mode="json", include={"id", "run", "text", "turn", "audience"}
            )
            own = node("Claim", claim.id, **fields, status=status, logic=logic)
            if held := self._held.get(claim.id):
                rows["change"].append({"claim": own, "status": status, "logic": logic})
            else:
                cited = [
                    sources[s].model_dump(mode="json", include=_SOURCE_FIELDS)
                    for s in claim.sources
                ]
                rows["ASSERTED"].append({"tail": node("Member", claim.by), "head": own})
                link("CITES", [node("Source", source["id"], **source) for source in cited])
                link("FOLLOWS_FROM", map(self._key, claim.premises))
                said = () if claim.internal else sorted(terms(claim.text))
                link("MENTIONS", [node("Entity", term) for term in said])
            for statement in () if held and held[1] else statements_of(claim.logic):
                for literal in statement.conclusions if statement.is_fact else ():
                    fact = {"predicate": filed_under(literal), "args": json.dumps(literal.keys)}
                    link("STATES", [node("Entity", fact["predicate"])], **fact)
                    for place, name in enumerate(literal.keys):
                        link("ABOUT", [node("Entity", name)], **fact, place=place)
        self.engine.write(
            [Batch(cypher, rows[kind], kind * (kind in _EDGES)) for kind, cypher in _WRITES.items()]
        )
        nodes |= added
        self._held |= {claim.id: _state(claim) for claim in claims}

    def _own(self, label: str, shown: str) -> list[Any]:
        cypher = f"MATCH (n:{label} {{synergy_run: $scope}}) RETURN {shown}"
        return self.engine.rows(cypher, {"scope": self.scope})

    def _key(self, name: str) -> str:
        return f"{self.scope}/{name}"


def _state(claim: Claim) -> tuple[str, str]:
    return claim.status, "; ".join(claim.logic)
