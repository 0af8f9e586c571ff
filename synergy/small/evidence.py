"""The few sentences and computed figures that a small model is handed for its task."""

import re
from collections.abc import Sequence
from functools import partial

from synergy.decisions.facts import scored_facts
from synergy.decisions.hypotheses import comparisons
from synergy.desk import Desk
from synergy.journal.events import Assigned
from synergy.journal.history import History
from synergy.models.embedder import similarity
from synergy.prompts import quoted as as_data
from synergy.records import Answer, Assignment, Source
from synergy.small.studied import asks_for_insights, nearest_findings
from synergy.small.tables import reader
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


def _tested(history: History, quoted: set[str]) -> list[str]:
    """For a broad question: the tested measurements or, once they are out, what went wrong."""
    compared = list(comparisons(history).values())
    if not quoted.issuperset(compared):
        return compared
    missed = list(comparisons(history, ("false",)).values())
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


_FEW = 4
_FINDINGS = 3


async def computed(
    assignment: Assignment, looked_up: Answer | None, has_prose: bool, desk: Desk
) -> list[str]:
    """The answer to the task, groups that nobody has contrasted yet, and its own look-up."""
    asked, own = (
        [source.text for source in answer.sources] if answer and answer.route == "table" else []
        for answer in (desk.compute(assignment.topic), looked_up)
    )
    quoted = {claim.text for _, turn in desk.history.turns() for claim in turn.claims}
    findings, topic = desk.history.study.findings, assignment.topic
    found = nearest_findings(topic, desk.history)
    if not found and asks_for_insights(topic):
        found = [finding for finding in findings if finding.direction]
    if differing := [finding.text for finding in found if finding.direction or finding.check]:
        return [*asked[:_FEW], *differing[: max(_FINDINGS - len(asked), 0)]]
    # The problem's own measure stands in for a question on which nothing else speaks.
    is_studied = any(finding.direction for finding in findings)
    broadly = not (has_prose or is_studied or assignment.briefing.planning)
    compared = await desk.survey(topic, partial(reader.contrasts, topic, broadly))
    surveyed = [[source.text for source in groups] for groups in compared]
    contrasts = [groups for groups in surveyed if groups[1:]]
    overall = [groups[0] for groups in surveyed if not groups[1:]]
    fresh = [groups for groups in contrasts if groups[0] not in quoted] or contrasts
    # It would read a lone figure as high or low at random.
    return (asked or (fresh[0] if fresh else own or overall))[:_FEW]
