"""The given facts that bear on a topic."""

from collections.abc import Sequence

from synergy.journal.history import History
from synergy.knowledge import hypotheses
from synergy.models import embedder

RELEVANT = 0.35


def facts_about(topics: Sequence[str], history: History) -> list[str]:
    """Closest first. A measurement that tested a hypothesis comes with how it compared."""
    given = [source.text for source in history.started.given if source.kind != "hypothesis"]
    score = {f: max((embedder.similarity(t, f) for t in topics), default=0) for f in given}
    compared = comparisons(history)
    near = sorted((fact for fact in score if score[fact] >= RELEVANT), key=lambda f: -score[f])
    return [compared.get(fact, fact) for fact in near]


def comparisons(history: History) -> dict[str, str]:
    """Each measurement that settled a hypothesis, and the same with how it compared."""
    return {
        hypotheses.measurements(test)[0]: hypotheses.comparison(test)
        for test in history.tests()
        if test.answer.verdict in ("true", "false")
    }
