"""Prose from a model, asked for again when code can see that it is wrong."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from synergy.citations.tags import untagged
from synergy.desk import Desk
from synergy.knowledge.support import Support
from synergy.prompts import render
from synergy.text.sentences import paragraph, sentences
from synergy.text.words import words

TOKENS_PER_SENTENCE = 45
_TRIES = 3
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+[A-Z]?\w*")
_IN_QUOTES = re.compile(r'\A["“]([^"“”]+)["”]?\Z')  # The cap can cut off the closing mark.
_ADVICE = re.compile(r"\brecommend|\bconcrete action", re.I)


async def compose(
    purpose: str, conversation: Sequence[BaseMessage], desk: Desk, *, fresh: bool = False
) -> str:
    """The first try that invents no measurement, or else the best of three.

    With `fresh`, a try that mostly repeats earlier turns is faulty too.
    """
    support, cap = desk.support(), TOKENS_PER_SENTENCE * (desk.model.profile.reply_sentences + 1)
    *before, prompt = conversation
    faults: dict[str, int] = {}
    advice = ""
    for attempt in range(_TRIES):
        messages: list[BaseMessage] = [*before, HumanMessage(f"{prompt.text}\n{advice}".strip())]
        text = await desk.model.write(purpose, messages, cap, temperature=0.2 + 0.3 * attempt)
        text = unquoted(text)
        if text in faults:
            break
        said = sentences(text)
        if desk.model.profile.guided:
            # Another try would cost a small model more time, and bring new inventions.
            sound = [
                sentence for sentence in said if not _invents(sentence, conversation, support, desk)
            ]
            if sound != said and 2 * len(sound) > len(said):
                left_out = desk.check(" ".join(s for s in said if s not in sound)).marked
                desk.history.note(
                    f"Left out of {desk.member}'s {purpose} as ungrounded: {left_out}"
                )
                text, said = paragraph(sound), sound
        repeats = sum(map(desk.already_said, said)) if fresh else 0
        repeats = repeats if 2 * repeats >= len(said) else 0
        faults[text] = repeats + sum(_invents(s, conversation, support, desk) for s in said)
        if not faults[text]:
            break
        invented = support.invented(untagged(text))
        advice = render(
            "again", invented=invented, originals=support.originals(invented), repeats=repeats
        )
    return min(faults, key=faults.__getitem__)


def unquoted(text: str) -> str:
    """A speaker's own words must not look like a source's."""
    return _IN_QUOTES.sub(r"\1", text)


async def argue(
    conversation: Sequence[BaseMessage],
    quotes: Sequence[str],
    desk: Desk,
    *,
    recommend: bool = True,
) -> str:
    """The quotes, what they suggest, and a recommendation.

    A small model garbles evidence that it retells, but reasons well from evidence that it seems
    to have just written. So its reply is begun for it, and it writes the two conclusions.
    """
    # A quote with no full stop must not run into the next sentence.
    text = " ".join(q if re.search(r"[.!?][\"”)]?$", q) else f"{q}." for q in quotes)
    support = desk.support()
    for lead, most in ((render("suggests"), 2), (render("recommends"), 1))[: 1 + recommend]:
        tries: dict[str, int] = {}
        for attempt in range(_TRIES):
            begun: list[BaseMessage] = [*conversation, AIMessage(f"{text} {lead}")]
            cap, heat = TOKENS_PER_SENTENCE * (most + 1) - 20, 0.2 + 0.3 * attempt
            rest = await desk.model.write("response", begun, cap, temperature=heat)
            first, *more = sentences(f"{lead} {rest}".splitlines()[0])[:most]
            faulty = [
                s
                for s in (first, *more)
                if _invents(s, begun, support, desk) or (recommend and desk.already_said(s))
            ]
            kept = [first, *(s for s in more if s not in faulty and not _ADVICE.search(s))]
            tries[" ".join(kept)] = first in faulty
            if first not in faulty:
                break
        text += f" {min(tries, key=tries.__getitem__).rstrip('.:')}."
    return text


def _invents(
    sentence: str, conversation: Sequence[BaseMessage], support: Support, desk: Desk
) -> bool:
    """A measurement that no source gives or, from a small model, a name that it was not shown."""
    is_sound = all(not c.unsourced or c.kind == "proposal" for c in desk.check(sentence).claims)
    if not is_sound and support.invented(untagged(sentence)):
        return True
    if not desk.model.profile.guided or re.search(r"\([A-Z]{2,}\)", sentence):  # It spells one out.
        return False
    shown = set(words(" ".join(message.text for message in conversation)))
    return not shown.issuperset(map(str.lower, _NAME.findall(sentence)))
