"""A small model's prose: begun for it where that helps, and rid of what it makes up."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage

from synergy.desk import Desk
from synergy.members.prose import TOKENS_PER_SENTENCE, TRIES, Proofreader, invents_a_figure
from synergy.prompts import render
from synergy.text.sentences import paragraph, sentences
from synergy.text.words import words

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+[A-Z]?\w*")
_ADVICE = re.compile(r"\brecommend|\bconcrete action", re.I)


class SmallProofreader(Proofreader):
    def read(
        self, text: str, purpose: str, conversation: Sequence[BaseMessage], desk: Desk
    ) -> tuple[str, int]:
        """A few faulty sentences are left out. Another try would bring new inventions."""
        said = sentences(text)
        sound = [sentence for sentence in said if not _invents(sentence, conversation, desk)]
        if sound == said or 2 * len(sound) <= len(said):
            return text, len(said) - len(sound)
        left_out = desk.check(" ".join(s for s in said if s not in sound)).marked
        desk.history.note(f"Left out of {desk.member}'s {purpose} as ungrounded: {left_out}")
        return paragraph(sound), 0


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
    for lead, most in ((render("small/suggests"), 2), (render("small/recommends"), 1))[
        : 1 + recommend
    ]:
        tries: dict[str, int] = {}
        for attempt in range(TRIES):
            begun: list[BaseMessage] = [*conversation, AIMessage(f"{text} {lead}")]
            cap, heat = TOKENS_PER_SENTENCE * (most + 1) - 20, 0.2 + 0.3 * attempt
            rest = await desk.model.write("response", begun, cap, temperature=heat)
            first, *more = sentences(f"{lead} {rest}".splitlines()[0])[:most]
            faulty = [
                s
                for s in (first, *more)
                if _invents(s, begun, desk) or (recommend and desk.already_said(s))
            ]
            kept = [first, *(s for s in more if s not in faulty and not _ADVICE.search(s))]
            tries[" ".join(kept)] = first in faulty
            if first not in faulty:
                break
        text += f" {min(tries, key=tries.__getitem__).rstrip('.:')}."
    return text


def _invents(sentence: str, conversation: Sequence[BaseMessage], desk: Desk) -> bool:
    """A measurement that no source gives, or a name that it was not shown."""
    if invents_a_figure(sentence, desk):
        return True
    if re.search(r"\([A-Z]{2,}\)", sentence):  # It spells one out.
        return False
    shown = set(words(" ".join(message.text for message in conversation)))
    return not shown.issuperset(map(str.lower, _NAME.findall(sentence)))
