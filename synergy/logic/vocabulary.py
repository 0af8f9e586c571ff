"""The predicates and names in use, so that a new sentence meets the ones before it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from synergy.logic import meanings
from synergy.logic.names import PREPOSITIONS, is_past, is_variable, key, noun_key, predicate_key
from synergy.logic.statements import Literal, Relation, Statement
from synergy.text.sentences import sentences
from synergy.text.words import content_words, terms

_LABELLED = re.compile(r"([^\W\d_]+)_([a-z]{1,4}_?\d\w*)")
_PASSIVE = re.compile(r"(?:(can_|must_)be_|(was_))?([a-z]+ed|paid|sent|sold|held|made|built)_by")
_HINTS = 30


class Vocabulary:
    def __init__(self) -> None:
        self.predicates: dict[Relation, str] = {}
        self.names: dict[str, str] = {}
        self.subjects: set[str] = set()
        self.secret: set[str] = set()
        """The words that only private facts have. No hint holds one."""
        self._common: set[str] = set()
        self._proper: set[str] = set()
        self._nouns: dict[str, str] = {}
        self._kinds: set[tuple[str, str]] = set()
        self._measures: dict[str, str] = {}
        self._voices: dict[str, str] = {}
        self._labels: dict[str, dict[str, str]] = defaultdict(dict)
        self._phrases: dict[str, Literal] = {}
        self._compounds: dict[str, dict[str, None]] = defaultdict(dict)
        self._by_word: dict[str, dict[str, None]] = defaultdict(dict)

    def read(self, text: str) -> None:
        """Learns from its capitals which words are names."""
        for sentence in sentences(text):
            self._common.update(map(noun_key, re.findall(r"\b[a-z]+\b", sentence)))
            self._proper.update(map(noun_key, re.findall(r"(?<=[^:] )[A-Z][a-z]+\b", sentence)))

    def add(self, literals: Iterable[Literal]) -> None:
        for literal in literals:
            if literal.relation not in self.predicates:
                self.predicates[literal.relation] = literal.predicate
                self._index(f"{literal.predicate}({', '.join('XYZ'[: len(literal.args)])})")
                if len(literal.args) == 1 and not literal.comparison:
                    for part in (part for cut in _cuts(literal.predicate) for part in cut):
                        self._compounds[predicate_key(part, 1)][literal.predicate] = None
            if literal.comparison:
                self._measures.setdefault(_measure_key(literal), literal.predicate)
            elif len(literal.args) == 2:
                self._voices.setdefault(_active(literal.predicate), literal.predicate)
            elif literal.args and not literal.negated:
                self._kinds.add((literal.relation[0], literal.keys[0]))
            self.add_names(literal.args)
            self.subjects.update(literal.keys[:1])
            if phrase := _phrase(literal):
                self._phrases.setdefault(phrase, literal)

    def add_names(self, names: Iterable[str]) -> None:
        for name in names:
            if not is_variable(name) and key(name) not in self.names:
                self.names[key(name)] = name
                self._index(name)
                self._nouns.setdefault(noun_key(name), name)
                self.add_labels([name])

    def add_labels(self, names: Iterable[str]) -> None:
        for name in names:
            if labelled := _LABELLED.fullmatch(key(name)):
                self._labels[labelled[2]][key(name)] = name

    def has_predicate(self, literal: Literal) -> bool:
        if literal.comparison:
            return _measure_key(literal) in self._measures
        return literal.relation in self.predicates

    def meant(self, name: str) -> str:
        """B30 is "order B30" if nothing else has that label, and "the sensors" is "the sensor"."""
        if is_variable(name) or key(name) in self.names:
            return name
        if labelled := _LABELLED.fullmatch(key(name)):
            is_one = (predicate_key(labelled[1], 1), labelled[2]) in self._kinds
            return self.names[labelled[2]] if is_one else name
        if other := self._nouns.get(noun_key(name)):
            differing = set(key(name).split("_")) ^ set(key(other).split("_"))
            return other if all(self._is_noun(word, name, other) for word in differing) else name
        bearers = list(self._labels.get(key(name), {}).values())
        return bearers[0] if len(bearers) == 1 else name

    def in_the_past(self, literal: Literal) -> Literal | None:
        """The same as it was said of the past, if it was."""
        said = literal.predicate.removeprefix("is_")
        for auxiliary in ("was",) if is_past(said.partition("_")[0]) else ("did", "was"):
            past = self.aligned(replace(literal, predicate=f"{auxiliary}_{said}"))
            if past.relation in self.predicates:
                return past
        return None

    def named(self, literal: Literal) -> Literal:
        return literal.bound({name: self.meant(name) for name in literal.args})

    def aligned(self, literal: Literal) -> Literal:
        """As the same words were put before: in that tense and voice, and cut in that place."""
        literal = self.named(literal)
        if literal.comparison or (not literal.args[1:] and _measure_key(literal) in self._measures):
            if literal.relation in self.predicates:
                return literal
            spelled = self._measures.get(_measure_key(literal), literal.predicate)
            return replace(literal, predicate=spelled)
        earlier = self._phrases.get(_phrase(literal))
        if earlier and earlier.relation != literal.relation:
            args = literal.args[:1] + earlier.args[1:]
            return replace(literal, predicate=earlier.predicate, args=args)
        if len(literal.args) != 2:
            return literal
        for verb, thing in _cuts_after_prepositions(literal):
            recut = replace(literal, predicate=verb, args=(literal.args[0], self.meant(thing)))
            if recut.relation in self.predicates:
                return recut
        if literal.relation in self.predicates:
            return literal
        other = self._voices.get(_active(literal.predicate))
        if other and bool(_PASSIVE.fullmatch(other)) != bool(_PASSIVE.fullmatch(literal.predicate)):
            return replace(literal, predicate=other, args=literal.args[::-1])
        return literal

    def hints(self, said: Iterable[str]) -> list[str]:
        """What is in use and shares a word with these, rarest word first."""
        own = terms(" ".join(said))
        shared = (self._by_word.get(word, {}) for word in sorted(own))
        found = (
            entry
            for entries in sorted(shared, key=len)
            for entry, _ in zip(entries, range(5), strict=False)
            if self.secret.isdisjoint(terms(entry) - own)
        )
        return list(dict.fromkeys(found))[:_HINTS]

    def links(self, relation: Relation) -> Iterator[Statement]:
        """What the words themselves say: a trial user is a user, and a late order is late."""
        spelled = self.predicates.get(relation, "")
        for compound in (
            [spelled, *self._compounds.get(relation[0], ())] if relation[1] == 1 else ()
        ):
            for parts in _cuts(compound):
                whole, quality, head = (Literal(part, ("X",)) for part in (compound, *parts))
                has_head, has_quality = (
                    part.relation in self.predicates or part.relation == relation
                    for part in (head, quality)
                )
                if has_head and meanings.is_kind_of(compound, parts[1]):
                    yield Statement((head,), (whole,))
                    if quality.relation in self.predicates:
                        yield Statement((whole,), (quality, head))
                if has_quality and is_past(parts[0]):
                    yield Statement((quality,), (whole,))

    def kinds(self, name: str) -> list[Literal]:
        """What a name says of its bearer: "the sensor" is a sensor, and "order 17" an order."""
        noun, cuts = key(name).removeprefix("any_"), _cuts(key(name).removeprefix("any_"))
        found = [kind for kind, label in cuts if re.fullmatch(r".|[a-z]{0,4}_?\d[^_]*", label)]
        if self._is_noun(noun.rpartition("_")[2], name):
            heads = (head for _, head in cuts if (predicate_key(head, 1), 1) in self.predicates)
            found += [noun, *(head for head in heads if meanings.is_kind_of(noun, head))]
        literals = (Literal(kind, (name,)) for kind in found)
        return [literal for literal in literals if literal.relation in self.predicates]

    def _is_noun(self, word: str, *names: str) -> bool:
        """It has an article, or is written in lower case, and is never written as a name."""
        has_article = any(name.startswith(("the_", "any_")) for name in names)
        is_common = has_article or noun_key(word) in self._common
        return is_common and noun_key(word) not in self._proper

    def _index(self, entry: str) -> None:
        for word in terms(entry.partition("(")[0]):
            self._by_word[word][entry] = None


def _cuts(compound: str) -> list[tuple[str, str]]:
    words = compound.split("_")
    if content_words(compound) != [word for word in words if not word.isdigit()]:
        return []
    return [("_".join(words[:n]), "_".join(words[n:])) for n in range(1, len(words))]


def _cuts_after_prepositions(literal: Literal) -> Iterator[tuple[str, str]]:
    """`waive(we, fee_for_acme)` is `waive_fee_for(we, acme)`."""
    words = literal.args[1].split("_")
    for n in range(2, len(words)):
        if words[n - 1] in PREPOSITIONS and all(words):
            yield "_".join([literal.predicate, *words[:n]]), "_".join(words[n:])


def _measure_key(measure: Literal) -> str:
    return predicate_key(measure.predicate, 2)


def _active(predicate: str) -> str:
    if not (passive := _PASSIVE.fullmatch(predicate)):
        return predicate_key(predicate, 2)
    past = predicate_key(passive[3], 2)
    return past if passive[2] else (passive[1] or "") + past.removeprefix("did_")


def _phrase(literal: Literal) -> str:
    """All that is said of the subject, if it holds no variable."""
    objects = literal.args[1:]
    if literal.comparison or literal.is_order or any(map(is_variable, objects)) or objects[1:]:
        return ""
    words = [predicate_key(literal.predicate, 1), *map(key, objects)]
    return "_".join(words) if objects or "_" in words[0] else ""
