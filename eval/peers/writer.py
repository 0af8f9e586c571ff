"""Seeded business prose with cited facts and rules, varied enough not to be taken for a stall."""

import random
import re
from itertools import cycle

from lexicon import LINKS, MODALS, NOUNS, PEOPLE, PLACES, PREPOSITIONS, QUALITIES, VERBS
from report import BY_WORDS, STATEMENTS

REPLY_WORDS = 350
_SHORTEST, _LONGEST = 8, 25
_SHARES = {"quotation": 1, "retelling": 4, "inference": 1, "proposal": 2, "remark": 2}
"""Of a reply's sentences. The first three cite a source, and a remark has no tag."""
_WITHOUT_SOURCES = 28


class Writer:
    def __init__(self, seed: int, *, cites: bool = True) -> None:
        self._shares = _SHARES if cites else {"proposal": 1}
        self._random = random.Random(seed)
        self._places = cycle(self._random.sample(PLACES, len(PLACES)))

    def reply(self, prompt: str) -> str:
        """It cites the passages or the claims in the prompt. With none there, it makes up an id."""
        passages = re.findall(r"\[(S\w{4})\] “(.*)”", prompt)
        cited = [(s, id) for id, text in passages for s in STATEMENTS if s.written in text]
        claims = re.findall(r"([A-Z][^.\n\[]+)\.? \[(S\w{4})\]", prompt)
        cited = cited or [(BY_WORDS[f"{s}."], id) for s, id in claims if f"{s}." in BY_WORDS]
        cited = cited or [(s, "S1a2b") for s in self._random.sample(STATEMENTS, _WITHOUT_SOURCES)]
        sources = cycle(self._random.sample(cited, len(cited)))
        said, left = [], REPLY_WORDS
        while left:
            (kind,) = self._random.choices(list(self._shares), list(self._shares.values()))
            if left <= _LONGEST + _SHORTEST:
                kind, tag = "proposal", "proposal"
                sentence = self.sentence(*(left, left) if left <= _LONGEST else (_SHORTEST, 16))
            elif kind in ("proposal", "remark"):
                sentence, tag = self.sentence(), "proposal" * (kind == "proposal")
            else:
                statement, tag = next(sources)
                stated = {"quotation": statement.written, "retelling": statement.retold}
                sentence = stated.get(kind) or self.sentence()
            said.append(f"{sentence[:-1]} [{tag}]." if tag else sentence)
            left -= len(sentence.split())
        return " ".join(said)

    def task(self) -> str:
        people, noun = map(self._random.choice, (PEOPLE, NOUNS))
        places = f"{next(self._places)} and {next(self._places)}"
        return f"Compare bookings and renewals in {places}, with an eye to the {noun} for {people}."

    def sentence(self, shortest: int = _SHORTEST, longest: int = _LONGEST) -> str:
        while True:
            text = self._clause()
            if self._random.random() < 0.6:
                text += f", {self._random.choice(LINKS)} {self._clause()}"
            if shortest <= len(text.split()) <= longest:
                return f"{text[0].upper()}{text[1:]}."

    def question(self) -> str:
        return f"What do we know about {' '.join(self._random.sample(NOUNS, 2))}?"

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
