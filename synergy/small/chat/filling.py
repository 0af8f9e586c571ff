"""A term's arguments, taken from a sentence. Code settles what it can, and the model chooses."""

import re
from dataclasses import replace
from itertools import combinations
from typing import Any

from langchain_core.messages import HumanMessage

from synergy.bdi.wording import name_in_words
from synergy.logic.names import ends_in_s
from synergy.models.embedder import similarity
from synergy.models.gateway import Gateway
from synergy.models.shapes import choice, shape
from synergy.prompts import render
from synergy.small.chat.acts import speech_act
from synergy.small.chat.mentions import Mention, joined, kind_of, longest_list, with_verbs
from synergy.small.chat.slots import Slot, Template, places, slots
from synergy.text.words import stem, terms, words

_OFFERED = 4
_FILLERS = terms(
    "tell know show list give send display want need like please name thing something actual "
    "current currently many much more lot still last today yesterday now ones best me new old "
    "already here tonight tomorrow left up out only other longer"
)
# Cosine similarity under MiniLM, and what is added to it.
_ALIKE = 0.38
_SYNONYM = 0.7
_IN_STYLE = 0.2
_POINTED_AT = 0.3
_CLEAR_LEAD = 0.1
_UNSAID = "not said"


class Filling:
    """Which of a sentence's mentions goes in which place, as far as code can tell."""

    def __init__(self, sentence: str, entry: Template, places: list[Slot]) -> None:
        self._sentence, self._places = sentence, places
        self._name = name_in_words(entry.name)
        wrappers = (name for place in places for name in place.wrappers)
        self._own = terms(" ".join([self._name, *entry.labels, *wrappers]))
        self._is_statement = speech_act(sentence) == "tell"
        self._free = [self._without_opener(mention) for mention in with_verbs(sentence)]
        self.found: dict[Slot, Any] = {}
        self._starts: dict[Slot, int] = {}

    def settle(self) -> dict[Slot, list[Mention]]:
        """The surest first. Returns the candidates for the places that are left."""
        self._take_numbered_values()
        self._take_known_values()
        self._free = joined(self._sentence, [m for m in self._free if self._may_be_a_value(m)])
        self._take_lists()
        self._take_figures()
        while self._take_the_clearest():
            pass
        self._keep_the_order()
        return {slot: found for slot in self._open() if (found := self._offered(slot))}

    def take(self, slot: Slot, *said: Mention, value: Any = None) -> None:
        if value is None:
            values = [self._known_as(slot, mention) or slot.styled(mention) for mention in said]
            value = values if slot.is_list else values[0]
        self.found[slot] = value
        self._starts[slot] = said[0].start if said else len(self._sentence)
        self._free = [mention for mention in self._free if mention not in said]

    def _take_numbered_values(self) -> None:
        """Whoever knows dock_1 understands "dock 4"."""
        for slot, known in [(s, known) for s in self._open() for known in s.known]:
            form = re.fullmatch(r"([A-Za-z]+)([_ ]?)\d+", str(known))
            pattern = form and rf"\b{form[1]}[_ ]?(?:number |#)?(\d+)\b"
            for said in re.finditer(pattern, self._sentence, re.I) if pattern else ():
                used = [m for m in self._free if m.start < said.end() and said.start() < m.end]
                if form and used and slot not in self.found:
                    self.take(slot, *used, value=type(known)(f"{form[1]}{form[2]}{said[1]}"))

    def _take_known_values(self) -> None:
        """The longest whose words the sentence has. A place's own come before those of its kin."""
        pairs = [
            (slot, value)
            for slot in self._open()
            for value in slot.known
            if isinstance(value, str) and kind_of(value) == "word" and not slot.is_list
        ]
        for slot, value in sorted(pairs, key=lambda p: (p[1] not in p[0].given, -len(p[1]))):
            if slot in self.found:
                continue
            text = name_in_words(value)
            wanted = terms(text) | {word for word in words(text) if word.isdigit()}
            said = {m: _stems(str(m.value)) for m in self._free}
            used = [mention for mention, stems in said.items() if stems and stems <= wanted]
            is_whole = bool(used) and wanted == frozenset().union(*map(said.__getitem__, used))
            # A value such as `on` is told from a preposition by having nothing after it.
            is_last = not wanted and words(self._sentence)[-1:] == [text]
            if is_whole or is_last:
                self.take(slot, *used, value=value)

    def _take_lists(self) -> None:
        for slot in (slot for slot in self._open() if slot.is_list):
            fits = [m for m in self._free if slot.takes(m) and not m.is_verb]
            if items := longest_list(self._sentence, fits):
                self.take(slot, *items)

    def _take_figures(self) -> None:
        """A number by the noun before it or the unit after it, and the rest in their order."""
        for slot in self._open("number"):
            for number in (mention for mention in self._free if mention.kind == "number"):
                before, after = self._around(number)
                noun = [word for word in before if word not in ("id", "number", "no")][-1:]
                is_named = terms(" ".join(noun)) & terms(slot.label)
                units = terms(" ".join([*slot.wrappers, *words(slot.label)[-1:]]))
                if is_named or terms(" ".join(after[:1])) & units:
                    self.take(slot, number)
                    break
        for kind in ("date", "time", "number"):
            open, given = self._open(kind), [m for m in self._free if m.kind == kind]
            if len(open) > len(given):  # An id comes with its noun.
                open = [slot for slot in open if "id" not in words(slot.label)] or open
            if len(open) == len(given) or kind != "number":
                for slot, mention in zip(open, given, strict=False):
                    self.take(slot, mention)

    def _take_the_clearest(self) -> bool:
        """A pair that is well ahead of each rival for its place or its mention."""
        scores = {(s, m): self._score(s, m) for s in self._open() for m in self._offered(s)}
        for (slot, mention), score in sorted(scores.items(), key=lambda pair: -pair[1]):
            rivals = [n for (s, m), n in scores.items() if (s is slot) != (m is mention)]
            if all(score - rival >= _CLEAR_LEAD for rival in rivals):
                self.take(slot, mention)
                return True
        return False

    def _keep_the_order(self) -> None:
        """Nothing else tells apart two places of one sort, as in road(oban, perth)."""
        taken = [s for s in self._places if isinstance(self.found.get(s), str) and not s.label]
        for first, second in combinations(taken, 2):
            if set(first.known) & set(second.known) and self._starts[first] > self._starts[second]:
                self.found[first], self.found[second] = self.found[second], self.found[first]
                starts = self._starts
                starts[first], starts[second] = starts[second], starts[first]

    def _score(self, slot: Slot, mention: Mention) -> float:
        before, after = self._around(mention)
        beside = terms(" ".join([*before[-1:], *after[:1]]))
        is_pointed_at = bool(beside & terms(slot.label)) and not mention.is_verb
        is_name = mention.kind != "word"
        is_in_style = is_name != (slot.has_capitals is False)
        is_pointed_at |= self._sentence[mention.start] in "\"'“"
        return slot.likeness(mention) + _IN_STYLE * is_in_style + _POINTED_AT * is_pointed_at

    def _offered(self, slot: Slot) -> list[Mention]:
        def may_be(word: Mention) -> bool:
            """A statement is meant to fill each place. A question leaves some open."""
            if word.is_verb:
                holds_states = "status" in words(slot.label) or any(map(_is_state, slot.known))
                return holds_states and _is_state(word.value)
            if slot.likeness(word) >= _ALIKE:
                return True
            before, after = self._around(word)
            qualifies = bool(terms(" ".join(after[:1])) & self._own) and before[-1:] == ["the"]
            is_id = bool(terms(" ".join(before[-2:-1])) & self._own)
            is_counted = "".join(before[-1:]).isdigit() and not is_id
            is_in_style = self._is_statement and not slot.has_capitals
            return bool(slot.kind) and (not slot.known or qualifies or is_counted or is_in_style)

        fits = [m for m in self._free if slot.takes(m) and (m.kind != "word" or may_be(m))]
        if slot.is_unit:
            fits = [m for m in fits if "".join(self._around(m)[0][-1:]).isdigit()]
        return sorted(fits, key=lambda mention: -self._score(slot, mention))[:_OFFERED]

    def _open(self, kind: str | None = None) -> list[Slot]:
        return [s for s in self._places if s not in self.found and kind in (None, s.kind)]

    def _around(self, mention: Mention) -> tuple[list[str], list[str]]:
        return words(self._sentence[: mention.start]), words(self._sentence[mention.end :])

    def _known_as(self, slot: Slot, mention: Mention) -> str | None:
        texts = (value for value in slot.known if isinstance(value, str) and mention.is_text)
        return next((text for text in texts if _stems(text) == _stems(mention.value)), None)

    def _may_be_a_value(self, mention: Mention) -> bool:
        if not mention.is_text or not terms(mention.value):
            return True
        if terms(mention.value) <= self._own | _FILLERS:
            return False
        if mention.kind != "word":
            return True
        # "Which ships are late?" names the sort that it asks for, and "allergic" is the predicate.
        before, after = self._around(mention)
        is_sort = before[-1:] in (["which"], ["what"]) and not self._is_statement
        is_sort &= ends_in_s(mention.value) or not terms(" ".join(after[:1]))
        return not is_sort and similarity(mention.value.lower(), self._name) < _SYNONYM

    def _without_opener(self, mention: Mention) -> Mention:
        """A sentence's first word has a capital whatever it is, as in "Supplier Acme"."""
        if mention.kind != "name" or mention.start or not self._sentence[0].isalpha():
            return mention
        first, _, rest = mention.value.partition(" ")
        rest = re.sub(r"^of (the )?", "", rest)
        shorter = replace(mention, value=rest, start=mention.end - len(rest))
        is_known = any(self._known_as(slot, shorter) for slot in self._places)
        if rest and (is_known or terms(first) <= self._own):
            return shorter
        after = self._around(mention)[1][:1]
        if not rest and first.istitle() and after in (["a"], ["an"], ["the"], ["me"], ["all"]):
            return replace(mention, kind="word", value=first.lower(), is_verb=True)
        if not rest and first.istitle() and ends_in_s(first) and after in (["are"], ["were"]):
            return replace(mention, kind="word", value=first.lower())
        return mention


def _is_state(value: Any) -> bool:
    return str(value).endswith(("ed", "ing"))


def _stems(text: str) -> frozenset[str]:
    said = name_in_words(text)
    return terms(said) | {stem(word) for word in words(said) if word.isdigit()}


async def arguments(sentence: str, entry: Template, model: Gateway) -> tuple[Any, ...]:
    """What the sentence does not give is a variable."""
    outer = slots(entry)
    filling = Filling(sentence, entry, places(outer))
    offers = filling.settle()
    for slot, mention in (await _chosen(sentence, entry, offers, model)).items():
        filling.take(slot, mention)
    return tuple(slot.built(filling.found, sentence) for slot in outer)


async def _chosen(
    sentence: str, entry: Template, offers: dict[Slot, list[Mention]], model: Gateway
) -> dict[Slot, Mention]:
    if not offers:
        return {}
    named = {f"{s.label or 'value'} {n}".replace(" ", "_"): s for n, s in enumerate(offers, 1)}
    texts = {s: {sentence[m.start : m.end].strip("\"'“”"): m for m in offers[s]} for s in offers}
    fields = {name: choice([*texts[slot], _UNSAID]) for name, slot in named.items()}
    examples = {name: slot.known[:3] for name, slot in named.items()}
    prompt = render(
        "small/fill_term", sentence=sentence, about=name_in_words(entry.name), fields=examples
    )
    reply = await model.fill(
        "term", [HumanMessage(prompt)], shape("Term", **fields), 30 * len(fields)
    )
    picks = [(slot, texts[slot].get(getattr(reply, name))) for name, slot in named.items()]
    # One mention fills one place: the one that it is most like.
    ordered = sorted(((s, m) for s, m in picks if m), key=lambda pick: pick[0].likeness(pick[1]))
    return {slot: mention for mention, slot in {m: s for s, m in ordered}.items()}
