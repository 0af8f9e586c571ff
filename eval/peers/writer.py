"""Seeded business prose, varied enough that Synergy does not take it for a stall."""

import random
from dataclasses import dataclass

from lexicon import LINKS, MODALS, NOUNS, PEOPLE, PLACES, PREPOSITIONS, QUALITIES, VERBS

REPLY_WORDS = 350
_SHORTEST, _LONGEST = 8, 25
_SHARE_OF_FACTS = 1 / 6
_MISREAD_ONE_IN = 5


@dataclass
class Fact:
    logic: str
    misreading: str | None
    """What the model answers the first time, if it gets the fact wrong."""


class Writer:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._facts: dict[str, Fact] = {}

    def reply(self) -> str:
        said, left = [], REPLY_WORDS
        while left:
            if left <= _LONGEST:
                sentence = self.sentence(left, left)
            elif self._random.random() < _SHARE_OF_FACTS:
                sentence = self._fact()
            else:
                sentence = self.sentence(longest=min(_LONGEST, left - _SHORTEST))
            said.append(sentence)
            left -= len(sentence.split())
        return " ".join(said)

    def sentence(self, shortest: int = _SHORTEST, longest: int = _LONGEST) -> str:
        while True:
            text = self._clause()
            if self._random.random() < 0.6:
                text += f", {self._random.choice(LINKS)} {self._clause()}"
            if shortest <= len(text.split()) <= longest:
                return f"{text[0].upper()}{text[1:]}."

    def question(self) -> str:
        return f"What do we know about {' '.join(self._random.sample(NOUNS, 2))}?"

    def logic(self, sentence: str) -> str:
        """Empty, which declines, for all but the plain facts of earlier replies."""
        fact = self._facts.get(sentence)
        if fact is None:
            return ""
        answer, fact.misreading = fact.misreading or fact.logic, None
        return answer

    def _fact(self) -> str:
        place, noun, quality = map(self._random.choice, (PLACES, NOUNS, QUALITIES))
        sentence = f"The {place} {noun} is {quality}."
        is_misread = len(self._facts) % _MISREAD_ONE_IN == 0
        fact = Fact(
            logic=f"{quality}({place.lower()}_{noun})",
            misreading=f"{quality}({noun})" if is_misread else None,
        )
        self._facts.setdefault(sentence, fact)
        return sentence

    def _clause(self) -> str:
        pick = self._random.choice
        parts = [
            pick(["", "our", "the", "some"]),
            pick(PEOPLE),
            self._sometimes(f"in {pick(PLACES)}"),
            self._sometimes(pick(MODALS)),
            pick(VERBS),
            self._thing(),
            self._sometimes(f"{pick(PREPOSITIONS)} {self._thing()}"),
        ]
        return " ".join(filter(None, parts))

    def _thing(self) -> str:
        pick = self._random.choice
        parts = [pick(["the", "the", "our"]), self._sometimes(pick(QUALITIES)), pick(NOUNS)]
        return " ".join(filter(None, parts))

    def _sometimes(self, text: str) -> str:
        return text if self._random.random() < 0.5 else ""
