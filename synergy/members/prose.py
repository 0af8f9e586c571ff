"""Prose from a model, asked for again when code can see that it is wrong."""

import re
from collections.abc import Sequence
from typing import Protocol

from langchain_core.messages import BaseMessage, HumanMessage

from synergy.desk import Desk
from synergy.prompts import render
from synergy.records import Claim
from synergy.text.figures import figures
from synergy.text.sentences import sentences

TOKENS_PER_SENTENCE = 45
TRIES = 3
_NO_FACTS = ("hypothesis", "note", "web")
_IN_QUOTES = re.compile(r'\A["“]([^"“”]+)["”]?\Z')  # The cap can cut off the closing mark.


class Proofreader(Protocol):
    """Finds what is wrong with a model's prose."""

    def read(
        self, text: str, purpose: str, conversation: Sequence[BaseMessage], desk: Desk
    ) -> tuple[str, int]:
        """The text that stands, and how many of its sentences are faulty."""


class FigureProofreader(Proofreader):
    def read(
        self, text: str, purpose: str, conversation: Sequence[BaseMessage], desk: Desk
    ) -> tuple[str, int]:
        return text, sum(map(is_invention, desk.check(text).claims))


async def compose(
    purpose: str, conversation: Sequence[BaseMessage], desk: Desk, *, fresh: bool = False
) -> str:
    """The first try with no fault, or else the best of three.

    With `fresh`, a try that mostly repeats earlier turns is faulty too.
    """
    cap = TOKENS_PER_SENTENCE * (desk.model.profile.reply_sentences + 1)
    *before, prompt = conversation
    faults: dict[str, int] = {}
    advice = ""
    for attempt in range(TRIES):
        messages: list[BaseMessage] = [*before, HumanMessage(f"{prompt.text}\n{advice}".strip())]
        text = await desk.model.write(purpose, messages, cap, temperature=0.2 + 0.3 * attempt)
        if (text := unquoted(text)) in faults:
            break
        await desk.verify(text)  # Or the encoder would read what the model is to judge anyway.
        text, wrong = desk.model.part(Proofreader).read(text, purpose, conversation, desk)
        said = sentences(text)
        repeats = sum(map(desk.already_said, said)) if fresh else 0
        repeats = repeats if 2 * repeats >= len(said) else 0
        faults[text] = repeats + wrong
        if not faults[text]:
            break
        invented = [claim for claim in desk.check(text).claims if is_invention(claim)]
        advice = render(
            "member/again",
            invented=invented,
            originals=_originals(invented, desk),
            repeats=repeats,
        )
    return min(faults, key=faults.__getitem__)


def invents_a_figure(sentence: str, desk: Desk) -> bool:
    """It states a measurement that no source gives, or that one contradicts."""
    return any(map(is_invention, desk.check(sentence).claims))


def is_invention(claim: Claim) -> bool:
    return claim.fails and (bool(claim.unsourced) or claim.status == "contradicted")


def _originals(wrong: Sequence[Claim], desk: Desk) -> list[str]:
    """The sources' sentences in which these claims' figures measure something else."""
    misused = [f for claim in wrong for a, b in claim.unsourced for f in figures(claim.text[a:b])]
    said = (s for own in desk.shown() if own.kind not in _NO_FACTS for s in sentences(own.text))
    return [s for s in said if any(a.equals(b) for b in figures(s) for a in misused)][:3]


def unquoted(text: str) -> str:
    """A speaker's own words must not look like a source's."""
    return _IN_QUOTES.sub(r"\1", text)
