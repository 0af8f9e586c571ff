"""A term's arguments, taken from a sentence. Code settles what it can, and the model chooses."""

from typing import Any

from langchain_core.messages import HumanMessage

from synergy.bdi.wording import name_in_words
from synergy.chat.filling import Filling
from synergy.chat.lexicon import Entry
from synergy.chat.mentions import Mention
from synergy.chat.slots import Slot, places, slots
from synergy.models.gateway import Gateway
from synergy.models.shapes import choice, shape
from synergy.prompts import render

_UNSAID = "not said"


async def arguments(sentence: str, entry: Entry, model: Gateway) -> tuple[Any, ...]:
    """What the sentence does not give is a variable."""
    outer = slots(entry)
    filling = Filling(sentence, entry, places(outer))
    offers = filling.settle()
    for slot, mention in (await _chosen(sentence, entry, offers, model)).items():
        filling.take(slot, mention)
    return tuple(slot.built(filling.found, sentence) for slot in outer)


async def _chosen(
    sentence: str, entry: Entry, offers: dict[Slot, list[Mention]], model: Gateway
) -> dict[Slot, Mention]:
    if not offers:
        return {}
    named = {f"{s.label or 'value'} {n}".replace(" ", "_"): s for n, s in enumerate(offers, 1)}
    texts = {s: {sentence[m.start : m.end].strip("\"'“”"): m for m in offers[s]} for s in offers}
    fields = {name: choice([*texts[slot], _UNSAID]) for name, slot in named.items()}
    examples = {name: slot.known[:3] for name, slot in named.items()}
    prompt = render(
        "fill_term", sentence=sentence, about=name_in_words(entry.name), fields=examples
    )
    reply = await model.fill(
        "term", [HumanMessage(prompt)], shape("Term", **fields), 30 * len(fields)
    )
    picks = [(slot, texts[slot].get(getattr(reply, name))) for name, slot in named.items()]
    # One mention fills one place: the one that it is most like.
    ordered = sorted(((s, m) for s, m in picks if m), key=lambda pick: pick[0].likeness(pick[1]))
    return {slot: mention for mention, slot in {m: s for s, m in ordered}.items()}
