"""The given facts that bear on a topic."""

from collections.abc import Sequence

from synergy.journal.history import History
from synergy.knowledge import hypotheses
from synergy.models import embedder


def scored_facts(topics: Sequence[str], history: History, member: str = "") -> dict[str, float]:
    """Each fact that all know or the member does, by how close it is to the nearest topic.

    A measurement that tested a hypothesis comes with how it compared.
    """
    stated = [source.text for source in history.known_to(member) if source.kind != "hypothesis"]
    # The opening sentence says what the product is, so every topic is near it.
    given = [fact for fact in stated if fact not in history.started.problem[:1] or "%" in fact]
    score = {f: max((embedder.similarity(t, f) for t in topics), default=0) for f in given}
    compared = comparisons(history)
    return {compared.get(f, f): score[f] for f in sorted(score, key=lambda f: -score[f])}


def comparisons(history: History, verdicts: Sequence[str] = ("true", "false")) -> dict[str, str]:
    """Each measurement that settled a hypothesis, and the same with how it compared."""
    return {
        hypotheses.measurements(test)[0]: hypotheses.comparison(test)
        for test in history.tests()
        if test.answer.verdict in verdicts and hypotheses.is_measured(test)
    }
