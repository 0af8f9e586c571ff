"""The entities and edges that one viewer may see, worked out from the journal alone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from synergy.journal.relations import Entity, Merged, Related, Relation, timestamp
from synergy.journal.views import ClaimLog
from synergy.knowledge.entities import stated
from synergy.knowledge.entities.stated import folded
from synergy.knowledge.stores.edges import Edge
from synergy.models import embedder
from synergy.records import Claim, Source, content_id
from synergy.text.words import has_phrase, terms

_HOPS = 4
_ALL_NAMES = 1000
_LIKE = 0.5


def readings(history: ClaimLog, only: Sequence[Claim] = ()) -> list[Related]:
    """A model's reading of a claim takes the place of its logic. `only` leaves out other claims."""
    found = history.all(Related)
    read = {relation.claim for reading in found for relation in reading.relations}
    findings = {finding.key: finding for finding in history.findings.values()}
    for id, claim in ((claim.id, claim) for claim in only or history.claims.values()):
        if (claim.logic or id in findings) and id not in read and not claim.internal:
            at = timestamp(history.recorded[id])
            finding = findings.get(id)
            own = stated.of_finding(finding, claim, at) if finding else stated.of_logic(claim, at)
            found += [own] * bool(own.relations)
    return found


def latest(merges: Iterable[Merged]) -> list[Merged]:
    """Each merge once. One that was ever undone stays so."""
    found: dict[str, Merged] = {}
    for merge in merges:
        if merge.undone or merge.id not in found:
            found[merge.id] = merge
    return list(found.values())


class Network:
    def __init__(
        self,
        history: ClaimLog,
        viewer: str = "",
        without: Collection[str] = (),
        only: Sequence[Claim] = (),
    ) -> None:
        """An empty viewer sees everything. `without` has parts of documents that have changed."""
        self.entities: dict[str, Entity] = {}
        self.sources: dict[str, Source] = {}
        relations: list[Relation] = []
        for reading in readings(history, only):
            if reading.part in without or (viewer and viewer not in (reading.audience or [viewer])):
                continue
            standing = [r for r in reading.relations if _stands(r.claim, history)]
            ends = {id for relation in standing for id in (relation.subject, relation.object)}
            for entity in (entity for entity in reading.entities if entity.id in ends):
                self.entities.setdefault(entity.id, entity)
            self.sources |= {source.id: source for source in reading.sources}
            relations += standing
        self.merges: list[Merged] = []
        self._groups = {id: [entity] for id, entity in self.entities.items()}
        merges = latest(history.all(Merged))
        self._apart = [(_mark(m.one), _mark(m.other)) for m in merges if m.undone]
        for merge in merges:
            if not merge.undone:
                self.join(merge)
        edges = (self._edge(relation, history) for relation in relations)
        self.edges = {edge.id: edge for edge in edges}

    def names_of(self, id: str) -> list[Entity]:
        """The entities that are one thing with this."""
        return self._groups[id]

    def thing(self, id: str) -> Entity:
        """The one of them that stands for all: with a kind, and the fullest name."""
        return max(
            self._groups[id], key=lambda e: (bool(e.kind), e.is_full_name, len(e.name), e.id)
        )

    def join(self, merge: Merged) -> bool:
        """False if they are one already, or if that would join two that a user has parted."""
        one, other = self._groups.get(merge.one.id), self._groups.get(merge.other.id)
        if not one or not other or one is other:
            return False
        these, those = set(map(_mark, one)), set(map(_mark, other))
        if any((a in these and b in those) or (b in these and a in those) for a, b in self._apart):
            return False
        one += other
        self._groups |= {entity.id: one for entity in other}
        self.merges.append(merge)
        return True

    def called(self, name: str) -> list[Entity]:
        """The things that have just this name."""
        found = (e for e in self.entities.values() if folded(name) in spellings(e))
        return list(dict.fromkeys(self.thing(entity.id) for entity in found))

    def comparable(self, names: Sequence[str]) -> list[Entity]:
        """Those worth encoding: all or, of very many, those that share a word with these names."""
        wanted, everything = terms(" ".join(names)), list(self.entities.values())
        if len(everything) <= _ALL_NAMES:
            return everything
        shared = {e.id: len(wanted & terms(e.name)) for e in everything}
        return sorted((e for e in everything if shared[e.id]), key=lambda e: -shared[e.id])[
            :_ALL_NAMES
        ]

    def like(self, names: Sequence[str]) -> list[Entity]:
        """The things that these names may mean."""
        found = [thing for name in names for thing in self.called(name)]
        for name in names:
            scored = [(embedder.similarity(name, e.name), e) for e in self.comparable([name])]
            scored.sort(key=lambda pair: -pair[0])
            close = (e for score, e in scored if score >= _LIKE or has_phrase(e.name, name))
            found += list(dict.fromkeys(self.thing(entity.id) for entity in close))[:4]
        return list(dict.fromkeys(found))

    def around(self, things: Iterable[Entity], question: str, most: int) -> list[Edge]:
        """The nearest edges first, `most` at each distance, by the words that they share."""
        touching = defaultdict(list)
        for edge in self.edges.values():
            touching[edge.tail.id].append(edge)
            touching[edge.head.id].append(edge)
        found: dict[str, Edge] = {}
        wanted, reached = terms(question), [thing.id for thing in things]
        for _ in range(_HOPS):
            fresh = {e.id: e for id in reached for e in touching.pop(id, ()) if e.id not in found}
            ranked = sorted(fresh.values(), key=lambda e: -len(wanted & terms(in_words(e))))[:most]
            found |= {edge.id: edge for edge in ranked}
            reached = [end.id for edge in ranked for end in (edge.tail, edge.head)]
        return list(found.values())

    def _edge(self, relation: Relation, history: ClaimLog) -> Edge:
        today = timestamp()
        if relation.state == "holds" and relation.until and relation.until + "~" < today:
            relation = relation.model_copy(update={"state": "ended"})
        elif relation.state == "holds" and relation.since > today:
            relation = relation.model_copy(update={"state": "planned"})
        tail, head = self.thing(relation.subject), self.thing(relation.object)
        claim = history.claims.get(relation.claim)
        return Edge(
            id=content_id(tail.id, head.id, relation.model_dump()),
            tail=tail,
            head=head,
            relation=relation,
            source=claim.by if claim else self.sources[relation.source].source,
        )


def spellings(entity: Entity) -> set[str]:
    return set(map(folded, (entity.name, *entity.other_names)))


def in_words(edge: Edge) -> str:
    return f"{edge.tail.name} {edge.relation.type.replace('_', ' ')} {edge.head.name}"


def _stands(claim: str, history: ClaimLog) -> bool:
    return not claim or history.claims[claim].status not in ("retracted", "contradicted")


def _mark(entity: Entity) -> tuple[str, str]:
    """What an undone merge goes by. Unlike the id, it outlasts an edit of the document."""
    return entity.file, folded(entity.name)
