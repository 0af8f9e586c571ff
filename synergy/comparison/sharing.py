"""How much of an item's private evidence reached the boss."""

from synergy.comparison.tasks import Item
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.scenario.start import fact_sentences


def shared(item: Item, history: History) -> dict[str, float]:
    """A fact counts if, for each of its sentences, a claim in the deciding prompt says it."""
    facts = item.task.facts(pooled=True)
    if not facts:
        return {}
    decided = history.last(ev.Decided)
    ids = decided.evidence if decided else []
    if not item.task.options and not item.task.open_ended:  # The answer is read off the replies.
        ids = [c.id for _, turn in history.turns() for c in turn.claims if c.status == "supported"]
    sources = {source for id in ids for source in history.claims[id].sources}
    cited = {history.sources[source].text for source in sources & history.awareness.disclosed}
    out = {fact for fact in facts if cited.issuperset(fact_sentences(fact))}
    wanted = item.key_facts or facts
    return {
        "shared_facts": len(out.intersection(wanted)) / len(wanted),
        "other_facts": len(out.difference(wanted)),
    }
