"""The few sentences of evidence that a small model is handed for its task."""

import re
from collections.abc import Sequence

from synergy.decisions.facts import scored_facts
from synergy.decisions.results import comparisons
from synergy.desk import Desk
from synergy.journal.events import Assigned
from synergy.journal.views import ClaimLog
from synergy.models.embedder import similarity
from synergy.prompts import quoted as as_data
from synergy.records import Source
from synergy.text.sentences import sentences
from synergy.text.words import without_names, words

# Cosine similarity under MiniLM.
_RELATED = 0.25
_RECALLED = 0.33
_CLOSE = 0.55
_RESTATES = 0.85
_MOST = 3
_POINTER = re.compile(
    r"^see |\b(please|see (the|our)|can (also )?find|go to|refer to|click)\b", re.I
)


def choose(
    topic: str,
    draft: str,
    passages: Sequence[Source],
    desk: Desk,
    planning: bool = False,
    options: Sequence[str] = (),
) -> list[str]:
    """What colleagues have just quoted ranks lower, so that members differ."""
    history = desk.history
    stage = history.all(Assigned)[-1].stage
    quoted = {claim.text for _, turn in history.turns(stage) for claim in turn.claims}
    topic = without_names(topic, history.started.title)
    near = desk.facts([topic, *options])
    if passages:
        facts = [fact for fact in near if _CLOSE <= near[fact] < _RESTATES]
        return [*map(_ended, facts[:1]), *_from_passages(topic, passages, quoted)][:_MOST]
    if planning:
        return [_ended(fact) for fact in near if near[fact] >= _RECALLED][:_MOST]
    if max(near.values(), default=0) < _RELATED and (tested := _tested(history, quoted)):
        return tested

    # A small model cannot pick facts from a list, but its first thoughts point at them.
    phrases = [part for part in re.split(r"[,.;:]\s|\band\b|\n", draft) if part.strip()]
    recalled = desk.facts(phrases)
    score = {fact: min(s, 0.5) for fact, s in recalled.items() if s >= _RECALLED}
    score |= {fact: 0.4 + s for fact, s in near.items() if s >= _RELATED}
    usable = [fact for fact in score or near if near[fact] < _RESTATES]
    usable.sort(key=lambda fact: (0.8 if fact in quoted else 1) * -score.get(fact, 0))
    # The last sentence sways a small model most, so the best goes there.
    return [_ended(fact) for fact in usable[:_MOST]][::-1]


def _tested(history: ClaimLog, quoted: set[str]) -> list[str]:
    """For a broad question: the tested measurements or, once they are out, what went wrong."""
    compared = list(comparisons(history.tests()).values())
    if not quoted.issuperset(compared):
        return compared
    missed = list(comparisons(history.tests(), ("false",)).values())
    near = scored_facts(missed, history)
    return [*missed, *(_ended(f) for f in near if near[f] >= _CLOSE and f not in compared)][:_MOST]


def _from_passages(topic: str, passages: Sequence[Source], quoted: set[str]) -> list[str]:
    """Whole statements, by how close they and their passage are to the topic."""
    score = {
        as_data(_ended(sentence)): similarity(topic, sentence) - 0.05 * rank
        for rank, passage in enumerate(passages)
        for sentence in sentences(passage.text)
        if 7 < len(words(sentence)) < 50
        and sentence[-1] not in ":?"
        and not _POINTER.search(sentence)
    }
    return sorted(score.keys() - quoted, key=lambda sentence: (-score[sentence], sentence))


def _ended(sentence: str) -> str:
    return sentence if re.search(r"[.!][\"”)]?$", sentence) else f"{sentence}."
