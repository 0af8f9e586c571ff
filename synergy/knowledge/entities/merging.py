"""Two names of one thing: the encoder proposes them, and a strong model confirms.

Even one name in two documents is two things until then, since two people may be called Chris. In a
run's logic, one name is one thing.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations

import numpy as np

from synergy.concurrency import together
from synergy.journal.relations import Compared, Entity, Merged
from synergy.journal.views import EventLog
from synergy.knowledge.entities.kept import Kept
from synergy.knowledge.entities.network import Network, latest, spellings
from synergy.knowledge.entities.reader import RelationReader
from synergy.knowledge.entities.stated import folded
from synergy.models import embedder
from synergy.models.gateway import Gateway

SPELLING = "spelling"
"""The author of a merge that needed no model."""

_NEAREST = 3
_LIKE = 0.45
_AT_ONCE = 80


def recall(history: EventLog, network: Network, kept: Kept) -> None:
    """Record the workspace's merges that bear on these entities."""
    files = {entity.file for entity in network.entities.values()}
    for merge in latest(kept.merges().merges):
        is_here = network.entities.keys() >= {merge.one.id, merge.other.id}
        if is_here or (merge.undone and files >= {merge.one.file, merge.other.file}):
            history.record(merge, merge.key)


def _left_loose(merges: Sequence[Merged], network: Network) -> list[set[str]]:
    """Groups that met only in a name which is edited away, private or not asked about."""
    groups: dict[str, set[str]] = {}
    for merge in (merge for merge in latest(merges) if not merge.undone):
        for gone, other in permutations((merge.one.id, merge.other.id)):
            if gone not in network.entities and other in network.entities:
                groups.setdefault(gone, set()).add(other)
    return [ids for ids in groups.values() if len(set(map(network.thing, ids))) > 1]


class Merger:
    """For one state of the network. Its edges are out of date once anything has merged."""

    def __init__(self, history: EventLog, network: Network, kept: Kept) -> None:
        self._history, self._network, self._kept = history, network, kept
        groups = (*kept.merges().compared, *(event.entities for event in history.all(Compared)))
        self._compared = list(map(set, groups))
        self._loose = _left_loose([*kept.merges().merges, *history.all(Merged)], network)

    async def by_meaning(self, near: Sequence[Entity], model: Gateway) -> bool:
        """Look for other names of these things. Returns whether any merge has changed."""
        reader, before = model.part(RelationReader), self._merges()
        spelled = [m for m in self._network.merges if m.by == SPELLING]
        unchecked = [m for m in spelled if not self._met(m.one, m.other)]

        async def judge(batch: list[Entity]) -> None:
            groups = await reader.same(batch, model)
            for merge in unchecked:
                pair = {merge.one.id, merge.other.id}
                was_shown, *joined = (pair <= {e.id for e in some} for some in (batch, *groups))
                if was_shown and not any(joined):
                    self._keep(merge.model_copy(update={"undone": True}))
            for group in groups:
                # The merges hang on the first, so that is one that the workspace keeps, if any.
                first, *others = sorted(group, key=lambda entity: not entity.file) or batch[:1]
                for other in others:
                    self._merge(Merged.of(first, other, model.endpoint.model))
            self._history.record(Compared(entities=tuple(entity.id for entity in batch)))
            self._compared.append({entity.id for entity in batch})
            if of_files := tuple(entity.id for entity in batch if entity.file):
                with self._kept.editing() as kept:
                    kept.compared.append(of_files)

        batches: list[dict[str, Entity]] = []
        # A merge's own copy of an entity may quote a claim that this viewer cannot see.
        pairs = ([self._network.entities[e.id] for e in (m.one, m.other)] for m in unchecked)
        for group in (*pairs, *self._proposed(near)):
            if not batches or len(batches[-1]) + len(group) > _AT_ONCE:
                batches.append({})
            batches[-1] |= {entity.id: entity for entity in group}
        ordered = (sorted(b.values(), key=lambda e: folded(e.name)) for b in batches)
        await together(map(judge, ordered), model.profile.parallel)
        return self._merges() > before

    def by_spelling(self) -> None:
        """What is certain: one full name, of one kind, that no model has found two bearers of."""
        network, bearers = self._network, dict[str, list[Entity]]()
        for entity in network.entities.values():
            bearers.setdefault(folded(entity.name), []).append(entity)
        for group in (group for group in bearers.values() if group[1:]):
            read = [entity for entity in group if entity.kind]
            is_full = all(e.is_full_name for e in read) and len({e.kind for e in read}) == 1
            if is_full and not any(map(self._were_parted, combinations(group, 2))):
                for other in group:
                    self._merge(Merged.of(read[0], other, SPELLING))

    def _proposed(self, near: Sequence[Entity]) -> Iterator[list[Entity]]:
        """Each of these with those that may be the same, unless a model has seen them together."""
        pool = self._network.comparable([entity.name for entity in near])
        views: list[Callable[[Entity], str]] = [lambda e: e.name, lambda e: f"{e.name}: {e.about}"]
        vectors = [np.array([embedder.embed(view(e)) for e in pool]) for view in views]
        spelled = list(map(spellings, pool))
        for entity in near if pool else ():
            own = self._network.names_of(entity.id)
            names = set().union(*map(spellings, own))
            found = [other for other, its in zip(pool, spelled, strict=True) if its & names]
            for view, matrix in zip(views, vectors, strict=True):
                scores = matrix @ embedder.embed(view(entity))
                close = (pool[n] for n in np.argsort(-scores) if scores[n] >= _LIKE)
                found += [e for e in close if e not in own and e not in found][:_NEAREST]
            fresh = [e for e in found if e not in own and not any(self._met(e, o) for o in own)]
            if fresh:
                yield [entity, *fresh[: _AT_ONCE - 1]]

    def _met(self, one: Entity, other: Entity) -> bool:
        def share(groups: Sequence[set[str]]) -> bool:
            return any(one.id in group and other.id in group for group in groups)

        return share(self._compared) and not share(self._loose)

    def _were_parted(self, pair: tuple[Entity, Entity]) -> bool:
        return self._met(*pair) and pair[1] not in self._network.names_of(pair[0].id)

    def _merge(self, merge: Merged) -> None:
        if self._network.join(merge):
            self._keep(merge)

    def _keep(self, merge: Merged) -> None:
        self._history.record(merge, merge.key)
        if merge.one.file and merge.other.file:
            with self._kept.editing() as kept:
                kept.merges = latest([*kept.merges, merge])

    def _merges(self) -> int:
        return len(self._history.all(Merged))
