"""A brief as the encoders see it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.text.sentences import sentences
from synergy.text.words import fit, spaced

_SENTENCES = 60
_TOKENS = 130


@dataclass(frozen=True)
class Brief:
    written: tuple[str, ...]
    """Its sentences."""

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(tuple(dict.fromkeys(sentences(text)))[:_SENTENCES])

    @property
    def said(self) -> list[str]:
        """The same, with the names of columns as words."""
        return list(map(plain, self.written))

    def on(self, *topics: str) -> str:
        """The whole of a short brief. Of a long one, what is nearest to the topics, in order."""
        near = sorted(self.written, key=lambda sentence: -likeness(plain(sentence), topics))
        kept = fit(near, _TOKENS) or near[:1]
        return " ".join(sentence for sentence in self.written if sentence in kept)

    def says(self, claim: str, *topics: str) -> float:
        """In log odds."""
        return entailment(plain(self.on(*topics or [claim])), claim)


def plain(text: str) -> str:
    return text.replace("`", "").replace("_", " ")


def likeness(text: object, meanings: Iterable[str]) -> float:
    return max((similarity(spaced(str(text)), meaning) for meaning in meanings), default=0)
