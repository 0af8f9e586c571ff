"""The entry that a sentence is nearest to: in meaning, in its words, and in the values it has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from synergy.bdi.terms import Term
from synergy.bdi.wording import name_in_words
from synergy.chat.acts import speech_act
from synergy.chat.lexicon import Entry
from synergy.chat.mentions import Kind, mentions
from synergy.chat.slots import places, slots
from synergy.language.words import terms, words
from synergy.models.embedder import similarity

_EXAMPLES = 8
# What is added to the cosine similarity under MiniLM.
_NAME_SAID = 0.25
_VALUE_SAID = 0.1
_NO_ROOM = 0.08
_FITS = 0.05
_UNUSUAL = 0.05
_FIGURES: tuple[Kind, ...] = ("date", "time", "number")
_ASKED_FOR: dict[str, tuple[Kind, ...]] = {
    r"\bwhen\b|\bwhat (time|day|date)\b": ("date", "time"),
    r"\bhow (many|much)\b": ("number",),
}


def ranked(sentence: str, entries: Iterable[Entry]) -> list[tuple[float, Entry]]:
    """Of one name with several arities, the one in most use has the edge."""
    listed = sorted(entries, key=lambda entry: len(entry.examples))
    usual = {entry.name: entry for entry in listed}
    times = Counter(term for entry in usual.values() for term in entry.vocabulary)
    rarity = defaultdict(lambda: 1.0, {term: n**-0.5 for term, n in times.items()})

    def closeness(entry: Entry) -> float:
        bonus = _shared_words(sentence, entry, rarity) + _fit(sentence, entry)
        return _meaning(sentence, entry) + bonus - _UNUSUAL * (usual[entry.name] is not entry)

    return sorted(((closeness(entry), entry) for entry in listed), key=lambda pair: -pair[0])


def _meaning(sentence: str, entry: Entry) -> float:
    name = name_in_words(entry.name)
    cases = {name_in_words(" ".join(words(_ground(example)))) for example in entry.examples}
    fullest = sorted(cases, key=lambda case: (-len(case), case))[:_EXAMPLES]
    about = (" ".join([name, *entry.labels]).strip(), entry.description or name)
    by_name = max(similarity(said, text) for text in about for said in (sentence, _bare(sentence)))
    by_cases = sum(similarity(sentence, case) for case in fullest) / len(fullest)
    return (by_name + by_cases) / 2


def _bare(sentence: str) -> str:
    """Without its names and figures, which draw an embedding away from what is said of them."""
    for mention in reversed(mentions(sentence)):
        if mention.kind != "word" and (mention.start or " " in str(mention.value)):
            sentence = sentence[: mention.start] + sentence[mention.end :]
    return " ".join(sentence.split())


def _shared_words(sentence: str, entry: Entry, rarity: Mapping[str, float]) -> float:
    """A word counts for less, the more entries have it."""
    said = terms(sentence) | set(words(sentence))
    named = sum(rarity[term] for term in entry.name_terms & said) / len(entry.name_terms)
    known = sum(rarity[term] for term in entry.vocabulary & said - entry.name_terms)
    return _NAME_SAID * named + _VALUE_SAID * min(known, 2)


def _fit(sentence: str, entry: Entry) -> float:
    """Whether it has places for the kinds of value that the sentence gives or asks for."""
    inner = places(slots(entry))
    room = Counter(place.kind for place in inner)
    values = (m for m in mentions(sentence) if m.kind != "word")
    given: Counter[Kind] = Counter(
        "word" if m.is_text else m.kind
        for m in values
        if m.start or not m.is_text or " " in m.value
    )
    placed: float = sum(min(count, room[kind]) for kind, count in given.items() if kind != "word")
    lists = {place.kind for place in inner if place.is_list}
    spare = sum(max(n - room[kind], 0) for kind, n in given.items() if kind not in lists)
    if speech_act(sentence) == "tell":
        placed -= sum(max(room[kind] - given[kind], 0) for kind in _FIGURES) / 2
    for pattern, kinds in _ASKED_FOR.items():
        if re.search(pattern, sentence, re.I):
            placed += 1 if any(room[kind] > given[kind] for kind in kinds) else -1
    return _FITS * placed - _NO_ROOM * max(spare - room[None], 0)


def _ground(example: Term) -> str:
    return re.sub(r"(?<=[(, ])[A-Z_]\w*(?=[,)])", "", str(example))
