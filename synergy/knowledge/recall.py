"""What members have said on a topic, and whether something has been said before."""

from functools import lru_cache

import numpy as np

from synergy.journal import events as ev
from synergy.journal.views import ClaimLog
from synergy.knowledge.graph import ClaimGraph
from synergy.models import embedder
from synergy.models.encoder import Vector
from synergy.records import Claim
from synergy.text.figures import figures
from synergy.text.words import is_negated, terms

# Cosine similarity under MiniLM.
_SAME = 0.88
_CANDIDATES = 30


class Recall:
    """Each point once, under the claim that made it first."""

    def __init__(self, history: ClaimLog, graph: ClaimGraph) -> None:
        self._history, self._graph = history, graph
        self._rows: dict[str, int] = {}
        self._ids: list[str] = []
        self._vectors: Vector = np.zeros((0, 0), np.float32)
        self._seen = 0

    def on(self, topic: str, viewer: str, least: float) -> list[Claim]:
        """Standing claims that mention the topic's entities or are near its meaning, best first."""
        near, wanted, history = self._nearness(topic), terms(topic), self._history
        found = [self._ids[row] for row in np.argsort(-near, kind="stable")[:_CANDIDATES]]
        found += (claim.id for claim in self._graph.mentioning(wanted, viewer, _CANDIDATES))
        score = {
            id: near[self._rows[id]]
            + 0.3 * len(wanted & terms(history.claims[id].text)) / max(len(wanted), 1)
            + 0.05 * history.is_sourced(id)
            for id in found
            if id in self._rows and id not in history.withdrawn
        }
        best_first = sorted(score, key=lambda id: -score[id])
        return [history.claims[id] for id in best_first if score[id] >= least]

    def near(self, text: str, least: float) -> list[Claim]:
        """Standing claims that are at least so near to its meaning, best first."""
        near, history = self._nearness(text), self._history
        rows = sorted(np.flatnonzero(near >= least), key=lambda row: -near[row])[:_CANDIDATES]
        ids = (self._ids[row] for row in rows)
        return [history.claims[id] for id in ids if id not in history.withdrawn]

    def first_said(self, claim: Claim) -> str | None:
        """The id of an earlier claim that makes the same point, and is no worse sourced."""
        near, history = self._nearness(claim.text), self._history
        for id in (self._ids[row] for row in np.flatnonzero(near >= _SAME)):
            earlier = history.claims[id]
            adds_a_source = claim.is_backed and not history.is_sourced(id)
            if id not in history.withdrawn and not adds_a_source and same(claim.text, earlier.text):
                return id
        return None

    def nearest(self, text: str) -> float:
        return float(self._nearness(text).max(initial=0))

    def _nearness(self, text: str) -> Vector:
        self._catch_up()
        if not self._ids:
            return np.zeros(0, np.float32)
        # Not `@`: that would wake BLAS threads.
        near: Vector = np.einsum("ij,j", self._vectors[: len(self._ids)], embedder.embed(text))
        return near

    def _catch_up(self) -> None:
        turns = self._history.all(ev.Contributed)
        for done in turns[self._seen :]:
            for claim in (*done.claims, *(done.held.values() if done.is_formal else [done.stance])):
                if claim.id not in done.repeats and claim.id not in self._rows:
                    self._add(claim)
        self._seen = len(turns)

    def _add(self, claim: Claim) -> None:
        vector, row = embedder.embed(claim.text), len(self._ids)
        if row == len(self._vectors):
            self._vectors = np.resize(self._vectors, (2 * row + 64, len(vector)))
        self._vectors[row], self._rows[claim.id] = vector, row
        self._ids.append(claim.id)


def same(first: str, second: str) -> bool:
    """An embedding hardly sees a changed figure, name or negation, so those must match too."""
    if embedder.similarity(first, second) < _SAME or _marks(first) != _marks(second):
        return False
    a, b = terms(first), terms(second)
    is_swap = len(a - b) == len(b - a) == 1 and embedder.similarity(*a - b, *b - a) < 0.6
    return not is_swap


@lru_cache(maxsize=2000)
def _marks(text: str) -> tuple[object, ...]:
    names = {word.strip(".,;:") for word in text.split()[1:] if word[0].isupper()}
    return is_negated(text), {(f.value, f.unit) for f in figures(text)}, names
