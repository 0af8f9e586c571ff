"""Evidence ranked by how much it bears on the decision, or on a task."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from synergy.journal.views import ClaimLog
from synergy.models.embedder import embed, similarity, unit
from synergy.records import Source
from synergy.text.sentences import sentences
from synergy.text.words import has_phrase, terms

# Cosine similarity under MiniLM, and what is added to it.
_ON_TOPIC = 0.3
_POSSIBLE = 0.2
_POSSIBLE_AMONG_FEW = 0.15
_PLAIN = 0.42
_NEAR_THE_BEST = 0.15
_NAMES_AN_OPTION = 0.3
_KNOWN_NAME = 0.1
_STRANGE_NAME = -0.2

_BEST = 3
_PROBLEM_SENTENCES = 60
_VERDICTS = terms("yes true false unknown uncertain")
_NAME = re.compile(r"(?<=[\w,;:] )[A-Z]\w*")


class EvidenceRanker:
    """The decision's question says little, so the problem and the options speak for it."""

    def __init__(self, history: ClaimLog) -> None:
        decision = history.scenario.decision
        problem = [source.text for source in history.known_to("")][:_PROBLEM_SENTENCES]
        topics = [decision.question, *history.started.questions, *problem]
        self.options = [option for option in decision.options if terms(option) - _VERDICTS]
        ends = [option.split()[-1] for option in self.options]  # Acme, of "Hire Acme".
        self._called = [*self.options, *(e for e in ends if ends.count(e) == 1 and terms(e))]
        self._topics = np.stack([embed(topic) for topic in dict.fromkeys(topics)])
        self._centre = unit(self._topics.mean(axis=0))
        whole = "\n".join([*topics, *self.options])
        self._words, self._names = terms(whole), _names(whole)

    def score(self, text: str) -> float:
        names = _names(text)
        known, strange = bool(names & self._names), bool(names - self._words)
        return self._closeness(text) + _KNOWN_NAME * known + _STRANGE_NAME * strange

    def relevant(self, sources: Sequence[Source]) -> list[Source]:
        """Best first. To keep back a fact that matters costs more than to say one that does not."""
        facts = _by_fact(sources)
        texts = {key: "\n".join(source.text for source in said) for key, said in facts.items()}
        # Among many facts, some are close by chance.
        floor = _POSSIBLE if len(facts) > _BEST else _POSSIBLE_AMONG_FEW
        score = {k: self.score(text) for k, text in texts.items() if self._closeness(text) >= floor}
        best_first = sorted(score, key=lambda key: -score[key])
        least = min(_PLAIN, max(_ON_TOPIC, max(score.values(), default=0) - _NEAR_THE_BEST))
        kept = (key for n, key in enumerate(best_first) if n < _BEST or score[key] >= least)
        return [source for key in kept for source in facts[key]]

    def _closeness(self, text: str) -> float:
        said = np.stack([embed(sentence) for sentence in sentences(text) or [text]])
        nearest = np.einsum("ik,jk", said, self._topics).max()
        overall = np.einsum("ik,k", said, self._centre).max()
        is_named = any(has_phrase(text, name) for name in self._called)
        return float(nearest + overall) / 2 + _NAMES_AN_OPTION * is_named


def held_by(member: str, history: ClaimLog) -> list[Source]:
    """Its private facts, but for those that all were given too."""
    common = {source.text for source in history.known_to("")}
    return [source for source in history.known_to(member) if source.text not in common]


def relevant(sources: Sequence[Source], topic: str, history: ClaimLog) -> list[Source]:
    """To a task or, with no topic, to the decision. Best first."""
    if not sources:
        return []
    if topic in ("", history.scenario.decision.question):
        return EvidenceRanker(history).relevant(sources)
    facts = _by_fact(sources)
    score = {key: max(similarity(topic, s.text) for s in said) for key, said in facts.items()}
    best_first = sorted(facts, key=lambda key: -score[key])
    return [source for key in best_first if score[key] >= _ON_TOPIC for source in facts[key]]


def _by_fact(sources: Sequence[Source]) -> dict[str, list[Source]]:
    """The sentences of one fact stay together, as one may explain the next."""
    facts = defaultdict(list)
    for source in sources:
        facts[source.source if source.kind == "fact" else source.id].append(source)
    return facts


def _names(text: str) -> frozenset[str]:
    return terms(" ".join(_NAME.findall(text)))
