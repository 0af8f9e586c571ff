"""Short texts grouped by what they are about, with the encoder and no chat model.

A text may raise several topics or none. Praise is kept apart, and "The price is no problem" does
not raise the price.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from synergy.models.embedder import embed, similarity
from synergy.models.encoder import Vector, each
from synergy.models.entailer import entailment
from synergy.text.sentences import joints, sentences
from synergy.text.words import content_words, is_negated, stem, terms, tokens

FEWEST = 3
_LINKED = 0.25
"""The mean likeness at which two groups of statements become one."""
_SAME = 0.35
"""The likeness of their centres at which two topics are one."""
_NEAR = 0.45
"""The likeness to its centre that a topic's statements must have."""
_TELLING = 0.22
_LIKE_FILLER = 0.5
_NAME_WORDS = 4
# Examples, between which the encoder places each word: it says little, or it names something.
_VAGUE = "great terrible love disappointed recommend thanks please hello yeah really never want"
_CONCRETE = "invoice password delivery keyboard refund camera calendar kitchen salary luggage"
_ANY_TOPIC = (
    "app product company hotel restaurant problem fix works stars experience time everything"
)
_FILLER = (
    "Hello, good morning.",
    "Many thanks, and best wishes.",
    "Any help is welcome.",
    "Five stars.",
)
_TONES = "This is excellent, and I love it.", "This is a problem, and I wish it were better."
_CALM = (
    "It is fine, and no problem.",
    "It is fair and good enough.",
    "I never had any trouble.",
)
_PATIENCE = 10


@dataclass(frozen=True)
class Statement:
    text: int
    """The position of the text that it is from."""
    sentence: str
    said: str
    """The sentence, or one of its clauses."""


@dataclass(frozen=True)
class Topic:
    name: str
    statements: dict[Statement, float]
    """With how typical each is."""
    is_praise: bool

    @property
    def texts(self) -> set[int]:
        return {statement.text for statement in self.statements}


def topics(texts: Sequence[str], people: Sequence[Hashable]) -> list[Topic]:
    """Those that several people raise, the commonest first. `people` has each text's author."""
    words = _Words(texts)
    found = [statement for n, text in enumerate(texts) for statement in _statements(n, text)]
    said = words.telling(list(dict.fromkeys(statement.said for statement in found)))
    if not said:
        return []
    telling, vectors = set(said), words.placed(said)
    found = [statement for statement in found if statement.said in telling]
    lengths, kept = Counter(s.text for s in found), dict[tuple[str, bool], Topic]()
    fewest = max(FEWEST, len(set(people)) ** 0.5 / 2.8)  # Among many, a few agree by chance.
    for group in sorted(_groups(vectors), key=len, reverse=True):
        fits = _members(group, said, vectors, words)
        for own, is_praise in _sides([s for s in found if s.said in fits]):
            if not is_praise and len({people[s.text] for s in own}) >= fewest:
                denials = set(_denials({s.said for s in own}))
                own = [s for s in own if s.said not in denials]
            if len({people[s.text] for s in own}) < fewest:
                continue
            # The same few words beside whatever else is said are a signature, or a form's own.
            is_beside = np.mean([lengths[s.text] > 1 for s in own]) > 0.6
            is_formula = len({s.said for s in own}) < FEWEST and (is_beside or is_praise)
            if is_formula:
                continue
            name = _name([s.said for s in own], words)
            if twin := kept.get((name, is_praise)):
                own = [s for s in own if similarity(s.said, name) >= _NEAR]
            typical = {s: fits[s.said] for s in own} | (twin.statements if twin else {})
            kept[name, is_praise] = Topic(name, typical, is_praise)
    return sorted(kept.values(), key=lambda topic: -len({people[n] for n in topic.texts}))


def _members(
    group: list[int], said: Sequence[str], vectors: Vector, words: "_Words"
) -> dict[str, float]:
    """With their fit. Those of the group, or with its chief word, may lie further out."""
    fits = vectors @ _unit(vectors[group].mean(axis=0))
    used = Counter(stem(word) for n in group for word in words.of(said[n], 0.3))
    chief = {term for term, times in used.most_common(1) if times > max(1, len(group) / 2)}
    near = {
        *group,
        *(n for n in np.flatnonzero(fits >= _NEAR - 0.2).tolist() if chief & terms(said[n])),
    }
    least = {n: _NEAR - (0.2 if chief & terms(said[n]) else 0.1) for n in near}
    return {said[n]: float(fit) for n, fit in enumerate(fits) if fit >= least.get(n, _NEAR)}


def tone(text: str) -> float:
    """Above nought for praise, and below for a complaint or a wish."""
    return similarity(text, _TONES[0]) - similarity(text, _TONES[1])


def _sides(found: Sequence[Statement]) -> list[tuple[list[Statement], bool]]:
    """The complaints and the praise apart. What is neither goes with the greater part."""
    tones = {statement: tone(statement.said) for statement in found}
    cut = 0.04 if sum(tones.values()) > 0.04 * len(found) else 0.12
    praise, rest = ([s for s in found if (tones[s] > cut) == side] for side in (True, False))
    if cut < 0.1 and sum(tones[s] for s in rest) >= 0:
        praise, rest = list(found), []
    return [side for side in ((rest, False), (praise, True)) if side[0]]


def _denials(said: set[str]) -> Iterator[str]:
    """That a thing is a problem. The slow encoder reads the likeliest, until it finds no more."""

    def calm(text: str) -> float:
        near = max(similarity(text, example) for example in _CALM)
        return near - similarity(text, "It is bad, and a problem.") + 0.15 * is_negated(text)

    misses = 0
    for text in sorted(sorted(said), key=calm, reverse=True):
        if misses == _PATIENCE or calm(text) < 0.05:
            return
        is_denial = entailment(text, "The speaker has no problem with it.") > 0
        misses = 0 if is_denial else misses + 1
        yield from [text] * is_denial


def _vagueness(vectors: Vector) -> Vector:
    """About 1 for what is like the vague examples, and 0 for what is like the concrete ones."""
    vague, concrete = (_embedded(said.split()).mean(axis=0) for said in (_VAGUE, _CONCRETE))
    found: Vector = (vectors - concrete) @ (vague - concrete) / np.sum((vague - concrete) ** 2)
    return found


def _statements(text: int, whole: str) -> Iterator[Statement]:
    for sentence in sentences(whole):
        start = 0
        for end, after in joints(sentence):
            if min(len(sentence[start:end].split()), len(sentence[after:].split())) >= 4:
                yield Statement(text, sentence, sentence[start:end])
                start = after
        yield Statement(text, sentence, sentence[start:])


class _Words:
    """How much each word says about a text's topic. "Great", "app" and the brand say nothing."""

    def __init__(self, texts: Sequence[str]) -> None:
        known = sorted({word for text in texts for word in content_words(text)})
        vectors = _embedded(known)
        vagueness = _vagueness(vectors)
        generality = (vectors @ _embedded(_ANY_TOPIC.split()).T).max(axis=1)
        weights = np.clip((0.95 - vagueness) / 0.6, 0, 1) * np.clip((0.8 - generality) / 0.15, 0, 1)
        self.weights = dict(zip(known, weights.tolist(), strict=True))
        self._texts = Counter(term for text in texts for term in terms(text))
        self._all = len(texts)
        self._subject = self._brand(texts)
        self.weights |= dict.fromkeys(self._subject, 0.0)

    def of(self, text: str, least: float = 0) -> list[str]:
        return [w for w in dict.fromkeys(content_words(text)) if self.weights.get(w, 0) > least]

    def stressed(self, text: str) -> dict[str, float]:
        """Its words, by how much of its meaning each carries."""
        return {w: self.weights[w] * max(float(embed(w) @ embed(text)), 0) for w in self.of(text)}

    def telling(self, said: Sequence[str]) -> list[str]:
        """Without the greetings, the thanks and the bare verdicts."""
        said = [text for text in said if self.of(text)]
        likeness = (_embedded(said) @ _embedded(_FILLER).T).max(axis=1)
        said = [text for n, text in enumerate(said) if likeness[n] < _LIKE_FILLER]
        return [text for text in said if max(self.stressed(text).values()) >= _TELLING]

    def placed(self, said: Sequence[str]) -> Vector:
        """Half from the whole statement and half from its telling words, less what all share."""
        shared = _embedded([*_TONES, *_VAGUE.split(), "app", "product", *self._subject])
        basis = np.linalg.qr(shared.T)[0]
        whole, stress = _embedded(said), map(self.stressed, said)
        parts = [sum(embed(w) * s**2 * self._rarity(w) for w, s in own.items()) for own in stress]
        halves = []
        for half in whole, _unit(np.array(parts, np.float32)):
            half = half - half @ basis @ basis.T
            halves.append(_unit(half - half.mean(axis=0) * len(said) / (len(said) + 30)))
        return _unit(np.hstack(halves))

    def _rarity(self, word: str) -> float:
        return float(np.log(1 + self._all / max(self._texts[stem(word)], 1)))

    def _brand(self, texts: Sequence[str]) -> list[str]:
        """The commonest proper name, if many texts have it. Not all give it its capital."""
        inner = (s.partition(" ")[2] for text in texts for s in sentences(text))
        named = Counter(
            w for s in inner for word in s.split() if word.istitle() for w in self.of(word)
        )
        counts = {word: self._texts[stem(word)] for word in named}
        found = [w for w, n in counts.items() if n >= max(5, 0.1 * self._all) and named[w] >= n / 4]
        capitals = {w: sum(w.title() in text or w.upper() in text for text in texts) for w in found}
        return sorted(found, key=lambda word: -capitals[word])[:1]


def _groups(vectors: Vector) -> list[list[int]]:
    groups = _linked(vectors, [[n] for n in range(len(vectors))], _LINKED, by_centre=False)
    several = _linked(vectors, [g for g in groups if g[1:]], _SAME, by_centre=True)
    return [
        g
        for g in (*several, *(g for g in groups if not g[1:]))
        if _is_tight(vectors[g], len(vectors))
    ]


def _linked(
    vectors: Vector, groups: list[list[int]], least: float, by_centre: bool
) -> list[list[int]]:
    """Groups that are each other's nearest become one, until none are alike enough."""
    while groups[1:]:
        means = np.array([vectors[group].mean(axis=0) for group in groups])
        means = _unit(means) if by_centre else means
        alike = means @ means.T
        np.fill_diagonal(alike, -1)
        best = alike.argmax(axis=1)
        pairs = [
            (a, b) for a, b in enumerate(best) if a < b and best[b] == a and alike[a, b] >= least
        ]
        if not pairs:
            break
        for a, b in pairs:
            groups[a], groups[b] = groups[a] + groups[b], []
        groups = list(filter(None, groups))
    return groups


def _is_tight(vectors: Vector, among: int) -> bool:
    """A few statements are often alike by chance, so those must be closer than many."""
    n = len(vectors)
    return (
        n == 1
        or (np.sum(vectors.sum(axis=0) ** 2) - n) / (n * n - n) >= 0.13 + 0.13 * np.log(among) / n
    )


def _name(said: Sequence[str], words: _Words) -> str:
    """The phrase nearest to the centre, in words that many use. A second may fill it out."""
    used: dict[str, float] = defaultdict(float)
    for word, stress in (pair for text in said for pair in words.stressed(text).items()):
        used[stem(word)] += stress
    most, centre = max(used.values()), _unit(_embedded(said).mean(axis=0))

    def cover(phrase: str) -> float:
        own = [used[term] / most for term in terms(phrase)]
        return (max(own) + min(own)) / 2

    phrases = Counter(phrase for text in said for phrase in _phrases(text, words))
    likely = sorted(phrases, key=lambda phrase: (-cover(phrase), -phrases[phrase]))[:40]
    likely.sort(key=lambda phrase: -(embed(phrase) @ centre + 0.3 * cover(phrase)))
    name = likely[0] if likely else said[0]
    others = (
        p for p in likely if cover(p) >= 0.4 and phrases[p] > 1 and embed(p) @ embed(name) < 0.55
    )
    second = next((p for p in others if not terms(p) & terms(name)), "") * (" " not in name)
    return name[0].upper() + name[1:] + (second and f", {second}")


def _phrases(text: str, words: _Words) -> Iterator[str]:
    """Its runs of a few words that start and end with one that tells."""
    found = [(t.start, t.end) for t in tokens(text, compounds=True) if t.kind == "word"]
    for n, (start, first) in enumerate(found):
        for last, end in found[n : n + _NAME_WORDS]:
            said, ends = text[start:end].split(), (text[start:first], text[last:end])
            is_whole = all(word[-1].isalnum() for word in said) and text[end : end + 1] not in (
                "'",
                "’",
            )
            small = len(said) - len(content_words(text[start:end])) - is_negated(text[start:end])
            if is_whole and small < 2 and all(words.of(word, 0.3) for word in ends):
                yield " ".join(word.lower() if word.istitle() else word for word in said)


def _embedded(texts: Iterable[str]) -> Vector:
    return np.array(each(embed, texts), np.float32).reshape(-1, len(embed("")))


def _unit(vectors: Vector) -> Vector:
    unit: Vector = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return unit
