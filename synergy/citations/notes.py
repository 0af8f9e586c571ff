"""What a role's notes may be cited for: a method, and never a fact about the user's product."""

import re
from collections.abc import Sequence
from functools import lru_cache

from synergy.citations.kinds import scores
from synergy.models.entailer import entailment
from synergy.records import Source
from synergy.text.figures import Figure, figures, stated_figures
from synergy.text.sentences import sentences
from synergy.text.words import terms

NO_EVIDENCE = "A method note says nothing about this product, and its examples are not data."

_WORKED_OUT = re.compile(r"[\d%)²] ?= ?\W{0,2}\d")
_RETELLS = 0.7
"""The share of its words that a note must have, if the sentence does not cite it."""


@lru_cache(maxsize=20_000)
def is_general(sentence: str) -> bool:
    """A rule, a definition or an instruction, as against a report on some case, real or not."""
    general, particular = scores(sentence, "notes", ("general", "particular"))
    return bool(general > particular)


def method_in(note: Source) -> str:
    """Without the figures of its worked examples."""
    kept: list[str] = []
    for paragraph in note.text.splitlines():
        counted = [sentence for sentence in sentences(paragraph) if stated_figures(sentence)]
        is_example = _WORKED_OUT.search(paragraph) or not all(map(is_general, counted))
        kept += (s for s in sentences(paragraph) if not (is_example and s in counted))
    return " ".join(kept)


def teaching(sentence: str, notes: Sequence[Source]) -> list[Source]:
    """Those whose method the sentence retells, without saying that it is so in any case."""
    if not (notes and is_general(sentence)):
        return []
    methods = ((note, method_in(note)) for note in notes)
    return [
        note
        for note, method in methods
        if all(_is_in(figure, method) for figure in stated_figures(sentence))
        if entailment(method, sentence) > 0
    ]


def resembling(sentence: str, notes: Sequence[Source]) -> list[Source]:
    wanted = terms(sentence)
    return [note for note in notes if len(wanted & terms(note.text)) > _RETELLS * len(wanted)]


def advising(proposal: str, notes: Sequence[Source]) -> list[Source]:
    """Those from whose examples it takes no figure."""
    return [
        note
        for note in notes
        if all(_is_in(f, method_in(note)) for f in stated_figures(proposal) if _is_in(f, note.text))
    ]


def _is_in(figure: Figure, text: str) -> bool:
    return any(map(figure.equals, figures(text)))
