"""The entry that a sentence is nearest to: in meaning, in its words, and in the values it has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from synergy.bdi.terms import Term
from synergy.bdi.wording import name_in_words, value
from synergy.models.embedder import similarity
from synergy.models.judges import relevance
from synergy.small.chat.acts import speech_act
from synergy.small.chat.filling import Filling
from synergy.small.chat.mentions import Kind, mentions
from synergy.small.chat.slots import Template, places, slots
from synergy.text.words import content_words, terms, words

_EXAMPLES = 8
_BY_CASES = 0.25
# What is added to the cosine similarity under MiniLM.
_NAME_SAID = 0.1
_VALUE_SAID = 0.05
_PER_LOGIT = 0.01
_NO_ROOM = 0.08
_LEFT_EMPTY = 0.03
_FITS = 0.05
_UNUSUAL = 0.05
_SMALL_TALK = frozenset("bye goodbye hello hey hi hmm ok okay please thank thanks yes".split())
_FIGURES: tuple[Kind, ...] = ("date", "time", "number")
_ASKED_FOR: dict[str, tuple[Kind, ...]] = {
    r"\bwhen\b|\bwhat (time|day|date)\b": ("date", "time"),
    r"\bhow (many|much)\b": ("number",),
}


def ranked(sentence: str, entries: Iterable[Template]) -> list[tuple[float, Template]]:
    """Of one name with several arities, the one in most use has the edge."""
    listed = sorted(entries, key=lambda entry: len(entry.examples))
    usual = {entry.name: entry for entry in listed}
    times = Counter(term for entry in usual.values() for term in entry.vocabulary)
    rarity = defaultdict(lambda: 1.0, {term: n**-0.5 for term, n in times.items()})

    values = terms(" ".join(name_in_words(text) for e in listed[:1] for text in e.elsewhere))
    bare = _bare(sentence, values.difference(*(entry.name_terms for entry in listed)))
    # With so little to go on, an embedding is near to any short name.
    is_small_talk = all(len(w) < 2 or w in _SMALL_TALK for w in content_words(sentence))
    is_small_talk &= not any(mention.kind == "number" for mention in mentions(sentence))

    def closeness(entry: Template) -> float:
        if is_small_talk and entry.vocabulary.isdisjoint([*terms(sentence), *words(sentence)]):
            return 0
        bonus = _shared_words(sentence, entry, rarity) + _fit(sentence, entry)
        unusual = _UNUSUAL * (usual[entry.name] is not entry)
        return _meaning(sentence, bare, entry) + bonus - unusual

    return sorted(((closeness(entry), entry) for entry in listed), key=lambda pair: -pair[0])


def reranked(sentence: str, near: Sequence[tuple[float, Template]]) -> list[tuple[float, Template]]:
    """Each entry is filled from the sentence, and a cross-encoder judges whether that says it."""
    return [(closeness + _as_filled(sentence, entry), entry) for closeness, entry in near]


def _as_filled(sentence: str, entry: Template) -> float:
    inner = places(slots(entry))
    filling = Filling(sentence, entry, inner)
    empty = len(inner) - len(filling.settle()) - len(filling.found)
    said = [value(filling.found[p]) if p in filling.found else p.label for p in inner]
    text = re.sub("[“”]", "", " ".join([*said[:1], name_in_words(entry.name), *said[1:]]))
    if not content_words(sentence):  # A bare figure is meant for the entry that it completes.
        return -empty
    (logit,) = relevance([(sentence, text)])
    return _PER_LOGIT * logit - _LEFT_EMPTY * min(empty, 2) * (speech_act(sentence) == "tell")


def _meaning(sentence: str, bare: str, entry: Template) -> float:
    cases = {name_in_words(" ".join(words(_ground(example)))) for example in entry.examples}
    fullest = sorted(cases, key=lambda case: (-len(case), case))[:_EXAMPLES]
    about = [" ".join([name_in_words(entry.name), *entry.labels]).strip(), entry.description]
    by_name = max(fmean(similarity(s, text) for s in (sentence, bare)) for text in about if text)
    by_cases = fmean(similarity(sentence, case) for case in fullest)
    return (1 - _BY_CASES) * by_name + _BY_CASES * by_cases


def _bare(sentence: str, values: frozenset[str]) -> str:
    """Without its names and figures, which draw an embedding away from what is said of them."""
    bare = sentence
    for mention in reversed(mentions(sentence)):
        is_name = mention.kind != "word" and (mention.start or " " in str(mention.value))
        if is_name or (mention.is_text and terms(mention.value) <= values):
            bare = bare[: mention.start] + bare[mention.end :]
    return " ".join(bare.split()) if words(bare) else sentence


def _shared_words(sentence: str, entry: Template, rarity: Mapping[str, float]) -> float:
    """A word counts for less, the more entries have it."""
    said = terms(sentence) | set(words(sentence))
    named = sum(rarity[term] for term in entry.name_terms & said) / len(entry.name_terms)
    known = sum(rarity[term] for term in entry.vocabulary & said - entry.name_terms)
    return _NAME_SAID * named + _VALUE_SAID * min(known, 2)


def _fit(sentence: str, entry: Template) -> float:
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
