"""The given facts that bear on a topic."""

from collections.abc import Sequence

from synergy.decisions.results import comparisons
from synergy.journal.views import ClaimLog
from synergy.models import embedder


def scored_facts(topics: Sequence[str], history: ClaimLog, member: str = "") -> dict[str, float]:
    """Each fact that all know or the member does, by how close it is to the nearest topic.

    A measurement that tested a hypothesis comes with how it compared.
    """
    stated = [source.text for source in history.known_to(member) if source.kind != "hypothesis"]
    # The opening sentence says what the product is, so every topic is near it.
    given = [fact for fact in stated if fact not in history.started.problem[:1] or "%" in fact]
    score = {f: max((embedder.similarity(t, f) for t in topics), default=0) for f in given}
    compared = comparisons(history.tests())
    return {compared.get(f, f): score[f] for f in sorted(score, key=lambda f: -score[f])}
