"""A term's arguments, taken from a sentence. Code settles what it can, and the model chooses."""

from dataclasses import replace
from typing import Any

from synergy.chat.lexicon import Entry, in_words
from synergy.chat.mentions import Mention, kind_of, mentions
from synergy.chat.slots import Slot, slots
from synergy.language.words import terms, words
from synergy.models.gateway import Gateway
from synergy.models.shapes import choice, shape
from synergy.prompts import render

_UNSAID = "not said"
_OFFERED = 4
_FILLERS = terms(
    "tell know show list give send display want need like please name thing something actual "
    "current currently many much more lot still last today yesterday now ones best"
)
_ALIKE = 0.38  # Cosine similarity under MiniLM.


async def arguments(sentence: str, entry: Entry, model: Gateway) -> tuple[Any, ...]:
    """What the sentence does not give is a variable."""
    outer = slots(entry.labels, entry.examples)
    places = [place for slot in outer for place in slot.places()]
    own = terms(" ".join([in_words(entry.name), *entry.labels]))
    filling = _Filling(
        sentence, places, own | terms(" ".join(w for p in places for w in p.wrappers))
    )
    filling.take_known_values()
    filling.take_figures()
    offers = filling.take_plain_words()
    for slot, mention in (await _chosen(sentence, entry, offers, model)).items():
        filling.take(slot, mention)
    return tuple(slot.built(filling.found, sentence) for slot in outer)


class _Filling:
    def __init__(self, sentence: str, places: list[Slot], own: frozenset[str]) -> None:
        self._sentence, self._places, self._own = sentence, places, own
        self._all = mentions(sentence)
        self._free = [m for m in map(self._trimmed, self._all) if m]
        self.found: dict[Slot, Any] = {}

    def take(self, slot: Slot, *said: Mention, value: Any = None) -> None:
        self.found[slot] = slot.styled(said[0]) if value is None else value
        self._free = [mention for mention in self._free if mention not in said]

    def take_known_values(self) -> None:
        """The longest whose words the sentence has or, for a list, each."""
        for slot in sorted(self._places, key=lambda slot: slot.is_list):
            texts = [v for v in slot.known if isinstance(v, str) and kind_of(v) == "word"]
            for value in sorted(texts, key=len, reverse=True):
                wanted = terms(in_words(value))
                said = {m: terms(in_words(m.value)) for m in self._free if m.is_text}
                used = [mention for mention, stems in said.items() if stems and stems <= wanted]
                if used and wanted == frozenset().union(*map(said.__getitem__, used)):
                    whole = [*self.found.get(slot, ()), value] if slot.is_list else value
                    self.take(slot, *used, value=whole)
                    if not slot.is_list:
                        break

    def take_figures(self) -> None:
        """A number by the noun before it or the unit after it, and the rest in their order."""
        for slot in self._open("number"):
            for number in (mention for mention in self._free if mention.kind == "number"):
                before, after = self._around(number)
                noun = [word for word in before if word not in ("id", "number", "no")][-1:]
                is_named = terms(" ".join(noun)) & terms(slot.label)
                if is_named or terms(" ".join(after[:1])) & terms(" ".join(slot.wrappers)):
                    self.take(slot, number)
                    break
        for kind in ("date", "time", "number"):
            open, given = self._open(kind), [m for m in self._free if m.kind == kind]
            if len(open) > len(given):  # An id comes with its noun.
                open = [slot for slot in open if "id" not in words(slot.label)] or open
            if len(open) == len(given) or kind != "number":
                for slot, mention in zip(open, given, strict=False):
                    self.take(slot, mention)

    def take_plain_words(self) -> dict[Slot, list[Mention]]:
        """Those that no other place wants. Returns the candidates for the rest."""
        offers = {slot: found for slot in self._open() if (found := self._offered(slot))}
        for slot, (best, *others) in dict(offers).items():
            is_wanted = any(found[0] == best for other, found in offers.items() if other != slot)
            stands_out = best.kind != "word" and all(other.kind == "word" for other in others)
            if not is_wanted and (stands_out or not others):
                self.take(slot, best)
        left = {slot: [m for m in offers.get(slot, ()) if m in self._free] for slot in self._open()}
        return {slot: found for slot, found in left.items() if found}

    def _offered(self, slot: Slot) -> list[Mention]:
        def may_be(word: Mention) -> bool:
            """It is like the known values, is counted, or qualifies one of the entry's nouns."""
            before, after = self._around(word)
            qualifies = bool(terms(" ".join(after[:1])) & self._own) and before[-1:] != []
            is_counted = (
                "".join(before[-1:]).isdigit() and not terms(" ".join(after[:1])) & self._own
            )
            is_like = not slot.known or slot.likeness(word) >= _ALIKE
            return bool(slot.kind) and (
                is_like or is_counted or (qualifies and before[-1] == "the")
            )

        fits = [m for m in self._free if slot.takes(m) and (m.kind != "word" or may_be(m))]
        if any(mention.kind == "name" and mention.start for mention in fits):
            # A sentence's first word has a capital whatever it is.
            fits = [
                m for m in fits if m.start or slot.likeness(m) >= _ALIKE or not m.value.istitle()
            ]
        return sorted(fits, key=lambda m: -slot.likeness(m) - 0.2 * (m.kind != "word"))[:_OFFERED]

    def _open(self, kind: str | None = None) -> list[Slot]:
        open = (slot for slot in self._places if slot not in self.found and not slot.is_list)
        return [slot for slot in open if kind in (None, slot.kind)]

    def _around(self, mention: Mention) -> tuple[list[str], list[str]]:
        return words(self._sentence[: mention.start]), words(self._sentence[mention.end :])

    def _trimmed(self, mention: Mention) -> Mention | None:
        """Without the entry's own words, as in "Supplier Acme"."""
        if not mention.is_text:
            return mention
        first, _, rest = mention.value.partition(" ")
        if terms(mention.value) <= self._own | _FILLERS:
            return None
        if rest and mention.start == 0 and terms(first) <= self._own:
            return replace(mention, value=rest, start=mention.end - len(rest))
        return mention


async def _chosen(
    sentence: str, entry: Entry, offers: dict[Slot, list[Mention]], model: Gateway
) -> dict[Slot, Mention]:
    if not offers:
        return {}
    named = {f"{s.label or 'value'} {n}".replace(" ", "_"): s for n, s in enumerate(offers, 1)}
    texts = {s: {sentence[m.start : m.end].strip("\"'“”"): m for m in offers[s]} for s in offers}
    fields = {name: choice([*texts[slot], _UNSAID]) for name, slot in named.items()}
    examples = {name: slot.known[:3] for name, slot in named.items()}
    prompt = render("fill_term", sentence=sentence, about=in_words(entry.name), fields=examples)
    reply = await model.fill("term", [("user", prompt)], shape("Term", **fields), 30 * len(fields))
    picks = [(slot, texts[slot].get(getattr(reply, name))) for name, slot in named.items()]
    # One mention fills one place: the one that it is most like.
    ordered = sorted(((s, m) for s, m in picks if m), key=lambda pick: pick[0].likeness(pick[1]))
    return {slot: mention for mention, slot in {m: s for s, m in ordered}.items()}
