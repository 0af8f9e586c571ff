"""Prose from a model, asked for again when code can see that it is wrong."""

from collections.abc import Sequence

from synergy.desk import Desk
from synergy.language.words import sentences
from synergy.models.endpoint import Message
from synergy.prompts import render

TOKENS_PER_SENTENCE = 45
_TRIES = 3


async def compose(
    purpose: str, conversation: Sequence[Message], desk: Desk, *, fresh: bool = False
) -> str:
    """The first try that misquotes and invents no measurement, or else the best of three.

    With `fresh`, a try that mostly repeats earlier turns is faulty too.
    """
    support, cap = desk.support(), TOKENS_PER_SENTENCE * desk.model.profile.reply_sentences
    *before, (_, prompt) = conversation
    faults: dict[str, int] = {}
    advice = ""
    for attempt in range(_TRIES):
        messages: list[Message] = [*before, ("user", f"{prompt}\n{advice}".strip())]
        text = await desk.model.write(purpose, messages, cap, temperature=0.2 + 0.3 * attempt)
        if text in faults:
            break
        said = sentences(text)
        repeats = sum(map(desk.already_said, said)) if fresh else 0
        repeats = repeats if 2 * repeats >= len(said) else 0
        invented = support.invented(text)
        faults[text] = len(invented) + repeats
        if not faults[text]:
            break
        advice = render(
            "again", invented=invented, originals=support.originals(invented), repeats=repeats
        )
    return min(faults, key=faults.__getitem__)
