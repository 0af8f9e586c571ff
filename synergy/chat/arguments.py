"""A term's arguments, taken from a sentence. Code settles what it can, and the model chooses."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from synergy.bdi.terms import Quoted, Term, Variable
from synergy.chat.lexicon import Entry, in_words, leaves
from synergy.chat.mentions import Kind, Mention, kind_of, mentions
from synergy.language.words import terms, words
from synergy.logic.names import ends_in_s
from synergy.models.embedder import similarity
from synergy.models.gateway import Gateway
from synergy.models.shapes import choice, shape
from synergy.prompts import render

_UNSAID = "not said"
_OFFERED = 4
_ASKING = terms(
    "tell know show list give send display want need like please name thing actual current "
    "many much lot still last today yesterday now ones"
)
_COUNTED = terms("id number amount price cost quantity count rating total capacity")
# Cosine similarity under MiniLM.
_ALIKE = 0.38


@dataclass(frozen=True)
class _Slot:
    label: str
    known: tuple[Any, ...]
    wrappers: tuple[str, ...]
    """Such as `euros`, if its values look like euros(5)."""

    @property
    def kind(self) -> Kind | None:
        if self.known:
            return Counter(map(kind_of, self.known)).most_common(1)[0][0]
        said = set(words(self.label))
        if said & {"date", "time"}:
            return "date" if "date" in said else "time"
        return "number" if terms(self.label) & _COUNTED else "word" if self.label else None

    def takes(self, mention: Mention) -> bool:
        return self.kind in (None, "word" if mention.kind == "name" else mention.kind)

    def likeness(self, mention: Mention) -> float:
        if not _is_text(mention):
            return 0
        texts = [self.label, *(in_words(str(value)) for value in self.known[:12])]
        return max((similarity(mention.value.lower(), t) for t in texts if t), default=0)


async def arguments(sentence: str, entry: Entry, model: Gateway) -> tuple[Any, ...]:
    """What the sentence does not give is a variable."""
    slots = _slots(entry)
    found: dict[int, Any] = {}
    own = terms(" ".join([in_words(entry.name), *entry.labels])) | _ASKING
    free = [m for m in mentions(sentence) if not _is_text(m) or not terms(m.value) <= own]
    counted = {mention.end + 1 for mention in free if mention.kind == "number"}

    for place, slot in enumerate(slots):
        if said := _known_value(slot, free):
            found[place], used = said
            free = [mention for mention in free if mention not in used]
    for kind in ("date", "time", "number"):
        places = [n for n, slot in enumerate(slots) if slot.kind == kind and n not in found]
        given = [mention for mention in free if mention.kind == kind]
        if len(places) == len(given) or (kind != "number" and given):
            found |= {n: _value(m, slots[n]) for n, m in zip(places, given, strict=False)}
            free = [mention for mention in free if mention not in given]

    offers = {n: _offered(slot, free, counted) for n, slot in enumerate(slots) if n not in found}
    offers = {place: offered for place, offered in offers.items() if offered}
    chosen = {place: offered[0] for place, offered in offers.items() if _is_plain(place, offers)}
    rest = {place: offered for place, offered in offers.items() if place not in chosen}
    chosen |= await _chosen(sentence, entry, slots, rest, model)
    found |= {place: _value(mention, slots[place]) for place, mention in chosen.items()}
    return tuple(_wrapped(found.get(n, Variable()), s, sentence) for n, s in enumerate(slots))


def _slots(entry: Entry) -> list[_Slot]:
    columns = zip(*(example.args for example in entry.examples), strict=True)
    return [
        _Slot(
            label,
            tuple(dict.fromkeys(v for v in leaves(list(args)) if type(v) is not Variable)),
            tuple(arg.name for arg in args if isinstance(arg, Term) and len(arg.args) == 1),
        )
        for label, args in zip(entry.labels, columns, strict=True)
    ]


def _known_value(slot: _Slot, free: list[Mention]) -> tuple[Any, list[Mention]] | None:
    """The longest one whose words the sentence has."""
    texts = [value for value in slot.known if kind_of(value) == "word" and isinstance(value, str)]
    for value in sorted(texts, key=len, reverse=True):
        wanted = terms(in_words(value))
        said = {m: terms(in_words(m.value)) for m in free if _is_text(m)}
        used = [mention for mention, stems in said.items() if stems and stems <= wanted]
        if used and wanted == frozenset().union(*(said[mention] for mention in used)):
            return value, used
    return None


def _offered(slot: _Slot, free: list[Mention], counted: set[int]) -> list[Mention]:
    """A plain word must be counted, or be like the values that the agent knows."""

    def may_be(word: Mention) -> bool:
        is_like = not slot.known or word.start in counted or slot.likeness(word) >= _ALIKE
        return bool(slot.kind) and is_like

    fits = [m for m in free if slot.takes(m) and (_stands_out(m) or may_be(m))]
    return sorted(fits, key=lambda m: -slot.likeness(m) - 0.2 * _stands_out(m))[:_OFFERED]


def _is_plain(place: int, offers: dict[int, list[Mention]]) -> bool:
    """It has one candidate, or one that stands out, and no other place wants that."""
    best, *others = offers[place]
    wanted = any(offered[0] == best for n, offered in offers.items() if n != place)
    return not wanted and (not others or (_stands_out(best) and not any(map(_stands_out, others))))


def _is_text(mention: Mention) -> bool:
    return mention.kind in ("name", "word")


def _stands_out(mention: Mention) -> bool:
    return mention.kind != "word"


async def _chosen(
    sentence: str,
    entry: Entry,
    slots: list[_Slot],
    offers: dict[int, list[Mention]],
    model: Gateway,
) -> dict[int, Mention]:
    if not offers:
        return {}
    texts = {
        n: {sentence[m.start : m.end].strip("\"'“”"): m for m in ms} for n, ms in offers.items()
    }
    names = {n: f"{slots[n].label or 'value'} {n + 1}".replace(" ", "_") for n in offers}
    fields = {names[n]: choice([*texts[n], _UNSAID]) for n in offers}
    examples = {names[n]: slots[n].known[:3] for n in offers}
    prompt = render("fill_term", sentence=sentence, about=in_words(entry.name), fields=examples)
    reply = await model.fill(
        "arguments", [("user", prompt)], shape("Term", **fields), 30 * len(fields)
    )
    picks = [(n, texts[n].get(getattr(reply, names[n]))) for n in offers]
    # One mention fills one place: the one that it is most like.
    best = sorted(((n, m) for n, m in picks if m), key=lambda p: slots[p[0]].likeness(p[1]))
    return {place: mention for mention, place in {m: n for n, m in best}.items()}


def _value(mention: Mention, slot: _Slot) -> Any:
    """In the style of the values that the agent knows."""
    value = mention.value
    if mention.kind == "number":
        return value
    if isinstance(value, tuple):
        year, month, day = value
        is_iso = not slot.known or "-" in str(slot.known[0])
        return Quoted(f"{year}-{month:02}-{day:02}" if is_iso else f"{day:02}/{month:02}/{year}")
    quoted = sum(isinstance(known, Quoted) for known in slot.known)
    if mention.kind in ("date", "time") or 2 * quoted > len(slot.known) or not value.isascii():
        is_capitalised = any(str(known)[:1].isupper() for known in slot.known)
        return Quoted(
            value[0].upper() + value[1:] if is_capitalised and mention.kind == "word" else value
        )
    atom = "_".join(words(value))
    if (
        mention.kind == "word"
        and ends_in_s(atom)
        and not any(ends_in_s(str(k)) for k in slot.known)
    ):
        atom = re.sub(r"(?<=[cs]h)es$|(?<=[xo])es$|s$", "", re.sub("ies$", "y", atom))
    return atom


def _wrapped(value: Any, slot: _Slot, sentence: str) -> Any:
    """In the wrapper that the sentence names, or in the unit that follows a number."""
    if isinstance(value, Variable) or not slot.wrappers:
        return value
    said = [name for name in slot.wrappers if terms(name) & terms(sentence)]
    if slot.kind == "number":
        said += re.findall(rf"\b{re.escape(str(value))} ([a-z]+s)\b", sentence)
    return Term([*said, *slot.wrappers][0], (value,))
